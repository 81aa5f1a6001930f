"""Values are described in a kernel and compared outside it. Each test sends them through JSON."""

import copy
import json
import subprocess
import sys
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from lessonrun.probe.values import describe
from lessonrun.questions.kinds.code.compare import Difference, compare, incomparable

AGREE, DIFFER, UNSURE = "agree", "differ", "unsure"
ANY = TypeAdapter(Any)

PRELUDE = """
import array, dataclasses, enum, functools, io, itertools, math, random, re, threading, uuid
from collections import *
from datetime import *
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePosixPath
import attrs, numpy as np, pandas as pd, pydantic, sympy as sp
from scipy import sparse

nan, inf = math.nan, math.inf
x, y = sp.symbols("x y")
TABLE = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
Box = dataclasses.make_dataclass("Box", ["value"])
Point = namedtuple("Point", "x y")
Colour = enum.Enum("Colour", "RED GREEN")
Level = enum.IntEnum("Level", "LOW HIGH")

def thing(members=(), name="Thing", **attributes):
    made = type(name, (), dict(members))()
    vars(made).update(attributes)
    return made

class Slotted:
    __slots__ = ("a", "unset")
    def __init__(self, a): self.a = a

class Stack:
    def __init__(self, *items): self._items = list(items)
    def __repr__(self): return f"Stack({self._items})"

@attrs.define
class Attrs:
    a: object
    note: str = attrs.field(default="", eq=False)

class Model(pydantic.BaseModel):
    a: int = 1

def chain(length, last=0, wrap=Box):
    return functools.reduce(lambda inner, _: wrap(inner), range(length), last)

def ring(*values):
    nodes = [thing(value=value) for value in values]
    for node, following in zip(nodes, nodes[1:] + nodes[:1]):
        node.next, node.others = following, set(nodes) - {node}
    return nodes[0]

def fibonacci(a=0, b=1):
    while True:
        yield a
        a, b = b, a + b

def big(rows=1_000_000, last=0, dtype="i8", unit="ns"):
    numbers = np.append(np.arange(rows - 1), last)
    words = pd.Series(["a", "b"]).take(numbers % 2).to_numpy()
    times = numbers.astype("M8[s]").astype(f"M8[{unit}]")
    return pd.DataFrame({"n": numbers.astype(dtype), "word": words, "time": times})
"""
CODE = compile(PRELUDE, "<prelude>", "exec")


def sent(value):
    described = describe(value)
    return ANY.validate_json(ANY.dump_json(json.loads(json.dumps(described, allow_nan=False))))


def described(source):
    """Evaluate in a new namespace, so that each side has classes of its own."""
    namespace = {"__name__": "__main__"}
    exec(CODE, namespace)
    return sent(eval(source, namespace))


def verdict(got, expected, tolerance=None, *, written=False):
    found = compare(got, expected, tolerance, written=written)
    assert found is None or "could not be read" not in found.text
    return AGREE if found is None else UNSURE if found.unsure else DIFFER


def table(text):
    """Read lines of `got | expected | verdict`."""
    rows = [line.rsplit(" | ", 2) for line in text.strip().splitlines()]
    return [pytest.param(*row, id=" vs ".join(row[:2])) for row in rows]


