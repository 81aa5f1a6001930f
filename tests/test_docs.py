"""The examples in the docs work, and their links lead somewhere."""

import re

import pytest
from support import DOUBLE, ROOT, code, lesson_of, trials_of

from lessonrun.questions.registry import kind_names

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, start=""):
    return [
        pytest.param(block, id=f"{page.stem}-{block.split()[1]}")
        for page in PAGES
        for block in re.findall(rf"```{language}\n({start}.*?)```", page.read_text("utf-8"), re.S)
    ]


@pytest.mark.parametrize("source", blocks("yaml", "%%question"))
def test_a_question_scores_its_samples(source):
    (variant,) = blocks("yaml", "%%variant")
    lesson = lesson_of(code(*variant.values), code(DOUBLE, "double"), code(source))
    (trials,) = trials_of(lesson).values()
    assert any(trial.result.passed for trial in trials) or "kind: manual" in source
    assert [trial.problem for trial in trials if trial.problem] == []


def test_the_authoring_guide_shows_every_kind():
    guide = (ROOT / "docs/authoring.md").read_text("utf-8")
    assert set(re.findall(r"(?m)^kind: (\w+)", guide)) == set(kind_names())


@pytest.mark.parametrize("source", blocks("python", "import lessonrun"))
def test_python_runs(source, course, monkeypatch):
    monkeypatch.chdir(course)
    assert "assert" in source
    exec(source, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`!\[.*?`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
