"""What an author types in a question arrives as it was meant, or `check` says why not."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import code, question, write_lesson

import lessonrun
from lessonrun import LessonrunError
from lessonrun.authoring.check.source import source_warnings
from lessonrun.lesson.load import load_lesson

NUMBER = "kind: number\nanswer: 1\n"
CHOICE = "kind: choice\nprompt: Which?\n"


def read(yaml, *cells):
    with TemporaryDirectory() as folder:
        path = write_lesson(Path(folder, "l.ipynb"), *cells, question("q", yaml))
        lesson = load_lesson(path)
        warnings = " ".join(source_warnings(lesson))
    return lesson, lesson.questions["q"].spec, warnings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Look at run #3 and say why", "Look at run #3 and say why"),
        (r'"Find $\theta$ and $\nu \times \beta$"', r"Find $\theta$ and $\nu \times \beta$"),
        (r'"Find $\\theta$.\nNow"', "Find $\\theta$.\nNow"),
        ("How many?  # A note to myself", "How many?"),
    ],
)
def test_a_prompt_is_kept(typed, meant):
    _, spec, warnings = read(f"{NUMBER}prompt: {typed}")
    assert (spec.prompt, warnings) == (meant, "")


@pytest.mark.parametrize(
    "options", ["007, 0101", "True, False", "Null, Alternative", "1,500, 2,750", "0x1F, 1_000"]
)
def test_options_are_kept(options):
    first, second = options.split(", ")
    lesson, spec, warnings = read(f"{CHOICE}options: [{options}]\nanswer: {first}")
    assert ([one["text"] for one in spec.view()["options"]], warnings) == ([first, second], "")
    answers = [{"checkpointId": "q", "value": one} for one in (second, first)]
    assert [one.passed for one in lessonrun.score(lesson, answers)] == [False, True]


@pytest.mark.parametrize("names", ["2,2-dimethylpropane, neopentane", "1,2-diol", "N,N-DMF, DMF"])
def test_spellings_are_kept(names):
    _, spec, warnings = read(f"kind: text\nprompt: Name it.\nanswer: [{names}]")
    assert (list(spec.answer), warnings) == (names.split(", "), "")


@pytest.mark.parametrize(
    ("yaml", "warning"),
    [
        ("kind: text\nprompt: Name it.\nanswer: [a,b]", "a,b is read as 2 items"),
        ("kind: text\nprompt: What is printed?\nanswer: [1, 2, 1, 2]", "If the list is the answer"),
        ("kind: text\nprompt: Genotype?\nanswer: Aa", "Set match_case"),
        ("kind: expression\nprompt: pH?\nanswer: -log(c)", "natural logarithm"),
        (f"{NUMBER}prompt: See ![it](a b.png)", "%20"),
        (f"{NUMBER}prompt: Count the # of cats", "line 4: the text ends"),
        (f'{NUMBER}prompt: "Find \\theta"', "single quotes"),
        (f"{CHOICE}answer: a\noptions:\n  - a\n  - b\n    - c", "line 8: this line is joined"),
        (f"{CHOICE}answer: a\noptions: [a, f(x, y)]", "split at its comma"),
        (f"{NUMBER}prompt: |\n  How many?\n  points: 2", "points: is indented"),
        (f"{NUMBER}prompt: Find $\\nosuch x$", "not a LaTeX command"),
        (f"{NUMBER}prompt: See ![it](gone.png)", "gone.png"),
    ],
)
def test_a_slip_that_is_not_plain_gets_a_warning(yaml, warning):
    assert warning in read(yaml)[2]


@pytest.mark.parametrize(
    "line",
    [
        "- % of the whole",
        "- `x` is big",
        "- **Bold** claim",
        "- H0: no effect",
        "- [1, 2] is a list",
        r"- {text: $\frac{1}{2}$, id: half}",
    ],
)
def test_the_remedy_works(line):
    yaml = f"{CHOICE}answer: a\noptions:\n  - a\n  {line}"
    with pytest.raises(LessonrunError, match="line 7") as refusal:
        read(yaml)
    remedy = str(refusal.value).rpartition("Write ")[2].removeprefix("- ").removesuffix(".")
    _, spec, warnings = read(yaml.replace(line, f"- {remedy}"))
    assert (spec.view()["options"][1]["text"] in line, warnings) == (True, "")


@given(st.lists(st.from_regex(r"0[0-9]{1,4}|[1-9][0-9]{0,3}", fullmatch=True), unique=True))
def test_any_digits_are_shown_as_typed(options):
    options = ["none", "all", *options]
    _, spec, _ = read(f"{CHOICE}options: [{', '.join(options)}]\nanswer: {options[-1]}")
    assert [one["text"] for one in spec.view()["options"]] == options


@pytest.mark.parametrize(
    ("blank", "shown", "warning"),
    [
        ("{{ n^2 }}", "7", "For a power, write **"),
        ("{{n}}", "{{n}}", "write {{ n }}"),
        ("{{ round(n / 2) }}", "2", "round_half_up"),
        ("{{ round_half_up(n / 2) }}", "3", None),
        ("{{ round_figures(n * pi, 3) }}", "15.7", None),
        (r"$\frac{{{ n }}}{2}$", r"$\frac{5}{2}$", None),
    ],
)
def test_a_blank_keeps_its_meaning(blank, shown, warning):
    _, spec, warnings = read(f"{NUMBER}prompt: Is it {blank}?", code("%%variant\nn: [5]"))
    assert spec.prompt == f"Is it {shown}?"
    assert warning in warnings if warning else not warnings