NUMBERS = """
0.1 + 0.2 | 0.3 | agree
sum([0.1] * 10**6) | 100000.0 | agree
12345678.90 | 12345678.91 | differ
12345678901.90 | 12345678901.91 | differ
12345678901.91 + 2e-5 | 12345678901.91 | agree
1234567890123.90 | 1234567890123.91 | unsure
1e9 + 0.0333 | 1e9 | unsure
np.float32(1000001) | 1000000 | unsure
math.exp(math.log(1e30)) | 1e30 | agree
10**12 + 1 | 10**12 | differ
10**12 + 1 | 1e12 | differ
0.1 + 0.2 - 0.3 | 0 | agree
[0.0, 1.5] | [1e-17, 1.5] | agree
0.0 | 0.1 + 0.2 - 0.3 | unsure
0 | 1e-13 | differ
6.6e-34 | 6.7e-34 | differ
np.linalg.inv(m := np.vander([1.0, 2, 3, 4])) @ m | np.eye(4) | agree
-0.0 | 0 | agree
True | 1 | differ
np.True_ | True | agree
np.float32(0.1) | 0.1 | agree
np.float32(0.1001) | 0.1 | differ
np.array([0.1], "f2") | [0.1] | agree
[np.float32(1), 0.1000001] | [1, 0.1] | differ
np.longdouble(1) / 3 | 1 / 3 | agree
np.array([1], "g") / 3 | [1 / 3] | agree
np.complex64(0.1 + 1j) | 0.1 + 1j | agree
np.exp(1j * np.pi) | -1 | agree
1 + 2j | 1 - 2j | differ
7**9000 | 7**9000 | agree
7**9000 + 1 | 7**9000 | differ
7**9000 | 1.5 | differ
Decimal("0.10") | Fraction(1, 10) | agree
Decimal("0.1") | 0.1 | agree
Decimal("1.00000000000000000001") | Decimal(1) | differ
Fraction(10**20 + 1, 10**20) | 1 | differ
[nan, pd.NA, pd.NaT, np.datetime64("NaT"), Decimal("NaN")] | [nan] * 5 | agree
None | nan | differ
inf | -inf | differ
1e308 | inf | differ
"""
CONTAINERS = """
deque([1, 2]) | (1, 2) | agree
array.array("i", [1]) | range(1, 2) | agree
Point(1, 2) | (1, 2) | agree
namedtuple("Point", "y x")(1, 2) | Point(1, 2) | differ
defaultdict(list, b=2, a=1) | OrderedDict(a=1, b=2) | agree
OrderedDict(b=2, a=1) | OrderedDict(a=1, b=2) | differ
Counter(a=1, b=0) | Counter("a") | agree
dict(a=1, b=2).keys() | dict(b=2, a=1).keys() | agree
dict(a=1).items() | [("a", 1)] | agree
dict(a=1, b=1, c=2).values() | dict(a=1, b=2, c=2).values() | differ
{0.1 + 0.2: 1} | {0.3: 1} | agree
{(0.1 + 0.2, "a"), (0.3, "b")} | {(0.3, "a"), (0.1 + 0.2, "b")} | agree
{date(2024, 1, 2): 1, None: 2} | {None: 2, pd.Timestamp("2024-01-02"): 1} | agree
{frozenset("ab"), frozenset("c")} | {frozenset("c"), frozenset("ad")} | differ
{3, 1} | [1, 3] | differ
map(abs, [-1, 2]) | (n for n in (1, 2)) | agree
zip("a", [1]) | iter([("a", 2)]) | differ
itertools.groupby("aab") | itertools.groupby("abb") | differ
iter([1]) | [1] | unsure
itertools.count() | itertools.count() | unsure
itertools.count(1) | itertools.count() | differ
itertools.count() | iter([0, 1]) | differ
itertools.groupby(itertools.repeat(1)) | iter([(1, iter([1]))]) | differ
fibonacci() | fibonacci() | unsure
(itertools.count() for _ in itertools.count()) | 1 | differ
bytearray(b"a") | b"a" | agree
b"a" | "a" | differ
b"a" * 5000 + b"b" | b"a" * 5001 | differ
Path("a/b") | PurePosixPath("a") / "b" | agree
uuid.UUID(int=1) | uuid.UUID(int=2) | differ
re.compile("a", re.I) | re.compile("a") | differ
re.match("a", "ab") | re.match("a", "ac") | agree
int | int | agree
int | float | differ
"""
OBJECTS = """
Box(np.mean([1, 3])) | Box(2.0) | agree
Box(pd.Series(range(99)).replace(50, 0)) | Box(pd.Series(range(99))) | differ
Box(n for n in [1]) | Box(iter([1])) | agree
Slotted(1) | Slotted(1) | agree
Slotted(1) | Slotted(2) | differ
Attrs(1, "a") | Attrs(1.0, "b") | agree
Attrs(1) | Attrs(2) | differ
Model() | Model(a=1) | agree
Model(a=2) | Model() | differ
Colour.RED | Colour.RED | agree
Colour.RED | Colour.GREEN | differ
Colour.RED | 1 | differ
Level.LOW | 1 | agree
ValueError("a") | ValueError("b") | differ
thing(type=1) | thing(type=1) | agree
thing(a=1) | thing(name="Other", a=1) | differ
thing(a=1, b=2) | thing(a=1) | unsure
thing(a=1, _cache=2) | thing(a=1) | unsure
thing(a=2, _cache=2) | thing(a=1) | differ
thing(_a=1) | thing(_a=2) | unsure
thing({"a": property(lambda s: s._b)}, _b=1) | thing(a=2) | differ
thing({"unit": property(lambda s: type(s)())}, a=1) | thing(a=1) | agree
thing({"size": 1}) | thing({"size": 2}) | unsure
Stack(1) | Stack(1) | agree
Stack(1) | Stack(2) | differ
thing({"__eq__": lambda *_: True}) | 4 | differ
thing({"b": property(lambda _: 1 / 0)}, a=1) | thing(a=1) | unsure
thing({"__repr__": lambda _: 1 / 0}, a=1) | thing(a=1) | unsure
thing({"__getattr__": lambda *_: 1 / 0}, a=1) | thing(a=2) | differ
lambda: 1 | lambda: 1 | unsure
lambda: 1 | 1 | differ
[len, 1] | [len, 2] | differ
math | math | unsure
io.StringIO("a") | io.StringIO("a") | unsure
object() | object() | unsure
threading.Lock() | threading.Lock() | unsure
random.Random(1) | random.Random(2) | unsure
timezone.utc | timezone.utc | agree
chain(3000) | chain(3000) | agree
chain(3000, 1) | chain(3000) | differ
chain(5000, 1, lambda v: [v]) | chain(5000, 0, lambda v: [v]) | differ
chain(500, 0, lambda v: frozenset([v])) | chain(500, 0, lambda v: frozenset([v])) | agree
chain(80, 0, lambda v: Box([v, v])) | chain(80, 0, lambda v: Box([v, v])) | agree
[[0] * 2] * 2 | [[0, 0], [0, 0]] | agree
ring(1, 2, 3, 4) | ring(1, 2, 3, 4) | agree
ring(1, 2, 4, 3) | ring(1, 2, 3, 4) | differ
"""
TIMES = """
pd.Timedelta(days=2) | timedelta(days=2) | agree
pd.Timedelta(-1) | np.timedelta64(-1, "ns") | agree
np.array([2], "m8[D]").astype("m8[ns]") | [timedelta(2)] | agree
np.timedelta64(1, "Y") | np.timedelta64(12, "M") | agree
timedelta(2) | 2 | differ
np.array(["2024-01-02"], "M8[ns]") | [datetime(2024, 1, 2)] | agree
np.datetime64("2024-01") | date(2024, 1, 1) | agree
pd.Timestamp("2024-01-02") + pd.Timedelta(1) | date(2024, 1, 2) | differ
pd.Timestamp("2024-01-02 01:00", tz="Europe/Paris") | pd.Timestamp("2024-01-02", tz="UTC") | agree
pd.Timestamp("2024-01-02", tz="UTC") | datetime(2024, 1, 2) | differ
"2024-01-02" | date(2024, 1, 2) | differ
pd.Period("2024-01") | pd.Period("2024-02") - 1 | agree
pd.Period("2024-01") | pd.Period("2024-01-01") | differ
pd.Interval(0, 0.1 + 0.2) | pd.Interval(0, 0.3) | agree
pd.Interval(0, 1, "left") | pd.Interval(0, 1) | differ
"""
ARRAYS = """
np.array(3) | 3 | agree
np.eye(2).view(np.matrix) | [[1, 0], [0, 1]] | agree
np.ma.array([1, 2], mask=[0, 1]) | np.ma.array([1, 3], mask=[0, 1]) | agree
np.ma.array([1, 2], mask=[0, 1]) | [1, 2] | differ
np.array([(1, 0.1)], "i4,f4") | [(1, 0.1)] | agree
TABLE.astype({"a": float}) | TABLE | agree
TABLE.astype({"a": "Int32", "b": object}) | TABLE.convert_dtypes() | agree
TABLE.astype({"b": "category"}) | TABLE | differ
TABLE.b | TABLE.b.astype("category") | differ
TABLE.b.astype("category") | TABLE.b.astype("category") | agree
pd.cut(TABLE.a, 2) | pd.cut(TABLE.a, 2) | agree
pd.Categorical([1], [1, 2], True) | pd.Categorical([1], [2, 1], True) | differ
TABLE.dtypes | TABLE.dtypes | agree
pd.Series([0.1], dtype="Float32") | pd.Series([0.1], dtype="Sparse[float]") | agree
pd.Series([1], [0.1 + 0.2]) | pd.Series([1], [0.3]) | agree
pd.Series(["2024-01-02"], dtype="M8[s]") | pd.Series(["2024-01-02"], dtype="M8[ns]") | agree
TABLE.set_index(["a", "b"]) | TABLE.set_index(["a", "b"]) | agree
TABLE.set_index(["b", "a"]) | TABLE.set_index(["a", "b"]) | differ
pd.Series([date(2024, 1, 2), None]) | pd.Series(["2024-01-02", None], dtype="M8[ms]") | agree
TABLE.a[::-1] | TABLE.a | differ
TABLE.columns | ["a", "b"] | agree
sparse.eye(3).tolil() | sparse.csc_array(np.eye(3)) | agree
sparse.eye(3).todok() | np.eye(3) | agree
np.ones((3, 3)) | sparse.eye(3) | differ
sparse.eye(3) | np.eye(4) | differ
sparse.coo_array(([1, 1, 0], ([0, 0, 1], [0, 0, 1]))) | sparse.diags([2.0, 1e-17]) | agree
sparse.coo_array(([1], ([5], [5])), (10**9, 10**9)) | sparse.coo_array((10**9, 10**9)) | differ
sparse.eye(10**6).tocsr() | sparse.eye(10**6) | agree
"""
LARGE = """
big(dtype="f4", unit="s") | big() | agree
big(last=2) | big() | unsure
big(999_999) | big() | differ
big().astype({"word": "category"}) | big() | differ
big(10**5).convert_dtypes() | big(10**5).astype({"word": object}) | agree
big(150_000).set_index(["n", "word"]) | big(150_000).set_index(["n", "word"]) | agree
pd.cut(big(150_000).n, 3) | pd.cut(big(150_000).n, 3) | agree
TABLE | big() | differ
np.zeros((600, 600)) | [[0] * 600] * 600 | agree
np.zeros((600, 601)) | np.zeros((600, 600)) | differ
np.arange(300_000) + 2**60 + 1 | np.arange(300_000) + 2**60 | unsure
Box(list(range(300_000))) | Box(range(300_001)) | differ
range(10**30) | range(10**30) | agree
set(range(0, 2**30, 1700)) | set(reversed(range(0, 2**30, 1700))) | agree
[[len] * 700 for _ in range(1000)] | [[abs] * 700 for _ in range(1000)] | unsure
"""
SYMBOLIC = """
sp.Rational(1, 3) | Fraction(1, 3) | agree
sp.sqrt(2) | math.sqrt(2) | agree
sp.oo | inf | agree
(x + 1) ** 2 | x**2 + 2 * x + 1 | agree
sp.sin(x) ** 2 + sp.cos(x) ** 2 | 1 | agree
(x + 1) ** 2 - x**2 - 2 * x - 1 | 0 | agree
0.5 * x | x / 2 | agree
x + sp.Rational(1, 10**15) | x | differ
x - y | y - x | differ
x | y | differ
sp.sqrt(x**2) | x | differ
sp.log(x**2) | 2 * sp.log(x) | unsure
sp.Min(x, 1000) | x | unsure
sp.Function("f")(x) | sp.Function("f")(x) | agree
x**x**x**x**x | x | unsure
sp.Integral(x, x) | x**2 / 2 | unsure
sp.Matrix([[x * (x + 1), 1]]) | [[x**2 + x, 1]] | agree
sp.solveset(x**2 - 1) | {1, -1} | agree
{x: 1, y: 2} | {y: 2, x: 1} | agree
"""


