"""What speed.py compares with: `pool`, stock nbclient, and `floor`, the bare code in forks."""

import gc
import io
import json
import multiprocessing
import os
import sys
from pathlib import Path


def with_nbclient(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    nbclient.execute(notebook, cwd=str(path.parent))


def bare(path: Path) -> None:
    os.chdir(path.parent)
    plt.show = lambda: plt.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    namespace = {}
    for cell in json.loads(path.read_text())["cells"]:
        exec("".join(cell["source"]), namespace)


if __name__ == "__main__":
    paths = sorted(Path("lessons").resolve().glob("*.ipynb"))
    # The pool is spared a slow optional import, as lessonrun's command line spares itself.
    sys.modules["rfc3987_syntax"] = None
    if sys.argv[1] == "pool":
        import nbclient
        import nbformat

        work, reuse = with_nbclient, None
    else:
        os.environ["MPLBACKEND"] = "Agg"
        import matplotlib.pyplot as plt

        bare(paths[0])
        plt.close()
        gc.freeze()
        work, reuse = bare, 1
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=reuse) as pool:
        pool.map(work, paths, chunksize=1)
