"""Generate a term whose totals are known beforehand. The benchmark uses it too."""

import csv
import json
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction

from handing_in import filled, save
from support import DOUBLE, code, question, write_lesson

import lessonrun
from lessonrun.authoring.release import learner_copy

FIRST = ["Ann", "Anna", "Mary Ann", "Jo", "Joe", "José", "Lee", "Kim", "Sam", "Wei", "Alex", "Zoë"]
FIRST += ["Alexandra", "Jen", "Jennifer", "Li", "Lin", "Max", "Noor", "Omar"]
LAST = ["Lee", "Li", "Kim", "Smith", "Smyth", "Zhang", "Park", "O'Neil", "de Vries", "Sam", "Wei"]
LAST += ["García", "Garcia Lopez", "Brown", "Browne", "Ng"]
HOMEWORK = [f"hw{n}" for n in range(1, 9)]
LESSONS = {**{name: [name] for name in HOMEWORK}, "project": ["plan", "build"], "exam": ["exam"]}
FIRST_DUE = datetime(2026, 2, 2, 17)
CASES = [{"run": "double(2)", "expect": 4}, {"run": "double(3)", "expect": 6, "hidden": True}]
CODE = {"double = lambda x: 2 * x": 2, "double = lambda x: x * x": 1, "double = abs": 0}
MINUTES_LATE = [-600] * 14 + [0, 9, 11, 1439, 1441, 3000]


@dataclass
class Person:
    login: str
    first: str
    last: str
    team: str
    extensions: dict = field(default_factory=dict)
    """In hours."""
    excused: str = ""
    work: dict = field(default_factory=dict)
    """By assignment, the points earned and the minutes after the class's due date."""


def due_of(name):
    return FIRST_DUE + timedelta(weeks=list(LESSONS).index(name))


def worth(lesson):
    """Its two number questions' points. Its code question is worth 2."""
    return 1 + len(lesson) % 3 + sum(map(ord, lesson)) % 4, 5


