"""Fill in a released notebook as a learner would, and make the file that they hand in."""

import copy
import csv
import json
import sqlite3
from contextlib import closing


def cell_with(notebook, text):
    return next(cell for cell in notebook["cells"] if text in cell["source"])


def filled(released, code=None, answers=(), journal=True, at="2027-03-01T12:00:00.000Z"):
    """`code` is by checkpoint. An answer is (question, fields), with the status it was told."""
    notebook = copy.deepcopy(released)
    for name, source in (code or {}).items():
        cell_with(notebook, f"# checkpoint: {name}\n")["source"] = f"# checkpoint: {name}\n{source}"
    entries = [
        {"type": "hint", "checkpointId": name}
        if fields == "hint"
        else {"type": "draft" if told == ["draft"] else "attempt", "checkpointId": name}
        | {"answer": fields, "result": {"status": told[0] if told else "submitted"}}
        for name, fields, *told in answers
    ]
    if journal:
        notebook["metadata"]["lessonrun"]["journal"] = [
            {"formatVersion": 1, "id": str(number), "at": at, **entry}
            for number, entry in enumerate([*entries, {"type": "hand-in"}])
        ]
    return notebook


def save(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1) + "\n", encoding="utf-8")
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def grades_in(folder):
    return {row["learner"]: row for row in read_csv(folder / "grades.csv")}


def notes_in(folder):
    notes = {}
    for row in read_csv(folder / "notes.csv"):
        notes[row["learner"]] = f"{notes.get(row['learner'], '')} {row['note']}".strip()
    return notes


def dump(folder):
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as connection:
        return sorted(line for line in connection.iterdump() if "'revision'" not in line)
