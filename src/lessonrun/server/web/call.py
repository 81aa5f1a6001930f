"""A request to one of the class server's routes, once it is known who made it."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import ValidationError

from lessonrun.records.formats import Document
from lessonrun.server.classroom import Offered
from lessonrun.server.errors import Refusal
from lessonrun.server.people import Person
from lessonrun.server.service import Service
from lessonrun.server.visit import Visit
from lessonrun.settings import first_mistake

Body = TypeVar("Body", bound=Document)


@dataclass(frozen=True)
class Call:
    service: Service
    person: Person
    method: str
    parts: Sequence[str]
    """What the route's pattern has caught. If it is about a lesson, that comes first."""
    query: Mapping[str, str]
    body: bytes
    now: float
    """When the last of it arrived."""
    charge: Callable[[int], None]
    """Counts it as so many more requests."""

    def read(self, model: type[Body]) -> Body:
        try:
            return model.model_validate(json.loads(self.body))
        except ValidationError as error:
            raise Refusal(f"The request is not understood: {first_mistake(error)[1]}") from error
        except (ValueError, RecursionError) as error:
            raise Refusal("The request is not JSON that can be read.") from error

    @cached_property
    def visit(self) -> Visit:
        """For a learner, their own work on the lesson. No route can name anyone else's."""
        return Visit.of(self.service, self.person, int(self.parts[0]), self.now)

    @property
    def offered(self) -> Offered:
        """For staff, the lesson."""
        if offered := self.service.classroom.lessons.get(int(self.parts[0])):
            return offered
        raise Refusal("The course has no such lesson.", HTTPStatus.NOT_FOUND)


class Later(NamedTuple):
    """A reply that is worth waiting a while for."""

    ready: Future[None]
    reply: Callable[[], Document]


class Route(NamedTuple):
    method: str
    path: str
    who: Literal["learners", "staff", "anyone signed in"]
    answer: Callable[[Call], Document | dict[str, Any] | Path | Later]
    is_slow: bool = False
    """It has threads of its own, so that it never holds up a verdict."""
