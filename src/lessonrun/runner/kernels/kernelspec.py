"""Decide which kernel runs a lesson."""

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel

from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Lesson

_LANGUAGE_OF_NAME = {"ir": "r", "julia": "julia", "bash": "bash", "octave": "octave"}


def choose_kernel(lesson: Lesson) -> KernelSpec | None:
    """The named kernel if it is installed, else one for the same language.

    None, for plain Python, means the one that runs lessonrun: a `python3` kernelspec left by some
    other environment would otherwise decide what a lesson can import.
    """
    name = lesson.kernel_name
    manager = KernelSpecManager()
    if lesson.names_a_kernel:
        try:
            return manager.get_kernel_spec(str(name))
        except NoSuchKernel:
            pass
    guess = _LANGUAGE_OF_NAME.get(str(name).partition("-")[0], "python")
    language = (lesson.language or guess).lower()
    if "python" in language:
        return None
    installed = manager.get_all_specs()
    for other, found in sorted(installed.items()):
        if str(found["spec"].get("language")).lower() == language:
            return manager.get_kernel_spec(other)
    raise LessonrunError(
        f"{lesson.path}: needs a kernel for {language}{f' ({name!r})' if name else ''}, and none "
        f"is installed. Install one, or switch the notebook to: {', '.join(installed)}."
    )
