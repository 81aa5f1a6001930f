"""One person in a class."""

from datetime import datetime, timedelta

from lessonrun.records.formats import Document


class Learner(Document):
    """A person's names and ids, with their group and any extension or excuse for one assignment."""

    key: str
    """The name that they go by in grades.csv. It can change, and they stay the same person."""
    name: str = ""
    login: str = ""
    number: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    anonymous_id: str = ""
    other_names: tuple[str, ...] = ()
    """Nicknames and the like."""
    formerly: tuple[str, ...] = ()
    """The ids and names that they had on earlier rosters."""
    former_id: str = ""
    """What the roster says that their id was."""
    section: str = ""
    group: str = ""
    due: datetime | None = None
    extension: timedelta = timedelta(0)
    time_limit: timedelta | None = None
    time_share: float = 0
    """Their time limit as a multiple of the class's, if it is given so."""
    excused: bool = False
    excused_from: tuple[str, ...] = ()
    submitted: datetime | None = None
    on_roster: bool = False
    has_left: bool = False
    """They were on an earlier roster."""

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.key, self.login, self.number, self.email))))

    @property
    def shown_name(self) -> str:
        return self.name or self.key

    def deadline(self, due: datetime | None) -> datetime | None:
        """Return when their work is due, given when the class's is."""
        own = self.due or due
        return own and own + self.extension

    def aliases(self) -> list[str]:
        """List the names and ids under which a lesson's variant may have been released to them."""
        names = (*self.ids, self.email.partition("@")[0], self.name, *both_ways(self.name))
        return list(dict.fromkeys(filter(None, (*names, *self.formerly))))

    def __str__(self) -> str:
        return f"{self.key} ({self.name})" if self.name not in ("", self.key) else self.key


def both_ways(name: str) -> tuple[str, str]:
    """Return a full name with the family name last, and with it first."""
    last, comma, first = name.partition(",")
    words = [*first.split(), *last.split()] if comma else name.split()
    turned = [*last.split(), *first.split()] if comma else [*words[-1:], *words[:-1]]
    return " ".join(words), " ".join(turned)
