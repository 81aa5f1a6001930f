"""Play a learner's sitting in a real kernel, with no browser, as JupyterLab would send it."""

import asyncio
import itertools
import json
import os
import threading
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace

from support import code, read_json

from lessonrun.limits import HEADLESS
from lessonrun.records.capture import Capture
from lessonrun.runner.kernels.kernel import running_kernel
from lessonrun.runner.kernels.launch import unconfined

PRELOADED = (
    "lessonrun.learner.kernel.extension",
    "lessonrun.learner.rehearsal",
    "lessonrun.runner.execute",
)


@contextmanager
def sitting(path, *, with_ids=True, at_start=""):
    """`with_ids` sends each cell's id and tags, as JupyterLab does and other editors do not."""
    with asyncio.Runner() as runner:
        learner = Sitting(path, runner, with_ids, at_start)
        try:
            learner.restart()
            yield learner
        finally:
            learner.stop()


class Sitting:
    def __init__(self, path, runner, with_ids, at_start):
        self.path, self.notebook = path, read_json(path)
        self.cells = self.notebook["cells"]
        self._runner, self._with_ids, self._at_start = runner, with_ids, at_start
        self._kernels, self._ids = AsyncExitStack(), itertools.count()

    def stop(self):
        self._runner.run(self._kernels.aclose())

    def restart(self):
        self.stop()
        launch = unconfined(PRELOADED, self.path.parent)
        environment = {
            name: value for name, value in launch.environment.items() if name != HEADLESS
        }
        started = running_kernel(replace(launch, environment=environment), threading.Event())
        self._kernel = self._runner.run(self._kernels.enter_async_context(started))
        self.execute(self._at_start)
        self.run(self.cell("%load_ext"))

    def execute(self, source, seconds=120, **metadata):
        """What it printed, and its error. After `seconds` it is interrupted."""
        self._kernel._channels.session.metadata = metadata if self._with_ids else {}
        capture = Capture("cell", source)
        ending = self._runner.run(self._kernel.execute(source, capture, seconds))
        record = capture.finish(ending.status, ending.error).record
        return record.stdout + (record.error or "")

    def cell(self, text):
        return next(
            one for one in self.cells if one["cell_type"] == "code" and text in one["source"]
        )

    def run(self, cell, **options):
        return self.execute(cell["source"], cellId=cell["id"], **cell["metadata"], **options)

    def run_all(self):
        for cell in self.cells:
            if cell["cell_type"] == "code":
                self.run(cell)

    def write(self, checkpoint, source):
        """Replace the code of a checkpoint, and return its cell."""
        cell = self.cell(f"# checkpoint: {checkpoint}\n")
        cell["source"] = f"# checkpoint: {checkpoint}\n{source}"
        return cell

    def add(self, source, after=None):
        """Add a cell below another, or at the bottom, and return it."""
        cell = code("") | {"source": source, "id": f"own-{next(self._ids)}"}
        self.cells.insert(self.cells.index(after) + 1 if after else len(self.cells), cell)
        return cell

    def save(self):
        self.path.write_text(json.dumps(self.notebook), encoding="utf-8")
        os.utime(self.path)

    def submit(self, question, *value):
        return self.execute(f"__import__('lessonrun').answer({question!r}, *{value!r})")

    def hand_in(self):
        """Save, and make the file. Returns it, and the warnings."""
        self.save()
        said = self.execute("__import__('lessonrun').hand_in();")
        path = self.path.with_name(f"{self.path.stem}-hand-in.ipynb")
        assert path.exists(), said
        return path, said
