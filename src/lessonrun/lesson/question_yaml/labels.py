"""Keep options and keys as they were typed, where YAML would make `007` 7 or `1,500` two."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from lessonrun.errors import suggest
from lessonrun.lesson.question_yaml.nodes import (
    Slip,
    Typed,
    entries,
    is_plain,
    items,
    scalars,
    slip,
    type_of,
)
from lessonrun.lesson.question_yaml.parse import parse, quoted

_OPTION_KEYS = ("text", "id", "also", "feedback")
_GROUPED = re.compile(r"\D*\d{1,3}(?:,\d{3})+(?:\.\d+)?(?:[^\d,].*)?")


class _Labels(NamedTuple):
    """Texts that learners see or type, and the keys and samples that name them."""

    listed: Sequence[Node]
    naming: Sequence[ScalarNode] = ()
    within: Node | None = None


def label_slips(typed: Typed) -> Iterator[Slip]:
    rules = (node for key, node in typed.nodes() if key in ("require", "derived"))
    expressions = " ".join(map(typed.source, rules))
    commas_seen = set()
    for _, node in typed.nodes():
        for listed in _spellings_in(entries(node)):
            commas_seen.add(id(listed))
            yield from _split_spellings(typed, listed)
        for labels in _labels_of(entries(node)):
            commas_seen.add(id(labels.within))
            yield from _in_labels(typed, labels, expressions)
    for _, node in typed.nodes():
        if id(node) not in commas_seen:
            yield from (_on_commas(typed, run) for run in _split_numbers(typed, node, loose=False))


def misread(typed: Typed, node: Node) -> str | None:
    """The text that YAML makes of a bare word or whole number, if that is not what was typed."""
    if not (is_plain(node) and node.value and typed.source(node) == node.value):
        return None
    if type_of(node) == "null":
        return "nothing"
    with suppress(ValueError):
        read = str(parse(node.value)).lower() if type_of(node) in ("bool", "int") else node.value
        return read if read != node.value else None
    return None


def _labels_of(spec: dict[str, Node]) -> Iterator[_Labels]:
    kind = spec["kind"].value if isinstance(spec.get("kind"), ScalarNode) else None
    samples = [one for side in entries(spec.get("samples")).values() for one in items(side)]
    if kind == "choice":
        options = items(spec.get("options"))
        inner = scalars(*(entries(one).get(key) for one in options for key in _OPTION_KEYS[:3]))
        naming = scalars(spec.get("answer"), *samples)
        yield _Labels([*options, *inner], naming, spec.get("options"))
    elif kind == "match":
        rows = [entries(row) for row in items(spec.get("rows"))]
        yield _Labels(scalars(*(row.get("text") for row in rows)))
        for name, column in entries(spec.get("columns")).items():
            column = entries(column).get("options", column)
            naming = scalars(*(entries(row.get("answer")).get(name) for row in rows))
            yield _Labels(items(column), naming, column)
    elif kind == "text":
        wrong = (entries(one).get("value") for one in items(spec.get("mistakes")))
        yield _Labels(scalars(spec.get("answer"), spec.get("pattern"), *wrong, *samples))
    elif kind == "code":
        cases = [entries(case) for case in items(spec.get("cases"))]
        printed = scalars(*(case.get("prints") for case in cases))
        yield _Labels([one for one in printed if type_of(one) != "null"])
        yield _Labels(scalars(*(case.get("input") for case in cases)))
    if kind:
        yield _Labels(scalars(spec.get("hints")) if items(spec.get("hints")) else [])


def _spellings_in(spec: dict[str, Node]) -> list[Node]:
    """The lists of a `text` question's right and wrong answers."""
    if getattr(spec.get("kind"), "value", None) != "text":
        return []
    wrong = (entries(one).get("value") for one in items(spec.get("mistakes")))
    return list(filter(None, [spec.get("answer"), *wrong, *entries(spec.get("samples")).values()]))


