import codecs
import json

import pytest
from support import code, lesson_of, notebook, question, write_lesson

import lessonrun
from lessonrun import LessonrunError
from lessonrun.records.capture import Capture

NUMBER = "kind: number\nprompt: How many?\nanswer: 4\n"


def test_a_tag_or_a_comment_makes_a_checkpoint():
    lesson = lesson_of(
        code("1", "tagged"),
        code("x = 1\n# checkpoint: commented\n2"),
        code("# checkpoint: both\n3", "both"),
        code('text = """\n# checkpoint: quoted\n"""'),
        question("q", NUMBER),
    )
    assert [cell.name for cell in lesson.checkpoints] == ["tagged", "commented", "both"]
    assert (lesson.id, list(lesson.questions)) == ("unit", ["q"])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("1", "a"), code("2", "A")], "duplicate checkpoint id 'A', which cell 1"),
        ([code("1", "q"), question("q", NUMBER)], "duplicate checkpoint id 'q'"),
        ([code("1", "../up")], "unsafe"),
        ([code("# checkpoint: a/b")], "unsafe"),
        ([code("1", "nul")], "Windows reserves"),
        ([code("# checkpoint: b", "a")], "both 'a' and 'b'"),
        ([code("text", "a") | {"cell_type": "markdown"}], "must be a code cell"),
        ([code("%%question\nkind: number")], "needs an id"),
        ([code(f"# Question 3\n%%question q\n{NUMBER}")], "nothing above it"),
        ([code(f"%question q\n{NUMBER}")], "must begin with"),
        ([code("%%question q")], "YAML mapping"),
        ([question("q", NUMBER + "tolerence: 1")], "line 5: .*Did you mean 'tolerance'"),
        ([question("q", NUMBER.replace("number", "numbr"))], "Did you mean 'number'"),
        ([question("q", NUMBER + "answer: 5")], "line 5: .*duplicate key"),
        ([question("q", NUMBER + "hints: [a")], "not valid YAML"),
        ([question("q", NUMBER + "points: -1")], "line 5: points"),
        ([question("q", NUMBER + "tolerance: lots")], "not a tolerance"),
        ([question("q", NUMBER + "hints: &a [*a]")], "expands to more"),
        ([question("q", NUMBER + "hints: !!python/name:os.system")], "not valid YAML"),
        ([question("q", "kind: number\nprompt: x")], "'answer' is missing"),
        ([question("q", "kind: number\nanswer: 1")], "'prompt' is missing"),
        ([code("1", "setup"), question("q", NUMBER + "requires: setpu")], "Did you mean 'setup'"),
        ([question("q", NUMBER + "requires: q")], "the questions above it"),
        ([question("q", NUMBER.replace("4", "{from: gone}"))], "takes a value from 'gone'"),
        ([question("q", NUMBER + "derived: {x: \"passed('no')\"}")], "leads nowhere"),
        ([question("q", NUMBER + "derived: {x: anser}")], "Did you mean 'answer'"),
        ([question("q", NUMBER + "derived: {passed: 'True'}")], "key of every result"),
        (
            [question("q", "kind: choice\nprompt: x\noptions: [red, blue]\nanswer: bleu")],
            "Did you mean 'blue'",
        ),
        (
            [question("q", "kind: form\nprompt: x\nparts:\n  a:\n    kind: number\n    anwser: 1")],
            "line 7: parts.a: unknown key 'anwser'",
        ),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_cause(cells, message):
    with pytest.raises(LessonrunError, match=f"unit.ipynb: .*{message}"):
        lesson_of(*cells)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"id": "../x"}, "unsafe"), ({"file": []}, "'files'"), ({"formatVersion": 2}, "Upgrade")],
)
def test_faulty_metadata(settings, message):
    with pytest.raises(LessonrunError, match=message):
        lesson_of(lessonrun=settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"[]", "neither"),
        (b'{"cells": [', "not valid JSON"),
        (b'{"cells": [\n<<<<<<< HEAD\n', "merge conflicts"),
        (b'{"nbformat": 9, "cells": []}', "formats 1 to 4"),
        (b'{"nbformat": 4, "cells": [1]}', "cell 1 has no cell_type"),
        (b'{"nbformat": 3}', "no worksheets"),
        (b"\x89PNG\0", "not a text file"),
        (b"[" * 100_000, "too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_notebook(tmp_path, content, message):
    (tmp_path / "bad.ipynb").write_bytes(content)
    with pytest.raises(LessonrunError, match=message):
        lessonrun.load_lesson(tmp_path / "bad.ipynb")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings(tmp_path, encoding):
    text = json.dumps(notebook(code("'€'", "a")), ensure_ascii=False, indent=1)
    (tmp_path / "l.ipynb").write_bytes(codecs.encode(text.replace("\n", "\r\n"), encoding))
    assert lessonrun.load_lesson(tmp_path / "l.ipynb").cells[0].source == "'€'"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{from: c, after: Total}", 1250.5),
        ("{from: c, after: [Rows, b], nth: 2}", -4),
        ("{from: c, after: Total, times: 2}", 2501),
        ("{from: c, path: sizes.1}", 8),
        ("{from: c, after: Missing}", "does not contain 'Missing'"),
        ("{from: c, path: size}", "Did you mean 'sizes'"),
        ("{from: c}", "several numbers"),
    ],
)
def test_a_key_comes_from_the_reference_record(tmp_path, source, expected):
    path = write_lesson(
        tmp_path / "lessons/l.ipynb", code("", "c"), question("q", NUMBER.replace("4", source))
    )
    answer = {"checkpointId": "q", "value": expected}
    (unready,) = lessonrun.score(path, [answer])
    assert (unready.status, unready.points) == ("broken", None)

    capture = Capture("c", "")
    printed = 'Rows\na 1 2\nb 3 -4\nTotal: €1,250.5m\n{"sizes": [7, 8]}\n'
    capture.feed("stream", {"name": "stdout", "text": printed})
    lessonrun.load_lesson(path).reference.write(capture.finish("ok"))
    (result,) = lessonrun.score(path, [answer])
    assert expected in result.ai_feedback[0].text if isinstance(expected, str) else result.passed
