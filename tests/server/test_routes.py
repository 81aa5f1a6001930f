"""Who may use each route, what it gives away, and the limits on requests."""

import re
import socket
import stat
import time

import httpx
import pytest
from handing_in import read_csv
from serving import COLOUR, DOUBLE, ESSAY, PRICE, RIGHT, Served, from_now
from support import cli

from lessonrun import LessonrunError
from lessonrun.grading.review.desk import Desk
from lessonrun.server.web.handlers import ROUTES

NOTEBOOK = {
    "notebook": {"cells": []},
    "revision": 0,
    "writer": "",
    "savedAt": "2027-01-01T00:00:00Z",
}
MARK = {"question": "essay", "learners": ["ash"], "answerKey": "", "points": 0}
# A route, its body, and the status for a learner who is not ash and for staff. Strangers get 401.
TABLE = [
    ("me", None, 200, 200),
    ("begin", {"assignment": "hw"}, 200, 403),
    ("begin", {"assignment": "later"}, 404, 403),
    ("lessons/1/copy", None, 200, 403),
    ("lessons/1/files/lessons/data.txt", None, 200, 403),
    ("lessons/1/files/lessons/hw.ipynb", None, 404, 403),
    ("lessons/1/files/..%2Fout%2Flinks.csv", None, 404, 403),
    ("lessons/1/journal", {"person": 1}, 200, 403),
    ("lessons/1/notebook?person=1", None, 404, 403),
    ("lessons/1/notebook", NOTEBOOK, 200, 403),
    ("lessons/1/marks?learner=ash", None, 404, 403),
    ("lessons/1/regrade", {"question": "essay", "text": "Please."}, 404, 403),
    *(
        (f"lessons/2/{name}", None, 404, 403)
        for name in ("copy", "files/lessons/data.txt", "marks")
    ),
    ("lessons/2/journal", {}, 404, 403),
    ("course", None, 403, 200),
    ("lessons/1/room?names=1", None, 403, 200),
    ("lessons/1/late", {"person": 1, "until": 0, "counts": "no"}, 403, 200),
    ("lessons/1/release", {}, 403, 200),
    ("lessons/2/withdraw", {}, 403, 200),
    ("desk/1/api/mark", MARK, 403, 400),
    *(
        (
            f"desk/1/api/{name}?question=essay&learner=ash",
            None if how == "GET" else {},
            403,
            200 if how == "GET" or name == "relearn" else 400,
        )
        for how, name in map(str.split, Desk(None).routes)
    ),
    ("grade", {}, 403, 200),
]
NOT_FOR_LEARNERS = ("8317", "zebras", "9137", "70707", "otters", "ash's own", "Unreleased")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A class in which ash has worked and has their marks, and a second lesson has yet to open."""
    served = Served(
        tmp_path_factory.mktemp("class"), PRICE, *DOUBLE, ESSAY, lessonrun={"files": ["data.txt"]}
    )
    (served.folder / "lessons/data.txt").write_text("1 2 3")
    served.teach(COLOUR, name="later", title="Unreleased", files=["data.txt"])
    served.course["assignments"]["later"] = {
        "lessons": "lessons/later.ipynb",
        "opens": from_now(days=9),
    }
    served.plan()
    with served, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LESSONRUN_CONFIG", str(served.folder / "config"))
        ash = served.computer("ash")
        ash.answer("price", 8317.25), ash.answer("essay", "ash's own words")
        ash.write("double", f"{RIGHT} # ash's own code").hand_in()
        served.grade(), served.staff("lessons/1/release", {"anyway": True})
        yield served


def test_the_table_has_every_route():
    tried = [
        ("GET" if body is None else "POST", path.partition("?")[0]) for path, body, *_ in TABLE
    ]
    assert [
        r
        for r in ROUTES
        if not any(r.method == how and re.fullmatch(r.path, path) for how, path in tried)
    ] == []


def test_every_route_as_a_stranger_as_another_learner_and_as_staff(marked):
    own = marked.link("ash").partition("#")[2]
    strangers = ["", "x", own[:-1], f"2{own[1:]}", "1-", "9" * 30]
    before = (
        marked.request("ash", "lessons/1/notebook").json(),
        marked.request("ash", "lessons/1/journal", {}).json()["entries"],
    )
    for path, body, for_learner, for_staff in TABLE:
        replies = [marked.request(who, path, body) for who in (*strangers, "bo")]
        assert [one.status_code for one in replies] == [*[401] * len(strangers), for_learner], path
        assert not [s for s in NOT_FOR_LEARNERS for one in replies if s in one.text], path
        assert marked.request("Marker", path, body).status_code == for_staff, path
    after = (
        marked.request("ash", "lessons/1/notebook").json(),
        marked.request("ash", "lessons/1/journal", {}).json()["entries"],
    )
    assert after == before
    assert marked.request("ash", "lessons/1/marks").json()["summary"].startswith("3 of 5 points.")


def test_the_pages_hold_nothing_and_another_version_is_told_so(marked):
    address = marked.link("ash").partition("#")[0]
    for page in ("", "v1/desk/1/"):
        reply = httpx.get(address + page, trust_env=False)
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert not [one for one in (*NOT_FOR_LEARNERS, "Marker<") if one in reply.text]
    assert "speaks v1" in httpx.get(f"{address}v2/me", trust_env=False).json()["error"]
    assert "ash" not in marked.request("Marker", "lessons/1/room").text.replace("ash's own", "")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00",
        b"[]",
        b"[" * 50_000,
        b'{"after": 1e99}',
        b'{"cells": [{}]}',
        b'{"entries": [{"type": "attempt"}]}',
        b'{"entries": [{"type": "hint", "checkpointId": "\\ud800"}]}',
    ],
    ids=range(8),
)
def test_a_malformed_request_is_refused_with_its_cause(content, marked):
    reply = marked.request("bo", "lessons/1/journal", content=content)
    assert reply.status_code == 400
    assert reply.json()["error"]


def test_a_request_that_is_too_large_is_refused_before_it_is_read(marked):
    address, _, token = marked.link("bo").partition("#")
    with socket.create_connection(("127.0.0.1", httpx.URL(address).port)) as connection:
        head = (
            f"POST /v1/lessons/1/notebook HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
        )
        connection.sendall(f"{head}Content-Length: 26000000\r\n\r\n".encode())
        reply = connection.makefile().read()
    assert reply.startswith("HTTP/1.1 413")
    assert "25 MB" in reply


def test_a_notebook_that_is_too_large_goes_without_its_outputs(serve):
    ash = serve(*DOUBLE, env={"LESSONRUN_SERVER_REQUEST_MB": "1"}).computer("ash")
    ash.write("double", RIGHT)
    printed = '"outputs": [{"output_type": "stream", "name": "stdout", "text": "%s"}]' % (
        "x" * 9_000_000
    )
    ash.path.write_text(ash.path.read_text().replace('"outputs": []', printed, 1))
    assert ash.hand_in()["receipt"]


def test_one_who_asks_too_often_is_refused_and_others_are_not(serve):
    served = serve(COLOUR, env={"LESSONRUN_SERVER_REQUESTS_A_SECOND": "1"})
    attempts = [
        {"id": str(n), "type": "attempt", "checkpointId": "colour", "answer": {"value": n}}
        for n in range(50)
    ]
    assert served.request("ash", "lessons/1/journal", {"entries": attempts}).is_success
    refused = served.request("ash", "me")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert served.request("bo", "me").is_success


def test_links_last_through_restarts_and_a_corrected_roster_until_they_are_revoked(serve):
    served = serve(COLOUR, roster="id,name,email\n1,Ash Tree,a@x.test\n2,Bo Reed,b@x.test")
    link, ash = served.link("1"), served.computer("1")
    ash.answer("colour", "Teal")
    assert stat.S_IMODE((served.out / "links.csv").stat().st_mode) == 0o600
    assert (
        "another class server"
        in cli("serve", "course.yml", "--out", "out", cwd=served.folder).stderr
    )
    served.kill(), served.start()
    served.enrol("id,name,email\n2,Ash Tree,a@x.test\n3,Cy Moss,c@x.test")
    assert [
        (row["learner"], row["link"] == link) for row in read_csv(served.out / "links.csv")
    ] == [("2", True), ("3", False)]

    assert cli("revoke", served.out, "Ash Tree").returncode == 0
    assert ash.answer("colour", "Red") == "waiting"
    assert "does not know this link" in ash.sees("colour")["trouble"]
    done = cli("start", f"<{served.link('2')}>.", "--no-open", "--work", ash.work)
    assert (done.returncode, done.stderr) == (0, "")
    assert ash.sees("colour")["result"]["status"] == "wrong"
    with pytest.raises(LessonrunError, match="another learner's"):
        type(ash)(served.link("3"), ash.work)
    assert served.grade() == {"2": ("0", "graded"), "3": ("", "missing")}
    assert (
        "lost its end"
        in cli("start", link.partition("#")[0], "--no-open", cwd=served.folder).stderr
    )
    assert "for staff" in cli("start", served.link("Marker"), "--no-open", cwd=served.folder).stderr


def test_a_lesson_that_leaks_is_not_served_and_nor_is_a_file_added_since(serve, tmp_path):
    (tmp_path / "lessons/data").mkdir(parents=True)
    (tmp_path / "lessons/data/a.txt").write_text("fine")
    served = serve(*DOUBLE, lessonrun={"files": ["data"]})
    for name in ("a.txt", "b.txt"):
        (tmp_path / "lessons/data" / name).write_text("return x + x + 0 * 9137")
    time.sleep(0.1), served.plan()
    assert "can be read in" in served.staff("course")["trouble"]
    assert "9137" not in served.computer("ash").everything()
    served.kill()
    assert "not served, because" in cli("serve", "course.yml", "--out", "out", cwd=tmp_path).stderr


def test_a_missing_file_of_certificates_is_named(tmp_path):
    link, env = f"https://127.0.0.2:1/#1-{'0' * 32}", {"SSL_CERT_FILE": str(tmp_path / "gone")}
    done = cli("start", link, "--no-open", cwd=tmp_path, env=env)
    assert (done.returncode, "Check SSL_CERT_FILE" in done.stderr) == (2, True)


def test_an_option_for_jupyter_is_not_taken_for_a_lesson(serve):
    work = serve(COLOUR).computer("ash").work
    done = cli("start", "--work", work, "--no-open", "--port", "9999")
    assert (done.returncode, "Your copy is" in done.stdout) == (0, True)
