"""Collects every text that the source words through a catalogue."""

import ast
from pathlib import Path

import jinja2
from jinja2 import nodes

from nitpicker import FindingState, Severity
from nitpicker.domain.analysis.catalogue import PHRASES, RULES
from nitpicker.domain.analysis.stored import MAIN_CONTENTS_COLUMNS
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.changes.wording import HARM_MESSAGES
from nitpicker.domain.reporting.results import NOTES
from nitpicker.domain.reporting.tables import TABLES
from nitpicker.domain.reporting.targets import Condition
from tests.support.memory import World, report_of

ROOT = Path(__file__).parents[2]


def messages():
    """Return each English text, with its plural form or None."""
    found = {}
    for layer in ("domain", "application", "adapters"):
        for file in sorted((ROOT / layer).rglob("*.py")):
            calls = (
                n for n in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(n, ast.Call)
            )
            found |= _of_calls((ast.unparse(call.func), call.args) for call in calls)
        for file in sorted((ROOT / layer).rglob("*.jinja")):
            calls = jinja2.Environment().parse(file.read_text("utf-8")).find_all(nodes.Call)
            found |= _of_calls((_name_of(call.node), call.args) for call in calls)
    return dict.fromkeys(_terms()) | found


def _name_of(node):
    if isinstance(node, nodes.Getattr):
        return f"{_name_of(node.node)}.{node.attr}"
    return getattr(node, "name", "")


def _of_calls(calls):
    for name, arguments in calls:
        texts = [a.value for a in arguments[:2] if isinstance(a, ast.Constant | nodes.Const)]
        if texts and name in ("_", "_.term", "_.plural", "report.words"):
            yield texts[0], texts[1] if name == "_.plural" else None


def _terms():
    """The texts that are defined as data. A column that HTML names stays as it is."""
    yield from (*PHRASES, *NOTES, *HARM_MESSAGES.values())
    for rule in RULES.values():
        yield from (*rule.messages, rule.why, rule.fix)
    for kind in (Severity, FindingState, RunMode, Condition):
        yield from (member.value for member in kind)
    yield from (
        *MAIN_CONTENTS_COLUMNS.values(),
        "Table count (note)",
        "axe (note)",
    )
    report = report_of(World({"/": "<title>Home</title>"}).crawl())
    for table in (make(report) for make in TABLES.values()):
        yield from (name for name in (table.title, *table.columns) if name[0].isupper())
