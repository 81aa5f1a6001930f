"""Run as a JupyterHub service: the hub says whose a token is, and which groups they are in."""

import json
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import urlencode

import httpx

from lessonrun.course.people.learner import Learner
from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.server.classroom import Classroom
from lessonrun.server.errors import Refusal
from lessonrun.server.people import Person

_TRUST_SECONDS = 60
_MOST_KNOWN = 20_000


@dataclass(frozen=True)
class HubUser:
    name: str
    groups: frozenset[str]
    may_use_the_service: bool


@dataclass
class Hub:
    settings: Mapping[str, str] = field(repr=False)
    """The hub's environment variables, without the `JUPYTERHUB_` that they begin with."""
    _known: dict[str, tuple[float, HubUser]] = field(default_factory=dict)
    _client: httpx.AsyncClient = field(
        default_factory=lambda: httpx.AsyncClient(trust_env=False, timeout=20)
    )

    @classmethod
    def from_environment(cls) -> Self | None:
        """Return the hub, if it has started this as a service. A user's server is not one."""
        start = "JUPYTERHUB_"
        given = {k.removeprefix(start): one for k, one in os.environ.items() if k.startswith(start)}
        if "SERVICE_NAME" not in given:
            return None
        for name in ("API_URL", "API_TOKEN", "SERVICE_URL", "SERVICE_PREFIX"):
            if not given.get(name):
                raise LessonrunError(f"{start}{name} is not set. Give the service a `url`.")
        return cls(given)

    @property
    def prefix(self) -> str:
        return self.settings["SERVICE_PREFIX"]

    def sign_in_address(self, state: str) -> str:
        base = self.settings.get("HOST", "") + self.settings.get("BASE_URL", "/")
        query = urlencode(self._client_fields | {"response_type": "code", "state": state})
        return f"{base}hub/api/oauth2/authorize?{query}"

    async def token_for(self, code: str) -> str:
        """Exchange the code with which the hub has sent a browser back."""
        own = {"client_secret": self.settings["API_TOKEN"], "grant_type": "authorization_code"}
        reply = await self._ask(
            "POST", "oauth2/token", data=self._client_fields | own | {"code": code}
        )
        if reply is None:
            raise Refusal(
                "The hub did not accept that sign-in. Try again.", HTTPStatus.UNAUTHORIZED
            )
        return str(reply["access_token"])

    def remembered(self, token: str) -> HubUser | None:
        until, user = self._known.get(digest(token), (0, None))
        return user if time.monotonic() < until else None

    def has_known(self, token: str) -> bool:
        return digest(token) in self._known

    async def user_of(self, token: str) -> HubUser | None:
        if not (token.isascii() and token.isalnum()):
            return None
        model = await self._ask("GET", "user", headers={"Authorization": f"Bearer {token}"})
        if not (model and model.get("kind") == "user"):
            self._known.pop(digest(token), None)
            return None
        name = self.settings["SERVICE_NAME"]
        wanted = json.loads(self.settings.get("OAUTH_ACCESS_SCOPES") or "[]")
        wanted = wanted or ["access:services", f"access:services!service={name}"]
        may_use = not set(wanted).isdisjoint(model.get("scopes", ()))
        user = HubUser(model["name"], frozenset(model.get("groups", ())), may_use)
        if len(self._known) >= _MOST_KNOWN:
            self._known.clear()
        self._known[digest(token)] = time.monotonic() + _TRUST_SECONDS, user
        return user

    @property
    def _client_fields(self) -> dict[str, str]:
        return {
            "client_id": self.settings.get("CLIENT_ID")
            or f"service-{self.settings['SERVICE_NAME']}",
            "redirect_uri": self.settings.get("OAUTH_CALLBACK_URL")
            or f"{self.prefix}oauth_callback",
        }

    async def _ask(self, method: str, route: str, **request: Any) -> dict[str, Any] | None:
        """Return the hub's reply, or None if it says no."""
        try:
            response = await self._client.request(
                method, f"{self.settings['API_URL']}/{route}", **request
            )
            if response.is_client_error and response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                return None
            return dict(response.raise_for_status().json())
        except (httpx.HTTPError, ValueError):
            said = "JupyterHub is not answering, so the class server cannot tell who you are."
            raise Refusal(said, HTTPStatus.SERVICE_UNAVAILABLE) from None


def person_of(user: HubUser, room: Classroom) -> Person:
    """Return who a user of the hub is in the class, or raise `Refusal`."""
    groups, found = room.course.hub_groups, room.by_login.get(user.name.casefold(), ())
    named = {one.casefold() for one in room.course.staff}
    if not user.may_use_the_service:
        cause = "the hub has not given them access to this service"
    elif user.groups & {*groups.staff} or user.name.casefold() in named:
        return Person(0, Learner(key=user.name), is_staff=True)
    elif groups.learners and not user.groups & {*groups.learners}:
        cause = "they are not in the course's group on the hub"
    elif len(found) == 1:
        return found[0]
    else:
        cause = "several on the roster have that name" if found else "they are not on the roster"
    raise Refusal(
        f"{user.name} cannot join the class, since {cause}. Ask your instructor.",
        HTTPStatus.FORBIDDEN,
    )
