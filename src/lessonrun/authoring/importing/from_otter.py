"""Convert an otter master notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessonrun.authoring.importing import otter_older, otter_tests
from lessonrun.authoring.importing.draft import Draft
from lessonrun.authoring.importing.otter_code import SEED, convert_markers, read_settings
from lessonrun.files import read_text
from lessonrun.lesson.notebook import Notebook, as_mapping, new_cell
from lessonrun.questions.solutions import bare_code, strip_solutions
from lessonrun.render.pictures import Pictures, attached_to
from lessonrun.render.static_form import with_attachments
from lessonrun.settings import listed

_BOUNDARY = re.compile(
    r"#\s+(?:(assignment\s+config)|(begin|end)\s+(question|prompt|solution|tests))\b.*",
    re.IGNORECASE,
)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
_IGNORED_CELL = re.compile(r"\s*##\s*ignore\s*##|#[ \t]*ignore", re.IGNORECASE)
_IGNORED_LINES = re.compile(
    r"(?ms)^[ \t]*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?|^[^\n]*# IGNORE[ \t]*$\n?"
)
_SET_UP = re.compile(
    r"(?m)^(?:import otter *$|\w+ *= *otter\.Notebook\(.*|(?:grader|otter)\.\w+\(.*\) *$)\n?"
)
_TEST_SECONDS = 60
_PACKAGING = {
    *("name", "init_cell", "check_all_cell", "export_cell", "run_tests", "files", "tests", "seed"),
    *("autograder_files", "generate", "solutions_pdf", "template_pdf", "requirements", "runs_on"),
    *("environment", "overwrite_requirements", "python_version", "show_question_points"),
    *("config_file", "test_files", "save_environment", "exclude_conda_defaults", "colab"),
}
"""Settings that are carried over, or that only say how otter packs and shows things."""
_CHANGES_MARKS = {"score_threshold", "points_possible", "points", "threshold", "plugins"}
_SEEDING = """\
# Random numbers start afresh in each cell, so that everyone gets the same.
def _seed(*_):
    {0}


get_ipython().events.register("pre_run_cell", _seed)"""
_GENERATORS = "import random, numpy\n\n    random.seed({0})\n    numpy.random.seed({0})"


@dataclass
class _Question:
    settings: dict[str, Any]
    solved_in: list[str] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)
    guide: list[str] = field(default_factory=list)
    tests: list[dict[str, Any]] = field(default_factory=list)


def is_otters(notebook: Notebook) -> bool:
    """Whether the notebook has any of otter's marker cells."""
    return any(_boundary(cell) for cell in _read_cells(notebook))


def convert(notebook: Notebook, folder: Path) -> Draft:
    draft, block = Draft(hands_out_all=False), ""
    assignment: dict[str, Any] = {}
    question: _Question | None = None
    for cell in _read_cells(notebook):
        match _boundary(cell), question:
            case "assignment config", _:
                assignment = read_settings(cell["source"])
                if shared := assignment.get("config_file"):
                    assignment = read_settings(read_text(folder / str(shared))) | assignment
            case "begin question", None:
                question = _Question(read_settings(cell["source"]))
            case "end question", _Question():
                _add_question(draft, question, assignment)
                question = None
            case ("begin question" | "end question") as marker, _:
                raise ValueError(f"a {marker.upper()} has no partner.")
            case str(marker), _:
                block = marker.removeprefix("begin ") if marker.startswith("begin") else ""
            case None, _Question() if block == "tests":
                if cell["cell_type"] == "code" and cell["source"].strip():
                    question.tests.append(cell)
            case None, _Question() if block == "solution":
                _add_solution_cell(draft, question, cell)
            case None, _Question() if block == "prompt" and cell["cell_type"] == "markdown":
                question.prompt.append(_with_its_pictures(cell))
            case _:
                _add_plain_cell(draft, cell)
    if question:
        raise ValueError(f"the question {question.settings.get('name')!r} has no END QUESTION.")
    _take_settings(draft, assignment)
    return draft


def _read_cells(notebook: Notebook) -> Iterator[dict[str, Any]]:
    """Yield the cells, less what otter ignores, with fenced markers turned into raw cells.

    Where an editor has no raw cells, otter's markers are fenced blocks in Markdown.
    """
    cells = [one for one in notebook["cells"] if not _IGNORED_CELL.match(one["source"])]
    for cell in otter_older.as_current(cells) if otter_older.is_older(cells) else cells:
        parts = _FENCED.split(cell["source"]) if cell["cell_type"] == "markdown" else []
        if len(parts) > 1:
            for at, text in enumerate(parts):
                if text.strip():
                    yield new_cell("raw" if at % 2 else "markdown", text.strip())
        else:
            yield cell | {"source": _IGNORED_LINES.sub("", cell["source"])}


def _boundary(cell: dict[str, Any]) -> str | None:
    found = _BOUNDARY.match(cell["source"].lstrip()) if cell["cell_type"] == "raw" else None
    return found and " ".join(" ".join(filter(None, found.groups())).lower().split())


