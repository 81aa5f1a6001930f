"""The error that the class server may show to a learner."""

from http import HTTPStatus

from lessonrun.errors import LessonrunError


class Refusal(LessonrunError):
    """A request is refused. Any other error may name a file or a key, and is only logged."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status
