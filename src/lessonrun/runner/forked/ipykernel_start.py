"""Start a real ipykernel in a forked process.

All that warm kernels assume about the insides of ipykernel, pandas and matplotlib is here
and in streams.py. The versions are bounded in pyproject.toml, and tests/runner/test_warm.py
compares with a cold kernel.
"""

import builtins
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_INLINE = "module://matplotlib_inline.backend_inline"
_OPTIONS = [
    "--HistoryManager.hist_file=:memory:",
    "--IPKernelApp.outstream_class=lessonrun.runner.forked.streams.QuietStream",
    "--Kernel._execute_sleep=0",
]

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
    "lessonrun.runner.forked.streams",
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


def make_shell() -> None:
    """Make the kernel's application and shell ahead of the kernel, with no thread or socket."""
    from ipykernel.compiler import XCachingCompiler
    from ipykernel.kernelapp import IPKernelApp
    from ipykernel.zmqshell import ZMQInteractiveShell
    from IPython.core.application import BaseIPythonApplication

    # No profile of the user's is read, or shown to a sandbox. One that matters means a cold kernel.
    profiles, os.environ["IPYTHONDIR"] = os.environ.get("IPYTHONDIR"), str(Path.cwd())
    app: Any = IPKernelApp.instance()
    BaseIPythonApplication.initialize(app, _OPTIONS)
    app.init_pdb()
    app.shell = ZMQInteractiveShell.instance(
        parent=app,
        profile_dir=app.profile_dir,
        compiler_class=XCachingCompiler,
    )
    del os.environ["IPYTHONDIR"]
    os.environ |= {"IPYTHONDIR": profiles} if profiles else {}
    # Each kernel would otherwise do these again.
    app.parse_command_line = app.init_profile_dir = app.load_config_file = lambda *_: None


def settle(arguments: Sequence[str]) -> None:
    """Tell the shell, in a fork, what depends on where it is."""
    import ipykernel

    sys.argv = [str(Path(ipykernel.__file__).parents[1] / "ipykernel_launcher.py"), *arguments]
    shell = _app().shell
    shell.home_dir = str(Path.home())
    if not shell.history_manager.input_hist_raw[1:]:
        shell.starting_dir = str(Path.cwd())
        shell.history_manager.dir_hist[:] = [Path.cwd()]


def shell_without_kernel(stand_in: object) -> Any:
    """Make the shell ready to run cells before there is a kernel. It sends nothing."""
    from jupyter_client.session import Session

    app = _app()
    app.kernel = app.shell.kernel = stand_in
    app.shell.displayhook.session = app.shell.display_pub.session = Session()
    app.init_path()
    app.init_extensions()
    app.init_code()
    app.init_code = lambda: None  # It would take the cells' names for IPython's own.
    return app.shell


def run(connection_file: str, on_kernel: Callable[[object], None] | None = None) -> None:
    """Run ipykernel in this process."""
    app = _app()
    app.connection_file = connection_file
    app.initialize([])
    app.shell.kernel = app.kernel
    if on_kernel:
        on_kernel(app.kernel)
    app.start()


def _app() -> Any:
    from ipykernel.kernelapp import IPKernelApp

    return IPKernelApp.instance()
