"""Decide who a request is from, and whether they are asking too often."""

import time
from collections import defaultdict
from http import HTTPStatus

from lessonrun import limits
from lessonrun.server.errors import Refusal
from lessonrun.server.people import Person, holder_of
from lessonrun.server.service import Service
from lessonrun.server.web.hub import Hub, person_of

_BURST_SECONDS = 10
_LINK_REFUSED = (
    "The class server does not know this link. It may be cut short, or have been replaced by a new "
    "one. Ask your instructor, and then run `lessonrun start` with it."
)


class Allowance:
    """So many requests a second, of which ten seconds' worth can be saved up."""

    def __init__(self) -> None:
        self._rate, self._busy_until = limits.requests_a_second(), 0.0

    def charge(self, requests: int) -> None:
        self._busy_until = max(self._busy_until, time.monotonic()) + requests / self._rate

    def require_some(self) -> None:
        if self._busy_until - time.monotonic() > _BURST_SECONDS:
            said = f"That is more than {self._rate:g} requests a second. Wait a moment."
            raise Refusal(said, HTTPStatus.TOO_MANY_REQUESTS)


class Door:
    def __init__(self, service: Service, hub: Hub | None) -> None:
        self._service, self.hub = service, hub
        self._allowances: dict[object, Allowance] = defaultdict(Allowance)

    async def admit(self, token: str) -> Person:
        """Return who holds a token, or raise `Refusal`."""
        person = await self._on_the_hub(self.hub, token) if self.hub else self._with_link(token)
        self.allowance(person).require_some()
        self.allowance(person).charge(1)
        return person

    def allowance(self, person: Person | None) -> Allowance:
        """Return someone's allowance. Strangers share one, where each costs the hub a request."""
        return self._allowances[person and (person.id or person.learner.key)]

    def _with_link(self, token: str) -> Person:
        number = holder_of(self._service.store, token)
        if person := self._service.classroom.people.get(number or 0):
            return person
        raise Refusal(_LINK_REFUSED, HTTPStatus.UNAUTHORIZED)

    async def _on_the_hub(self, hub: Hub, token: str) -> Person:
        if not (user := hub.remembered(token)) and token:
            if not hub.has_known(token):
                self.allowance(None).require_some()
            user = await hub.user_of(token)
            self.allowance(None).charge(user is None)
        if user is None:
            raise Refusal("Sign in to JupyterHub.", HTTPStatus.UNAUTHORIZED)
        return person_of(user, self._service.classroom)
