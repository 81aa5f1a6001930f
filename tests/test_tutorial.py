"""The tutorial's commands work as they are written, and print what it says."""

import re
import shlex
import subprocess

from support import ROOT, command

# The two commands that wait for a person are let go at once. The browser tests cover them.
UNATTENDED = """
lessonrun() {
  case $1 in
    start) OURS "$@" --no-open ;;
    review) OURS "$@" --no-browser > address & until [ -s address ]; do sleep 0.1; done
            kill $!; wait $! ;;
    *) OURS "$@" ;;
  esac
}
"""


def test_the_tutorial(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    steps, printed = (re.findall(rf"```{kind}\n(.*?)```", page, re.S) for kind in ("sh", "text"))
    script = "\n".join([UNATTENDED.replace("OURS", shlex.join(command())), *steps])
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [text in done.stdout for text in printed] == [True, True], done.stdout
    assert "Say which of the two" in (tmp_path / "course/grades/feedback/bo.html").read_text()
