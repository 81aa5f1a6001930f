"""The bundled lessons and their data."""

import subprocess
import sys

import jsonschema
import pytest
from support import LESSONS, ROOT, read_json

import lessonrun
from lessonrun.authoring.schemas import SCHEMAS, schema
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.question_yaml.read import load

every_lesson = pytest.mark.parametrize(
    "path", sorted(LESSONS.glob("*.ipynb")), ids=lambda p: p.stem
)


def test_the_script_makes_the_committed_data(tmp_path):
    subprocess.run([sys.executable, ROOT / "data/make_data.py", tmp_path], check=True)
    made = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_bytes() for path in ROOT.glob("data/*.csv")}


@every_lesson
def test_a_lesson_is_saved_without_outputs_and_runs_under_stock_jupyter(path, course):
    path = course / "lessons" / path.name
    assert not any(cell.get("outputs") for cell in read_json(path)["cells"])
    stock = [sys.executable, "-c", "from nbclient.cli import main; main()", path, "--timeout=120"]
    done = subprocess.run(stock, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@every_lesson
def test_the_sample_learner_answers_every_question(path):
    results = lessonrun.score(path, ROOT / "answers" / f"{path.stem}.jsonl", sandbox=False)
    passed = {result.checkpoint_id for result in results if result.passed}
    assert passed == set(lessonrun.load_lesson(path).questions)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schemas_are_current(name):
    assert read_json(ROOT / f"docs/schemas/{name}.schema.json") == schema(name), (
        "run `make schemas`"
    )


@every_lesson
def test_the_schemas_describe_the_real_files(path):
    lesson = lessonrun.load_lesson(path)
    jsonschema.validate(read_json(path)["metadata"]["lessonrun"], schema("lesson-metadata"))
    for name in lesson.reference.ids():
        jsonschema.validate(read_json(lesson.reference.file(name)), schema("cell-record"))
    questions = jsonschema.Draft202012Validator(schema("question"))
    for cell in filter(lambda cell: cell.is_question, lesson.cells):
        spec = load(split_question(cell.source)[1])
        questions.validate(spec)
        assert not questions.is_valid(spec | {"typo": 1})
