"""Releasing again into a copy that someone has worked in."""

import json
import random
import shutil
from textwrap import dedent

import nbformat
import pytest
from handing_in import cell_with, filled, save
from hypothesis import given
from hypothesis import strategies as st
from releasing import Folder
from support import DOUBLE, ROOT, cli, code, question, read_json, write_lesson

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.authoring.release import learner_copy
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.lines import merge_text

CODE = EXAMPLES["code"].spec
COMPUTED = NUMBER | {"answer": {"from": "load"}}
MINE = "def double(x):\n    return 2 * x"


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_the_lessons_changes_arrive_around_the_learners_work(folder):
    def double(docstring, name="double"):
        return code(DOUBLE.replace("(x):", f'(x):\n        """{docstring}"""'), name)

    folder.release(
        text("# Tilte"),
        code("n = 1", None, "read-only"),
        code("demo = 1"),
        text("An aside."),
        double("Dubble."),
        question("q", CODE),
        question("old", NUMBER),
    )
    notebook = filled(
        read_json(folder.copy),
        {"double": 'def double(x):\n    """Dubble."""\n    return 2 * x'},
        journal=False,
    )
    cell_with(notebook, "demo")["source"] = "demo = 99"
    notebook["cells"].insert(5, text("My notes.") | {"id": "mine"})
    before = save(folder.copy, notebook).read_text()

    new = [
        text("# Title"),
        text("Comes."),
        code("n = 2", None, "read-only"),
        code("demo = 2"),
        double("Double it.", "twice"),
        question("q", CODE | {"cell": "twice"}),
        question("new", NUMBER | {"prompt": "And now?"}),
    ]
    update = folder.release(*new)
    assert [one for one in folder.sources() if not one.startswith("%")] == [
        *("# Title", "Comes.", "n = 2", "demo = 99", "My notes."),
        '# checkpoint: twice\ndef double(x):\n    """Double it."""\n    return 2 * x',
    ]
    nbformat.validate(nbformat.read(folder.copy, 4))
    assert (update.backup / "lessons/l.ipynb").read_text() == before
    assert [change.code for change in update.changes if change.code] == ["demo = 2"]
    assert "The question “Old” was removed." in [change.text for change in update.changes]
    merged = folder.copy.read_text()
    assert (folder.release(*new).changes, folder.copy.read_text()) == ([], merged)


def test_a_renamed_parameter_is_not_merged_into_the_learners_function(folder):
    folder.release(code(DOUBLE, "double"), question("q", CODE))
    save(folder.copy, filled(read_json(folder.copy), {"double": MINE}, journal=False))
    update = folder.release(code(DOUBLE.replace("x", "number"), "double"), question("q", CODE))
    assert "def double(number)" in update.changes[-1].code
    assert folder.grade().passed


def test_files_arrive_unless_only_the_learner_changed_them(folder):
    def write(base, **files):
        for name, content in files.items():
            (base / f"{name}.csv").write_text(content)

    folder.lesson.parent.mkdir()
    write(folder.lesson.parent, theirs="1", ours="1", both="1")
    folder.release(code("1"), files=["*.csv"])
    write(folder.copy.parent, theirs="learner", both="learner")
    write(folder.lesson.parent, ours="2", both="2", added="2")
    update = folder.release(code("1"), files=["*.csv"])
    found = {path.stem: path.read_text() for path in folder.copy.parent.glob("*.csv")}
    assert found == {"theirs": "learner", "ours": "2", "both": "2", "added": "2"}
    assert [path.read_text() for path in update.backup.rglob("*.csv")] == ["learner"]


def test_a_copy_that_nobody_worked_in_is_simply_replaced(folder):
    folder.release(text("Old."), question("q", NUMBER))
    update = folder.release(text("New."), question("q", NUMBER | {"feedback": "deferred"}))
    assert (update.backup, read_json(folder.copy)) == (
        None,
        learner_copy(lessonrun.load_lesson(folder.lesson)),
    )


@pytest.mark.parametrize(
    ("tried", "status", "left", "points"),
    [
        ([4, 3, 2], "correct", 2, 1),
        ([3, 4, 40], "correct", 1, 1),
        ([3, 40], None, 2, 0),
        ([3, 2], "wrong", 1, 0),
    ],
)
@pytest.mark.parametrize("afresh", [False, True], ids=["updated", "downloaded-afresh"])
def test_a_corrected_key_gives_back_what_it_cost(folder, tried, status, left, points, afresh):
    folder.release(question("q", NUMBER | {"answer": 40, "attempts": 3}))
    folder.answer(*tried)
    old = folder.copy.read_bytes()
    if afresh:
        folder.copy.unlink()
    folder.release(question("q", NUMBER | {"attempts": 3}))
    state = folder.state()
    assert ((state["result"] or {}).get("status"), state["attemptsLeft"]) == (status, left)
    assert state["givenBack"] == (status is None)
    was_told_more = status is None
    assert (folder.grade().points, folder.grade().needs_review) == (points, was_told_more)

    new = folder.copy.read_bytes()
    folder.copy.write_bytes(old)
    assert folder.state() == state
    folder.copy.write_bytes(new)
    assert folder.answer("4.0") == ["correct"]
    assert folder.grade().passed


