"""Warn of what in a lesson's file would not reach learners as it was meant, or does nothing."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import zip_longest
from typing import Any
from urllib.parse import unquote

from lessonrun.authoring.check.blanks import Blanks
from lessonrun.authoring.check.compare import VOLATILE_TAGS
from lessonrun.authoring.markers import near_misses_in_cell, near_misses_in_files
from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson import text_notebook
from lessonrun.lesson.files import starter_of
from lessonrun.lesson.ids import TAG_PREFIX, name_of, split_question
from lessonrun.lesson.model import Lesson, LessonSettings
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook
from lessonrun.lesson.pools import WITH_PREFIX
from lessonrun.lesson.question_yaml.slips import question_slips
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.render.maths import maths_problems
from lessonrun.render.pictures import (
    ATTACHMENT,
    MOST_MB,
    Pictures,
    attached_to,
    is_on_the_web,
    pictures_named,
)

_CODE_TAGS = ("raises-exception", "skip-execution", *sorted(VOLATILE_TAGS))
_NEARLY_A_CHECKPOINT = re.compile(
    r"(?m)^ *(?!# *checkpoint:)#+ *(?i:check[-_ ]?points?) *[:=] *[\w.-]+ *$"
)
_HIDDEN_TESTS = re.compile(r"(?mi)^[ \t]*#+[ \t]*BEGIN[ \t]+HIDDEN TESTS\b")


def source_warnings(lesson: Lesson) -> list[str]:
    """These need no kernel. `release` shows them too."""
    if lesson.settings.released:
        return []
    notebook, blanks = read_notebook(lesson.path), Blanks(lesson)
    found = [*_on_twins(lesson, notebook), *_on_settings(lesson, notebook)]
    cells = zip(notebook["cells"], lesson.original["cells"], strict=False)
    for position, (cell, original) in enumerate(cells, 1):
        place = f"cell {position}" + (f" ({name})" if (name := name_of(cell)) else "")
        own = (*near_misses_in_cell(cell), *blanks.warnings(original), *_on_cell(cell, lesson))
        found += (
            f"{place}, {one}" if one.startswith("line ") else f"{place}: {one}" for one in own
        )
    return found


def _on_twins(lesson: Lesson, notebook: Notebook) -> Iterator[str]:
    for twin in text_notebook.twins(notebook, lesson.path):
        try:
            other = read_notebook(twin)
        except LessonrunError as error:
            yield f"Its Jupytext twin cannot be compared with it. {error}"
            continue
        pairs = enumerate(zip_longest(_essentials(notebook), _essentials(other)), 1)
        where = next((f"from cell {at}" for at, (one, two) in pairs if one != two), None)
        ours, theirs = (as_mapping(one["metadata"].get("lessonrun")) for one in (notebook, other))
        if where := where or ("in metadata.lessonrun" if ours != theirs else None):
            newer = max((twin, lesson.path), key=lambda path: path.stat().st_mtime)
            yield (
                f"{twin} differs {where}, and only {lesson.path.name} is used. {newer.name} is the "
                f"newer. To bring the other up to it: jupytext --sync {newer}"
            )


def _essentials(notebook: Notebook) -> list[tuple[str, list[str], list[str]]]:
    """What both halves of a pair can hold. Jupytext may split or join text cells."""
    found: list[tuple[str, list[str], list[str]]] = []
    for cell in notebook["cells"]:
        lines = [line.rstrip() for line in cell["source"].split("\n") if line.strip()]
        if found and found[-1][0] == cell["cell_type"] == "markdown":
            found[-1][1].extend(lines)
        elif lines:
            found.append((cell["cell_type"], lines, sorted(cell["metadata"].get("tags", ()))))
    return found


def _on_settings(lesson: Lesson, notebook: Notebook) -> Iterator[str]:
    given, specs = lesson.settings.model_fields_set, [one.spec for one in lesson.questions.values()]
    for key in notebook["metadata"]:
        is_ours = key in LessonSettings.model_fields and key not in ("title", "id", "timeout")
        if is_ours or (
            key != "lessonrun" and get_close_matches(key.lower(), ["lessonrun"], 1, 0.85)
        ):
            yield f"metadata.{key} has no effect. Settings belong in metadata.lessonrun."
    if not any(map(prose_parts, specs)):
        for key in sorted(given & {"scorer", "synonyms"}):
            yield f"metadata.lessonrun.{key} has no effect, since no question has prose to score."
    if lesson.settings.counts == "best" and all(spec.withholds_verdict for spec in specs):
        yield "`counts: best` has no effect, since no question gives a verdict at once."
    yield from (f"{file}: {problem}" for file, problem in near_misses_in_files(lesson))
    for name, file in lesson.submitted().items():
        if (
            file.suffix == ".py"
            and re.search(rb"\bdef |=", data := file.read_bytes())
            and starter_of(file) == data
            and file.name != "__init__.py"
        ):
            yield f"{name} has no ### BEGIN SOLUTION marker, so learners get all of it."
    for glob in lesson.settings.submit:
        near = suggest(glob, (file.name for file in lesson.path.resolve().parent.iterdir()))
        if near.startswith("Did") and not re.search(r"[*?[]", glob) and not lesson.submitted():
            yield f"metadata.lessonrun.submit lists {glob!r}, which matches no file. {near}"


def _on_cell(cell: dict[str, Any], lesson: Lesson) -> Iterator[str]:
    source, name = cell["source"], name_of(cell)
    text = lesson.variant.fill(source) if lesson.variant and _is_filled(cell) else source
    question = lesson.questions.get(str(name)) if split_question(source) else None
    is_recorded = name is not None and question is None
    yield from _on_tags(cell, lesson, is_recorded)
    if not is_recorded and as_mapping(cell["metadata"].get("lessonrun")):
        yield "its metadata.lessonrun has no effect, since only a checkpoint's output is compared."
    if question and (split := split_question(text)):
        yield from map(str, question_slips(split[1]))
        yield from question.spec.idle_settings()
        texts = authored_texts(question.spec)
        yield from dict.fromkeys(problem for one in texts for problem in maths_problems(one))
        yield from _on_pictures(texts, lesson.pictures, lesson)
    elif cell["cell_type"] == "markdown":
        yield from _on_pictures([text], Pictures(lesson.path.parent, attached_to([cell])), lesson)
        yield from _on_links(text, lesson)
    elif cell["cell_type"] == "code":
        if name is None and (near := _NEARLY_A_CHECKPOINT.search(source)):
            yield f"{near[0].strip()!r} makes no checkpoint. Write `# checkpoint: <id>`."
        if _HIDDEN_TESTS.search(source):
            yield "its hidden tests are not graded. Make them hidden `cases` of a question."


def _is_filled(cell: dict[str, Any]) -> bool:
    return cell["cell_type"] == "markdown" or split_question(cell["source"]) is not None


def _on_tags(cell: dict[str, Any], lesson: Lesson, is_recorded: bool) -> Iterator[str]:
    is_code = cell["cell_type"] == "code" and not split_question(cell["source"])
    pooled = [name for name, one in lesson.questions.items() if one.spec.pool]
    for tag in cell["metadata"].get("tags", ()):
        idle = f"the tag {tag!r} has no effect"
        if tag in ("", "read-only", *lesson.settings.other_tags) or tag.startswith(TAG_PREFIX):
            continue
        if tag.startswith(WITH_PREFIX):
            if tag.removeprefix(WITH_PREFIX).strip() not in pooled:
                yield f"{idle}, since it names no question in a pool."
        elif tag not in _CODE_TAGS:
            near = get_close_matches(tag.lower(), ["read-only", f"{TAG_PREFIX}id", *_CODE_TAGS], 1)
            advice = "If it is another tool's, list it in metadata.lessonrun.other_tags."
            yield f"{idle}. {f'Did you mean {near[0]!r}?' if near else advice}"
        elif not is_code:
            yield f"{idle} on a text or question cell."
        elif tag in VOLATILE_TAGS and not is_recorded:
            yield f"{idle}, since only a checkpoint's output is compared."


def _on_links(text: str, lesson: Lesson) -> Iterator[str]:
    for name in re.findall(r"(?<!!)\[[^\]\n]*\]\(([\w./%-]{1,200})\)", text):
        file = (lesson.path.parent / unquote(name)).resolve()
        if file.is_file() and file.suffix not in (".ipynb", ".md") and file not in lesson.layout():
            yield f"it links to {name}, which metadata.lessonrun.files does not list."


def _on_pictures(texts: Sequence[str], pictures: Pictures, lesson: Lesson) -> Iterator[str]:
    for name in dict.fromkeys(name for text in texts for name in pictures_named(text)):
        alike = {attached_to([cell]).get(name) for cell in lesson.original["cells"]} - {None}
        if pictures is lesson.pictures and len(alike) > 1:
            yield f"several cells have a picture {name}, and the last is shown. Save it as a file."
        if is_on_the_web(name) or name in pictures.held:
            continue
        if name.startswith(ATTACHMENT):
            cause = "" if lesson.path.suffix == ".ipynb" else " A text file cannot hold one."
            yield f"the picture {name} is not attached.{cause} Save it as a file, and name that."
        elif not pictures.file(name) and any(f"({name} " in text for text in texts):
            yield f"the picture {name} is not found. Write a space in its name as %20."
        elif not (file := pictures.file(name)):
            yield f"the picture {name} is not in the lesson's folder, or is over {MOST_MB} MB."
        elif name in lesson.released_pictures() and file not in lesson.layout():
            yield f"the picture {name} is outside the course. List it in metadata.lessonrun.files."
