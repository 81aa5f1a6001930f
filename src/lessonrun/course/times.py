"""Read dates, time zones and durations as people and learning management systems write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from lessonrun.course.languages import in_english
from lessonrun.errors import brief, suggest
from lessonrun.plain import plain

_ADVICE = "Write it like 2027-03-01 17:00, or 2027-03-01 17:00 Europe/Paris."
_PLACE = re.compile(r"[\s,]+\(?([A-Za-z]+/[\w/+-]+)\)?$")
_ABBREVIATION = re.compile(r"\s\(?(?!(?:[AP]M|UTC|GMT)\b)([A-Z]{2,4}T|MSK|AoE)\)?$")
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?", re.IGNORECASE)
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/-])(\d{1,2})[/ -](\d{1,2})[/ -]\d{2,4}(?!:)")
_SHORT_YEAR = re.compile(r"(?<![\d/-])\d\d-\d\d?-\d\d(?!\d)")
_SPAN = re.compile(r"\d:\d\d - \d\d?:\d\d")
_DAY_FIRST = re.compile(r"(?<![\d.])\d{1,2}\. ?\d{1,2}\. ?\d{2,4}")
_HAS_TIME = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b|\dT\d", re.IGNORECASE)
_END_OF_DAY = re.compile(r":59:59|\b24:00")
_CLOCK_HABITS = (
    (r"(?<![\d:.])(\d\d?) ?h ?(\d\d)\b", r"\1:\2"),
    (r"(?<=[ ,])(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2"),
    (r"(?<=:\d\d) ?(?:h|hrs|uhr|uur)\b", ""),
    (r"(?<![\d:.])(\d\d?) ?(?:h|uhr|uur)\b", r"\1:00"),
    (r"(?:12(?::00)? )?\bnoon\b", "12:00"),
    (r"(?<![\d:])24:00(?::00)?", "23:59:59"),
    (r"\b(?:utc|gmt)$", "UTC"),
    (r"(?:UTC|GMT) ?(?=[+-])", ""),  # dateutil would read UTC+2 as POSIX does, as two hours behind.
)
_AMOUNT = re.compile(r"\+? *(\d{1,6}(?:[.,]\d+)?) *([a-z]*)[ ,]*(?:and )?", re.IGNORECASE)
_LONGEST = timedelta(days=10_000)
UNITS = {
    name: timedelta(**{names.split()[-1]: 1})
    for names in (
        "s sec secs second seconds",
        "m min mins minute minutes",
        "h hr hrs hour hours",
        "d day days",
        "w week weeks",
    )
    for name in names.split()
}


def read_time(text: str, zone: tzinfo | None = None, *, at_start_of_day: bool = False) -> datetime:
    """Parse a date and time, or raise `ValueError`.

    A date alone means the end of that day, or else its start. Where it names no zone it is in
    `zone`, or else in this machine's.
    """
    moment = _as_written(text, zone)
    if at_start_of_day and moment.time() == time(23, 59, 59) and not _END_OF_DAY.search(text):
        moment = moment.replace(hour=0, minute=0, second=0)
    try:
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(f"{brief(text)} is not a date. {_ADVICE}") from error


def zone_named_in(text: str, zone: tzinfo | None = None) -> str | None:
    """Return the zone that a time names, as `read_zone` takes it, or None if it names none."""
    moment = _as_written(text, zone)
    return moment.tzinfo.key if isinstance(moment.tzinfo, ZoneInfo) else f"{moment:%z}" or None


def read_zone(name: str) -> tzinfo:
    """Parse a zone such as `Europe/Paris` or `UTC+2`, or raise `ValueError`."""
    name = plain(name).strip()
    if (offset := _OFFSET.fullmatch(name)) and int(offset[2]) < 15:
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    known = _places().get(name.casefold().replace(" ", "_"))
    if known is None:
        near = suggest(name, (place for place in _places().values() if "/" in place))
        advice = near if near.startswith("Did") else "Write one like Europe/Paris."
        raise ValueError(f"{brief(name)} is not a time zone. {advice}")
    return ZoneInfo(known)


def read_duration(text: str, unit: timedelta | None = None) -> timedelta | None:
    """Parse a duration such as `3 days` or `1h 30m`, or return None. A bare number is in `unit`."""
    text = re.sub(r"(?i)(?<=\dh)(\d\d)$", r"\1m", plain(text).strip())
    amounts = list(_AMOUNT.finditer(text))
    if not amounts or "".join(one[0] for one in amounts) != text:
        return None
    units = [UNITS.get(one[2].lower()) if one[2] or amounts[1:] else unit for one in amounts]
    if not all(units):
        return None
    sizes = (float(one[1].replace(",", ".")) for one in amounts)
    total = sum(map(timedelta.__mul__, filter(None, units), sizes), timedelta(0))
    return total if total <= _LONGEST else None


def in_words(duration: timedelta) -> str:
    """Write a duration in the largest unit that it is a whole number of."""
    name = next((n for n in ("day", "hour", "minute") if not duration % UNITS[n]), "second")
    count = duration / UNITS[name]
    return f"{count:g} {name}{'s' * (count != 1)}"


def _as_written(text: str, zone: tzinfo | None) -> datetime:
    rest = " ".join(plain(text).split())
    named = _PLACE.search(rest) or _ABBREVIATION.search(rest)
    rest = rest[: named.start()] if named else rest
    for habit, standard in _CLOCK_HABITS:
        rest = re.sub(habit, standard, rest, flags=re.IGNORECASE)
    both = _DAY_OR_MONTH_FIRST.search(rest)
    if both and int(both[1]) != int(both[2]) and max(int(both[1]), int(both[2])) <= 12:
        raise ValueError(f"{brief(text)} could have the day or the month first. {_ADVICE}")
    if _SPAN.search(rest):
        raise ValueError(f"{brief(text)} has two times. {_ADVICE}")
    if _SHORT_YEAR.search(rest):
        raise ValueError(f"{brief(text)} could have the year first or last. {_ADVICE}")
    moment = _parse(rest) or _parse(in_english(rest))
    if moment is None or (named and moment.tzinfo and "/" in named[1]):
        raise ValueError(f"{brief(text)} is not a date. {_ADVICE}")
    if named is None or moment.tzinfo:
        return moment
    own = read_zone(named[1]) if "/" in named[1] else _abbreviated(named[1], moment.year, zone)
    return moment.replace(tzinfo=own)


def _parse(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment, again = (
            parser.parse(text, default=day, dayfirst=bool(_DAY_FIRST.search(text)), tzinfos=_offset)
            for day in (datetime(2001, 1, 1, 1), datetime(2002, 3, 3, 3))
        )
        if moment.date() != again.date():  # Part of the date was left to the defaults.
            return None
        if moment.hour != again.hour:
            return moment.replace(hour=23, minute=59, second=59)
        return moment if _HAS_TIME.search(text) else None
    return None


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        raise ValueError("it is not known")
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _abbreviated(name: str, year: int, zone: tzinfo | None) -> tzinfo:
    """Find what an abbreviation means in `zone`, or else in all the places that use it."""
    meanings = _offsets(name, year, zone) or _offsets_anywhere(name, year)
    if len(meanings) != 1:
        cause = "can mean several time zones" if meanings else "is not a time zone"
        raise ValueError(f"{name} {cause}. {_ADVICE}")
    return timezone(min(meanings))


def _offsets(name: str, year: int, zone: tzinfo | None) -> set[timedelta]:
    seasons = (datetime(year, month, 15, tzinfo=UTC).astimezone(zone) for month in (1, 7))
    return {one.utcoffset() or timedelta(0) for one in seasons if one.tzname() == name}


@cache
def _offsets_anywhere(name: str, year: int) -> set[timedelta]:
    if name == "AoE":
        return {timedelta(hours=-12)}
    return {one for place in _places().values() for one in _offsets(name, year, ZoneInfo(place))}


@cache
def _places() -> dict[str, str]:
    # The database has `EST` and `MST` with no summer time, which people who write them do keep.
    usable = (name for name in available_timezones() if name not in ("EST", "MST", "localtime"))
    return {name.casefold(): name for name in usable}