def test_a_learner_who_never_got_the_corrected_key_gets_the_point_and_a_look(folder):
    folder.release(question("q", NUMBER | {"answer": 40}))
    folder.answer(4, 40)
    write_lesson(folder.lesson, question("q", NUMBER))
    assert (folder.grade().points, folder.grade().needs_review) == (1, True)


def test_a_point_that_a_corrected_key_takes_away_gets_a_look(folder):
    folder.release(question("q", NUMBER | {"answer": 40}))
    folder.answer(40)
    write_lesson(folder.lesson, question("q", NUMBER))
    assert (folder.grade().points, folder.grade().needs_review) == (0, True)


def test_corrected_cases_give_back_the_attempts_at_code(folder):
    def cells(expected):
        cases = [{"run": "double(2)", "expect": expected}]
        return code(DOUBLE, "double"), question("q", CODE | {"cases": cases, "attempts": 1})

    folder.release(*cells(5))
    attempts = [("q", {"code": "double = abs"}, "wrong")]
    save(folder.copy, filled(read_json(folder.copy), {"double": MINE}, attempts))
    assert folder.state()["attemptsLeft"] == 0
    folder.release(*cells(4))
    assert (folder.state()["attemptsLeft"], folder.grade().passed) == (1, True)


def pick(option, key=None, **more):
    spec = {"kind": "choice", "options": ["Other", option], "answer": key or option}
    return question("q", spec | more)


@pytest.mark.parametrize("feedback", ["instant", "deferred"])
@pytest.mark.parametrize("is_updated", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Olso", "Oslo"),
        ("Meen", "Mean"),
        ("The varaince of teh sample", "The variance of the sample"),
    ],
)
def test_a_respelt_option_keeps_its_answers(folder, old, new, is_updated, feedback):
    folder.release(pick(old, feedback=feedback))
    folder.answer("Other", old)
    write_lesson(folder.lesson, pick(new, feedback=feedback))
    if is_updated:
        folder.release(pick(new, feedback=feedback), allow=["key:q"])
        assert folder.state()["answer"] == {"value": new}
    assert (folder.grade().points, folder.grade().needs_review) == (1, False)


@pytest.mark.parametrize("is_updated", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It increases", "It decreases"),
        ("Typical", "Atypical"),
        ("About 10 m", "About 100 m"),
        ("When x > 0", "When x < 0"),
        ("Plan A", "Plan B"),
        ("Mode", "Standard deviation"),
    ],
)
def test_an_option_that_changed_its_meaning_is_never_credited_in_silence(
    folder, old, new, is_updated
):
    folder.release(pick(old, key="Other"))
    folder.answer(old)
    write_lesson(folder.lesson, pick(new))
    if is_updated:
        folder.release(pick(new))
        assert folder.state()["givenBack"]
    assert folder.grade().needs_review


def test_a_respelt_row_of_a_match(folder):
    spec = EXAMPLES["match"].spec
    folder.release(question("q", json.loads(json.dumps(spec).replace("Sheep", "Shepe"))))
    folder.answer(json.loads(json.dumps(EXAMPLES["match"].right).replace("Sheep", "Shepe")))
    write_lesson(folder.lesson, question("q", spec))
    assert (folder.grade().points, folder.grade().needs_review) == (1, False)


def test_release_names_what_it_kept_and_refuses_a_trial_that_gives_the_answer_away(folder):
    cells = [
        code(DOUBLE, "double"),
        question("c", CODE),
        question("q", NUMBER | {"feedback": "deferred"}),
    ]
    folder.release(*cells)
    save(folder.copy, filled(read_json(folder.copy), {"double": MINE}, journal=False))
    arguments = "release", folder.lesson, "--out", folder.out
    assert "cell 2 (double), which begins 'def double(x):'" in cli(*arguments).stdout

    folder.edit(**{"2 * x": "def double(x):\n    return sum([x, x, 0])"})
    folder.answer(4)
    write_lesson(folder.lesson, text("New."), *cells)
    before, refused = folder.copy.read_text(), cli(*arguments)
    assert (refused.returncode, folder.copy.read_text()) == (2, before)
    assert "--allow kept-solution:double --allow kept-key:q" in refused.stderr
    assert cli(*arguments, "--allow=kept-solution:double", "--allow=kept-key:q").returncode == 0

    folder.edit(**{"sum([x": MINE})
    assert "backups" in cli(*arguments, "--allow=kept-key:q").stderr


