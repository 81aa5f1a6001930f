"""Convert an otter master notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lessonrun.authoring.importing import otter_tests
from lessonrun.authoring.importing.draft import Draft
from lessonrun.lesson.names import compiles
from lessonrun.lesson.notebook import Notebook, as_mapping, new_cell
from lessonrun.lesson.question_yaml.parse import parse
from lessonrun.questions.solutions import strip_solutions

_BOUNDARY = re.compile(
    r"#\s+(?:(assignment\s+config)|(begin|end)\s+(question|prompt|solution|tests))\b.*",
    re.IGNORECASE,
)
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
_IGNORED_CELL = re.compile(r"\s*##\s*ignore\s*##", re.IGNORECASE)
_IGNORED_LINES = re.compile(
    r"(?ms)^[ \t]*#\s*BEGIN\s*IGNORE.*?# END IGNORE[ \t]*$\n?|^[^\n]*# IGNORE[ \t]*$\n?"
)
_PROMPT_BLOCK = re.compile(r"(?ms)^[^\n]*# BEGIN PROMPT[ \t]*\n(.*?)^[^\n]*# END PROMPT[ \t]*$\n?")
_SOLUTION_LINE = re.compile(r"(\s*)(.*?) *# ?(?:SOLUTION|(SOLUTION NO PROMPT|SEED))\s*")
_ASSIGNMENT = re.compile(r"(\w+) *=(?!=)(.*)")
_SET_UP = re.compile(r"(?m)^(?:import otter|grader = otter\.Notebook\(.*|grader\.\w+\(.*)\n?")
# Settings that say how otter packs and shows things, which have no bearing on a mark.
_PACKAGING = {"name", "init_cell", "check_all_cell", "export_cell", "run_tests", "files"}


@dataclass
class _Question:
    settings: dict[str, Any]
    solved_in: list[str] = field(default_factory=list)
    guide: list[str] = field(default_factory=list)
    tests: list[dict[str, Any]] = field(default_factory=list)


def is_otters(notebook: Notebook) -> bool:
    """Whether the notebook has any of otter's marker cells."""
    return any(_boundary(cell) for cell in _read_cells(notebook))


def convert(notebook: Notebook) -> Draft:
    draft, block = Draft(), ""
    assignment: dict[str, Any] = {}
    question: _Question | None = None
    for cell in _read_cells(notebook):
        match _boundary(cell), question:
            case "assignment config", _:
                assignment = _settings(cell)
            case "begin question", None:
                question = _Question(_settings(cell))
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
            case _:
                _add_plain_cell(draft, cell)
    if question:
        raise ValueError(f"the question {question.settings.get('name')!r} has no END QUESTION.")
    draft.files = [str(name) for name in assignment.get("files") or ()]
    draft.private_files = [str(name) for name in assignment.get("autograder_files") or ()]
    if ignored := sorted(map(str, assignment.keys() - _PACKAGING - {"tests", "autograder_files"})):
        draft.losses.append(f"These settings of the assignment: {', '.join(ignored)}.")
    return draft


def _read_cells(notebook: Notebook) -> Iterator[dict[str, Any]]:
    """Yield the cells, less what otter ignores, with fenced markers turned into raw cells.

    Where an editor has no raw cells, otter's markers are fenced blocks in Markdown.
    """
    for cell in notebook["cells"]:
        parts = _FENCED.split(cell["source"]) if cell["cell_type"] == "markdown" else []
        if len(parts) > 1:
            for at, text in enumerate(parts):
                if text.strip():
                    yield new_cell("raw" if at % 2 else "markdown", text.strip())
        elif not _IGNORED_CELL.match(cell["source"]):
            yield cell | {"source": _IGNORED_LINES.sub("", cell["source"])}


def _boundary(cell: dict[str, Any]) -> str | None:
    found = _BOUNDARY.match(cell["source"].lstrip()) if cell["cell_type"] == "raw" else None
    return found and " ".join(" ".join(filter(None, found.groups())).lower().split())


def _settings(cell: dict[str, Any]) -> dict[str, Any]:
    return as_mapping(parse(cell["source"]))


