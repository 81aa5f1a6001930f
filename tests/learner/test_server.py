"""The server extension's routes, and its part in every save."""

import shutil

import pytest
from handing_in import filled, save
from lab import Server
from support import ROOT, question, read_json

import lessonrun
from examples import NUMBER
from lessonrun.learner.server.handlers import ROUTES


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("course")) as running:
        yield running


def ask(server, path, action="look", **more):
    name = path.relative_to(server.work).as_posix()
    body = {"tab": "t", "path": name, "notebook": read_json(path), "action": action, **more}
    return server.request("POST", "lessonrun/notebook", json=body).json()


def save_in_jupyter(server, path):
    body = {"type": "notebook", "format": "json", "content": read_json(path)}
    route = f"api/contents/{path.relative_to(server.work).as_posix()}"
    server.request("PUT", route, json=body).raise_for_status()


def test_the_routes_need_jupyters_token_and_stay_in_its_folder(server):
    stranger = {"Authorization": ""}
    for method, route in (("GET", "lessons"), *(("POST", name) for name in ROUTES)):
        assert server.request(method, f"lessonrun/{route}", headers=stranger).status_code == 403
    server.release("outside", question("q", NUMBER))
    body = {"tab": "t", "path": "../lessons/outside.ipynb", "action": "look"}
    for route in ("lessonrun/notebook", "lessonrun/unsaved"):
        assert server.request("POST", route, json=body).status_code == 404
        assert server.request("POST", route, json=[]).status_code == 400


def test_a_faulty_request_or_notebook_gets_its_cause(server):
    path = server.release("faulty", question("q", NUMBER))
    assert "Did you mean 'q'" in ask(server, path, "submit", question="Q")["error"]
    assert "did not understand" in ask(server, path, "dance")["error"]
    for settings, cause in (({"id": "../x"}, "unsafe"), ({"formatVersion": 9}, "Upgrade")):
        notebook = read_json(path) | {"metadata": {"lessonrun": settings}}
        assert cause in ask(server, path, notebook=notebook)["error"]


def test_any_save_carries_the_answers(server, tmp_path):
    path = server.release("carry", question("q", NUMBER))
    ask(server, path, "submit", question="q", answer={"value": "4"})
    save_in_jupyter(server, path)
    alone = shutil.copy(path, tmp_path / "ash.ipynb")
    assert lessonrun.score(server.course / "lessons/carry.ipynb", alone)[-1].passed


def test_two_learners_hand_ins_in_one_folder_keep_their_own_answers(server):
    released, paths = read_json(server.release("inbox", question("q", NUMBER))), {}
    for name, value in (("ash", "4"), ("bo", "5"), ("cy", None)):
        notebook = filled(released, answers=[("q", {"value": value}, "draft")], journal=bool(value))
        for entry in notebook["metadata"]["lessonrun"].get("journal", ()):
            entry["id"] += name
        paths[name] = save(server.work / f"inbox/{name}.ipynb", notebook)
    ask(server, paths["ash"], "submit", question="q", answer={"value": "4"})
    for path in paths.values():
        save_in_jupyter(server, path)
    answers = [ask(server, path)["overview"]["questions"]["q"]["answer"] for path in paths.values()]
    assert answers == [{"value": "4"}, {"value": "5"}, {}]


@pytest.mark.parametrize("release", sorted(ROOT.glob("tests/releases/*")), ids=lambda p: p.name)
def test_a_hand_in_from_each_release_opens_with_its_verdicts(server, release):
    (server.work / release.name).mkdir()
    path = shutil.copy(release / "in/ash.ipynb", server.work / release.name / "l-hand-in.ipynb")
    rows = ask(server, path)["overview"]["progress"]["rows"]
    assert sorted({row["status"] for row in rows}) == ["correct", "submitted"]
