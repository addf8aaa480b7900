"""A report as one HTML page, or as JUnit XML. Both are built as trees, so text stays text."""

from __future__ import annotations

import base64
import itertools
import re
from collections.abc import Sequence
from importlib.metadata import version
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .report import Either, Part, Picture, Report, ReportTable, Section, Text

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # in XML 1.0
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 72rem;
       margin: 1.2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1rem; font-weight: 400; color: #666 }
h2 { font-size: 1.1rem; margin: 1.4rem 0 .5rem }
.answer { font-size: 1.45rem; line-height: 1.3; font-weight: 600; margin: .6rem 0 }
.aside { color: #666; margin: .4rem 0 }
.row { display: flex; flex-wrap: wrap; gap: 0 2rem } .row > * { flex: 1 1 24rem; min-width: 0 }
p { white-space: pre-line } img { max-width: 100%; height: auto }
pre { background: #f5f5f5; padding: .7rem; white-space: pre-wrap; font-size: 13px }
div { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .25rem 1.2rem .25rem 0;
         border-bottom: 1px solid #e4e4e4 }
.passed, .failed { font-weight: 600 } .passed { color: #00654a } .failed { color: #a83c00 }
p.passed, p.failed { padding: .3rem .9rem; margin: 0; border-left: 5px solid; background: #f5f5f5 }
footer { color: #666; margin-top: 2rem; font-size: 13px }
"""
_MARKS = {"pass": "passed", "FAIL": "failed"}


def page(report: Report) -> str:
    root = Element("html", lang="en")
    head, body = _add(root, "head"), _add(root, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "meta", **{"http-equiv": "Content-Security-Policy", "content": _POLICY})
    _add(head, "title", report.title)
    _add(head, "style", _STYLE)
    _add(body, "h1", report.title)
    if banner := (f"Error: {report.error}" if report.error else report.outcome):
        _add(body, "p", banner).set("class", "passed" if report.passed else "failed")
    # Warnings follow the opening words, so that they neither hide the answer nor are missed.
    opening = list(itertools.takewhile(lambda part: isinstance(part, Text), report.parts))
    warnings = [Text("Warnings", "\n".join(report.warnings))] if report.warnings else []
    _add_parts(body, [*opening, *warnings, *report.parts[len(opening) :]])
    _add(body, "footer", f"buoylab {version('buoylab')}")
    return f"<!doctype html>\n{ElementTree.tostring(root, 'unicode', method='html')}\n"


def _add_parts(parent: Element, parts: Sequence[Part]) -> None:
    for part in parts:
        if isinstance(part, Either):
            _add_parts(parent, part.on_page)
        elif isinstance(part, Section):
            _add_parts(
                _add(parent, "section", **{"class": "row"} if part.is_row else {}), part.parts
            )
        else:
            _add_leaf(parent, part)


def _add_leaf(parent: Element, part: Text | ReportTable | Picture) -> None:
    if part.heading:
        _add(parent, "h2", part.heading)
    if isinstance(part, Picture):
        data = base64.b64encode(part.png()).decode()
        _add(parent, "img", alt=part.heading, src=f"data:image/png;base64,{data}")
    elif isinstance(part, ReportTable):
        _add_table(_add(_add(parent, "div"), "table"), part)
    else:
        style = {"class": part.style} if part.style else {}
        _add(parent, "pre" if part.is_aligned else "p", part.body, **style)


def _add_table(element: Element, table: ReportTable) -> None:
    if table.columns:
        header = _add(element, "tr")
        for name in table.columns:
            _add(header, "th", name)
    for cells in table.rows:
        row = _add(element, "tr")
        for index, text in enumerate(cells):
            cell = _add(row, "td" if index or table.columns else "th", text)
            if text in _MARKS:
                cell.set("class", _MARKS[text])


def junit(report: Report) -> str:
    root = Element("testsuites")
    suite = _add(root, "testsuite", name=report.title)
    for each in report.findings:
        name = f"{each.check}: {each.metric}"
        # CI merges cases of one name, and a metric may be required over several ranges.
        if twins := sum(case.get("name", "").split(" #")[0] == name for case in suite):
            name += f" #{twins + 1}"
        case = _add(suite, "testcase", classname=report.title, name=name)
        if each.passed is None:
            _add(case, "skipped", message=each.note)
        elif not each.passed:
            message = f"{each.metric}: obtained {each.obtained}, allowed {each.wanted}"
            _add(case, "failure", str(each), message=message)
    if report.error:
        case = _add(suite, "testcase", classname=report.title, name="input")
        _add(case, "error", report.error, message=report.error)
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in counted.items():
        suite.set(name, str(len(list(suite.iter(tag)))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    clean = {name: _FORBIDDEN.sub("\ufffd", each) for name, each in attributes.items()}
    element = ElementTree.SubElement(parent, tag, clean)
    element.text = _FORBIDDEN.sub("\ufffd", text) or None
    return element
