"""Work out whose each uploaded file or folder is, or else hold it for a person to say."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import PurePosixPath

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Match, Matcher
from lessonrun.grading.gradebook.rows import Confirmation
from lessonrun.grading.intake.file_names import stem, without_copy_mark
from lessonrun.grading.intake.lms_names import ANONYMOUS, CANVAS, COLUMNS, MOODLE, LmsName

_SHORTEST_ID = 3


@dataclass(frozen=True)
class Owner:
    """Whose the files under one top-level name are."""

    label: str
    """The name, without what says nothing about whose it is. A confirmation is for this."""
    keys: tuple[str, ...] = ()
    """A learner on the roster, or a whole group. Else the one row that the files get."""
    stranger: Learner | None = None
    """Who that row is for, if they are not on the roster."""
    candidates: tuple[str, ...] = ()
    """If there are any, the files are held."""
    query: str | None = None


class Owners:
    def __init__(
        self,
        matcher: Matcher,
        confirmations: Mapping[str, Confirmation],
        others: Collection[Learner],
    ) -> None:
        """`others` are those in the gradebook who are not on the roster."""
        self._matcher, self._confirmations = matcher, confirmations
        self._others = {one.key: one for one in others}
        self._numbered = {
            (column, number): one.key
            for one in (*others, *matcher.learners.values())
            for column in COLUMNS
            if (number := getattr(one, column))
        }

    def of(self, paths: Sequence[Sequence[str]], named: Mapping[str, LmsName]) -> dict[str, Owner]:
        """Return the owner of each top-level name among the paths."""
        stems = {parts[0]: stem(parts) for parts in paths if parts[0] not in named}
        labels = {
            top: name if name in self._matcher.learners else without_copy_mark(name)
            for top, name in stems.items()
        }
        matches = self._matcher.match_all({*labels.values()})
        originals = set(stems.values())
        owners = {
            top: self._owner(
                top, label, matches[label], Learner(key=label if label in originals else stems[top])
            )
            for top, label in labels.items()
        }
        for parts in (parts for parts in paths if parts[0] in owners):
            owners[parts[0]] = self._checked(owners[parts[0]], parts)
        return owners | self._from_an_lms(named)

    def _owner(self, top: str, label: str, match: Match, stranger: Learner) -> Owner:
        if confirmed := self._confirmations.get(top) or self._confirmations.get(label):
            if confirmed.is_ignored:
                return Owner(label)
            if confirmed.learner in self._matcher.learners:
                return Owner(label, self._matcher.with_group(str(confirmed.learner)))
            match, stranger = Match(), self._others.get(confirmed.learner or "", stranger)
        if match.sure:
            return Owner(label, match.sure)
        if stranger.key in self._matcher.learners:
            stranger = stranger.model_copy(update={"key": f"{stranger.key} (file)"})
        return Owner(label, (stranger.key,), stranger, match.candidates)

    def _checked(self, owner: Owner, parts: Sequence[str]) -> Owner:
        """Hold a folder if a notebook in it has another learner's name."""
        file = PurePosixPath(*parts)
        is_work = len(parts) > 1 and file.suffix.lower() in (".ipynb", ".jsonl", ".json")
        is_settled = owner.candidates or self._confirmations.keys() & {parts[0], owner.label}
        if not is_work or is_settled:
            return owner
        inner = without_copy_mark(file.stem)
        other = () if self._matcher.is_about_the_work(inner) else self._matcher.match(inner).sure
        if other in ((), owner.keys):
            return owner
        candidates = other if owner.stranger else (*owner.keys, *other)
        held = self._owner(parts[0], owner.label, Match((), candidates), Learner(key=owner.label))
        return replace(held, query=f"It holds {file.name}.")

    def _from_an_lms(self, named: Mapping[str, LmsName]) -> dict[str, Owner]:
        senders = {one.label: one for one in named.values()}
        by_name = self._matcher.match_all({one.name for one in senders.values()})
        numbers = defaultdict(set)
        for one in senders.values():
            numbers[by_name[one.name].sure or one.name].add(one.number)
        owners = {}
        for top, sender in named.items():
            found = by_name[sender.name]
            # Two numbers are two people, even with one name.
            is_shared = len(numbers[found.sure or sender.name]) > 1
            if is_shared and len(found.sure) == 1:
                found = Match(candidates=found.sure)
            match = self._with_its_number(sender, found)
            owner = self._owner(
                top, sender.label, match, self._stranger(sender, is_shared or any(astuple(match)))
            )
            owners[top] = replace(owner, query=self._query(sender, owner))
        return owners

    def _with_its_number(self, sender: LmsName, by_name: Match) -> Match:
        """Weigh an LMS's number against the name beside it."""
        matcher, key = self._matcher, self._numbered.get((sender.column, sender.number))
        key = key if key in matcher.learners else None
        if sender.column == ANONYMOUS:
            return Match(matcher.with_group(key) if key else ())
        if (group := matcher.group_named(sender.name)) and matcher.with_group(group[0]) == group:
            # Moodle numbers the group. Canvas gives the number of one of its members.
            agrees = sender.column == MOODLE or key is None or key in group
            return Match(group) if agrees else Match(candidates=(str(key), *group))
        if key:
            names_another = by_name.sure and key not in by_name.sure
            # A Moodle number is for one assignment, and the worksheet may be another's.
            may_be_stale = sender.column == MOODLE and matcher.learners[key].name
            is_blind = len(sender.name.split()) == 1 and not any(astuple(by_name))
            if matcher.resembles(sender.name, key) or not (
                names_another or (may_be_stale and not is_blind)
            ):
                return Match(matcher.with_group(key))
            return Match(candidates=(key, *by_name.sure))
        if sender.column == MOODLE:
            return by_name
        return self._without_canvas_id(sender, by_name)

    def _without_canvas_id(self, sender: LmsName, by_name: Match) -> Match:
        """Match a Canvas name whose number is not among the roster's Canvas ids."""
        matcher = self._matcher
        as_id = matcher.match(sender.number).sure if len(sender.number) >= _SHORTEST_ID else ()
        # The roster's ids may be Canvas's, or may only happen to be alike.
        if as_id and not by_name.sure:
            is_named_otherwise = matcher.learners[as_id[0]].name and not any(
                matcher.resembles(sender.name, key) for key in as_id
            )
            by_name = (
                Match((), (*as_id, *by_name.candidates)) if is_named_otherwise else Match(as_id)
            )
        possible = (
            tuple(key for key in keys if not matcher.learners[key].canvas_id)
            for keys in astuple(by_name)
        )
        sure, candidates = possible
        return Match(by_name.sure if sure else (), candidates)

    def _stranger(self, sender: LmsName, is_shared: bool) -> Learner:
        known = self._numbered.get((sender.column, sender.number))
        is_taken = sender.name in self._others or sender.name in self._matcher.learners
        key = sender.label if is_shared or is_taken or sender.column == ANONYMOUS else sender.name
        key = str(known) if known in self._others else key
        return Learner.model_validate(
            {"key": key, "name": sender.name, sender.column: sender.number}
        )

    def _query(self, sender: LmsName, owner: Owner) -> str | None:
        if sender.column != CANVAS or len(owner.keys) != 1 or owner.stranger:
            return None
        (key,), matcher = owner.keys, self._matcher
        is_theirs = matcher.resembles(sender.name, key) or matcher.match(sender.name).sure
        if is_theirs or not matcher.learners[key].name:
            return None
        return f"Canvas calls it {sender.name!r}. If that is a group, give the roster a `group`."
