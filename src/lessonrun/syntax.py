"""Parse Python source, safely on any thread.

CPython 3.11 keeps one count of the tree's depth for all threads, so two that parse at once fail
with "AST constructor recursion depth mismatch". All of lessonrun's parsing takes one lock.
"""

import ast
import threading
import warnings
from typing import Any

FILE = "<code that lessonrun reads>"
"""The file name under which Python reports on that source."""

_lock = threading.Lock()

# What Python thinks of a learner's escapes is no news for whoever grades them.
warnings.filterwarnings("ignore", module=FILE)


def parse(source: str) -> ast.Module:
    with _lock:
        return ast.parse(source, FILE)


def parse_expression(source: str) -> ast.expr:
    with _lock:
        return ast.parse(source.strip(), FILE, mode="eval").body


def literal(source: str) -> Any:
    """The value of a Python literal, such as a list or a dict."""
    return ast.literal_eval(parse_expression(source))
