"""Find the class behind a `kind`."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo, WithJsonSchema

from lessonrun.errors import brief, suggest
from lessonrun.questions.spec import Spec

ENTRY_POINT_GROUP = "lessonrun.kinds"

_BUILT_IN = {
    "number": "lessonrun.questions.kinds.number:Number",
    "expression": "lessonrun.questions.kinds.expression.kind:Algebra",
    "text": "lessonrun.questions.kinds.text:ShortText",
    "choice": "lessonrun.questions.kinds.choice:Choice",
    "match": "lessonrun.questions.kinds.match:Match",
    "budget": "lessonrun.questions.kinds.budget:Budget",
    "triage": "lessonrun.questions.kinds.triage:Triage",
    "written": "lessonrun.questions.kinds.written:Written",
    "roleplay": "lessonrun.questions.kinds.roleplay.kind:Roleplay",
    "code": "lessonrun.questions.kinds.code.kind:Code",
    "manual": "lessonrun.questions.kinds.manual:Manual",
    "deferred": "lessonrun.questions.kinds.deferred:Deferred",
    "served": "lessonrun.questions.kinds.deferred:Served",
    "form": "lessonrun.questions.kinds.form:Form",
    "rows": "lessonrun.questions.kinds.form:Rows",
}
KEYLESS = ("deferred", "served")
"""The kinds that stand in for a question in a learner's copy."""
_SINCE_0_2 = ("expression", "text", "served")
"""A package's kind of such a name came first, and keeps it."""


@cache
def _installed() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def kind_names() -> list[str]:
    """The kinds that an author can write."""
    return [
        name for name in _BUILT_IN | _installed() if name in _installed() or name not in KEYLESS
    ]


def kind_class(name: Any) -> type[Spec]:
    if name is None:
        raise ValueError(f"the key 'kind' is missing. {suggest('', kind_names())}")
    own = _installed().get(name) if name in _SINCE_0_2 else None
    target = own or (isinstance(name, str) and (_BUILT_IN.get(name) or _installed().get(name)))
    if not target:
        raise ValueError(f"unknown kind {brief(name)}. {suggest(str(name), kind_names())}")
    module, _, attribute = target.partition(":")
    try:
        found = getattr(import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"the kind {name!r} is installed, but does not load: {error}.") from error
    if not (isinstance(found, type) and issubclass(found, Spec)):
        raise ValueError(f"the kind {name!r} names {target}, which is no subclass of Spec.")
    return found


def _dispatch(data: Any, info: ValidationInfo) -> Spec:
    if not isinstance(data, Mapping):
        raise ValueError(f"a question is a YAML mapping with a `kind`, not {brief(data)}.")
    return kind_class(data.get("kind")).model_validate(data, context=info.context)


AnySpec = Annotated[
    SerializeAsAny[Spec], BeforeValidator(_dispatch), WithJsonSchema({"$dynamicRef": "#question"})
]
"""A spec of whichever kind its data names."""