@pytest.mark.parametrize(
    ("got", "expected", "outcome"),
    [
        row
        for text in (NUMBERS, CONTAINERS, OBJECTS, TIMES, ARRAYS, LARGE, SYMBOLIC)
        for row in table(text)
    ],
)
def test_values_are_compared_by_what_they_are(got, expected, outcome):
    assert verdict(described(got), described(expected)) == outcome


WRITTEN = """
{3, 1} | [1, 3] | agree
iter([1]) | [1] | agree
pd.Series({"a": 1}) | {"a": 1} | agree
pd.Series([0.1], dtype="f4") | {0: 0.1} | agree
TABLE.b.astype("category") | ["x", None] | agree
TABLE | {"a": [1, 2], "b": ["x", None]} | agree
Point(1, 2) | {"x": 1, "y": 2} | agree
Box(1) | {"value": 2} | differ
Box(1) | "Box(value=1)" | agree
pd.Timestamp("2024-01-02") | "2024-01-02" | agree
date(2024, 1, 3) | "2024-01-02" | differ
Path("a/b") | "a/b" | agree
Colour.RED | "RED" | agree
Colour.RED | "GREEN" | differ
(x + 1) ** 2 | "x**2 + 2*x + 1" | agree
x + 2 | "x + 1" | differ
sp.Rational(1, 3) | "1/3" | agree
4 | "4" | differ
nan | "a" | differ
"""


