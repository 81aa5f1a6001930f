"""One question of each kind, with a right, a wrong and a malformed answer."""

from typing import Any, NamedTuple


class Example(NamedTuple):
    spec: dict
    right: Any
    wrong: Any
    malformed: Any


def risk(name, likelihood, impact):
    return {"failureMode": name, "likelihood": likelihood, "impact": impact}


NUMBER = {"kind": "number", "answer": 4}
EXAMPLES = {
    "number": Example(NUMBER, "4", 5, "four or five"),
    "expression": Example({"kind": "expression", "answer": "x^2 - 1"}, "(x-1)(x+1)", "x", "x^"),
    "text": Example({"kind": "text", "answer": "Oslo"}, " oslo.", "Bergen", ["Oslo"]),
    "choice": Example(
        {"kind": "choice", "options": ["Oslo", "Bergen"], "answer": "Oslo"},
        "oslo ",
        "Bergen",
        "Rome",
    ),
    "match": Example(
        {
            "kind": "match",
            "columns": {"sound": ["moo", "baa"]},
            "rows": [
                {"text": "Cow", "answer": {"sound": "moo"}},
                {"text": "Sheep", "answer": {"sound": "baa"}},
            ],
        },
        [{"item": "Sheep", "sound": "baa"}, {"item": "Cow", "sound": "moo"}],
        [{"item": "Cow", "sound": "baa"}, {"item": "Sheep", "sound": "moo"}],
        [{"item": "Cow", "sound": "baa"}, {"item": "Cow", "sound": "moo"}],
    ),
    "budget": Example(
        {
            "kind": "budget",
            "budget": 0.3,
            "items": [
                {"id": "a", "name": "Apples", "cost": 0.1},
                {"id": "b", "name": "Bread", "cost": 0.2},
                {"id": "c", "name": "Caviar", "cost": 0.2, "suitable": False},
            ],
        },
        ["a", "b"],
        ["c"],
        ["a", "z"],
    ),
    "triage": Example(
        {
            "kind": "triage",
            "impact": ["Low", "High"],
            "bands": {"Rare": ["green", "red"], "Often": ["green", "red"]},
            "most_in_top_band": 1,
            "risks": [{"text": "Fire", "impact": "High"}, "Rain"],
        },
        [risk("Fire", "Rare", "High"), risk("Rain", "Often", "Low")],
        [risk("Fire", "Rare", "Low")],
        [risk("Fire", "Never", "High")],
    ),
    "written": Example(
        {
            "kind": "written",
            "criteria": [{"id": "cause", "examples": ["Salt lowers the freezing point of water."]}],
        },
        "The salt lowers the freezing point of the water.",
        "Because it is cheap.",
        {"text": "nested"},
    ),
    "roleplay": Example(
        {
            "kind": "roleplay",
            "persona": {"name": "Landlord"},
            "opening": "The rent is late.",
            "turns": 1,
            "rounds": 1,
            "moves": [
                {
                    "id": "pay",
                    "sentiment": 20,
                    "examples": ["I will pay on Friday."],
                    "replies": "Good.",
                }
            ],
        },
        "[Landlord]: The rent is late.\n[Me]: I am going to pay it on Friday.",
        [{"speaker": "Me", "text": "The boiler is noisy."}],
        "no speaker is named",
    ),
    "code": Example(
        {"kind": "code", "cell": "double", "cases": [{"run": "double(2)", "expect": 4}]},
        "def double(x):\n    return x + x",
        "def double(x):\n    return x",
        ["not", "text"],
    ),
    "form": Example(
        {"kind": "form", "parts": {"a": NUMBER, "b": NUMBER}},
        {"a": 4, "b": 4},
        {"a": 1, "b": 1},
        {"a": 4, "b": "?"},
    ),
    "rows": Example({"kind": "rows", "parts": {"a": NUMBER}}, [{"a": 4}], [{"a": 1}], ["a"]),
}