class Term:
    def __init__(self, folder, size, seed=15):
        self.folder, self.rng, self.files = folder, random.Random(seed), 0
        self.people = list(self._people(size))
        self.copies = {one: self._lesson(one) for own in LESSONS.values() for one in own}
        self.owners = {}
        """By assignment and learner, the file or folder that is theirs."""
        for name in LESSONS:
            senders = {}
            for person in self.rng.sample(self.people, size):
                senders.setdefault(person.team if name == "project" else person.login, []).append(
                    person
                )
            for members in senders.values():
                self._submit(name, members)
        self._roster()
        self.course = self._course()

    def intended(self):
        return {one.login: float(self._percent(one)) for one in self.people}

    def _people(self, size):
        pairs = self.rng.sample([(first, last) for first in FIRST for last in LAST], size - 2)
        logins = set()
        for number, (first, last) in enumerate([*pairs, *pairs[:2]]):  # Two have namesakes.
            stem = "".join(c for c in (first[0] + last).lower() if c.isascii() and c.isalpha())
            login = next(
                one for n in range(1, 99) if (one := stem + str(n) * (n > 1)) not in logins
            )
            logins.add(login)
            person = Person(login, first, last, str(number // 3 + 1))
            person.extensions = {name: 36 for name in ("hw2", "project") if self.rng.random() < 0.1}
            person.excused = self.rng.choice([""] * 18 + ["hw3", "hw5"])
            yield person

    def _lesson(self, name):
        numbers = [
            question(f"n{at}", {"kind": "number", "answer": 4, "points": points})
            for at, points in enumerate(worth(name))
        ]
        coded = question("q", {"kind": "code", "cell": "double", "cases": CASES, "points": 2})
        path = write_lesson(
            self.folder / f"lessons/{name}.ipynb", *numbers, code(DOUBLE, "double"), coded
        )
        return learner_copy(lessonrun.load_lesson(path))

    def _name(self, name, person):
        """Choose a name for their folder that can mean nobody else."""
        words = sorted(f"{person.first} {person.last}".split())
        alike = sum(sorted(f"{one.first} {one.last}".split()) == words for one in self.people)
        by_id = [
            person.login,
            f"{person.login}_{name}",
            f"{person.first} {person.last} {person.login}",
        ]
        by_name = [
            f"{name.upper()} {person.first} {person.last} final",
            f"{person.last}, {person.first}",
        ]
        by_team = [f"Team {person.team}"] * (name == "project")
        is_a_name_too = any(
            person.login in (one.first.lower(), one.last.lower()) for one in self.people
        )
        return self.rng.choice(by_id[2 * is_a_name_too :] + by_name * (alike == 1) + by_team)

    def _submit(self, name, members):
        if self.rng.random() < 0.04:
            return
        top, minutes = self._name(name, members[0]), self.rng.choice(MINUTES_LATE)
        folder = self.folder / "inbox" / name / top
        earned = [self._notebook(folder, lesson) for lesson in LESSONS[name]]
        came = due_of(name) + timedelta(minutes=minutes)
        (folder / "timestamp.txt").write_text(f"{came:%Y-%m-%d %H:%M:%S.%f}")
        for person in members:
            self.owners[name, person.login] = top
            if any(one is not None for one in earned):
                person.work[name] = sum(filter(None, earned)), minutes

    def _notebook(self, folder, lesson):
        """Write one notebook, and return its points, or None if it is past reading."""
        values, source = [self.rng.choice([4, 4, 5]) for _ in range(2)], self.rng.choice(list(CODE))
        answers = [(f"n{at}", {"value": value}) for at, value in enumerate(values)]
        notebook = filled(
            self.copies[lesson], {"double": source}, answers, at="2026-01-05T12:00:00.000Z"
        )
        path, text = save(folder / f"{lesson}.ipynb", notebook), json.dumps(notebook)
        self.files += 1
        damage = self.files // 10 % 6 if self.files % 10 == 0 else None
        if damage in (0, 1, 2):
            path.write_text([text[:200], "", "%PDF-1.7"][damage])
            return None
        if damage == 3:
            path.write_bytes(text.encode("utf-16"))
        elif damage == 4:
            path.with_stem(f"{lesson} (1)").write_text(text[:99])
        elif damage == 5:
            path.rename(
                path.with_name("Untitled.ipynb.txt" if lesson in HOMEWORK else f"my{lesson}.ipynb")
            )
        return CODE[source] + sum(
            p for p, value in zip(worth(lesson), values, strict=True) if value == 4
        )

    def _roster(self):
        with (self.folder / "roster.csv").open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            extensions = ["hw2 extension (hours)", "Extension: project"]
            rows.writerow(["Username", "First name", "Last name", "Team", *extensions, "Excused"])
            for one in self.people:
                project = "36h" if "project" in one.extensions else ""
                rows.writerow(
                    [
                        one.login,
                        one.first,
                        one.last,
                        one.team,
                        one.extensions.get("hw2"),
                        project,
                        one.excused,
                    ]
                )

    def _course(self):
        assignments = {
            name: {
                "lessons": [f"lessons/{one}.ipynb" for one in own],
                "submissions": f"inbox/{name}",
                "due": f"{due_of(name):%Y-%m-%d %H:%M}",
                "category": "homework" if name in HOMEWORK else name,
            }
            | ({"groups": "team"} if name == "project" else {})
            for name, own in reversed(LESSONS.items())
        }
        course = {
            "roster": "roster.csv",
            "timezone": "Europe/Paris",
            "late": {"penalty": "10%", "grace": "10m", "slip_days": 2},
            "categories": {
                "homework": {"weight": 50, "drop_lowest": 2},
                "project": {"weight": 30},
                "exam": {"weight": 20},
            },
            "assignments": assignments,
        }
        (self.folder / "course.yml").write_text(json.dumps(course, indent=1))
        return self.folder / "course.yml"

    def _percent(self, person):
        slip_days, scores = 2, {}
        for name, lessons in LESSONS.items():
            if name == person.excused:
                continue
            points, minutes = person.work.get(name, (0, 0))
            minutes -= 60 * person.extensions.get(name, 0)
            days = -(-minutes // 1440) if minutes > 10 else 0
            spent = min(days, slip_days)
            slip_days -= spent
            scores[name] = (
                points * (1 - Fraction(days - spent, 10)),
                sum(2 + sum(worth(one)) for one in lessons),
            )
        homework = [scores[name] for name in HOMEWORK if name in scores]
        kept = sorted(homework, key=lambda one: (one[0] / one[1], -one[1]))[2:]
        shares = [
            sum(p for p, _ in own) / sum(m for _, m in own)
            for own in (kept, [scores["project"]], [scores["exam"]])
        ]
        return sum(weight * share for weight, share in zip((50, 30, 20), shares, strict=True))
