"""Write the learner's copy of a lesson."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lessonrun.authoring.leaks import leaks_in_copy, leaks_in_work, refuse, unsearchable_work
from lessonrun.authoring.update import Update
from lessonrun.errors import LessonrunError
from lessonrun.files import file_names, files_named_in, require_no_input
from lessonrun.lesson.ids import HAND_IN, SET_UP, TAG_PREFIX, checkpoint_id, split_question
from lessonrun.lesson.load import dealt
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import PICTURES, Notebook, as_mapping, new_cell, new_notebook
from lessonrun.lesson.original import cell_id, with_original
from lessonrun.lesson.question_yaml.read import load, spec_from
from lessonrun.lesson.seal import seal
from lessonrun.questions.authored import released_texts
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.computed import Resolver
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.kinds.deferred import Served
from lessonrun.questions.marks import Broken
from lessonrun.questions.solutions import YOUR_ANSWER, strip_solutions
from lessonrun.questions.spec import Spec
from lessonrun.records.formats import LESSON_VERSION
from lessonrun.render.pictures import ATTACHMENT, pictures_named
from lessonrun.render.static_form import static_form
from lessonrun.runner.plan import Execute, Plan
from lessonrun.scoring.local import LocalExecutor, load_variant
from lessonrun.scoring.steps import solution_steps

_BEGIN = "To begin, choose **Run ▸ Run All Cells**, or run each cell in turn with Shift+Enter."
_LOCKED = {"editable": False, "deletable": False}


def release(lesson: Lesson, out: Path, allow: Container[str] = ()) -> Update:
    """Write the copy and its files under `out`, keeping any work that a copy there has.

    `allow` names the findings of the leak search to let through.
    """
    update = prepare(lesson, out, allow)
    leaks = leaks_in_work(lesson, update)
    if not (learner := lesson.settings.learner):
        refuse(lesson, leaks, allow)
        update.warnings += unsearchable_work(lesson, update)
    elif found := dict.fromkeys(leak.name for leak in leaks if leak.name not in allow):
        update.warnings.append(f"Taken for {learner}'s own work, and kept: {', '.join(found)}.")
    update.write()
    return update


def prepare(lesson: Lesson, out: Path, allow: Container[str] = ()) -> Update:
    """Make the copy, and work out what writing it under `out` would change."""
    lesson.require_files()
    source = lesson.path.resolve()
    if (out / lesson.layout()[source]).resolve() == source:
        raise LessonrunError(f"{source}: is the lesson itself. Release it to another folder.")
    for place in list(lesson.layout().values())[1:] if lesson.settings.submit else ():
        require_no_input(out / place, lesson.submitted().values())
    notebook = learner_copy(lesson := dealt(lesson))
    refuse(lesson, leaks_in_copy(lesson, notebook), allow)
    return Update(lesson, notebook, out)


def unlisted_files(lesson: Lesson) -> list[str]:
    """Files that the code seems to read, and that would not travel. `check` knows for sure."""
    folder, listed = lesson.path.resolve().parent, {*lesson.layout(), *lesson.grading_files()}
    named = files_named_in(lesson.code, folder)
    return [
        name
        for name in named
        if (folder / name).is_file() and (folder / name).resolve() not in listed
    ]


def release_each(
    path: Path, learners: Sequence[str], out: Path, allow: Container[str] = ()
) -> Iterator[Update]:
    """Write each learner's own variant, in a folder named after them."""
    for learner, name in file_names(learners).items():
        yield release(load_variant(path, learner), out / name, allow)


def without_keys(lesson: Lesson) -> Lesson:
    """Return the lesson as the class server gives it out: each question is only its form."""
    questions = {
        name: replace(one, spec=Served.model_validate(_served(one.spec)))
        for name, one in lesson.questions.items()
    }
    return replace(lesson, questions=questions)


def learner_copy(
    lesson: Lesson, notebook: Notebook | None = None, digests: Mapping[str, str] | None = None
) -> Notebook:
    """Make a learner's copy. The `notebook` and its files' `digests` are read, unless given."""
    original = lesson.varied(notebook) if notebook else lesson.notebook()
    execute = LocalExecutor(lesson, sandbox=False)
    cells = [_cell(cell, lesson, execute) for cell in original["cells"]]
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    if not any(re.search(r"(?m)^%(re)?load_ext lessonrun\b", source) for source in sources[:1]):
        first = next((at for at, cell in enumerate(cells) if cell["cell_type"] == "code"), 0)
        cells.insert(first, _code(SET_UP, _LOCKED))
    for cell in cells:
        if cell["source"].strip() == SET_UP and cell["cell_type"] == "code":
            cell.update(_code(SET_UP, _LOCKED, [_shown(_BEGIN)]))
    if lesson.questions and HAND_IN not in map(str.strip, sources):
        cells.append(_code(HAND_IN, _LOCKED))
    for position, cell in enumerate(cells):
        cell["id"] = cell_id(lesson.id, position)
    own = {k: v for k, v in original["metadata"].get("lessonrun", {}).items() if k != "journal"} | {
        "formatVersion": LESSON_VERSION,
        "id": lesson.id,
        "title": lesson.title,
        "released": True,
    }
    whose = {"learner": lesson.settings.learner, "variant": lesson.variant and lesson.variant.stamp}
    own = {key: value for key, value in own.items() if key not in ("grading_files", "allow")}
    if not any(
        prose_parts(q.spec) for q in lesson.questions.values() if not q.spec.withholds_verdict
    ):
        own.pop("synonyms", None)  # They are part of the keys that stay behind.
    own |= {"submit": list(lesson.submit_globs)} if lesson.submit_globs else {}
    copy = new_notebook([], **own, **{key: value for key, value in whose.items() if value})
    if not lesson.is_python:  # For Python, the author's environment is not the learner's.
        copy["metadata"]["kernelspec"] = original["metadata"].get("kernelspec", {})
    shown = (text for one in lesson.questions.values() for text in released_texts(one.spec))
    attached = (n for text in shown for n in pictures_named(text) if n.startswith(ATTACHMENT))
    if pictures := lesson.pictures.uris(attached):
        copy["metadata"][PICTURES] = pictures
    return with_original(
        copy | {"cells": cells}, lesson.file_digests() if digests is None else digests
    )


