"""Write the code that calls a function of the probe, and adds no name to the kernel's namespace."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

PAYLOAD = "lessonrun"

_PACKAGE = "lessonrun.probe"
_AS_SENT = "_lessonrun_probe"
_INSTALL = """\
import importlib.abc, importlib.util, sys

class Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if name in sources:
            return importlib.util.spec_from_loader(name, self, is_package="." not in name)

    def exec_module(self, module):
        exec(sources[module.__name__], vars(module))

sys.meta_path.insert(0, Importer())
"""


def call_source(function: Callable[..., object], arguments: tuple[str, ...], *, sent: bool) -> str:
    """`sent` says that the kernel has run `install_source`, for want of our own installation."""
    module = function.__module__.replace(_PACKAGE, _AS_SENT) if sent else function.__module__
    return f"__import__({module!r}, fromlist='*').{function.__name__}(*{arguments!r})"


def reply_source(call: str) -> str:
    """Code that puts the text which a call gives in the kernel's reply."""
    payload = f"{{'source': {PAYLOAD!r}, 'text': {call}}}"
    return f"__import__('IPython').get_ipython().payload_manager.write_payload({payload})"


@cache
def install_source() -> str:
    """Code that lets another Python import the probe."""
    sources = {
        f"{_AS_SENT}.{file.name}".removesuffix(".py").removesuffix(".__init__"): file.read_text(
            encoding="utf-8"
        )
        for file in files(_PACKAGE).iterdir()
        if file.name.endswith(".py")
    }
    return f"exec({_INSTALL!r}, {{'sources': {sources!r}}})"
