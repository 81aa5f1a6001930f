"""The one matcher of names: whom does a file's name, or a name that was typed, refer to?

A match is sure only if it is a whole id or a full name, with no other word that could be a person.
Anything less gives candidates, for a person to choose from.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rapidfuzz import fuzz, process

from lessonrun.course.people.learner import Learner, both_ways
from lessonrun.course.people.words import is_about_the_work, split_at_capitals, words_of
from lessonrun.errors import LessonrunError

Words = tuple[str, ...]

_LONGEST_NAME = 10
"""In words."""
_SHORT_NUMBER = 2
"""A number with so few digits is more often an assignment's or a version's than a learner's."""
_ENOUGH_TO_BE_NOBODYS = 3
"""A word that so many learners put beside their own names is the course's, as `cs101` is."""
_MOST_CANDIDATES = 5
_NEAR = 80
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@dataclass(frozen=True)
class Match:
    sure: tuple[str, ...] = ()
    """The key of the learner whom it means, or those of a whole group."""
    candidates: tuple[str, ...] = ()
    """Where it is not sure, whom it may mean, the likeliest first."""


@dataclass(frozen=True)
class _Spelling:
    """One way to write a learner's id or name, or their group's."""

    key: str
    words: Words
    is_usual: bool
    """It is spelt as the roster has it: not turned around, nor part of an email address."""

    def fits(self, words: Words) -> bool:
        """Whether these words, which have its letters, split them nowhere that it does not."""
        return set(accumulate(map(len, words))) <= set(accumulate(map(len, self.words)))


@dataclass(frozen=True)
class _Reading:
    """What a name says, before the other names in its batch are looked at."""

    keys: tuple[str, ...] = ()
    """Whose whole id or name it holds."""
    unexplained: Words = ()
    rivals: frozenset[str] = frozenset()
    """Others whom the same words could mean, as a login that is their surname could."""
    is_bare_id: bool = False
    mentioned: tuple[str, ...] = ()


