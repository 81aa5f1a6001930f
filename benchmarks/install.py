"""Time `make run` in fresh clones of two commits, and try installs from a wheel and a git URL.

    python benchmarks/install.py [COMMIT]   # beside HEAD; by default release 0.1
    python benchmarks/install.py outside    # needs Chromium

The installers' caches are off, as on a new machine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "b7cb0c0"
NEW_MACHINE = os.environ | {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1"}


def run(*command: object, cwd: Path, **environment: str) -> None:
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=NEW_MACHINE | environment, capture_output=True
    )
    if done.returncode:
        sys.exit(f"{command}: {(done.stdout + done.stderr).decode()[-2000:]}")


def make_run(folder: Path, commit: str) -> float:
    run("git", "clone", ROOT, clone := folder / commit, cwd=folder)
    run("git", "checkout", commit, cwd=clone)
    started = time.perf_counter()
    run("make", "run", f"PYTHON={sys.executable}", cwd=clone)
    seconds = time.perf_counter() - started
    size = sum(one.lstat().st_size for one in (clone / ".venv").rglob("*")) / 1e6
    print(f"{commit:8} {seconds:4.0f} s  {size:4.0f} MB", flush=True)
    return seconds


def try_outside(folder: Path, source: object) -> None:
    """Install with no Node on the PATH, grade the sample class, and answer in JupyterLab."""
    from playwright.sync_api import sync_playwright

    sys.path.insert(0, str(ROOT / "tests"))
    from lab import CHROMIUM, QUIET

    (tools := folder / "tools").mkdir(parents=True)
    (tools / "git").symlink_to(shutil.which("git") or "")
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    path, course = f"{folder / 'venv/bin'}{os.pathsep}{tools}", folder / "course"
    run("pip", "install", source, cwd=folder, PATH=path)
    run("lessonrun", "init", course, cwd=folder, PATH=path)
    run("lessonrun", "check", "lessons/pandas-basics.ipynb", cwd=course, PATH=path)
    run("lessonrun", "course", ".", "--out", "grades", cwd=course, PATH=path)
    start = ["lessonrun", "start", "club-sponsorship", "--no-browser", "--allow-root"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(start, cwd=course, env=os.environ | {"PATH": path}, **pipes) as lab:
        try:
            words = (word for line in lab.stderr for word in line.split())
            base, token = next(one for one in words if "//127.0.0.1" in one).split("?")
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
                notebook = "/lab/tree/lessons/club-sponsorship.ipynb"
                page.goto(f"{base.partition('/lab')[0]}{notebook}?{token}")
                submit = page.locator(".jp-Notebook").get_by_role("button", name="Submit")
                submit.first.wait_for(state="attached", timeout=60_000)
        finally:
            lab.terminate()
    print(f"{Path(str(source)).suffix or 'git'}: checks, grades, and shows its forms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if sys.argv[1:] == ["outside"]:
            run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch, cwd=ROOT)
            try_outside(scratch / "wheel", next(scratch.glob("*.whl")))
            try_outside(scratch / "git", f"git+{ROOT.as_uri()}")
        else:
            before, now = (
                make_run(scratch, one) for one in ((sys.argv[1:] or [RELEASE])[0], "HEAD")
            )
            print(f"{now / before:.0%} of the time")
