"""Get the scorers that a lesson names ready, before any answer waits for them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.finding import find_notebooks
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson
from lessonrun.prose.scorers.finding import ScorerUnavailable
from lessonrun.prose.scorers.semantic import unavailable_if_it_fails
from lessonrun.prose.scorers.settings import ScorerSettings, read_scorer, scorer_for
from lessonrun.questions.kinds.criteria import prose_parts


def scorers_of(lesson: Lesson) -> list[ScorerSettings]:
    parts = (part for one in lesson.questions.values() for part in prose_parts(one.spec).values())
    return list(dict.fromkeys(part.scorer for part in parts))


def require_scorers(lesson: Lesson) -> None:
    """Download the models that the lesson's scorers lack, or raise `LessonrunError`."""
    try:
        for settings in scorers_of(lesson):
            scorer_for(settings)
    except ScorerUnavailable as error:
        raise LessonrunError(str(error)) from error


def download_models(paths: Sequence[Path], folder: Path | None) -> Iterator[tuple[str, Path]]:
    """Download the models that these lessons name, or else the usual ones. Yield where each is."""
    lessons = map(load_lesson, find_notebooks(paths) if paths else ())
    named = [one for lesson in lessons for one in scorers_of(lesson) if one.name == "semantic"]
    pairs = ((one.embedding, one.entailment) for one in named or [read_scorer("semantic")])
    for model in dict.fromkeys(model for pair in pairs for model in pair):
        try:
            with unavailable_if_it_fails(model):
                from lessonrun.prose.models.hub import download_model, model_files

                files = (
                    model_files(model) if Path(model).is_dir() else download_model(model, folder)
                )
        except ScorerUnavailable as error:
            raise LessonrunError(str(error)) from error
        yield model, files.config.parent
