"""Decide which of the files beside an assignment go with it, and who may have each."""

import glob
import os
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from lessonrun.authoring.importing.draft import Draft
from lessonrun.authoring.importing.otter_code import convert_markers
from lessonrun.authoring.importing.stretches import marked, whole_cell
from lessonrun.files import files_named_in, files_under
from lessonrun.lesson.files import relative, text_of
from lessonrun.lesson.names import file_written_by, imported_modules
from lessonrun.questions.marks import join
from lessonrun.questions.solutions import strip_solutions
from lessonrun.render.pictures import pictures_named

_TOOLS = {"otter", "nbgrader", "dist", "autograder", "hidden-tests", "nbgrader_config.py"}
_SOUNDS_PRIVATE = re.compile(
    r"(?i)(?<![a-z])(?:sol(?:n|ution)?s?|answers?|(?:answer)?key|hidden|instructor)(?![a-z])"
)
_WRITES = re.compile(
    r"""\.(?:to_\w+|save\w*|write\w*)\(\s*["']([^"'\n]+)["']|open\(\s*["']([^"'\n]+)["'],\s*["'][wx]"""
)
_A_MODULE = re.compile(r"(?i)\bmodule(?: called| named)?\W+(\w+)|\b(\w+)\W+(?=module\b)")
_MOST_NAMED = 8


@dataclass
class Companions:
    """By path from the notebook's folder."""

    folder: Path
    settings: dict[str, list[str]] = field(default_factory=dict)
    """The lesson's `files`, `submit` and `grading_files`."""
    contents: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was not carried over."""
    remarks: list[str] = field(default_factory=list)

    def add(self, setting: str, name: str, content: bytes | None = None) -> None:
        self.settings.setdefault(setting, []).append(glob.escape(name))
        if (self.folder / name).is_file():
            self.contents[name] = (self.folder / name).read_bytes() if content is None else content


def find_companions(draft: Draft, folder: Path, *, may_go_up: bool) -> Companions:
    """Only files that are named go: another may be another assignment's key.

    `may_go_up` says whether the lesson's course has room for a file at `../data`.
    """
    found = Companions(folder)
    shown_text, whole_text = draft.shown_text(), draft.whole_text()
    shown, pictures = _named(shown_text, folder), pictures_named(shown_text)
    given, submitted, private = (
        _inside(folder, names, unless={"otter"})
        for names in (draft.files, draft.submitted, draft.private_files)
    )
    used = _named(whole_text if draft.hands_out_all else draft.whole_code(), folder)
    used |= _inside(folder, [*draft.needed, *pictures_named(whole_text)])
    shown |= (spoken_of := _spoken_of(draft, folder, used))
    used |= spoken_of
    private |= {name for name in used if _is_withheld(name, draft)}
    # A picture that the text shows is the one that learners are to reproduce.
    results = (_results(draft) & used) - given - _inside(folder, pictures)
    if results:
        found.notes.append(f"What the notebook's solutions write: {_listed(sorted(results))}.")
    submitted |= {name for name in draft.submitted if not (folder / name).exists()}
    for name in sorted((used | given | submitted | private) - results):
        if name.startswith("../" * (1 + may_go_up)):
            found.notes.append(f"The file {name}, which is not beside the notebook. List it.")
        elif name in submitted or _has_solutions(folder / name):
            _add_submitted(found, name, is_given=name in given)
        elif name in given or not (name in private or _is_private(name, shown, draft)):
            found.add("files", name)
        else:
            found.add("grading_files", name)
    missing = (name for name in draft.files if not (folder / name).exists())
    found.notes += [f"The file {name}, which was not found." for name in missing]
    added = set(found.settings.get("files", ())) - set(map(glob.escape, given))
    if added and not draft.hands_out_all:
        found.remarks.append(
            f"Learners also get {_listed(sorted(added))}, which the notebook uses but otter's "
            "`files` does not list."
        )
    _name_what_matters(found, results)
    return found


def _spoken_of(draft: Draft, folder: Path, used: set[str]) -> set[str]:
    """What the text names in passing: "import the module tolls", or "see the folder scans"."""
    words = set(re.findall(r"[\w-]+", text := draft.shown_text()))
    stems = {one for pair in _A_MODULE.findall(text) for one in pair}
    modules = {name for name in used if name.endswith(".py") and Path(name).stem in stems}
    folders = (one.name for one in folder.iterdir() if one.is_dir() and one.name in words)
    return modules | _inside(folder, folders if draft.hands_out_all else (), unless=_TOOLS)


def _named(text: str, folder: Path) -> set[str]:
    """The files that code or text names, and those that the modules among them name in turn."""
    found: set[str] = set()
    texts = [text]
    for one in texts:  # It grows.
        modules = (f"{name}{suffix}" for name in imported_modules(one) for suffix in (".py", ""))
        words = re.findall(r"[\w./-]{1,200}\.[A-Za-z]\w{0,7}\b", one)
        names = {*files_named_in(one, folder), *pictures_named(one), *modules, *words}
        for name in _inside(folder, names, unless=_TOOLS) - found:
            found.add(name)
            texts += [text_of(folder / name)] if name.endswith(".py") else []
    return found


def _inside(folder: Path, names: Iterable[str], unless: Container[str] = ()) -> set[str]:
    found = set()
    for name in map(os.path.normpath, names):
        parts = Path(name).parts
        is_hidden = any(part.startswith(".") and part != ".." for part in parts)
        if Path(name).is_absolute() or is_hidden or {*parts} <= {".."} or parts[0] in unless:
            continue
        path = folder / name
        # Unlike `Path`'s own, these take a name that is too long for no file at all.
        if os.path.isdir(path) and not folder.resolve().is_relative_to(path.resolve()):  # noqa: PTH112
            found |= {relative(file, folder) for file in files_under(path)}
        elif os.path.isfile(path):  # noqa: PTH113
            found.add(relative(path, folder))
    return {name for name in found if not name.endswith(".ipynb")}


def _results(draft: Draft) -> set[str]:
    """The files that answer cells write. Those beside the notebook are the instructor's answers."""
    sources = [cell["source"] for cell in draft.cells if strip_solutions(cell["source"]).removed]
    written = [*map(file_written_by, sources)]
    written += ("".join(found) for source in sources for found in _WRITES.findall(source))
    return {Path(os.path.normpath(name)).as_posix() for name in written if name}