def _add_plain_cell(draft: Draft, cell: dict[str, Any]) -> None:
    if cell["cell_type"] != "code":
        draft.add(cell)
    elif source := _convert_markers(draft, _SET_UP.sub("", cell["source"])).strip():
        draft.add(
            cell, source, *(["read-only"] if cell["metadata"].get("editable") is False else [])
        )


def _add_solution_cell(draft: Draft, question: _Question, cell: dict[str, Any]) -> None:
    if cell["cell_type"] != "code":
        question.guide.append(cell["source"])
        return
    source = _convert_markers(draft, cell["source"])
    if not strip_solutions(source).removed:  # otter gives such a cell to the learner whole.
        draft.add(cell, source)
        return
    question.solved_in.append(draft.unique_id(f"{question.settings.get('name')}-cell"))
    draft.add_answer_cell(cell, source, question.solved_in[-1])


def _convert_markers(draft: Draft, source: str) -> str:
    """Rewrite otter's solution and prompt markers as lessonrun's.

    A prompt becomes comments that the learner can start from, and the solution stays whole.
    """
    if _PROMPT_BLOCK.search(source):
        draft.losses.append("A BEGIN PROMPT block is now a comment above the place for the code.")
    source = _PROMPT_BLOCK.sub(
        lambda found: re.sub(r"(?m)^([ \t]*)(?=\S)", r"\1# ", found[1]), source
    )
    if any(line.rstrip().endswith("# SEED") for line in source.split("\n")):
        draft.losses.append("A line marked SEED now runs only in the solution.")
    stubbed = _wrap_solution_lines(source, stubs=True)
    # A line that looks like an assignment may be an argument in a call that spans lines.
    return stubbed if compiles(stubbed) else _wrap_solution_lines(source, stubs=False)


def _wrap_solution_lines(source: str, *, stubs: bool) -> str:
    """Wrap each line that is marked as a solution in BEGIN SOLUTION and END SOLUTION."""
    lines, inside = [], False
    for line in source.split("\n"):
        found = None if inside else _SOLUTION_LINE.fullmatch(line)
        inside = "# BEGIN SOLUTION" in line or (inside and "# END SOLUTION" not in line)
        if found is None:
            lines.append(line)
            continue
        indent, code, unprompted = found.groups()
        if stub := stubs and not unprompted and _stub(code):
            lines.append(indent + stub)
        quiet = " NO PROMPT" if unprompted or stub else ""
        lines += [f"{indent}### BEGIN SOLUTION{quiet}", indent + code, f"{indent}### END SOLUTION"]
    return "\n".join(lines)


def _stub(code: str) -> str | None:
    """Return `x = ...` for an assignment to `x`, to show the learner which name to define.

    There is no stub for `x = x + 1`, which it would break.
    """
    found = _ASSIGNMENT.fullmatch(code)
    return f"{found[1]} = ..." if found and not re.search(rf"\b{found[1]}\b", found[2]) else None


def _add_question(draft: Draft, question: _Question, assignment: dict[str, Any]) -> None:
    settings = question.settings
    if "name" not in settings:
        raise ValueError("a question has no name.")
    name = draft.question_id(str(settings["name"]))
    if settings.get("manual") or not question.tests or not draft.answer_cells:
        if question.tests:
            draft.losses.append(f"The tests of {name!r}, which is now marked by hand alone.")
        cell = question.solved_in[-1] if question.solved_in and not question.guide else None
        points = settings.get("points")
        draft.add_question(
            name,
            kind="manual",
            prompt="Write your answer in the cell above." if cell else "Write your answer.",
            points=points if isinstance(points, int | float) else 0,
            cell=cell,
            guide="\n\n".join(question.guide),
        )
        return
    if not question.solved_in:
        draft.losses.append(f"{name!r} marks no solution, so it is tied to an earlier answer cell.")
    tests = assignment.get("tests")
    as_functions = isinstance(tests, dict) and not tests.get("ok_format", True)
    own_cell = question.solved_in[0] if len(question.solved_in) == 1 else None
    try:
        points, cases = otter_tests.convert(
            question.tests, settings.get("points"), as_functions, draft
        )
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"question {name!r}: {error}") from error
    draft.add_question(
        name,
        kind="code",
        prompt="Run your cell, then submit it for checking.",
        cell=own_cell or draft.cell_tested_by(cases),
        points=points,
        all_or_nothing=settings.get("all_or_nothing") or None,
        cases=cases,
    )
