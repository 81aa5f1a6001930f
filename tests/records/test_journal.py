import shutil
import subprocess
import sys

import pytest

from lessonrun import LessonrunError
from lessonrun.records.journal import Entry, Journal


def draft(text):
    return Entry(type="draft", checkpoint_id="q", answer={"text": text})


def texts(folder):
    return [entry.answer["text"] for entry in Journal(folder).read()]


def test_a_write_cut_at_any_byte_costs_only_that_entry(tmp_path):
    journal = Journal(tmp_path)
    journal.append(draft("kept"))
    kept = journal.path.stat().st_size
    journal.append(draft("cut é\u2028"))
    whole = journal.path.read_bytes()
    for size in range(kept, len(whole) - 1):
        journal.path.write_bytes(whole[:size])
        Journal(tmp_path).append(draft("next"))
        assert texts(tmp_path) == ["kept", "next"]


WRITER = """
import sys, pathlib
from lessonrun.records.journal import Entry, Journal
journal = Journal(pathlib.Path(sys.argv[1]))
for n in range(int(sys.argv[3])):
    journal.append(Entry(type="draft", answer={"text": f"{sys.argv[2]}{n}", "pad": "x" * 20000}))
    print(n, flush=True)
"""


def test_two_writers_and_a_kill_lose_nothing_that_was_confirmed(tmp_path):
    def writer(name, count):
        arguments = [sys.executable, "-c", WRITER, tmp_path, name, str(count)]
        return subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)

    with writer("a", 10**6) as killed, writer("b", 60) as steady:
        confirmed = [f"a{killed.stdout.readline().strip()}" for _ in range(30)]
        killed.kill()
        assert steady.wait() == 0
    assert {*confirmed, *(f"b{n}" for n in range(60))} <= set(texts(tmp_path))


def test_a_deleted_journal_is_written_again_by_a_kernel_that_has_read_it(tmp_path):
    journal = Journal(tmp_path / "j")
    journal.append(draft("one"))
    journal.read()
    shutil.rmtree(tmp_path / "j")
    journal.append(draft("two"))
    assert texts(tmp_path / "j") == ["one", "two"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_an_error(tmp_path, monkeypatch):
    journal = Journal(tmp_path)
    journal.path.symlink_to("/dev/full")
    monkeypatch.setattr(journal, "read", list)  # Reading /dev/full never ends.
    with pytest.raises(LessonrunError, match="Not saved: No space left"):
        journal.append(draft("one"))


def test_a_newer_journal_is_refused_and_left_alone(tmp_path):
    (tmp_path / "journal.jsonl").write_text('{"formatVersion": 2}\n')
    with pytest.raises(LessonrunError, match="Upgrade"):
        Journal(tmp_path).append(draft("one"))
    assert (tmp_path / "journal.jsonl").read_text() == '{"formatVersion": 2}\n'
