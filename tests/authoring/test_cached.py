"""`check --cached` passes over a lesson only while all that it depends on is unchanged."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import cli, code, write_lesson

import lessonrun

SOURCE = """
    import sys; sys.path.append('../../elsewhere')
    import glob, far, near
    print(open('../data/a.csv').read(), len(glob.glob('../data/*')), near.value, far.value)
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Checks a course of two lessons, and gives what it said of each."""
    files = {"course/data/a.csv": "1", "course/lessons/near.py": "value = 1"}
    files |= {"elsewhere/far.py": "from farther import value", "elsewhere/farther.py": "value = 1"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    lessons = tmp_path / "course/lessons"
    listed = {"files": ["../data/*.csv", "near.py"]}
    write_lesson(lessons / "a.ipynb", code(SOURCE, "shown"), lessonrun=listed)
    write_lesson(lessons / "b.ipynb", code("1", "one"))
    (tmp_path / "packages").mkdir()
    monkeypatch.setenv("LESSONRUN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.chdir(tmp_path)

    def run(*more):
        lines = cli("check", lessons, "--cached", *more).stdout.splitlines()
        said = (line.split() for line in lines if line.startswith(("ok", "FAILED", "cached")))
        return [verdict for verdict, *_ in sorted(said, key=lambda words: words[1])]

    run("--update")
    assert run() == ["ok", "ok"]
    return run


def test_a_change_to_any_file_of_a_lesson_is_caught(check):
    assert check() == ["cached", "cached"]
    changes = {
        "course/data/a.csv": ("1", "2"),
        "course/data/new.csv": ("", "1"),
        "course/lessons/near.py": ("1", "2"),
        "course/lessons/a.ipynb": ("near.value", "2"),
        "course/checkpoints/reference/a/shown.json": ('"1 1', '"2 1'),
        "elsewhere/farther.py": ("1", "2"),
        "course/lessons/far.py": ("", "value = 2"),
    }
    for name, (old, new) in changes.items():
        path = Path(name)
        before = path.read_text() if old else ""
        path.write_text(before.replace(old, new))
        assert check() == ["FAILED", "cached"], name
        path.write_text(before) if old else path.unlink()
        assert check() == ["ok", "cached"], name


def test_a_change_to_what_is_installed_or_asked_for_is_caught(check, tmp_path):
    assert check("--strict") == ["ok", "ok"]
    (tmp_path / "packages/extra-1.0.dist-info").mkdir()
    (tmp_path / "packages/extra-1.0.dist-info/METADATA").write_text("Name: extra\nVersion: 1.0")
    assert check("--strict") == ["ok", "ok"]
    ours = shutil.copytree(Path(lessonrun.__file__).parent, tmp_path / "packages/lessonrun")
    assert check("--strict") == ["cached", "cached"]
    (ours / "limits.py").write_text((ours / "limits.py").read_text() + "\n")
    assert check("--strict") == ["ok", "ok"]


def test_a_fresh_checkout_a_damaged_cache_and_a_report(check, tmp_path):
    shutil.copytree(shutil.move("course", "old"), "course", copy_function=shutil.copy)
    assert check("--junit", "report.xml") == ["cached", "cached"]
    assert ElementTree.parse("report.xml").getroot().get("skipped") == "2"
    for entry in tmp_path.glob("cache/checked/*"):
        entry.write_text("[")
    assert check() == ["ok", "ok"]


def test_what_a_lesson_only_looks_at_counts_and_what_it_writes_does_not(check):
    source = """
        import os, pathlib
        print(os.listdir('../many'), [os.path.exists(f'../data/{n}.txt') for n in 'x'])
        pathlib.Path('..', 'figures', 'out.txt').write_text('a'); open('log.txt', 'w').close()
    """
    write_lesson(Path("course/lessons/b.ipynb"), code(source, "one"))
    for name in ("many", "figures"):
        Path("course", name).mkdir()
    check("--update")
    for change in ("course/many/new", "course/data/x.txt"):
        assert (check()[1], check()[1]) == ("ok", "cached")
        Path(change).touch()
        assert check()[1] == "FAILED"
        Path(change).unlink()
    check()
    shutil.rmtree("course/figures")
    assert check()[1] == "FAILED"


def test_a_moved_link_a_new_package_and_another_lessons_output_are_caught(check, tmp_path):
    for version in "12":
        (tmp_path / f"v{version}").mkdir()
        (tmp_path / f"v{version}/d.txt").write_text(version)
    (tmp_path / "current").symlink_to("v1")
    lessons, made = tmp_path / "course/lessons", "../data/made.txt"
    reading = f"print(open('../../current/d.txt').read(), open({made!r}).read())"
    (lessons / made).write_text("1")
    write_lesson(lessons / "b.ipynb", code(reading, "one"), lessonrun={"files": [made]})
    write_lesson(lessons / "c.ipynb", code("1"))
    check("--update"), check()

    (tmp_path / "current").unlink(), (tmp_path / "current").symlink_to("v2")
    (tmp_path / "elsewhere/farther").mkdir()
    (tmp_path / "elsewhere/farther/__init__.py").write_text("value = 2")
    assert check() == ["FAILED", "FAILED", "cached"]
    check("--update"), check()
    write_lesson(lessons / "c.ipynb", code(f"open({made!r}, 'w').write('2')"))
    assert check() == ["cached", "FAILED", "ok"]
