"""Start a real ipykernel in a forked process.

All that warm kernels assume about the insides of ipykernel, pandas and matplotlib is here. The
versions are bounded in pyproject.toml, and tests/runner/test_warm.py compares with a cold kernel.
"""

import builtins
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

_INLINE = "module://matplotlib_inline.backend_inline"

# What every kernel imports as it starts, or on its first cell.
_KERNEL = (
    "ipykernel.kernelapp",
    "ipykernel.comm",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.logger",
    "IPython.core.oinspect",
    "IPython.core.pylabtools",
    "IPython.extensions.storemagic",
    "IPython.core.magics.ast_mod",
    "faulthandler",
    "psutil",
    "sqlite3",
    "tornado.platform.asyncio",
    "lessonrun.learner",
    "lessonrun.probe.cases",
    "lessonrun.probe.cells",
    "lessonrun.probe.process",
)
# The kernel does without its debugger and completer if it cannot import these. They are a tenth of
# the memory that every fork copies, and nobody is there to use them.
_INTERACTIVE_ONLY = ("debugpy", "jedi")


def preload_kernel() -> None:
    """Import what every kernel needs, before any is forked."""
    # ipykernel would set this before any lesson could import matplotlib. The backend itself must
    # not be imported yet: it attaches to the shell as it loads, and there is none.
    os.environ["MPLBACKEND"] = _INLINE
    sys.modules.update(dict.fromkeys(_INTERACTIVE_ONLY))  # type: ignore[arg-type]
    for name in _KERNEL:
        with suppress(ImportError):
            import_module(name)
    for name in _INTERACTIVE_ONLY:
        del sys.modules[name]


def preload_libraries(modules: Sequence[str]) -> None:
    """Import a lesson's libraries as a kernel would, and warm them up."""
    # pandas settles how wide to print tables as it loads, by whether it finds itself in a kernel.
    vars(builtins)["get_ipython"] = lambda: SimpleNamespace(kernel=None)
    for name in modules:
        with suppress(Exception):  # The lesson's own import will fail, where its author can see.
            import_module(name)
    del vars(builtins)["get_ipython"]
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        _warm_up_libraries()


def _warm_up_libraries() -> None:
    """Do once what libraries put off until first use: lazy imports, font searches, patterns."""
    from IPython.core.inputtransformer2 import TransformerManager
    from IPython.utils.PyColorize import Parser

    TransformerManager().transform_cell("x = 1")
    Parser(theme_name="neutral").format("x = 1", "str")
    if pandas := sys.modules.get("pandas"):
        table = pandas.read_csv(io.StringIO("a,b\nx,1.5"))
        summary = table.groupby("a").sum().describe()
        repr(summary), repr(summary.unstack()), summary.to_html(), table["a"].value_counts()
    if "matplotlib.pyplot" in sys.modules:
        from matplotlib.figure import Figure

        figure = Figure()
        axes = figure.subplots()
        axes.bar(["a"], [1], label="a")
        axes.plot([0, 1])
        axes.set(title="a", xlabel="a")
        axes.legend()
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
        if pandas:
            import_module("pandas.plotting._matplotlib")


def run(arguments: Sequence[str]) -> None:
    """Run ipykernel in this process, as its launcher would."""
    from ipykernel import kernelapp

    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()  # Or every fork would draw the same numbers. `random` reseeds itself.
    launcher = os.path.join(os.path.dirname(kernelapp.__file__), "..", "ipykernel_launcher.py")  # noqa: PTH118, PTH120
    sys.argv = [os.path.normpath(launcher), *arguments]
    kernelapp.launch_new_instance()