def _take_settings(draft: Draft, assignment: dict[str, Any]) -> None:
    def names(value: Any) -> list[str]:
        return [str(name) for name in listed(value or [])]

    draft.files = names(assignment.get("files"))
    draft.private_files = names(assignment.get("autograder_files"))
    draft.submitted = names(as_mapping(assignment.get("export_cell")).get("files"))
    if instructions := as_mapping(assignment.get("export_cell")).get("instructions"):
        draft.add(new_cell("markdown", str(instructions)))
    generate = as_mapping(assignment.get("generate"))
    draft.private_files += names(generate.get("files"))
    ignored = [*(assignment.keys() - _PACKAGING), *(generate.keys() & _CHANGES_MARKS)]
    if ignored := sorted(str(key) for key in ignored if assignment.get(key) or generate.get(key)):
        draft.losses.append(f"These settings of the assignment: {', '.join(ignored)}.")
    seed = as_mapping(assignment.get("seed"))
    variable = seed.get("variable") or generate.get("seed_variable")
    _take_seed(draft, variable, seed.get("autograder_value", generate.get("seed")))


def _take_seed(draft: Draft, variable: Any, seed: Any) -> None:
    """otter's grading sets a variable before each cell, or else seeds the generators there."""
    if isinstance(seed, int):
        steps = f"globals()[{str(variable)!r}] = {seed}" if variable else _GENERATORS.format(seed)
        first = next((at for at, one in enumerate(draft.cells) if one["cell_type"] == "code"), 0)
        draft.cells.insert(first, new_cell("code", _SEEDING.format(steps), tags=["read-only"]))
        draft.losses.append(f"The secrecy of the seed {seed}. A locked cell gives it to learners.")


def _add_plain_cell(draft: Draft, cell: dict[str, Any]) -> None:
    if cell["cell_type"] != "code":
        draft.add(cell)
        return
    source = SEED.sub("", _SET_UP.sub("", cell["source"]))
    if source != cell["source"] and not bare_code(source):
        return
    if strip_solutions(converted := convert_markers(source)).removed:
        draft.add_answer_cell(cell, converted, _earlier_id(cell) or "answer")
        draft.remarks.append("A solution outside any solution block is hidden too.")
    elif source.strip():
        is_locked = cell["metadata"].get("editable") is False
        draft.add(cell, source.strip("\n"), *(["read-only"] if is_locked else []))


def _add_solution_cell(draft: Draft, question: _Question, cell: dict[str, Any]) -> None:
    if cell["cell_type"] != "code":
        if "otter_include" in cell["metadata"].get("tags", ()):
            draft.add(cell)
        else:
            question.guide.append(_with_its_pictures(cell))
        return
    source = convert_markers(SEED.sub("", cell["source"]))
    if strip_solutions(source).removed:
        own = str(question.settings.get("name"))
        name = f"{own}-cell" if _earlier_id(cell) in ("", own) else _earlier_id(cell)
        question.solved_in.append(draft.add_answer_cell(cell, source, name))
    elif source.strip():  # otter gives such a cell to the learner whole.
        draft.add(cell, source)


def _with_its_pictures(cell: dict[str, Any]) -> str:
    return with_attachments(cell["source"], Pictures(held=attached_to([cell])))


def _earlier_id(cell: dict[str, Any]) -> str:
    """A master that was once nbgrader's keeps its ids, and so does every submission."""
    return str(as_mapping(cell["metadata"].get("nbgrader")).get("grade_id") or "")


def _add_question(draft: Draft, question: _Question, assignment: dict[str, Any]) -> None:
    settings = question.settings
    if "name" not in settings:
        raise ValueError("a question has no name.")
    name, points = str(settings["name"]), settings.get("points")
    if not question.tests:
        if not isinstance(points, int | float):
            points = 1 if settings.get("manual") else 0
            draft.remarks += ["A manual question that states no points is worth 1."] * points
        _add_manual_question(draft, question, name, points)
        return
    as_functions = not as_mapping(assignment.get("tests")).get("ok_format", True)
    try:
        points, cases = otter_tests.convert(question.tests, points, as_functions, draft)
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"question {name!r}: {error}") from error
    draft.add_code_question(
        name,
        "\n\n".join(question.prompt) or "Run your cell, then submit it for checking.",
        cases,
        question.solved_in[0] if len(question.solved_in) == 1 else None,
        points=points,
        all_or_nothing=settings.get("all_or_nothing") or None,
        timeout=_TEST_SECONDS,
    )
    if settings.get("manual"):
        _add_manual_question(draft, question, f"{name}-manual", 0)
        draft.losses.append(
            f"{name!r} has both tests and `manual`. Its points go to the tests: give {name}-manual "
            "any that you award by hand."
        )


def _add_manual_question(draft: Draft, question: _Question, name: str, points: float) -> None:
    cell = question.solved_in[-1] if question.solved_in and not question.guide else None
    draft.add_question(
        draft.question_id(name),
        kind="manual",
        prompt="\n\n".join(question.prompt)
        or f"Write your answer{' in the cell above' * bool(cell)}.",
        points=points,
        cell=cell,
        guide="\n\n".join(question.guide),
    )
