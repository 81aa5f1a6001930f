import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun.course.people.identity import recognise
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher

NAMES = {
    "atree": "Ash Tree",
    "lee": "Sam Lee",
    "jl9": "Jennifer Lee",
    "alex": "Alex Brown",
    "asmith": "Alexandra Smith",
    "jsmith": "John Smith",
    "jsmith2": "Jo Smith",
    "wz1": "Wei Zhang",
    "wz2": "Wei Zhang",
    "al1": "Ann Lee",
    "al2": "Anna Lee",
    "mal": "Mary Ann Lee",
    "zo": "O'Neil, Zoë",
    "007": "Kim Park",
    "20451": "Park Kim",
    "2": "王芳",
    "jm": "Jürgen K. Müller",
}
CLASS = [Learner(key=key, name=name, on_roster=True) for key, name in NAMES.items()]
MATCHER = Matcher(CLASS, ["pandas-basics"])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("HW1 Ash Tree final", "atree"),
        ("tree_ash", "atree"),
        ("AshTreeHW1", "atree"),
        ("treeash", "atree"),
        ("ATREE_v2", "atree"),
        ("pandas-basics-atree 2027-03-01", "atree"),
        ("Ash Tree atree", "atree"),
        ("hw_2_atree", "atree"),
        ("Sam Lee", "lee"),
        ("alex", "alex"),
        ("jsmith", "jsmith"),
        ("jsmith_3", "jsmith"),
        ("jsmith2_hw1", "jsmith2"),
        ("Wei Zhang wz2", "wz2"),
        ("Ann Lee", "al1"),
        ("Mary Ann Lee", "mal"),
        ("zoe oneil", "zo"),
        ("7", "007"),
        ("Kim Park 20451", "20451"),
        ("王芳作业1", "2"),
        ("Juergen_Mueller_old", "jm"),
    ],
)
def test_a_whole_name_or_id_is_sure(name, key):
    assert MATCHER.match(name).sure == (key,)


@pytest.mark.parametrize(
    ("name", "among"),
    [
        ("Jen Lee HW1", {"jl9", "lee"}),
        ("Alex Smith", {"asmith", "alex"}),
        ("jsmith_2", {"jsmith", "jsmith2"}),
        ("lee", {"lee", "jl9"}),
        ("Lee HW1", {"lee"}),
        ("Wei Zhang", {"wz1", "wz2"}),
        ("Ann A. Lee", {"al1", "al2"}),
        ("Kim Park", {"007", "20451"}),
        ("Ash", {"atree"}),
        ("Ash Tre", {"atree"}),
        ("atree2", {"atree"}),
        ("Ash Tree and Zed", {"atree"}),
        ("Ash Tree and Sam Lee", {"atree", "lee"}),
        ("Ash Tree 20451", {"atree", "20451"}),
        ("Ash Tree 20999", {"atree"}),
        ("atree_2", {"atree"}),
    ],
)
def test_anything_less_has_candidates(name, among):
    found = MATCHER.match(name)
    assert (found.sure, among - set(found.candidates)) == ((), set())


@pytest.mark.parametrize("name", ["Untitled", "hw_2", "Zed Quill", "final"])
def test_a_name_like_nobodys(name):
    assert MATCHER.match(name).sure == MATCHER.match(name).candidates == ()


def test_the_other_names_in_a_batch_settle_some():
    def sure(*names):
        return [one.sure for one in MATCHER.match_all(names).values()]

    assert sure("lee", "atree", "alex")[0] == ("lee",)
    assert sure("Kim Park", "Park Kim") == [("007",), ("20451",)]
    assert sure("cs101 Ash Tree", "cs101 Sam Lee", "cs101 jl9") == [("atree",), ("lee",), ("jl9",)]
    assert sure("Smith atree", "Smith Sam Lee", "Smith jl9") == [(), (), ()]


def test_a_group_answers_to_its_name_and_to_its_members():
    teams = {"atree": "3", "alex": "3", "jl9": "Red"}
    matcher = Matcher(
        [one.model_copy(update={"group": teams.get(one.key, "")}) for one in CLASS], groups=True
    )
    for name in ("Team 3 final", "group3", "Ash Tree", "Ash Tree and Alex Brown"):
        assert matcher.match(name).sure == ("atree", "alex")
    assert matcher.match("team red Ash Tree").sure == ()


FIRST, LAST = ["Ann", "Anna", "Jo", "Lee", "Kim", "Sam"], ["Lee", "Kim", "Ann", "Sam", "Li"]
people = st.lists(st.tuples(st.sampled_from(FIRST), st.sampled_from(LAST)), min_size=2, max_size=8)


@given(people, st.data())
def test_what_a_learner_calls_their_file_is_never_anothers(names, data):
    roster = [
        Learner(key=f"{first[0]}{last}{n or ''}".lower(), name=f"{first} {last}")
        for n, (first, last) in enumerate(names)
    ]
    at = data.draw(st.integers(0, len(names) - 1))
    (first, last), key = names[at], roster[at].key
    forms = [key, f"{first} {last}", f"{last}_{first}", f"{first}{last}", first, last, f"{key}_2"]
    name = data.draw(st.sampled_from(["{}", "HW1 {}", "{} final"])).format(
        data.draw(st.sampled_from(forms))
    )
    assert Matcher(roster).match(name).sure in ((), (key,))


def test_people_are_recognised_though_their_ids_change():
    def row(key, name, email=""):
        return Learner(key=key, name=name, email=email, on_roster=True)

    known = {1: row("s1", "Ash Tree"), 2: row("s2", "Bo Reed"), 3: row("s3", "Cy Oak", "c@x.org")}
    swapped = [row("s2", "Ash Tree"), row("s1", "Bo Reed"), row("oak", "Cy Elm", "C@x.org")]
    assert recognise(known, swapped) == {"s2": 1, "s1": 2, "oak": 3}
    assert recognise(known, [row("s9", "Ash Tree"), row("s2", "Bo Fir")]) == {"s2": 2}


def test_a_former_id_does_not_take_the_work_of_someone_who_is_still_there():
    ash, bo = (Learner(key=key, name=key.title(), on_roster=True) for key in ("ash", "bo"))
    heir = Learner(key="cy", name="Cy", former_id="bo", on_roster=True)
    assert recognise({1: ash, 2: bo}, [ash, heir]) == {"ash": 1, "cy": 2}
    assert recognise({1: ash, 2: bo}, [ash, bo, heir]) == {"ash": 1, "bo": 2}
