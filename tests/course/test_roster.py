import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, question

from lessonrun import LessonrunError
from lessonrun.course.roster.read import Roster
from lessonrun.course.times import read_zone

ROWS = [["Student ID", "Name", "E-mail"], ["007", "Tree, Zoë", "z@x.org"], ["8", "Ash", "a@x.org"]]


def people(path):
    return [[one.key, one.name, one.email] for one in Roster(path).learners()]


@given(
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [[]], [["Class list, spring"], []], [["sep=;"]]]),
    padding=st.integers(0, 2),
    guard=st.sampled_from(["{}", '="{}"', "'{}", " {}\u00a0"]),
)
def test_a_roster_reads_the_same_however_it_was_saved(
    tmp_path_factory, delimiter, quoting, ending, encoding, above, padding, guard
):
    rows = [ROWS[0], *([guard.format(first), *rest] for first, *rest in ROWS[1:]), ["", "", ""]]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([*above, *(row + [""] * padding for row in rows)])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert people(path) == ROWS[1:]


@given(st.text('id,;"\n\t name1/-:x') | st.text())
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"id,due,extension\n{text}", encoding="utf-8")
    try:
        found = all(key for key, *_ in people(path))
    except LessonrunError as error:
        found = str(error).startswith(str(path))
    assert found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour,size\nred,4", "no column that says who"),
        ("id,name\n1,Ash\n1,Elm", "lines 2 and 3"),
        ("id,name\n1,Tree, Ash", "line 2 has more cells"),
        ("id,due\n1,03/04/2027", "line 2: '03/04/2027' could have the day or the month first"),
        ("id,extension\n1,soon", "An extension is a date, or days"),
        ("id\n1.23457E+11", "has rounded the id"),
        ("id,name", "lists nobody"),
        ("", "lists nobody"),
        ('id,name\n1,"Ash\n2,Elm\n3,Fir', "closing quote"),
        ("id,Extention (hours)\n1,2", "Is it 'extension'"),
        ("id,Extention\n1,2", "Is it 'extension'"),
    ],
)
def test_a_faulty_roster_is_refused(tmp_path, text, cause):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(LessonrunError, match=cause):
        Roster(tmp_path / "r.csv").learners()


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "r.csv").write_bytes(text.encode(encoding))
    return tmp_path / "r.csv"


@pytest.mark.parametrize(
    ("heading", "cell", "hours"),
    [
        ("Extension", "2", 48),
        ("Extension (hours)", "12", 12),
        ("extension_hrs", "1,5", 1.5),
        ("Extension in days", "36h", 36),
        ("Extra days", "1", 24),
        ("ExtensionHours", "3", 3),
        ("Extension (min)", "90", 1.5),
        ("HW 1 extension (hours)", "5", 5),
        ("Extension for hw1", "1 week", 168),
    ],
)
def test_an_extension_is_in_the_unit_of_its_heading(tmp_path, heading, cell, hours):
    roster = Roster(saved(tmp_path, f"id;{heading}\nash;{cell}"), assignments=["hw1"])
    (ash,) = roster.learners(assignment="hw1")
    assert (ash.extension, roster.unused()) == (timedelta(hours=hours), [])


@pytest.mark.parametrize(
    "heading", ["Extension (часы)", "Extension 2", "Late days", "hw2 extension", "Notes", "E-mail"]
)
def test_a_column_that_is_not_read_is_named(tmp_path, heading):
    roster = Roster(saved(tmp_path, f"id,email,{heading},Blank\nash,a@x.org,3,"), None, ["hw1"])
    assert roster.unused() == [heading]
    assert repr(heading) in roster.warnings()[0]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["François Müller", "Chloé Lefèvre"]),
        ("cp1252", ["Inês Gonçalves"]),
        ("cp1252", ["Søren Ødegård", "Agnès Dupré", "Renée O’Brien", "Iñaki Muñoz"]),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"]),
        ("gbk", ["张伟", "王芳", "李娜"]),
        ("cp932", ["山田 太郎", "佐藤 花子"]),
    ],
)
def test_a_legacy_encoding_is_read_and_named(tmp_path, caplog, encoding, names):
    rows = "".join(f"{n},{name},s{n}@x.org\r\n" for n, name in enumerate(names))
    path = saved(tmp_path, f"id,name,email\r\n{rows}", encoding)
    assert [one.name for one in Roster(path).learners()] == names
    assert "was read as" in caplog.text