def test_one_learners_right_answers_hold_up_nobodys_update(folder):
    cells = code(DOUBLE, "double"), question("q", NUMBER | {"feedback": "deferred"})
    write_lesson(folder.lesson, *cells)
    (roster := folder.lesson.with_name("roster.csv")).write_text("id\nash\nbo\n")
    arguments = "release", folder.lesson, "--out", folder.out, "--roster", roster
    cli(*arguments)
    folder.copy = folder.out / "ash/lessons/l.ipynb"
    folder.edit(**{"def double": "def double(x):\n    return sum([x, x, 0])"})
    folder.answer(4)
    write_lesson(folder.lesson, text("New."), *cells)
    done = cli(*arguments)
    assert (done.returncode, done.stdout.count("Text was added")) == (0, 2)
    assert "ash's own work, and kept: kept-solution:double, kept-key:q." in done.stderr


def test_a_trial_of_deferred_code_in_other_words_is_warned_of(folder):
    cells = code(DOUBLE, "double"), question("q", CODE | {"feedback": "deferred"})
    assert folder.release(*cells).warnings == folder.release(*cells).warnings == []
    folder.edit(**{"def double": MINE})
    assert "code for the deferred 'q'" in folder.release(*cells).warnings[0]


def test_a_copy_that_was_moved_gives_its_work_to_the_new_one(folder):
    cells = code(DOUBLE, "double"), question("q", NUMBER)
    folder.release(*cells)
    folder.answer(4)
    folder.edit(**{"def double": MINE})
    folder.save()
    moved = folder.copy.rename(folder.out / "mine.ipynb")
    before = moved.read_text()
    assert "moved to mine.ipynb" in folder.release(*cells).changes[0].text
    assert (MINE in folder.sources(), moved.read_text()) == (True, before)
    assert folder.grade().passed


def test_another_learners_folder_is_not_taken_for_a_moved_copy(folder):
    cells = code(DOUBLE, "double"), question("q", NUMBER)
    folder.release(*cells)
    folder.answer(4)
    other = filled(read_json(folder.copy), {"double": MINE}, [("q", {"value": "5"}, "wrong")])
    folder.copy.unlink()
    save(folder.out / "bo.ipynb", other)
    folder.release(*cells)
    assert not any(MINE in source for source in folder.sources())


def test_a_trial_in_another_copy_in_the_folder_is_found(folder):
    cells = code(DOUBLE, "double"), question("q", NUMBER | {"feedback": "deferred"})
    folder.release(*cells)
    tried = {"double": "def double(x):\n    return sum([x, x, 0])"}
    trial = filled(read_json(folder.copy), tried, [("q", {"value": "4"}, "submitted")])
    save(folder.copy.with_name("l-hand-in.ipynb"), trial)
    with pytest.raises(lessonrun.LessonrunError, match="kept-solution:double --allow kept-key:q"):
        folder.release(*cells)


def test_release_names_a_duplicate_a_file_that_left_and_a_key_that_may_be_stale(folder):
    folder.lesson.parent.mkdir()
    for name in ("rain.txt", "answers.txt"):
        folder.lesson.with_name(name).write_text("4")
    cells = code("print(open('rain.txt').read())", "load"), question("q", COMPUTED)
    write_lesson(folder.lesson, *cells, lessonrun={"files": ["*.txt"]})
    cli("check", "--update", folder.lesson)
    cli("release", folder.lesson, "--out", folder.out)
    shutil.copy(folder.copy, folder.copy.with_name("mine.ipynb"))
    folder.lesson.with_name("rain.txt").write_text("5")
    write_lesson(folder.lesson, *cells, lessonrun={"files": ["rain.txt"]})
    done = cli("release", folder.lesson, "--out", folder.out)
    assert "mine.ipynb is another copy" in done.stdout
    assert "answers.txt, which the lesson no longer lists" in done.stdout
    assert "check --update" in done.stderr


def test_a_note_that_is_unread_outlasts_the_next_update(folder):
    folder.release(text("One."), question("q", NUMBER))
    folder.answer(4)
    folder.release(text("One."), question("q", NUMBER), question("r", NUMBER))
    folder.release(text("One, again."), question("q", NUMBER), question("r", NUMBER))
    note = read_json(folder.copy)["metadata"]["lessonrun_update"]
    assert note["changes"][0]["text"] == "The question “R” was added."
    assert len(note["changes"]) > 1
    assert len(list((folder.copy.parent / note["backup"]).rglob("l.ipynb"))) == 2


