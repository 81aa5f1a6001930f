"""The semantic scorer, with its real models. They are downloaded once, about 420 MB."""

import sys
from importlib.util import find_spec

import pytest
from rubrics import GAMED, PARAPHRASES, RUBRIC, rubric
from support import needs, said, score_one

from lessonrun.prose.scorers.settings import DEFAULT_SCORER, scorer_for

SPEC = RUBRIC | {"scorer": "semantic"}


@pytest.fixture
def extra():
    needs(find_spec("onnxruntime"), "the semantic extra")


def test_paraphrases_pass_and_gamed_answers_do_not(extra):
    assert [score_one(SPEC, answer).status for answer in PARAPHRASES] == ["correct"] * 3
    assert [name for name, answer in GAMED.items() if score_one(SPEC, answer).passed] == []


def test_it_finds_an_idea_that_shares_no_words(extra):
    spec = rubric(examples="The physician prescribed medication.")
    answer = "A GP told her to take some pills."
    assert not score_one(spec, answer).passed
    result = score_one(spec | {"scorer": "semantic"}, answer)
    assert (result.passed, result.scored_by, result.criteria[0].evidence) == (True, "model", answer)


def test_marked_answers_move_its_verdict(extra):
    marked = [
        {"answer": f"{lead} salt lowers the freezing point.", "passed": False} for lead in "AB"
    ]
    answer = "Salt lowers the freezing point."
    assert score_one(SPEC, answer).passed
    assert not score_one(SPEC | {"marked": marked * 3}, answer).passed


def test_a_model_converted_from_safetensors_in_a_folder_agrees_with_a_published_export(
    extra, tmp_path
):
    from huggingface_hub import hf_hub_download
    from lessonrun.prose.scorers.onnx_models import Embedder

    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(hf_hub_download(DEFAULT_SCORER.embedding, name))
    ours, published = (Embedder(name) for name in (str(tmp_path), "Xenova/all-MiniLM-L6-v2"))
    assert ours.embed(PARAPHRASES[0]) @ published.embed(PARAPHRASES[0]) > 0.9999


def test_a_folder_without_a_model(extra, tmp_path):
    result = score_one(
        RUBRIC | {"scorer": {"name": "semantic", "embedding": str(tmp_path)}}, "Ice."
    )
    assert (result.status, "has no config.json" in said(result)) == ("broken", True)


def test_without_the_extra_the_answer_is_kept_and_no_other_scorer_stands_in(monkeypatch):
    scorer_for.cache_clear()
    monkeypatch.delitem(sys.modules, "lessonrun.prose.scorers.onnx_models", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = score_one(SPEC, PARAPHRASES[0])
    assert (result.status, result.points, result.fields["answer"]) == (
        "broken",
        None,
        PARAPHRASES[0],
    )
    assert "[semantic]" in said(result)
