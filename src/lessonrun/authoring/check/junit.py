"""Write check reports as JUnit XML."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from lessonrun.authoring.check.report import Case, Report
from lessonrun.files import write_atomic

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def write_junit(reports: Sequence[Report], path: Path) -> None:
    every = [case for report in reports for case in report.cases]
    root = ElementTree.Element("testsuites", _counts(every), name="lessonrun")
    for report in reports:
        name = _clean(report.lesson_id)
        suite = ElementTree.SubElement(
            root, "testsuite", _counts(report.cases), name=name, time=f"{report.seconds:.3f}"
        )
        for case in report.cases:
            place = {"classname": name, "name": case.name, "file": _clean(report.path)}
            element = ElementTree.SubElement(suite, "testcase", place, time=f"{case.seconds:.3f}")
            if case.outcome != "passed":
                tag = "failure" if case.outcome == "failed" else "skipped"
                detail = _clean(case.detail)
                ElementTree.SubElement(
                    element, tag, message=detail.partition("\n")[0]
                ).text = detail
            if case.warnings:
                ElementTree.SubElement(element, "system-err").text = _clean(
                    "\n".join(case.warnings)
                )
    ElementTree.indent(root)
    write_atomic(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n")


def _counts(cases: Sequence[Case]) -> dict[str, str]:
    outcomes = [case.outcome for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(outcomes.count("failed")),
        "errors": "0",
        "skipped": str(outcomes.count("skipped")),
    }


def _clean(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