def test_an_encoding_can_be_given_and_is_remembered(room):
    room.teach(question("a", {"kind": "number", "answer": 4})).submit("Łukasz Wójcik")
    roster = saved(room.folder, "name\nŁukasz Wójcik\nJiří Dvořák", "cp1250")
    grade = "grade", room.lesson, room.inbox, "--out", room.out
    assert "--encoding" in cli(*grade, "--roster", roster).stderr
    assert "is no encoding" in cli(*grade, "--encoding", "polish").stderr
    assert "was read as" not in cli(*grade, "--encoding", "cp1250").stderr
    room.grade()
    assert room.column("status") == {"Jiří Dvořák": "missing", "Łukasz Wójcik": "graded"}


@pytest.mark.parametrize(
    ("text", "key", "name"),
    [
        ("Matricule;Nom;Prénom;Email\n7;Tree;Ash;a@x.org", "a@x.org", "Ash Tree"),
        ("Name;Vorname;Matrikelnummer\nTree;Ash;7", "7", "Ash Tree"),
        ("学号,姓名\n7,张伟", "7", "张伟"),
        ('Student,ID,Section,Quiz (5)\n  Points Possible,,,3\n"Tree, Ash",7,A,', "7", "Tree, Ash"),
        (
            "LastName,FirstName,ID,SIS Login ID,Section\nTree,Ash,7,at,A\nStudent,Test,8,x,A",
            "at",
            "Ash Tree",
        ),
    ],
)
def test_other_headings(tmp_path, text, key, name):
    assert [(one.key, one.name) for one in Roster(saved(tmp_path, text)).learners()] == [
        (key, name)
    ]


WORKSHEETS = {
    "en": 'Identifier,"Full name","Email address",Status,Grade,'
    '"Maximum grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    '"Participant 501","Ash Tree",a@x.org,"Submitted for grading - '
    "Extension granted until: Monday, "
    '8 March 2027, 5:00 PM -  - ",,20.00,Yes,"Friday, 5 March 2027, 10:00 AM",-,\n',
    "de": 'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung kann '
    'geändert werden","Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)",Kommentar\n'
    'Teilnehmer/in501,"Ash Tree",a@x.org,"Abgegeben - 3 Tage zu spät '
    "- Abgabe möglich bis: Montag, 8. "
    'März 2027, 17:00",,"20,00",Ja,"Freitag, 5. März 2027, 10:00",-,\n',
    "fr": 'Identifiant;"Nom complet";"Adresse de '
    'courriel";Statut;Note;"Note maximale";"La note peut '
    'être modifiée";"Dernière modification (travail remis)";"Dernière modification (note)"\n'
    'Participant501;"Ash Tree";a@x.org;"Remis - Prolongation '
    "accordée jusqu'au : lundi 8 mars 2027, "
    '17:00";;20,00;Oui;"vendredi 5 mars 2027, 10:00";-\n',
    "ja": "ID,フルネーム,メール,ステータス,評点,最大評点,変更可能,"
    "最終更新日時 (提出),最終更新日時 (評定)\n"
    "参加者501,Ash Tree,a@x.org,提出済み - 延長が許可されました: 2027年 "
    "03月 8日(月曜日) 17:00,,20.00,Yes,"
    "2027年 03月 5日(金曜日) 10:00,-\n",
}


@pytest.mark.parametrize("language", WORKSHEETS)
def test_moodles_worksheet_in_any_language(tmp_path, language):
    roster = Roster(saved(tmp_path, WORKSHEETS[language], "utf-8-sig"))
    (ash,) = roster.learners(read_zone("Europe/Paris"))
    assert (ash.key, ash.name, ash.moodle_id, roster.unused()) == ("a@x.org", "Ash Tree", "501", [])
    assert ash.submitted == datetime(2027, 3, 5, 9, tzinfo=UTC)
    assert ash.due == datetime(2027, 3, 8, 16, tzinfo=UTC)
    assert roster.worksheet.grade == 4


def test_a_worksheet_with_a_row_added_keeps_its_extensions(tmp_path):
    (ash,) = Roster(saved(tmp_path, WORKSHEETS["en"].rstrip() + "\nTotal", "utf-8")).learners(UTC)
    assert ash.due == datetime(2027, 3, 8, 17, tzinfo=UTC)