@pytest.mark.parametrize(("got", "expected", "outcome"), table(WRITTEN))
def test_what_yaml_can_write_stands_for_what_it_cannot(got, expected, outcome):
    assert verdict(described(got), described(expected), written=True) == outcome


WITHIN_A_TENTH = """
1.1 | 1 | agree
1.11 | 1 | differ
Decimal("1.1") | Fraction(1) | agree
Decimal("1.1000000000000001") | Decimal(1) | differ
1 + 0.05j | 1 | agree
1.08 + 0.08j | 1 | differ
sp.pi | 3.1 | agree
10**5000 + Fraction(1, 20) | 10**5000 | agree
Box({1.05, 2.05}) | Box({2, 1}) | agree
sparse.eye(2) * 1.05 | sparse.eye(2) | agree
"""


@pytest.mark.parametrize(("got", "expected", "outcome"), table(WITHIN_A_TENTH))
def test_a_tolerance_applies_to_every_kind_of_number(got, expected, outcome):
    tolerance = SimpleNamespace(amount=Decimal("0.1"), relative=False)
    assert verdict(described(got), described(expected), tolerance) == outcome


def test_a_relative_tolerance_allows_residue_where_zero_is_meant():
    tolerance = SimpleNamespace(amount=Decimal("0.01"), relative=True)
    assert verdict(0.1 + 0.2 - 0.3, 0, tolerance) == AGREE


