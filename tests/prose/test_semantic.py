"""The semantic scorer, with its real models. They are downloaded once, about 1 GB."""

import sys
from importlib.util import find_spec

import pytest
from rubrics import GAMED, PARAPHRASES, PROMPT, RUBRIC, rubric
from support import LESSONS, cli, needs, question, said, score_one, write_lesson

from lessonrun.lesson.load import load_lesson, with_scorer
from lessonrun.prose.scorers.semantic import semantic_scorer
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, scorer_for
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.marks import Evidence

SPEC = RUBRIC | {"scorer": "semantic"}
DESCRIPTION = "Explains that salt lowers the freezing point of water."
UNFORESEEN = "Brine needs colder weather than pure H2O to become ice."
SMALL = "cross-encoder/nli-MiniLM2-L6-H768"


@pytest.fixture
def extra():
    needs(find_spec("transformers"), "the semantic extra")


@pytest.fixture
def forgetful():
    """Have the models loaded afresh."""
    for cached in (scorer_for, semantic_scorer):
        cached.cache_clear()


def described(**more):
    return rubric(description=DESCRIPTION, **more) | {"prompt": PROMPT, "scorer": "semantic"}


def test_paraphrases_pass_and_gamed_answers_do_not(extra):
    assert [score_one(SPEC, answer).status for answer in PARAPHRASES] == ["correct"] * 3
    assert [name for name, answer in GAMED.items() if score_one(SPEC, answer).passed] == []


def test_a_description_alone_is_a_rubric_and_the_evidence_is_the_learners_sentence(extra):
    result = score_one(described(), f"The lorries come at night. {UNFORESEEN} That helps.")
    assert (result.passed, result.scored_by) == (True, "model")
    assert result.criteria[0].evidence == UNFORESEEN
    assert not score_one(described(), "The grains give the tyres something to grip.").passed


def test_a_false_statement_beside_a_true_one_is_no_sure_pass(extra):
    spec = described(examples="It makes water freeze at a lower temperature")
    true = "Salt lowers the freezing point of water."
    assert (score_one(spec, true).passed, score_one(spec, true).needs_review) == (True, False)
    mixed = score_one(spec, f"{true} Salty water freezes at a higher temperature than pure water.")
    assert not mixed.passed or mixed.needs_review


def test_a_point_deep_in_a_long_answer_is_found(extra):
    padding = "Councils keep it in large barns, and the lorries go out before dawn. " * 12
    result = score_one(described(), f"{padding}{PARAPHRASES[0]} {padding}")
    assert (result.passed, result.criteria[0].evidence) == (True, PARAPHRASES[0])


def test_a_pitfall_is_found_in_other_words(extra):
    pitfall = {"id": "heat", "absent": True, "description": "Says that the salt gives off heat."}
    spec = described()
    spec["criteria"].append(pitfall)
    assert score_one(spec, PARAPHRASES[0]).passed
    assert not score_one(spec, f"{PARAPHRASES[0]} It also releases warmth into the road.").passed


def test_a_rubric_written_for_the_default_scorer_loses_no_right_sample(extra):
    lesson = with_scorer(load_lesson(LESSONS / "detector-safety.ipynb"), "semantic")
    question = lesson.questions["iou_classify"]
    answers = map(question.spec.answer_from, question.spec.samples.right)
    names = frozenset(cell.name for cell in lesson.cells)
    evidence = Evidence(ran=names, passed=names)
    assert {judge_answer(question, answer, evidence).passed for answer in answers} == {True}


def test_marked_answers_move_its_verdict(extra):
    marked = [
        {"answer": f"{lead} salt lowers the freezing point.", "passed": False} for lead in "AB"
    ]
    answer = "Salt lowers the freezing point."
    assert score_one(SPEC, answer).passed
    assert not score_one(SPEC | {"marked": marked * 4}, answer).passed


def test_a_class_practises_offline_and_is_graded_by_the_model(extra, room):
    room.teach(question("salt", described() | {"scorer": "default"}))
    room.submit("ash", answers=[("salt", {"answer": UNFORESEEN})])
    assert room.grade() == {"ash": "0"}
    assert room.grade(scorer="semantic") == room.grade() == {"ash": "1"}
    assert room.grade(scorer="none") == {"ash": "0"}


def test_the_models_that_an_earlier_lesson_names_still_serve_from_a_folder(
    extra, forgetful, tmp_path, monkeypatch
):
    scorer = {"name": "semantic", "embedding": "Xenova/all-MiniLM-L6-v2", "entailment": SMALL}
    spec = RUBRIC | {"scorer": scorer}
    lesson = write_lesson(tmp_path / "l.ipynb", question("q", spec))
    done = cli("download", lesson, "--to", tmp_path / "models")
    assert "LESSONRUN_MODELS" in done.stdout, done.stderr
    monkeypatch.setenv("LESSONRUN_MODELS", str(tmp_path / "models"))
    answers = "So salt lowers the freezing point of water. That melts ice.", "It gives grip."
    assert [score_one(spec, answer).passed for answer in answers] == [True, False]
    assert "LESSONRUN_MODELS must name" in said(score_one(SPEC, "Ice."))


def test_leaving_out_distant_positions_changes_no_output(extra):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    scorer = semantic_scorer(DEFAULT_SCORER.embedding, DEFAULT_SCORER.entailment)
    pairs = [(UNFORESEEN * 3, PARAPHRASES[0]), ("Ice melts.", PARAPHRASES[2])]
    folder = scorer.entailer.network.files.config.parent
    plain = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    encode = AutoTokenizer.from_pretrained(folder)
    with torch.inference_mode():
        expected = [plain(**encode(*pair, return_tensors="pt")).logits[0] for pair in pairs]
    ours = scorer.entailer.network.run(pairs)
    assert ours == pytest.approx(torch.stack(expected).numpy(), abs=0.15)  # As bfloat16 allows.


def test_a_model_that_knows_no_entailment_is_refused(extra):
    scorer = {"name": "semantic", "entailment": DEFAULT_SCORER.embedding}
    result = score_one(RUBRIC | {"scorer": scorer}, "Ice.")
    assert (result.status, "not an entailment model" in said(result)) == ("broken", True)


def test_without_the_extra_the_answer_is_kept_and_no_other_scorer_stands_in(forgetful, monkeypatch):
    monkeypatch.delitem(sys.modules, "lessonrun.prose.models.hub", raising=False)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    result = score_one(SPEC, PARAPHRASES[0])
    assert (result.status, result.points) == ("broken", None)
    assert (result.fields["answer"], "[semantic]" in said(result)) == (PARAPHRASES[0], True)
