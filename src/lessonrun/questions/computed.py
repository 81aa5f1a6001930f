"""Keys and figures that come from the lesson's own output, through its reference records."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo

from lessonrun import syntax
from lessonrun.errors import LessonrunError, brief, suggest
from lessonrun.numbers.exact import as_json, multiply
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, ScorerSettings
from lessonrun.records.cell import CellRecord
from lessonrun.settings import Settings, Text, Texts

PENDING = "(not computed)"
"""Stands in for a computed text until there is a reference record to take it from."""

_PRINTED_NUMBER = re.compile(
    r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{1,3})?"
)
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


class Computed(Settings):
    """Where in a checkpoint's output to find a value."""

    checkpoint: str = Field(alias="from")
    path: Text | None = None
    """Dotted keys into the cell's value, or into the JSON that it printed."""
    after: Texts = ()
    """Printed text to find, in turn; the numbers on the rest of that line are taken."""
    nth: int | None = Field(None, ge=1)
    """Which of those numbers. A key takes the first unless this says otherwise."""
    times: Decimal = Decimal(1)

    def data(self, record: CellRecord) -> Any:
        """Return the data at `path` in the cell's value, or in the JSON that it printed."""
        value = _structure(record)
        for key in self.path.split(".") if self.path else ():
            if isinstance(value, list | tuple):
                value = dict(enumerate(value))
            inner = (
                {str(name): item for name, item in value.items()} if isinstance(value, dict) else {}
            )
            if key not in inner:
                raise LookupError(f"its output has no {key!r}. {suggest(key, inner)}")
            value = inner[key]
        return value

    def numbers(self, record: CellRecord) -> list[Decimal]:
        """Return the numbers that `path`, `after` and `nth` select, multiplied by `times`."""
        text = "\n".join([record.stdout, *record.displays, record.result or ""])
        if self.path:
            text = _with_printed_digits(json.dumps(self.data(record), default=str), text)
        for anchor in self.after:
            _, found, text = text.partition(anchor)
            if not found:
                raise LookupError(f"its output does not contain {anchor!r}.")
        if self.after:
            text = text.partition("\n")[0]
        numbers = [Decimal(found.replace(",", "")) for found in _PRINTED_NUMBER.findall(text)]
        if self.nth:
            numbers = numbers[self.nth - 1 : self.nth]
        if not numbers:
            raise LookupError(f"there is no such number in {brief(text.strip())}.")
        return [multiply(number, self.times) for number in numbers]

    def number(self, record: CellRecord) -> Decimal:
        first, *others = self.numbers(record)
        if others and not self.after:
            raise LookupError("it shows several numbers. Pick one with `after`, `path` or `nth`.")
        return first

    def value(self, record: CellRecord) -> Any:
        """A number if this picks one, else the data at `path` as JSON would hold it."""
        if self.after or self.nth or self.times != 1:
            number = self.number(record)
            return as_json(number, like=number)
        return json.loads(json.dumps(self.data(record), default=str), parse_constant=str)


def _with_printed_digits(data: str, output: str) -> str:
    """Restore the decimals in `data` that were cut to a float's length when `output` was parsed."""
    spellings: dict[str, set[str]] = {}
    for printed in re.findall(r"-?\d+\.\d+(?:[eE][-+]?\d{1,3})?", output):
        spellings.setdefault(repr(float(printed)), set()).add(printed)

    def restore(number: re.Match[str]) -> str:
        printed, *others = spellings.get(number[0], {number[0]})
        # Other languages print a float with up to 17 digits, and mean no more than the float.
        return printed if not others and len(Decimal(printed).as_tuple().digits) > 17 else number[0]

    return _PRINTED_NUMBER.sub(restore, data)


def _structure(record: CellRecord) -> Any:
    """The cell's value if it is a literal, else the JSON that its output ends with."""
    lines = record.stdout.splitlines()
    tails = ["\n".join(lines[at:]) for at, line in enumerate(lines) if line[:1] in ("{", "[")]
    for text in filter(None, [record.result, *tails[:100], record.stdout]):
        for parse in (json.loads, syntax.literal):
            try:
                return parse(_NUMPY_SCALAR.sub(r"\1", text))
            except (ValueError, SyntaxError, TypeError, RecursionError):
                continue
    raise LookupError("it neither prints JSON nor ends with a plain value such as a dict.")


@dataclass
class Resolver:
    """What one question takes from its lesson as it is read: defaults and computed values.

    A lesson has to run before it has reference records, so a missing value is not an error
    here. The question gets a stand-in and a fault, and a question with a fault is never scored.
    """

    reference: Callable[[str], CellRecord | None]
    scorer: ScorerSettings = DEFAULT_SCORER
    synonyms: tuple[tuple[str, ...], ...] = ()
    cells: Mapping[str, str] = field(default_factory=dict)
    """The source of each checkpoint cell."""
    seed: str = ""
    """The learner's name, which seeds the shuffling of options."""
    imposed_scorer: ScorerSettings | None = None
    """Judges all prose, whatever the lesson or the question names."""
    has_files: bool = False
    """Whether learners write files beside the notebook."""
    found: dict[int, Any] = field(default_factory=dict)
    """The value of each `{from: ...}` mapping, keyed by the mapping's `id()`."""
    sources: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def resolve(self, source: Computed, take: Callable[[Computed, CellRecord], Any]) -> Any:
        """Take a value from a checkpoint's record. On failure, note a fault and return None."""
        self.sources.append(source.checkpoint)
        try:
            record = self.reference(source.checkpoint)
            if record is None or not record.ran:
                raise LookupError("it has no reference record. Run `lessonrun check --update`.")
            return take(source, record)
        except (LookupError, LessonrunError) as error:
            self.faults.append(f"A value comes from checkpoint {source.checkpoint!r}, but {error}")
            return None

    def resolved(self, data: Any) -> Any:
        """Return the data with each `{from: ...}` mapping replaced by its value."""
        if id(data) in self.found:
            return self.found[id(data)]
        if isinstance(data, dict):
            return {key: self.resolved(value) for key, value in data.items()}
        return [self.resolved(item) for item in data] if isinstance(data, list) else data


def is_computed(value: Any) -> bool:
    return isinstance(value, Mapping) and "from" in value


def compute(
    value: Any, info: ValidationInfo, take: Callable[[Computed, CellRecord], Any], stand_in: Any
) -> Any:
    """Return the value that a `{from: ...}` mapping points to. Return any other as it is."""
    if not is_computed(value):
        return value
    source = Computed.model_validate(value)
    if not isinstance(info.context, Resolver):
        raise ValueError("a computed value needs a lesson to come from.")
    found = info.context.found[id(value)] = info.context.resolve(source, take)
    return stand_in if found is None else found


def _number(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str) and (
        found := re.fullmatch(r"(-?[\d.]+) ?([^\W\d_eE].*|[%°].*)", value)
    ):
        raise ValueError(f"give the number {found[1]} alone, and then `unit: '{found[2]}'`.")
    if isinstance(value, str) and re.fullmatch(r"-?\d+ ?/ ?\d+", value):
        raise ValueError(f"give {value} as a decimal with a `tolerance`, or use kind: expression.")
    return compute(value, info, Computed.number, Decimal(1))


def _texts(value: Any, info: ValidationInfo) -> Any:
    return compute(value, info, Computed.value, PENDING)


KeyNumber = Annotated[Decimal, BeforeValidator(_number, json_schema_input_type=float | Computed)]
KeyTexts = Annotated[Texts, BeforeValidator(_texts, json_schema_input_type=Texts | Computed)]
