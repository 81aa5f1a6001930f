"""Due dates, and what missing one costs."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from lessonrun.errors import brief

_ZONE = re.compile(r"\s+([A-Za-z]+/[\w/+-]+)$")
_DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/-])(\d{1,2})[/-](\d{1,2})[/-]\d{2,4}")
_DAY_FIRST = re.compile(r"(?<![\d.])\d{1,2}\.\d{1,2}\.\d{2,4}")
_TIME = re.compile(r"\d:\d|\d ?[ap]\.?m\b|\dT\d", re.IGNORECASE)
_DURATION = re.compile(r"\+?(\d+(?:[.,]\d+)?) *(d|days?|h|hours?|hrs?|w|weeks?)?", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 168}


def read_time(text: str) -> datetime:
    """Parse a date and time into UTC, or raise `ValueError`.

    A date alone means the end of that day, and no zone means this machine's.
    """
    advice = "Write it like 2027-03-01 17:00, or 2027-03-01 17:00 Europe/Paris."
    named = _ZONE.search(text := text.strip())
    # dateutil would read UTC+2 as POSIX does, as two hours behind.
    plain = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text[: named.start()] if named else text)
    both = _DAY_OR_MONTH_FIRST.search(plain)
    if both and int(both[1]) != int(both[2]) and max(int(both[1]), int(both[2])) <= 12:
        raise ValueError(f"{brief(text)} could have the day or the month first. {advice}")
    with suppress(ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        moment, again = (
            parser.parse(plain, default=day, dayfirst=bool(_DAY_FIRST.search(plain)), tzinfos=_zone)
            for day in (datetime(2001, 1, 1), datetime(2002, 3, 3))
        )
        if moment == again:  # Nothing of the date was left to the defaults.
            if not _TIME.search(plain):
                moment = moment.replace(hour=23, minute=59, second=59)
            return moment.replace(tzinfo=ZoneInfo(named[1]) if named else moment.tzinfo).astimezone(
                UTC
            )
    raise ValueError(f"{brief(text)} is not a date. {advice}")


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        raise ValueError("an abbreviation such as IST can mean several zones")
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def read_duration(text: str) -> timedelta | None:
    """Parse a duration such as `3 days` or `12h`, or return None. A bare number is days."""
    found = _DURATION.fullmatch(text.strip())
    if found is None or (amount := float(found[1].replace(",", "."))) > 10_000:
        return None
    return timedelta(hours=amount * _HOURS[(found[2] or "d")[0].lower()])


def days_late(submitted: datetime, due: datetime) -> int:
    """Count the days by which a submission is late. Part of a day counts as a whole one."""
    return max(0, math.ceil((submitted - due) / timedelta(days=1)))


@dataclass(frozen=True)
class Penalty:
    """What each late day costs: points, or a percentage of the points earned."""

    amount: float = 0
    is_percent: bool = False

    @classmethod
    def read(cls, text: str) -> Self:
        found = re.fullmatch(r"(\d+(?:[.,]\d+)?) *(%?)", text.strip())
        if found is None:
            raise ValueError(f"{brief(text)} is no penalty. Write 10% or 2 (points), for each day.")
        return cls(float(found[1].replace(",", ".")), bool(found[2]))

    def cost(self, points: float, days: int) -> float:
        """Return the points to deduct for `days` late, which is never more than `points`."""
        return min(points, days * self.amount * (points / 100 if self.is_percent else 1))
