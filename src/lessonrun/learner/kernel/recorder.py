"""Follow each cell that the learner runs, and keep the record of each checkpoint."""

from collections.abc import Callable, Mapping
from typing import Any

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from lessonrun.errors import LessonrunError
from lessonrun.learner.kernel.code_cells import CodeCells
from lessonrun.learner.kernel.session import Session
from lessonrun.learner.kernel.tap import Tap
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.ids import checkpoint_id, split_question
from lessonrun.records.capture import Capture, Captured
from lessonrun.records.journal import Entry
from lessonrun.records.store import RecordFolder


class Recorder:
    def __init__(
        self,
        shell: InteractiveShell,
        book: Callable[[], Workbook[CodeCells]],
        tell: Callable[[str, bool], None],
        before_cell: Callable[[], None],
    ) -> None:
        """`tell` gets what became of a cell, and whether that is good news."""
        self.session = Session(shell)
        self.source = ""
        """That of the running cell."""
        self._book, self._tell, self._before_cell = book, tell, before_cell
        self._kernel: Any = getattr(shell, "kernel", None)
        self._tap = Tap(self._kernel.session) if self._kernel else None
        self._depth, self._is_following = 0, False
        self._capturing: tuple[Capture, list[str]] | None = None
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    @property
    def cell_metadata(self) -> Mapping[str, Any]:
        """JupyterLab sends it with each cell, unsaved edits and all."""
        return (self._kernel.get_parent().get("metadata") or {}) if self._kernel else {}

    def _before(self, info: ExecutionInfo) -> None:
        self._depth += 1
        if self._depth > 1 or not self._tap:  # %%capture runs its body as a cell within the cell.
            return
        self.source = source = info.raw_cell or ""
        name, tags = None, self.cell_metadata.get("tags")
        tags = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
        try:
            name = checkpoint_id(source, tags)
        except ValueError as error:
            self._tell(f"Not saved: {error}", False)
        if split_question(source):
            return
        self._is_following = True
        self._before_cell()
        self.session.begin(source, name)
        if name:
            self._capturing = Capture(name, source), tags
            self._tap.start(self._capturing[0], self._kernel.get_parent()["header"]["msg_id"])

    def _after(self, result: ExecutionResult | None) -> None:
        # The cell that loads the extension ends without having begun.
        self._depth = max(0, self._depth - 1)
        if self._depth or not (self._is_following and self._tap and result):
            return
        self._is_following = False
        self.session.end(result, self.cell_metadata.get("cellId"))
        if not self._capturing:
            return
        (capture, tags), self._capturing = self._capturing, None
        self._tap.stop()
        raised = self.session.runs[-1].error
        is_expected = raised is not None and "raises-exception" in tags
        captured = capture.finish("error" if raised else "ok", raised, error_expected=is_expected)
        name = captured.record.checkpoint_id
        try:
            _record(self._book(), captured)
        except (LessonrunError, ValueError) as error:
            self._tell(f"{name} was not saved. {error}", False)
        else:
            self._tell(f"Saved: {name}" + ("" if raised is None else ", with its error"), True)
        if raised and "Line magic function `%%" in raised:
            self._tell("A line that starts with %% must be the cell's very first.", False)


def _record(book: Workbook[CodeCells], captured: Captured) -> None:
    """Keep the record of a checkpoint that has just run, and check the answer in it."""
    record = captured.record
    name, code = record.checkpoint_id, {"code": record.code}
    ran = [one for one in book.entries() if one.type == "ran" and one.checkpoint_id == name]
    is_new_code = not ran or ran[-1].answer != code
    try:
        if is_new_code or (record.ran and all(one.result != {"ran": True} for one in ran)):
            book.log(Entry(type="ran", checkpoint_id=name, answer=code, result={"ran": record.ran}))
        RecordFolder(book.journal.path.parent / "records").write(captured)
    finally:
        for question in book.questions.values():
            if question.spec.answer_cell == name:
                book.cells.cell_ran(question)
