"""Write the cells of nbgrader's and otter's notebooks, import them, and grade."""

from handing_in import grades_in
from support import cli, code


def imported(source, out):
    done = cli("import", source, "--out", out)
    assert done.returncode == 0, done.stderr
    return done.stdout


def graded(lesson, submissions):
    out = lesson.with_suffix(".grades")
    done = cli("grade", lesson, submissions, "--out", out)
    assert done.returncode == 0, done.stderr
    return grades_in(out)


def raw(source):
    return {"cell_type": "raw", "source": source, "metadata": {}}


def shown(source, value):
    output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    return code(source) | {
        "execution_count": 1,
        "outputs": [output | {"data": {"text/plain": value}}],
    }


def block(name, *cells, settings=""):
    return [raw(f"# BEGIN {name}\n{settings}".strip()), *cells, raw(f"# END {name}")]


def graded_cell(source, name, points=None, **more):
    own = {"grade_id": name, "grade": points is not None, "points": points} | more
    return code(source) | {"metadata": {"nbgrader": own}}
