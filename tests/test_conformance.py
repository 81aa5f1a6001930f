"""Agreement with the records of the system that the bundled lessons re-create."""

import json

import pytest
from support import LESSONS, ROOT, code, read_lines, shared, write_lesson

import lessonrun


def recorded(lesson):
    text = shared(f"reference/{lesson}.jsonl").read_text(encoding="utf-8")
    return {entry["checkpointId"]: entry for entry in read_lines(text)}


def rescored(lesson, name, **changes):
    entries = recorded(lesson)
    entries[name] |= changes
    results = lessonrun.score(LESSONS / f"{lesson}.ipynb", entries.values())
    return next(result for result in results if result.checkpoint_id == name).to_json()


@pytest.mark.parametrize("lesson", ["club-sponsorship", "detector-safety"])
def test_the_recorded_cells_print_the_same_on_our_data(lesson, course):
    cells = {name: entry for name, entry in recorded(lesson).items() if "code" in entry}
    path = write_lesson(course / "data/l.ipynb", *(code(e["code"], n) for n, e in cells.items()))
    for name, record in lessonrun.run(path).records.items():
        order = sorted if name == "fan_segmentation" else list  # Its sort is free to swap ties.
        assert order(record.stdout.split("\n")) == order(cells[name]["stdout"].split("\n"))
        assert (record.image_count, record.stderr) == (cells[name]["imageCount"], "")


@pytest.mark.parametrize("name", ["revenue_mix", "fan_segmentation", "kpi_scorecard"])
def test_our_own_cells_print_the_recorded_tables(name):
    ours = lessonrun.load_lesson(LESSONS / "club-sponsorship.ipynb").reference.read(name)
    assert ours.stdout == recorded("club-sponsorship")[name]["stdout"]


def test_count_and_divide():
    page = shared("reference/precision-recall.txt").read_text(encoding="utf-8")
    run = lessonrun.run(ROOT / "lessons/precision-recall.ipynb")
    assert json.loads(run.records["count_and_divide"].stdout) == json.loads(
        page[page.rindex("\n{") :]
    )


@pytest.mark.parametrize(
    ("lesson", "name"),
    [
        ("club-sponsorship", "asset_package"),
        ("detector-safety", "sensor_map"),
        ("detector-safety", "iou_classify"),
        ("detector-safety", "score_readoff"),
        ("detector-safety", "failure_triage"),
        ("detector-safety", "sotif_chains"),
        ("detector-safety", "ship_verdict"),
        ("club-sponsorship", "negotiation"),
        ("club-sponsorship", "final_memo"),
    ],
)
def test_the_recorded_verdicts_and_derived_fields_are_computed(lesson, name):
    entry = recorded(lesson)[name]
    spec = lessonrun.load_lesson(LESSONS / f"{lesson}.ipynb").questions[name].spec
    result = rescored(lesson, name, **dict.fromkeys(spec.outputs() & set(entry), "forged"))
    for key in entry.keys() - {"prompt", "attempt", "aiFeedback"}:
        assert result[key] == entry[key], key


def test_the_recorded_growth_target_is_wrong():
    assert not rescored("club-sponsorship", "growth_target")["passed"]
    assert rescored("club-sponsorship", "growth_target", value="€336m")["passed"]


def test_the_recorded_prose():
    for name in ("target_segment", "final_memo"):
        assert rescored("club-sponsorship", name)["passed"]
    assert rescored("club-sponsorship", "growth_target")["points"] == 1
    inbox = rescored("club-sponsorship", "partner_inbox")
    assert [remark["type"] for remark in inbox["aiFeedback"]] == ["success", "success", "warning"]
    assert ("paste" in inbox["aiFeedback"][2]["text"], inbox["aiScore"]) == (True, 67)
    talk = rescored("club-sponsorship", "negotiation")
    assert (talk["status"], talk["attempt"]) == ("incomplete", 0)


@pytest.mark.parametrize("verdict", ["GO", "NO-GO"])
def test_the_recorded_dossier_supports_no_other_verdict(verdict):
    result = rescored("detector-safety", "ship_verdict", verdict=verdict)
    assert (result["passed"], result["internallyConsistent"]) == (False, False)


def test_a_changed_answer_changes_the_derived_fields():
    assert not rescored("detector-safety", "score_readoff", vruRecall=0.87)["readOffCorrect"]
    rows = recorded("detector-safety")["failure_triage"]["triage"]
    rows[4]["likelihood"] = rows[5]["likelihood"] = "Rare"
    result = rescored("detector-safety", "failure_triage", triage=rows)
    assert (result["passed"], len(result["topBandFailureModes"])) == (True, 5)
    assert result["triage"][4]["severityBand"] == "green"


def test_every_notebook_format_is_read_or_refused_with_its_cause():
    refused = {}
    for path in shared("notebook-formats").glob("*.ipynb"):
        try:
            lessonrun.load_lesson(path)
        except lessonrun.LessonrunError as error:
            refused[path.stem] = str(error)
    assert set(refused) <= {"test3_no_worksheets", "test3_worksheet_with_no_cells", "invalid"}
    assert "no worksheets" in refused["test3_no_worksheets"]