def _split_spellings(typed: Typed, listed: Node) -> Iterator[Slip]:
    """`[2,2-dimethylpropane, neopentane]` is two names, since only one comma has a space."""
    runs = _tight_runs(listed)
    for run in (run for run in runs if len(run) > 1):
        is_a_name = re.match(r"\D*\d(?:,\d+)+-[a-zA-Z]", typed.source(run[0], run[-1]))
        yield _on_commas(typed, run, keep=len(runs) > 1 or bool(is_a_name))


def _in_labels(typed: Typed, labels: _Labels, expressions: str) -> Iterator[Slip]:
    named = {one.value for one in labels.naming}
    runs = list(_split_numbers(typed, labels.within, loose=True))
    for run in runs:
        whole = typed.source(run[0], run[-1])
        is_meant = whole in named or (len(runs) > 1 and _GROUPED.fullmatch(whole))
        is_meant = is_meant and named.isdisjoint(one.value for one in run)
        yield _on_commas(typed, run, keep=bool(is_meant))
    pieces = {id(one) for run in runs for one in run}
    verbatim = {one.value for one in labels.listed if isinstance(one, ScalarNode)}
    kept: dict[str, str] = {}
    for node in (one for one in labels.listed if id(one) not in pieces):
        if not isinstance(node, ScalarNode):
            yield from _on_collection(typed, node)
        elif read := misread(typed, node):
            # A rule that was written against the old reading must go on working.
            is_relied_on = re.search(rf"['\"]{re.escape(read)}['\"]", expressions)
            kept |= {} if is_relied_on else {read: node.value, node.value: node.value}
            message = f"{node.value} is read as {read}. To keep it, write {quoted(node.value)}."
            yield slip(node, message, None if is_relied_on else quoted(node.value))
    for node in labels.naming:
        read = misread(typed, node) or node.value
        meant = node.value if node.value in verbatim and node.value in kept else None
        meant = meant or (None if node.value in verbatim else kept.get(read))
        if meant and typed.source(node).strip("'\"") == node.value:
            yield slip(node, f"Write {quoted(meant)}, as the option is.", quoted(meant))


def _on_collection(typed: Typed, node: Node) -> Iterator[Slip]:
    """`- [1, 2]` and `- H0: no effect` are options, though YAML sees a list and a mapping."""
    source = typed.source(node).strip()
    if "\n" in source:
        source = source.partition("\n")[0]
        if not (isinstance(node, MappingNode) and len(node.value) == 1):
            return
    is_a_setting = any(suggest(key, _OPTION_KEYS).startswith("Did") for key in entries(node))
    if not is_a_setting:
        what = "a key and its value" if isinstance(node, MappingNode) else "a list"
        yield slip(node, f"{source} is read as {what}. Write {quoted(source)}.")


def _split_numbers(typed: Typed, node: Node | None, *, loose: bool) -> Iterator[list[Node]]:
    """Yield the runs of items in `[1,500, 2,750]` that may each be one number.

    If `loose`, so may `1,5`. A list with no space after any comma is only typed tightly.
    """
    runs = _tight_runs(node, after=r"\d")
    for run in (run for run in runs if len(run) > 1):
        whole = typed.source(run[0], run[-1])
        is_number = _GROUPED.fullmatch(whole) or (loose and re.fullmatch(r"\D*\d+,\d+\D*", whole))
        if is_number and (len(runs) > 1 or ",0" in whole):
            yield run


def _tight_runs(node: Node | None, after: str = ".") -> list[list[Node]]:
    """Group the items between brackets that a comma with no space joins, `after` some character."""
    found = items(node) if node and getattr(node, "flow_style", False) else []
    runs = [found[:1]]
    for left, right in pairwise(found):
        is_tight = right.start_mark.index - left.end_mark.index == 1
        if is_tight and is_plain(left) and is_plain(right) and re.match(after, left.value[-1:]):
            runs[-1].append(right)
        else:
            runs.append([right])
    return runs


def _on_commas(typed: Typed, run: Sequence[Node], *, keep: bool = False) -> Slip:
    whole = typed.source(run[0], run[-1])
    message = (
        f"{whole} is read as {len(run)} items, since a comma between brackets starts another. "
        f"If it is one, write {quoted(whole)}; if not, put a space after the comma."
    )
    return slip(run[0], message, quoted(whole) if keep else None, run[-1].end_mark.index)