def test_a_tolerance_does_not_move_whole_labels():
    tolerance = SimpleNamespace(amount=Decimal("0.01"), relative=True)
    assert verdict(sent({2020: 101}), sent({2020: 100}), tolerance) == AGREE
    assert verdict(sent({2021: 100}), sent({2020: 100}), tolerance) == DIFFER


MESSAGES = """
5 | 4 | expected 4, got 5
"4" | 4 | expected a number, got text
True | 1 | expected a number, got True or False
Decimal("1.5") | Decimal("2") | expected Decimal('2'), got Decimal('1.5')
np.array([[1, 2], [3, 5]]) | [[1, 2], [3, 4]] | at [1][1]: expected 4, got 5
Box({"a": 1}) | Box({"a": 2}) | at .value['a']: expected 2, got 1
{1, 2} | {1, 3} | 3 is missing
TABLE.assign(a=[1, 3]) | TABLE | at row 1, column 'a': expected 2, got 3
TABLE[["b", "a"]] | TABLE | expected the columns ['a', 'b'], got ['b', 'a']
TABLE.head(1) | TABLE | expected 2 rows, got 1
TABLE["a"] | TABLE | expected a DataFrame, got a Series
TABLE.b | TABLE.b.astype("category") | expected a categorical column, got a plain column
"""


