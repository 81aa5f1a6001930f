"""Decide which kernel runs a lesson."""

from contextlib import suppress

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel

from lessonrun.errors import LessonrunError


def choose_kernel(name: str | None, language: str) -> KernelSpec | None:
    """The named kernel if it is installed, else one for the same language.

    None, for plain Python, means the one that runs lessonrun: a `python3` kernelspec left by some
    other environment would otherwise decide what a lesson can import.
    """
    manager = KernelSpecManager()
    if name not in (None, "python", "python3"):
        with suppress(NoSuchKernel):
            return manager.get_kernel_spec(str(name))
    if "python" in language:
        return None
    installed = manager.get_all_specs()
    for other, found in sorted(installed.items()):
        if str(found["spec"].get("language")).lower() == language:
            return manager.get_kernel_spec(other)
    named = f" ({name!r})" if name else ""
    raise LessonrunError(
        f"the lesson needs a kernel for {language}{named}, and none is installed. Install one, or "
        f"switch the notebook to: {', '.join(installed)}."
    )
