import json

import pytest
from support import code, lesson_of, question, said

import lessonrun
from examples import NUMBER
from lessonrun import LessonrunError

LESSON = lesson_of(
    code("1", "cell"),
    question("first", NUMBER | {"attempts": 1}),
    question("second", NUMBER | {"requires": ["cell", "first"]}),
)
RECORD = {
    **dict.fromkeys(["code", "stdout", "stderr", "ranAt"], ""),
    "checkpointId": "cell",
    "error": None,
    "imageCount": 0,
    "durationMs": 1,
}
FIRST, SECOND = ({"checkpointId": name, "value": 4} for name in ("first", "second"))


def statuses(answers):
    return [result.status for result in lessonrun.score(LESSON, answers)]


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ([RECORD, FIRST], "correct"),
        ([FIRST], "incomplete"),
        ([RECORD | {"error": "NameError: x"}, FIRST], "incomplete"),
        ([RECORD | {"status": "not-run"}, FIRST], "incomplete"),
        ([RECORD, FIRST | {"value": 5, "passed": True}], "incomplete"),
        ([RECORD, RECORD | {"checkpointId": "first"}], "incomplete"),
    ],
)
def test_requires_in_either_order(evidence, expected):
    assert statuses([*evidence, SECOND])[-1] == expected
    assert statuses([SECOND, *evidence])[0] == expected


def test_attempts_are_counted_but_not_limited():
    results = lessonrun.score(LESSON, [FIRST | {"value": value} for value in (5, "?", None, 4)])
    assert [result.attempt for result in results] == [1, 1, 1, 2]
    assert results[-1].passed


def test_a_bad_entry_is_one_unreadable_result():
    bad = [{"checkpointId": "frist"}, {"value": 4}, 7, {"checkpointId": "first", "valeu": 4}]
    results = lessonrun.score(LESSON, [*bad, FIRST])
    assert [result.status for result in results] == ["unreadable"] * 4 + ["correct"]
    assert "Did you mean 'first'" in said(results[0])
    assert results[3].fields == {"valeu": 4}


LINE = json.dumps(FIRST)


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n{LINE}".encode(),
        f"```json\n// mine\n{LINE}\n{LINE}\n```".encode(),
        f"\n{LINE}\r\n\r\n{LINE}\r\n".encode("utf-8-sig"),
        f"{LINE}\n{LINE}\n".encode("utf-16"),
        json.dumps([FIRST, FIRST], indent=2).encode(),
        (json.dumps(FIRST, indent=2) * 2).encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    assert statuses(tmp_path / "a") == ["correct", "correct"]


def test_a_garbled_line_is_kept_and_the_rest_are_scored(tmp_path):
    (tmp_path / "a").write_text(
        f'{LINE}\n{{"checkpointId": "fir\n{LINE.replace("4", "NaN")}\n{LINE}'
    )
    results = lessonrun.score(LESSON, tmp_path / "a")
    assert [result.status for result in results] == [
        "correct",
        "unreadable",
        "unreadable",
        "correct",
    ]
    assert "Line 2" in said(results[1])
    assert results[1].fields == {"input": '{"checkpointId": "fir'}
    json.dumps([result.to_json() for result in results], allow_nan=False)


@pytest.mark.parametrize("text", ["", "[]", "id,value\nfirst,4", f"[\n{LINE},\n{LINE}\n", "42"])
def test_a_file_without_answers_is_refused(tmp_path, text):
    (tmp_path / "a").write_text(text)
    with pytest.raises(LessonrunError, match="holds no answers"):
        lessonrun.score(LESSON, tmp_path / "a")
