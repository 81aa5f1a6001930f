"""Choose where a class's plans are executed."""

from lessonrun.runner.workers import LocalWorkers, Workers
from lessonrun.runner.workspace import Workspace


def workers_for(workspace: Workspace, jobs: int | None, cluster: str | None) -> Workers:
    """Return the workers of a Dask scheduler, if its address is given, or else this machine's."""
    if cluster is None:
        return LocalWorkers(workspace, jobs)
    from lessonrun.runner.cluster import ClusterWorkers

    return ClusterWorkers(workspace, cluster, jobs)
