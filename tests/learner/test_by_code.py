"""The live extension in a real kernel, with no browser: answering from code."""

import nbformat
import pytest
from nbclient import NotebookClient
from support import DOUBLE, code, question, read_json, write_lesson

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.authoring.release import release


@pytest.fixture
def work(tmp_path):
    """Runs a released lesson, then the given code, and returns what each piece of that printed."""
    cases = [{"run": "double(2)"}, {"run": "double(-7)", "expect": -14, "hidden": True}]
    source = write_lesson(
        tmp_path / "l.ipynb",
        code(DOUBLE, "double"),
        question("code", EXAMPLES["code"].spec | {"cases": cases}),
        question("once", NUMBER | {"attempts": 1}),
        question("later", NUMBER | {"feedback": "deferred"}),
        question("talk", EXAMPLES["roleplay"].spec),
        question(
            "model", EXAMPLES["written"].spec | {"scorer": {"name": "endpoint", "model": "m"}}
        ),
    )
    released = release(lessonrun.load_lesson(source), tmp_path / "out").path

    def run(*sources, path=released):
        notebook = nbformat.read(path, 4)
        notebook.cells += map(nbformat.v4.new_code_cell, ["import lessonrun", *sources])
        NotebookClient(notebook, allow_errors=True, timeout=120).execute(cwd=path.parent)
        outputs = (cell.outputs for cell in notebook.cells[-len(sources) :])
        return ["".join(one.get("text") or one.get("evalue", "") for one in own) for own in outputs]

    run.path = released
    return run


def test_attempts_deferral_conversation_and_an_unavailable_scorer(work, monkeypatch):
    monkeypatch.delenv("LESSONRUN_ENDPOINT_URL", raising=False)
    steps = {
        "lessonrun.answer('once', '1,250')": "Unreadable",
        "import numpy; lessonrun.answer('once', numpy.int64(5))": "Wrong: 0 of 1",
        "lessonrun.answer('once', value=4)": "No attempts are left",
        "lessonrun.answer('onec', 4)": "Did you mean 'once'",
        "lessonrun.answer('later', '1,250')": "ambiguous",
        "lessonrun.answer('later', 5)": "marked after you hand in",
        "lessonrun.answer('talk', 'I will pay on Friday.')": "Landlord: Good.",
        "lessonrun.answer('model', 'Salt melts the ice for us.')": "LESSONRUN_ENDPOINT_URL",
        "lessonrun.hand_in();": "",
    }
    for printed, expected in zip(work(*steps), steps.values(), strict=True):
        assert expected in printed
    entries = read_json(work.path.with_name("l-hand-in.ipynb"))["metadata"]["lessonrun"]["journal"]
    assert {"answer": "Salt melts the ice for us."} in [entry.get("answer") for entry in entries]


def test_code_is_judged_at_its_place_and_must_be_saved_to_be_handed_in(work):
    untouched, _, _, right, refused = work(
        "lessonrun.answer('code')",
        "# checkpoint: double\ndef double(x): return x * 2",
        "double = None",
        "lessonrun.answer('code')",
        "lessonrun.hand_in()",
    )
    assert (untouched.split(":")[0], right.split(":")[0]) == ("Unanswered", "Correct")
    assert "save the notebook" in refused


def test_a_hand_in_carries_the_work_to_another_folder(work, tmp_path):
    work("lessonrun.answer('once', 5); lessonrun.hand_in()")
    (tmp_path / "elsewhere").mkdir()
    moved = work.path.with_name("l-hand-in.ipynb").rename(tmp_path / "elsewhere/mine.ipynb")
    nbformat.validate(nbformat.read(moved, 4))
    assert lessonrun.load_lesson(moved).id == "l"
    assert "No attempts are left" in work("lessonrun.answer('once', 4)", path=moved)[0]


def test_a_copied_cell_or_a_damaged_question_does_not_stop_the_rest(work):
    notebook = nbformat.read(work.path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(notebook.cells[1].source))
    notebook.cells[2].source += "oops"
    nbformat.write(notebook, work.path)
    assert "Correct" in work("lessonrun.answer('once', 4)")[0]


def test_handing_in_from_a_hand_in_makes_no_twin_of_it(work):
    work("lessonrun.hand_in()")
    made = work.path.with_name("l-hand-in.ipynb")
    work.path.unlink()
    work("lessonrun.answer('once', 4); lessonrun.hand_in()", path=made)
    assert list(made.parent.glob("*.ipynb")) == [made]
    assert "correct" in made.read_text()


@pytest.mark.parametrize("is_named", [True, False])
def test_the_journal_is_found_from_a_workspace_above_the_notebook(tmp_path, is_named):
    (tmp_path / "rain.csv").write_text("12")
    source = write_lesson(
        tmp_path / "l.ipynb", question("q", NUMBER), lessonrun={"files": ["rain.csv"]}
    )
    path = release(lessonrun.load_lesson(source), tmp_path / "workspace/week/1").path
    notebook = nbformat.read(path, 4)
    answers = "import lessonrun; lessonrun.answer('q', 4); print(open('rain.csv').read())"
    notebook.cells.append(nbformat.v4.new_code_cell(answers))
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell(f"__vsc_ipynb_file__ = {str(path)!r}" * is_named)
    )
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path / "workspace")
    assert "correct" in (path.parent / ".lessonrun/l/journal.jsonl").read_text()


def test_missing_files_are_named_when_the_lesson_is_run(tmp_path):
    (tmp_path / "rain.csv").write_text("12")
    source = write_lesson(
        tmp_path / "l.ipynb", question("q", NUMBER), lessonrun={"files": ["*.csv"]}
    )
    path = release(lessonrun.load_lesson(source), tmp_path / "out").path
    path.with_name("rain.csv").unlink()
    ran = NotebookClient(nbformat.read(path, 4), timeout=120).execute(cwd=path.parent)
    assert "not on this computer: rain.csv" in str(ran.cells[0].outputs)


def test_a_notebook_last_saved_without_its_newest_answers_goes_to_review(work):
    work("lessonrun.answer('later', 5); lessonrun.hand_in()")
    made = work.path.with_name("l-hand-in.ipynb")
    nbformat.write(
        NotebookClient(nbformat.read(made, 4), timeout=120).execute(cwd=made.parent), made
    )
    results = lessonrun.score(work.path.parents[1] / "l.ipynb", made, sandbox=False)
    assert [one.needs_review for one in results if one.checkpoint_id == "later"][-1]
