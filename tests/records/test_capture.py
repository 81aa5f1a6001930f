import base64
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_json

from lessonrun import LessonrunError
from lessonrun.records.capture import Capture
from lessonrun.records.store import RecordFolder
from lessonrun.records.streams import BoundedText, normalise

PNG = {"data": {"image/png": base64.b64encode(b"png").decode(), "text/plain": "<Figure>"}}


def captured(*messages, name="c"):
    capture = Capture(name, "code")
    for message in messages:
        capture.feed(*message)
    return capture.finish("ok")


def out(text):
    return "stream", {"name": "stdout", "text": text}


def test_the_contract_keys_come_first_and_in_order():
    record = captured().record.to_json()
    assert list(record)[:12] == [
        *("checkpointId", "code", "stdout", "stderr", "error", "imageCount", "durationMs", "ranAt"),
        *("formatVersion", "status", "result", "images"),
    ]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", record["ranAt"])


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("a\r\nb\r\n", "a\nb\n"),
        ("\x1b[31mred\x1b[0m", "red"),
        (" 10%\r 50%\r100%\ndone", "100%\ndone"),
        ("ab\bc", "ac"),
        ("/tmp/ipykernel_41/9920.py:2: UserWarning", "<cell>:2: UserWarning"),
        (r"C:\Temp\ipykernel_41\9920.py:2: UserWarning", "<cell>:2: UserWarning"),
    ],
)
def test_normalise(raw, clean):
    assert normalise(raw) == clean


@given(st.lists(st.text("ab\r\n\x1b[1mé")))
def test_how_a_stream_is_split_does_not_matter(chunks):
    assert captured(*map(out, chunks)).record.stdout == captured(out("".join(chunks))).record.stdout


@given(st.lists(st.text("xyé€")))
def test_bounded_text_keeps_head_and_tail(chunks):
    stream = BoundedText(20)
    for chunk in chunks:
        stream.write(chunk)
    whole = "".join(chunks)
    assert stream.truncated == (len(whole.encode()) > 20)
    head, *_, tail = (
        [*stream.text().split("\n"), ""] if not stream.truncated else stream.text().split("\n")
    )
    assert whole.startswith(head)
    assert whole.endswith(tail)
    assert len((head + tail).encode()) <= 20


def test_a_bundle_in_two_formats_is_one_image_and_svg_counts():
    both = {"data": {**PNG["data"], "image/svg+xml": "<svg/>"}}
    result = captured(
        ("display_data", both), ("display_data", {"data": {"image/svg+xml": "<svg/>"}})
    )
    assert result.images == {"c.1.png": b"png", "c.2.svg": b"<svg/>"}
    assert result.record.image_count == 2


def test_images_past_the_limit_are_counted_but_not_kept(monkeypatch):
    monkeypatch.setenv("LESSONRUN_MAX_IMAGES", "2")
    record = captured(*[("display_data", PNG)] * 5).record
    assert (record.image_count, len(record.images), record.truncated) == (5, 2, True)


def test_clearing_and_updating_leave_what_the_learner_sees():
    def shown(text):
        return {"data": {"text/plain": text}, "transient": {"display_id": "d"}}

    record = captured(
        out("old"),
        ("clear_output", {"wait": True}),
        ("display_data", shown("0%")),
        ("update_display_data", shown("100%")),
        ("clear_output", {"wait": True}),
    ).record
    assert (record.stdout, record.displays) == ("", ("100%",))


def test_a_folder_drops_old_images_and_spares_files_that_are_not_records(tmp_path):
    folder = RecordFolder(tmp_path)
    (tmp_path / "notes.json").write_text("{}")
    folder.write(captured(("display_data", PNG), ("display_data", PNG)))
    folder.write(captured(("display_data", PNG), out("é \ud800")))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.1.png", "c.json", "notes.json"]
    assert read_json(tmp_path / "c.json")["stdout"].startswith("é")
    folder.clear()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.json"]


def test_a_newer_record_is_refused(tmp_path):
    (tmp_path / "c.json").write_text('{"formatVersion": 99}')
    with pytest.raises(LessonrunError, match="Upgrade lessonrun"):
        RecordFolder(tmp_path).read("c")