def _has_solutions(file: Path) -> bool:
    return file.suffix == ".py" and bool(re.search(r"BEGIN SOLUTION|# ?SOLUTION", text_of(file)))


def _is_withheld(name: str, draft: Draft) -> bool:
    return any(fnmatch(part, pattern) for part in Path(name).parts for pattern in draft.withheld)


def _is_private(name: str, shown: set[str], draft: Draft) -> bool:
    """Whether learners have no need of a file that the old tool did not list for them."""
    is_code, sounds_private = name.endswith(".py"), bool(_SOUNDS_PRIVATE.search(name))
    if name in shown:
        return sounds_private and (is_code or Path(name).name not in draft.shown_text())
    is_for_solutions = draft.hands_out_all and Path(name).name in draft.solution_text()
    return is_code or sounds_private or not (is_for_solutions or name in draft.needed)


def _add_submitted(found: Companions, name: str, *, is_given: bool) -> None:
    """A module that was never handed out is all solution, unless it marks some."""
    file, content = found.folder / name, None
    if file.is_file() and file.suffix == ".py":
        text = text_of(file)
        if _has_solutions(file):
            content = convert_markers(text).encode()
        elif not is_given:
            starter = [f"# Write {file.name} here."]
            content = f"{marked(whole_cell(text.rstrip().split(chr(10)), starter))}\n".encode()
    elif file.is_file() and not is_given:
        found.settings.setdefault("submit", []).append(glob.escape(name))
        return
    found.add("submit", name, content)


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return join([*names[:_MOST_NAMED], *[f"{more} more"] * (more > 0)])


def _name_what_matters(found: Companions, results: set[str]) -> None:
    if modules := [name for name in found.settings.get("files", ()) if name.endswith(".py")]:
        found.remarks.append(
            f"Learners get {_listed(modules)} whole. If they are to write that, mark its solutions "
            "and list it under `submit`."
        )
    if names := found.settings.get("submit"):
        found.remarks.append(f"Learners write {_listed(names)}, and get it without its solutions.")
    if names := found.settings.get("grading_files"):
        found.remarks.append(
            f"Only grading gets {_listed(names)}. Learners' code can read it there."
        )
    folders = {found.folder, *((found.folder / name).parent for name in found.contents)}
    beside = (relative(f, found.folder) for one in folders for f in one.iterdir() if f.is_file())
    unvisited = (
        f"{one.name}/"
        for one in found.folder.iterdir()
        if one.is_dir() and one.name[0] not in "._" and one.name not in _TOOLS
        if not any(name.startswith(f"{one.name}/") for name in found.contents)
    )
    named = found.contents.keys() | results
    if left := sorted({*unvisited, *_inside(found.folder, beside, _TOOLS) - named}):
        found.remarks.append(f"Left out, as this notebook does not use it: {_listed(left)}.")