def _shown(markdown: str) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {"text/markdown": markdown}, "metadata": {}}


def _code(source: str, metadata: dict[str, Any], outputs: Any = ()) -> dict[str, Any]:
    return new_cell("code", source, **metadata) | {"outputs": list(outputs)}


def _cell(cell: dict[str, Any], lesson: Lesson, execute: Execute) -> dict[str, Any]:
    source, tags = cell["source"], cell["metadata"].get("tags", [])
    metadata = {
        key: cell["metadata"][key] for key in ("tags", "lessonrun") if key in cell["metadata"]
    }
    if "read-only" in tags:
        metadata |= _LOCKED
    if cell["cell_type"] != "code":
        text = strip_solutions(source, YOUR_ANSWER).source
        attachments = {
            name: data
            for name, data in as_mapping(cell.get("attachments")).items()
            if ATTACHMENT + unquote(name) in unquote(text)
        }
        kept = {"cell_type": cell["cell_type"], "metadata": metadata, "source": text}
        return kept | ({"attachments": attachments} if attachments else {})
    if question := split_question(source):
        name = question[0]
        output = _shown(static_form(name, lesson.questions[name].spec.view(), lesson.pictures))
        sealed = seal(_question_data(lesson, name, question[1], execute))
        metadata |= _LOCKED | {"jupyter": {"source_hidden": True}}
        return _code(f"%%question {name}\n{sealed}", metadata, [output])
    source = strip_solutions(source).source
    if checkpoint := checkpoint_id(cell["source"], tags):
        metadata |= {
            "tags": list(dict.fromkeys([f"{TAG_PREFIX}{checkpoint}", *tags])),
            "deletable": False,
        }
        # In a cell magic's body, a comment would be part of what the magic writes or runs.
        if not checkpoint_id(source, ()) and not source.lstrip().startswith("%%"):
            source = f"# checkpoint: {checkpoint}\n{source}"
    return _code(source, metadata)


def _question_data(lesson: Lesson, name: str, text: str, execute: Execute) -> dict[str, Any]:
    """The question's settings, with its keys resolved and without what the learner may not have."""
    question = lesson.questions[name]
    spec = question.spec
    if question.fault:
        raise LessonrunError(f"{lesson.path}: question {name!r}: {question.fault}")
    if isinstance(spec, Served):
        return spec.model_dump(mode="json", exclude_unset=True)
    if spec.withholds_verdict:
        return deferred_form(spec)
    data, resolver = load(text), Resolver(lesson.record)
    spec_from(data, resolver)
    shipped: dict[str, Any] = _without_answers(resolver.resolved(data))
    shipped["provisional"] = shipped != resolver.resolved(
        {k: v for k, v in data.items() if k != "samples"}
    )
    if spec.shares("pool"):
        shipped.pop("pool", None)
    if isinstance(spec, CellAnswer):
        shipped["starter"] = spec.starter
        shipped |= (
            {"uses_files": True, "has_solution": spec.has_solution} if spec.uses_files else {}
        )
    if not (suite := spec.case_suite):
        return shipped
    try:
        # Hidden cases are left out of this run too, as they will be in the learner's kernel.
        plan = Plan(solution_steps(lesson, visible_only=True))
        solution = execute(plan).cases[name] if suite.visible().needs_solution else ()
        return suite.released(shipped, solution)
    except Broken as error:
        raise LessonrunError(f"{lesson.path}: question {name!r}: {error}") from error


def deferred_form(spec: Spec) -> dict[str, Any]:
    """Return the settings of what stands in for a question that is marked later."""
    shared = spec.model_dump(include={"title", "prompt", "points", "hints", "attempts", "requires"})
    shared |= {"extra_credit": True} if spec.is_extra_credit else {}
    return shared | {"kind": "deferred", "field": spec.answer_field, "form": spec.view()}


def _served(spec: Spec) -> dict[str, Any]:
    return deferred_form(spec) | {
        "kind": "served",
        "feedback": "deferred" if spec.withholds_verdict else "instant",
        "hints": (),
        "hints_kept": len(spec.hints),
        "is_tested": spec.ignores_comments,
    }


def _without_answers(spec: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in spec.items() if key not in ("samples", "marked")}
    if "parts" in kept:
        kept["parts"] = {name: _without_answers(part) for name, part in kept["parts"].items()}
    return kept