def test_a_constant_that_moves_to_another_cell_leaves_the_learners(folder):
    folder.release(code(f"BY = 3\n{dedent(DOUBLE)}", "double"))
    folder.edit(
        **{"def double": "# checkpoint: double\nBY = 3\n\ndef double(x):\n    return BY * x"}
    )
    folder.release(code("BY = 2"), code(DOUBLE, "double"))
    assert [source for source in folder.sources() if "BY =" in source] == ["BY = 2"]
    assert "return BY * x" in folder.sources()[-1]


def test_a_cell_that_left_the_lesson_and_is_back_is_not_doubled(folder):
    cells = code(DOUBLE, "double"), question("q", CODE)
    folder.release(text("One."), *cells)
    save(folder.copy, filled(read_json(folder.copy), {"double": MINE}, journal=False))
    folder.release(text("One."))
    folder.release(text("One."), *cells)
    [own] = [source for source in folder.sources() if "def double" in source]
    assert own.endswith(MINE)


def test_start_brings_a_fix_to_a_renamed_copy_of_ones_own_variant(tmp_path):
    def lesson(words):
        cells = code("%%variant\nn: {between: [1, 9999]}"), text(words + " {{ n }}")
        write_lesson(tmp_path / "lessons/l.ipynb", *cells, question("q", NUMBER))

    lesson("Tpyo")
    cli("start", "l", "--no-open", "--learner=ash", cwd=tmp_path)
    mine = (tmp_path / "work/lessons/l.ipynb").rename(tmp_path / "work/lessons/mine.ipynb")
    number = cell_with(read_json(mine), "Tpyo")["source"].split()[1]
    lesson("Typo")
    assert "was changed" in cli("start", "l", "--no-open", cwd=tmp_path).stdout
    assert cell_with(read_json(mine), "Typo")["source"] == f"Typo {number}"


def test_a_copy_from_release_0_1_is_updated_whole(tmp_path):
    stored = shutil.copytree(ROOT / "tests/releases/0.1", tmp_path / "course")
    copy, lesson = stored / "work/lessons/sampler.ipynb", stored / "lessons/sampler.ipynb"
    copy.parent.mkdir(parents=True)
    shutil.copy(stored / "in/ash.ipynb", copy)
    before = [one.to_json() for one in lessonrun.score(lesson, copy, sandbox=False)]
    notebook = read_json(lesson)
    notebook["cells"].insert(0, text("A new paragraph."))
    save(lesson, notebook)
    done = cli("start", "sampler", "--no-open", cwd=stored)
    assert [line for line in done.stdout.splitlines() if "  - " in line] == ["  - Text was added."]
    assert [one.to_json() for one in lessonrun.score(lesson, copy, sandbox=False)] == before


@pytest.mark.parametrize("seed", range(60))
def test_no_edit_of_either_side_is_lost(seed, folder):
    rng = random.Random(seed)

    def released(cells):
        return learner_copy(lessonrun.load_lesson(write_lesson(folder.lesson, *cells)))

    def line():
        return f"v{rng.getrandbits(60):x} = 1"

    def edited(cells, added):
        cells = json.loads(json.dumps(cells))
        for _ in range(rng.randint(1, 6)):
            at, move = rng.randrange(len(cells)), rng.choice("aaeeedm")
            if move == "a":
                cells.insert(at, rng.choice([code, text])(line()))
                added.append(cells[at]["source"])
            elif move == "e" and not cells[at]["source"].startswith("%"):
                lines = cells[at]["source"].split("\n")
                added.append(line())
                lines.insert(rng.randint(0, len(lines)), added[-1])
                cells[at]["source"] = "\n".join(lines)
            elif move == "m":
                cells.insert(rng.randrange(len(cells)), cells.pop(at))
            elif move == "d" and not any(one in cells[at]["source"] for one in added):
                del cells[at]
        return cells

    base = [rng.choice([code, text])("\n".join(line() for _ in "123")) for _ in range(8)]
    copy, theirs, ours = released(base), [], []
    copy["cells"] = edited(copy["cells"], theirs)
    if seed % 3 == 0:  # As an editor that rewrites ids leaves it.
        copy["cells"] = [cell | {"id": f"x{at}"} for at, cell in enumerate(copy["cells"])]
    merged = MergedCells(copy, released(edited(base, ours)))
    sources = "\n".join(cell["source"] for cell in merged.cells)
    noted = "\n".join(change.code or "" for change in merged.changes)
    assert [one for one in theirs if one not in sources] == []
    assert [one for one in ours if one not in sources + noted] == []
    assert len({cell["id"] for cell in merged.cells}) == len(merged.cells)


LINES = st.lists(st.sampled_from("abcd"), max_size=6).map("\n".join)


@given(LINES, LINES)
def test_one_sides_edit_alone_is_taken_as_it_is(base, edit):
    assert [merge_text(base, *sides) for sides in ((edit, base), (base, edit), (edit, edit))] == [
        edit
    ] * 3