class Matcher:
    def __init__(
        self, learners: Iterable[Learner], about: Iterable[str] = (), *, groups: bool = False
    ) -> None:
        """`about` are the names of the work. With `groups`, a member stands for their group."""
        self.learners = {learner.key: learner for learner in learners}
        self._about = {word for name in about for word in words_of(name)}
        self._about |= {"".join(words_of(name)) for name in about}
        self._shares_work = groups
        self._groups: dict[Words, list[str]] = defaultdict(list)
        self._spellings: dict[str, list[_Spelling]] = defaultdict(list)
        self._named: dict[str, set[str]] = defaultdict(set)
        """By each word of a name, who has it."""
        self._holders: dict[str, set[str]] = defaultdict(set)
        """By each id, who has it."""
        for learner in self.learners.values():
            self._add(learner)
        current = set(self._spellings)
        for learner in self.learners.values():
            for words in map(words_of, learner.formerly):
                if "".join(words) not in current:
                    self._spellings["".join(words)].append(_Spelling(learner.key, words, False))
        self._id_lengths = {len(one) for one in self._spellings if one.isdecimal()}

    def match(self, name: str) -> Match:
        return self.match_all([name])[name]

    def match_all(self, names: Collection[str]) -> dict[str, Match]:
        """Match the names in one batch of files, which shed light on each other."""
        readings = {name: self._read(name) for name in names}
        users = Counter(
            word
            for word, _ in {(w, r.keys) for r in readings.values() for w in r.unexplained if r.keys}
        )
        shared = {
            w for w, n in users.items() if n >= _ENOUGH_TO_BE_NOBODYS and not self._is_known(w)
        }
        whole = {n: r for n, r in readings.items() if r.keys and shared >= set(r.unexplained)}
        have_their_own = {key for reading in whole.values() for key in reading.keys}
        by_id = sum(one.is_bare_id and not one.rivals for one in whole.values())
        is_named_by_id = 2 * by_id > len(names) - 1

        def is_sure(reading: _Reading) -> bool:
            return reading.rivals <= have_their_own or (reading.is_bare_id and is_named_by_id)

        return {
            name: Match(reading.keys)
            if name in whole and is_sure(reading)
            else Match(candidates=self._candidates(name, reading))
            for name, reading in readings.items()
        }

    def one(self, name: str) -> Learner:
        """Find the learner whose key, id or name someone typed, or raise `LessonrunError`."""
        if name in self.learners:
            return self.learners[name]
        found = self.match(name)
        if len(found.sure) == 1:
            return self.learners[found.sure[0]]
        near = " or ".join(str(self.learners[key]) for key in found.sure or found.candidates)
        raise LessonrunError(
            f"{name!r} could be {near}. Write their id."
            if near
            else f"No learner is called {name!r}."
        )

    def same_person(self, other: Learner) -> str | None:
        """Return the key of the learner whom a row of another list is for, if that is sure."""
        ids = (other.email, other.login, other.number, other.moodle_id and f"#{other.moodle_id}")
        holders = (self._holders.get(one.casefold()) for one in ids if one)
        found = next(filter(None, holders), None) or set(self.match(other.name).sure)
        return min(found) if len(found) == 1 else None

    def group_named(self, name: str) -> tuple[str, ...]:
        """Return the members of the group that has this name, which may be run together."""
        joined = "".join(words_of(name))
        found = [keys for words, keys in self._groups.items() if joined in _group_names(words)]
        return tuple(found[0]) if len(found) == 1 else ()

    def with_group(self, key: str) -> tuple[str, ...]:
        """Return the keys of all whom this learner's work counts for."""
        group = words_of(self.learners[key].group) if self._shares_work else ()
        return tuple(self._groups[group]) if group else (key,)

    def is_nobodys(self, name: str) -> bool:
        """Whether a name says only what the work is, as `HW1 late` does."""
        return self.is_about_the_work(name) and not any(map(self._is_known, words_of(name)))

    def is_about_the_work(self, name: str) -> bool:
        """Whether every word of a name could be about the work, even if it is an id as well."""
        return all(map(self._is_filler, words_of(name)))

    def is_whole_name(self, name: str) -> bool:
        """Whether a name, which may be run together, is all of someone's name or id."""
        return "".join(words_of(name)) in self._spellings

    def resembles(self, name: str, key: str) -> bool:
        """Whether a name, which may be run together, has any part of this learner's."""
        joined, learner = "".join(words_of(name)), self.learners[key]
        own = (*words_of(learner.name), *words_of(" ".join(learner.other_names)))
        return any(word in joined for word in own if len(word) > 1 or not word.isascii())

    def as_other_name(self, name: str, key: str) -> str | None:
        """Return the person's part of a name, if it has two words and fits nobody else."""
        words = [word for word in words_of(name) if not self._is_filler(word)]
        if len(words) < 2 or not all(map(str.isalpha, words)):
            return None
        fitting = set.intersection(*(set(self._like(word, shortest=1)) for word in words))
        return " ".join(words) if fitting <= {key} else None

    def _add(self, learner: Learner) -> None:
        key, names = learner.key, [learner.name, *learner.other_names]
        for one in (*learner.ids, f"#{learner.moodle_id}"):
            self._holders[one.casefold()].add(key)
        usual = [*learner.ids, *names, *(both_ways(name)[0] for name in names)]
        unusual = [learner.email.partition("@")[0]]
        for name in names:
            unusual += _other_spellings(name)
            for word in words_of(name):
                self._named[word].add(key)
        spellings = dict.fromkeys(map(words_of, unusual), False)
        for spelt, is_usual in (spellings | dict.fromkeys(map(words_of, usual), True)).items():
            if spelt:
                self._spellings["".join(spelt)].append(_Spelling(key, spelt, is_usual))
        if group := words_of(learner.group):
            self._groups[group].append(key)
            for spelt in _group_names(group).values() if self._shares_work else ():
                self._spellings["".join(spelt)].append(_Spelling(key, spelt, True))

    def _read(self, name: str) -> _Reading:
        reading = self._read_words(words_of(name), name)
        if reading.mentioned or (spaced := split_at_capitals(name)).strip() == name:
            return reading
        return self._read_words(words_of(spaced), name)

    def _read_words(self, words: Words, name: str) -> _Reading:
        runs = dict(self._runs(words))
        fitting = {
            run: found
            for run, spellings in runs.items()
            if (found := [one for one in spellings if one.fits(words[run.start : run.stop])])
        }
        longest = {run: found for run, found in fitting.items() if not _is_within(run, fitting)}
        # `jsmith_2` has jsmith's id whole, and the letters of jsmith2's.
        nearly = [one.key for run in runs if not _is_within(run, fitting) for one in runs[run]]
        reading = _Reading(mentioned=tuple(dict.fromkeys(nearly)))
        if not longest:
            return reading
        meant = set.intersection(
            *({self.with_group(one.key) for one in found} for found in longest.values())
        )
        if len(meant) > 1:
            usual = (one.key for found in longest.values() for one in found if one.is_usual)
            exact = {self.with_group(name)} if name in self.learners else set()
            meant = exact or meant & set(map(self.with_group, usual))
        if len(meant) != 1:
            return reading
        (keys,) = meant
        rest = [at for at in range(len(words)) if not any(at in run for run in longest)]
        spilling = (run for run in runs.keys() - fitting.keys() if not set(run).isdisjoint(rest))
        if any(one.key not in keys for run in spilling for one in runs[run]):
            return reading
        return replace(
            reading,
            keys=keys,
            unexplained=tuple(words[at] for at in rest if self._may_be_another(words, at, keys)),
            rivals=frozenset.intersection(
                *(self._meanings(words, run, found) for run, found in longest.items())
            ).difference(keys)
            if not any(keys[0] in self._named.get(words[at], ()) for at in rest)
            else frozenset(),
            is_bare_id=any(name in self.learners[key].ids for key in keys),
        )

    def _runs(self, words: Words) -> Iterator[tuple[range, list[_Spelling]]]:
        """Yield each stretch of words that has the letters of an id or a name."""
        for start in range(len(words)):
            for stop in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                joined = "".join(words[start:stop])
                is_short = len(joined) <= (_SHORT_NUMBER if joined.isdecimal() else 1)
                if joined in self._spellings and (len(words) == 1 or not is_short):
                    yield range(start, stop), self._spellings[joined]

    def _meanings(self, words: Words, run: range, found: Sequence[_Spelling]) -> frozenset[str]:
        """Return all whom a stretch could mean. One word could be anyone's first or last name."""
        by_name = self._named.get(words[run.start], ()) if len(run) == 1 else ()
        return frozenset({*(one.key for one in found), *by_name})

    def _may_be_another(self, words: Words, at: int, keys: Collection[str]) -> bool:
        word = words[at]
        is_own = not self._named.get(word, set()).isdisjoint(keys)
        if is_own or any(word in words_of(self.learners[key].group) for key in keys):
            return False
        if not word.isdecimal():
            return not self._is_filler(word) or (word in self._named and word not in self._about)
        owners = {one.key for one in self._spellings.get(word, ())}
        if len(word) > _SHORT_NUMBER:
            return len(word) in self._id_lengths and not 2000 <= int(word[:9]) < 2100
        is_a_count = at > 0 and self._is_filler(words[at - 1])
        return not (is_a_count or word in self._about or owners <= set(keys))

    def _is_filler(self, word: str) -> bool:
        return word in self._about or is_about_the_work(word)

    def _is_known(self, word: str) -> bool:
        is_short_number = word.isdecimal() and len(word) <= _SHORT_NUMBER
        return word in self._named or (word in self._spellings and not is_short_number)

    def _candidates(self, name: str, reading: _Reading) -> tuple[str, ...]:
        scores = Counter(dict.fromkeys((*reading.mentioned, *sorted(reading.rivals)), 1))
        for word in dict.fromkeys((*words_of(name), *words_of(split_at_capitals(name)))):
            is_short = word.isdecimal() and len(word) <= _SHORT_NUMBER
            if self._is_known(word) or not (is_short or (self._is_filler(word) and len(word) < 5)):
                scores.update(sorted(self._like(word)) * 2)
        best = max(scores.values(), default=0)
        likely = (key for key in scores if 2 * scores[key] > best or key in reading.mentioned)
        ranked = sorted(likely, key=lambda key: (-scores[key], key))
        return tuple(ranked[:_MOST_CANDIDATES])

    def _like(self, word: str, shortest: int = 3) -> set[str]:
        """Find the learners with an id or a part of their name that this word is close to."""
        known = [*self._named, *self._spellings]
        near = {
            one[0] for one in process.extract(word, known, scorer=fuzz.ratio, score_cutoff=_NEAR)
        }
        if not word.isdecimal():
            near |= {one for one in known if len(word) >= shortest and one.startswith(word)}
            near |= {
                one
                for one in known
                if len(one.encode()) >= 3 and one in word and not one.isdecimal()
            }
        return {
            key
            for one in near | {word}
            for key in (*self._named.get(one, ()), *(s.key for s in self._spellings.get(one, ())))
        }


def _other_spellings(name: str) -> Iterator[str]:
    """Yield a name in each order, without its middle initials, and with `ue` for `ü`."""
    whole = both_ways(name)[0].split()
    short = [word for word in whole if not re.fullmatch(r"(?:[A-Z]|[JS]r|II+)\.?", word)]
    for words in (whole, short) if short[:1] == whole[:1] and len(short) > 1 else (whole,):
        for turned in (" ".join(words[at:] + words[:at]) for at in range(len(words))):
            yield from (turned, turned.casefold().translate(_UMLAUTS))


def _is_within(run: range, others: Iterable[range]) -> bool:
    return any(one != run and one.start <= run.start and run.stop <= one.stop for one in others)


def _group_names(words: Words) -> dict[str, Words]:
    """Return the ways to write a group's name, by their letters: `3`, `team 3` and `group 3`."""
    bare = words[1:] if words[1:] and words[0] in ("team", "group") else words
    ways = [words, ("team", *bare), ("group", *bare)]
    return {"".join(way): way for way in ways}
