"""Have every save of a learner's notebook carry their answers."""

from pathlib import Path
from typing import Any


def os_path(contents_manager: Any, path: str) -> Path:
    """The file behind one of Jupyter's paths. Jupyter refuses any that is outside its root."""
    return Path(contents_manager._get_os_path(path))


def carry_answers(model: dict[str, Any], path: str, contents_manager: Any, **_: Any) -> None:
    """Jupyter's pre-save hook. If it fails, Jupyter logs that and saves all the same."""
    notebook = model.get("content")
    if model.get("type") != "notebook" or not isinstance(notebook, dict):
        return
    if "lessonrun" not in notebook.get("metadata", {}):
        return
    from lessonrun.learner.notebook import OpenNotebook
    from lessonrun.learner.own_files import keep_files
    from lessonrun.records.journal import journal_for
    from lessonrun.submission.carried import with_answers

    opened = OpenNotebook.from_editor(os_path(contents_manager, path), notebook)
    if not opened.is_authors:
        journal = journal_for(opened.path, opened.lesson_id, opened.settings.journal)
        keep_files(opened, journal)
        if journal.read():
            model["content"] = with_answers(opened.notebook, journal)