@pytest.mark.parametrize(("got", "expected", "text"), table(MESSAGES))
def test_a_difference_says_where_and_what(got, expected, text):
    assert compare(described(got), described(expected), None, written=False) == Difference(text)


def other(text):
    return {"type": "other", "text": text}


OLD_TABLE = {"type": "table", "columns": ["a", "b"], "index": [0, 1], "rows": [[1, "x"], [2, None]]}


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (OLD_TABLE, "TABLE.astype({'b': 'category'})", "TABLE.assign(a=[1, 3])"),
        ({"type": "series", "items": [[0, "x"], [1, other("nan")]]}, "TABLE.b", "TABLE.a"),
        ({"type": "mapping", "items": [[other("2024-01-02"), 1]]}, "{date(2024, 1, 2): 1}", "{}"),
        ({"type": "set", "items": [2, 1]}, "{1, 2}", "{1, 3}"),
        (0.1, "Decimal('0.1')", "Decimal('0.2')"),
        (other("2024-11-12"), "date(2024, 11, 12)", "2024 - 11 - 12"),
        (other("[1, 2]"), "UserList([1, 2])", "UserList([1])"),
        (other("inf"), "inf", "1.0"),
        (other(hex(7**9000)), "7**9000", "7**9000 + 1"),
        (other("(1+2j)"), "1 + 2j", "1j"),
        (other("b'a'"), "b'a'", "b'b'"),
        (other("2024-01-02T00:00:00"), "np.datetime64('2024-01-02')", "date(2024, 1, 3)"),
        (other("datetime.timedelta(days=2)"), "pd.Timedelta(days=2)", "timedelta(3)"),
        (other("P2DT0H0M0.5S"), "timedelta(2, 0.5)", "timedelta(2)"),
        (other("deque([1, 2])"), "deque([1, 2])", "deque([2, 1])"),
        (other("dict_keys(['a'])"), "{'a': 1}.keys()", "{'b': 1}.keys()"),
        (other("Box(value=2.0)"), "Box(np.mean([1, 3]))", "Box(3.0)"),
        (other("Stack([1])"), "Stack(1)", "None"),
        (other("<Colour.RED: 1>"), "Colour.RED", "Colour.GREEN"),
        (other("<class 'int'>"), "int", "str"),
        (other("Period('2024-01', 'M')"), "pd.Period('2024-01')", "pd.Period('2024-02')"),
        (other("x**2 + x"), "x * (x + 1)", "x**2"),
        (other("sqrt(2)/2"), "1 / sp.sqrt(2)", "sp.sqrt(2)"),
    ],
)
def test_descriptions_of_the_first_release_still_work(expected, right, wrong):
    assert verdict(described(right), expected) == AGREE
    assert verdict(described(wrong), expected) == DIFFER


def test_an_old_description_that_hides_the_value_is_unsure():
    expected = other("<__main__.Slotted object at 0x7f3a2c1d0e50>")
    assert verdict(described("Slotted(1)"), expected) == UNSURE
    assert incomparable(expected)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("[1, Box(len), math]", "a function"),
        ("chain(500, math)", "a module"),
        ("itertools.count()", "endless"),
        ("np.zeros(10**6)", "too large"),
        ("sp.Integral(x, x)", "Integral"),
        ("[TABLE, Box(x), Stack(1), ring(1, 2), Model()]", None),
    ],
)
def test_what_cannot_be_compared_is_named(source, named):
    found = incomparable(described(source))
    assert named in found if named else found is None


