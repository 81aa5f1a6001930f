"""Decide whether a lesson can have a warm kernel, and what that kernel should have imported."""

import os
import re
import sys
from functools import cache
from pathlib import Path

_IMPORTS = r"\b(?:import|from) +(?:[\w. ,]*, *)?"
# A library, and the code that leads to it. Each is slow to import, and safe to fork after.
_LIBRARIES = {
    "numpy.random": rf"{_IMPORTS}(?:numpy|pandas|matplotlib|seaborn|scipy)\b",
    "pandas": rf"{_IMPORTS}(?:pandas|seaborn)\b",
    "matplotlib.pyplot": rf"{_IMPORTS}(?:(?:matplotlib\.)?pyplot|seaborn)\b|\.(?:plot|hist)[.(]",
    "scipy.stats": r"\b(?:import|from) +scipy\.stats\b|\bfrom +scipy +import +stats\b",
    "seaborn": r"\b(?:import|from) +seaborn\b",
    "sklearn": r"\b(?:import|from) +sklearn\b",
}
# Code that acts before an import, or looks at what has been imported.
_NEEDS_COLD = re.compile(
    r"\b(?:environb?|putenv|load_dotenv|chdir|setlocale|tzset|meta_path|addsitedir)\b"
    r"|\bsys\.(?:modules|path)\b|\bfrom +sys +import\b[^#\n]*(?:[*(]|path|modules)|matplotlibrc"
    r"|^[ \t]*%(?:env|set_env|cd|pushd|dotenv|run|store|bookmark)\b|\b(?:ipython|profile)_dir\b"
    r"|\b(?:pip3?|conda|mamba|uv)\b.{0,200}\b(?:install|add)\b",
    re.MULTILINE,
)
# The variables that the preloaded libraries, or Python, read as they start.
_READ_AT_IMPORT = (
    r"(?:MPL|MATPLOTLIB|NPY|NUMPY|NUMEXPR|PANDAS|ARROW|SCIPY|SKLEARN|JOBLIB|LOKY|PIL|FONTCONFIG|OMP"
    r"|GOMP|KMP|OPENBLAS|MKL|BLIS|PYTHON|IPYTHON|XDG|LC_|LANG|TZ|HOME|TMP|TEMP|DISPLAY|LD_)"
)
_NAMED_FOLDER_FIRST = r"""\bsys\.path\.insert\(\s*\d+,\s*["'][^"'\n]*["']\s*\)"""
_HARMLESS = re.compile(
    r"^[ \t]*#.*"
    r"|\benviron\.(?:get|items|keys|values|copy)\(|\bin +os\.environ\b"
    rf"""|\benviron(?:\[|\.setdefault\()\s*["'](?!{_READ_AT_IMPORT})\w+["']"""
    r"|\b(?:print|len|dict|list|sorted)\((?:os\.environ|sys\.path)\)"
    rf"|\bsys\.path(?:\.append\(|\.extend\(| *\+=)|\bin +sys\.path\b|{_NAMED_FOLDER_FIRST}"
    r"""|["']google\.colab["'] +(?:not +)?in +sys\.modules""",
    re.MULTILINE,
)
_ON_THE_PATH = re.compile(r"""\bsys\.path\.(?:append\(|insert\(\s*\d+,)\s*["']([^"'\n]*)""")
_WRITES_MODULE = re.compile(r"^%%(?:writefile|file) +(?:-a +)?(?:\S*/)?(\S+)\.py\b", re.MULTILINE)
_IMPORTED = re.compile(r"\b(?:import|from) +(\w+)")
_LARGEST_MODULE = 1_000_000
_OLDEST_WARM_IPYKERNEL = 7


def libraries(code: str) -> tuple[str, ...]:
    """List the slow libraries that the code seems to use, for a warm kernel to import first."""
    return tuple(name for name, pattern in _LIBRARIES.items() if re.search(pattern, code))


def needs_cold_kernel(code: str) -> re.Match[str] | None:
    """Find code that would act otherwise where libraries are imported already."""
    shadowing = (found for found in _WRITES_MODULE.finditer(code) if found[1] in _installed())
    return _acts_before_imports(code) or next(shadowing, None)


def reason_for_cold(code: str, folder: Path) -> str | None:
    """Say why a lesson in `folder` needs a cold kernel, or return None if a warm one will do."""
    if sys.platform != "linux":
        return "forking is only safe on Linux"
    if _has_old_ipykernel():
        return f"warm kernels need ipykernel {_OLDEST_WARM_IPYKERNEL}"
    if found := needs_cold_kernel(code):
        return f"it uses {found[0].strip()}"
    if (folder / "matplotlibrc").exists():
        return "its folder has a matplotlibrc"
    imported = set(_IMPORTED.findall(code))
    for place in (folder, *(folder / one for one in _ON_THE_PATH.findall(code))):
        for name, sources in _local_modules(place, imported).items():
            if name in _installed():
                return f"{place} has a module named {name}"
            if any(_acts_before_imports(_head(source)) for source in sources):
                return f"its module {name} may act before an import"
    profile = Path(os.environ.get("IPYTHONDIR") or Path.home() / ".ipython", "profile_default")
    if any(profile.glob("startup/*py")) or any(profile.glob("*_config.*")):
        return "IPython has start-up files"
    return None


def _acts_before_imports(code: str) -> re.Match[str] | None:
    return _NEEDS_COLD.search(_HARMLESS.sub("", code))


def _local_modules(folder: Path, imported: set[str]) -> dict[str, list[Path]]:
    """The modules beside the notebook, and their files if the lesson imports any of them."""
    found = {path.stem: [path] for path in folder.glob("*.py")}
    found |= {
        init.parent.name: [*init.parent.rglob("*.py")] for init in folder.glob("*/__init__.py")
    }
    found |= {
        name: [*(folder / name).rglob("*.py")]
        for name in imported - found.keys()
        if any((folder / name).glob("*.py"))
    }
    return found if imported & found.keys() else {name: [] for name in found}


def _head(path: Path) -> str:
    try:
        with path.open(errors="replace") as file:
            return file.read(_LARGEST_MODULE)
    except OSError:
        return ""


@cache
def _has_old_ipykernel() -> bool:
    from importlib.metadata import version

    return int(version("ipykernel").partition(".")[0]) < _OLDEST_WARM_IPYKERNEL


@cache
def _installed() -> frozenset[str]:
    from importlib.metadata import packages_distributions

    return frozenset(packages_distributions()) | sys.stdlib_module_names
