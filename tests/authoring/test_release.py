import json
import re

import nbformat
import pytest
from support import DOUBLE, LESSONS, cli, code, question, read_json, trials_of, write_lesson

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.authoring.publish.page import publish
from lessonrun.authoring.release import release
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.question_yaml.read import load

CASES = [{"run": "double(2)"}, {"run": "double(-777)", "expect": -1554, "hidden": True}]


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


@pytest.fixture
def secretive(tmp_path):
    stale = {"outputs": [{"output_type": "stream", "name": "stdout", "text": "old output 31337"}]}
    return write_lesson(
        tmp_path / "lessons/l.ipynb",
        markdown("# A <b> title\nIntro.\n\n## First step\nIt gives $x^2$, for $5 or $10."),
        code("import json; print(json.dumps({'tag': '<script>'}))", "shown", "read-only"),
        code(DOUBLE + "    print(double(15668) + 1)", "double") | stale,
        question("code", EXAMPLES["code"].spec | {"cases": CASES}),
        code("n = double(15668)"),
        code("n + 1"),
        question("now", NUMBER | {"tolerance": 1, "samples": {"right": [4.4321]}}),
        question(
            "later",
            {"kind": "number", "answer": 8675309, "feedback": "deferred", "explanation": "Jenny"},
        ),
    )


SECRETS = ["sum([x", "SOLUTION", "777", "1554", "4.4321", "8675309", "Jenny", "31337"]


def test_the_copy_has_no_secret_even_unsealed(secretive, tmp_path):
    path = release(lessonrun.load_lesson(secretive), tmp_path / "out").path
    nbformat.validate(nbformat.read(path, 4))
    cells = read_json(path)["cells"]
    unsealed = [
        load(split[1]) if (split := split_question(c["source"])) else c["source"] for c in cells
    ]
    everything = json.dumps([unsealed, [cell.get("outputs") for cell in cells]])
    assert [secret for secret in SECRETS if secret in everything] == []
    assert (cells[1]["source"], cells[-1]["source"]) == ("%load_ext lessonrun", "%hand_in")
    assert cells[2]["source"].startswith("# checkpoint: shown\n")
    assert (cells[2]["metadata"]["editable"], "editable" in cells[3]["metadata"]) == (False, False)

    answers = {
        "code": {"code": "def double(x): return 4"},
        "now": {"value": 4},
        "later": {"value": 8675309},
    }
    results = lessonrun.score(
        path, [{"checkpointId": name, **one} for name, one in answers.items()], sandbox=False
    )
    assert [result.status for result in results] == ["correct", "correct", "broken"]
    assert [result.needs_review for result in results] == [True, False, True]


@pytest.mark.parametrize("name", ["precision-recall", "club-sponsorship", "detector-safety"])
def test_a_copy_scores_as_the_original_does_without_its_reference_records(name, tmp_path):
    original = lessonrun.load_lesson(LESSONS / f"{name}.ipynb")
    copy = lessonrun.load_lesson(release(original, tmp_path).path)
    assert not (tmp_path / "checkpoints").exists()
    assert all(copy.files().values())
    answers = [
        {"checkpointId": question, **original.questions[question].spec.answer_from(trial.value)}
        for question, trials in trials_of(original).items()
        for trial in trials
    ]
    answers += map(original.reference.read, original.reference.ids())
    assert lessonrun.score(copy, answers) == lessonrun.score(original, answers)


@pytest.mark.parametrize(
    ("extra", "files", "message"),
    [
        (markdown("Use `return sum([x, x, 0])`."), [], "the solution of double"),
        (code("double(-777)"), [], "a hidden case of q"),
        (code("1"), ["*.ipynb"], "holds keys"),
        (code("1"), ["gone.csv"], "matches no file"),
    ],
)
def test_a_leak_stops_the_release(tmp_path, extra, files, message):
    asks = question("q", EXAMPLES["code"].spec | {"cases": CASES[1:]})
    path = write_lesson(
        tmp_path / "l.ipynb", code(DOUBLE, "double"), asks, extra, lessonrun={"files": files}
    )
    with pytest.raises(lessonrun.LessonrunError, match=message):
        release(lessonrun.load_lesson(path), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_release_never_replaces_the_lesson(course):
    lesson = course / "lessons/precision-recall.ipynb"
    before = lesson.read_bytes()
    assert cli("release", lesson, "--out", course).returncode == 2
    assert lesson.read_bytes() == before


def test_start_lists_the_bundled_lessons_anywhere_and_never_overwrites(tmp_path):
    assert cli("start", cwd=tmp_path).stdout.count("not started") == 5
    assert "Did you mean 'club-sponsorship'" in cli("start", "club-sponsor", cwd=tmp_path).stderr
    cli("start", "club-sponsorship", "--no-open", cwd=tmp_path)
    mine = [tmp_path / "work/lessons/club-sponsorship.ipynb", tmp_path / "work/data/fcb_fans.csv"]
    for path in mine:
        path.write_text(path.read_text() + "\n\n")
    assert cli("start", "club-sponsorship", "--no-open", cwd=tmp_path).returncode == 0
    assert all(path.read_text().endswith("\n\n") for path in mine)


def test_the_published_page_stands_alone_and_gives_nothing_away(secretive, tmp_path):
    assert publish(lessonrun.load_lesson(secretive), tmp_path / "page.html").ok
    page = (tmp_path / "page.html").read_text()
    text = re.sub(r"<style>.*?</style>|<[^>]+>", "", page, flags=re.S)
    assert [secret for secret in SECRETS if secret in text] == []
    assert "<script" not in page
    assert "<math" in page
    for expected in (
        "A &lt;b&gt; title",
        "2 teaching cells · Python standard library · Read-only",
        "1. First step",
        "for $5 or $10",
        "{\n  &quot;tag&quot;: &quot;&lt;script&gt;&quot;\n}",
    ):
        assert expected in text.replace('"', "&quot;")


def test_pictures_are_embedded_and_a_failed_run_is_not_published(course):
    assert (
        cli("publish", "lessons/precision-recall.ipynb", "--out", "p.html", cwd=course).returncode
        == 0
    )
    sources = re.findall(r'(?:src|href)="([^"#][^"]{0,21})', (course / "p.html").read_text())
    assert sources == ["data:image/png;base64,"]
    write_lesson(course / "bad.ipynb", code("1 / 0"))
    assert cli("publish", "bad.ipynb", "--out", "bad.html", cwd=course).returncode == 1
    assert not (course / "bad.html").exists()


def test_a_file_that_would_be_left_behind_is_pointed_out(tmp_path):
    (tmp_path / "rain.csv").write_text("1")
    path = write_lesson(tmp_path / "l.ipynb", code("print(open('rain.csv').read(), '/')"))
    assert cli("release", path, "--out", tmp_path / "out").stderr.count("will not get") == 1