def test_only_a_generators_exception_and_the_time_limit_get_through():
    class Slow:
        @property
        def a(self):
            raise KeyboardInterrupt

    with pytest.raises(ZeroDivisionError):
        describe([(1 / n for n in [0])])
    with pytest.raises(KeyboardInterrupt):
        describe(Slow())


def test_describing_imports_no_library():
    script = (
        "import sys; from lessonrun.probe.values import describe; describe([{1}, 1j, object()]);"
        "assert not {'numpy', 'pandas', 'scipy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


PLAIN = st.none() | st.booleans() | st.integers() | st.text(max_size=3)
LEAVES = (
    PLAIN
    | st.floats()
    | st.complex_numbers()
    | st.fractions()
    | st.decimals()
    | st.datetimes()
    | st.timedeltas()
    | st.binary(max_size=3)
)
KEYS = PLAIN | st.floats(allow_nan=False) | st.dates() | st.tuples(PLAIN, PLAIN)
VALUES = st.recursive(
    LEAVES | st.frozensets(KEYS, max_size=4),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(KEYS, inner)
        | st.builds(SimpleNamespace, a=inner, b=inner)
    ),
    max_leaves=10,
)


def places(value):
    """Give (holder, key) for everything in nested lists, dicts and namespaces."""
    holder = vars(value) if isinstance(value, SimpleNamespace) else value
    if isinstance(holder, list | dict):
        for key in range(len(holder)) if isinstance(holder, list) else holder:
            yield holder, key
            yield from places(holder[key])


@given(
    st.recursive(
        PLAIN | st.floats(allow_nan=False, allow_infinity=False), lambda v: st.lists(v, max_size=3)
    )
)
def test_plain_values_are_their_own_description(value):
    assert repr(describe(value)) == repr(value)


@given(VALUES, st.booleans())
def test_a_value_agrees_with_its_copy_and_not_with_a_longer_one(value, written):
    assert verdict(sent(copy.deepcopy(value)), sent(value), written=written) == AGREE
    assert verdict(sent([value, 0]), sent([value]), written=written) == DIFFER


@given(VALUES, st.data())
def test_any_single_change_is_found(value, data):
    changed = copy.deepcopy([value])
    holder, key = data.draw(st.sampled_from(list(places(changed))))
    old = holder[key]
    holder[key] = old + 1 if type(old) is int else "something else"
    assert verdict(sent(changed), sent([value])) == DIFFER


@given(VALUES, VALUES, st.booleans())
def test_any_two_values_can_be_compared(got, expected, written):
    verdict(sent(got), sent(expected), written=written)


@given(VALUES, st.data(), PLAIN | st.floats() | st.just([]) | st.just({}))
def test_a_damaged_description_never_raises(value, data, junk):
    got = sent([value])
    holder, key = data.draw(st.sampled_from(list(places(got))))
    holder[key] = junk
    compare(got, sent([value]), None, written=False)


@pytest.mark.parametrize(
    "got",
    [
        {},
        {"type": "frame"},
        {"type": "graph", "parts": [{"type": "tagged", "value": [0], "public": [0]}]},
        {"type": "narrow", "bits": 1, "value": 5.0},
        {"type": "exact", "numerator": "0x1", "denominator": "0x0"},
    ],
)
def test_a_malformed_description_is_a_difference(got):
    assert compare(got, 4, None, written=False)


def test_a_library_that_another_thread_is_importing_is_waited_for(tmp_path):
    (tmp_path / "numpy.py").write_text(
        "import __main__, time\n__main__.begun.set()\ntime.sleep(0.3)\n"
        "class ndarray: pass\ngeneric = dtype = ndarray"
    )
    script = (
        "import decimal, threading\n"
        "from lessonrun.probe.values import describe\n"
        "begun, alone = threading.Event(), describe(decimal.Decimal('2.39'))\n"
        "threading.Thread(target=__import__, args=['numpy']).start()\n"
        "begun.wait()\n"
        "print(describe(decimal.Decimal('2.39')) == alone)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, timeout=60)
    assert said.strip() == b"True"
