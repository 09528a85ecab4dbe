"""A report as JUnit XML, in the form that CI servers read."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.domain.reporting.ci_cases import CiCase, cases_of
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.text import plain


class JunitWriter:
    """The ReportWriter for `.xml`."""

    def write(self, report: Report, output: Path) -> None:
        cases, suites = list(cases_of(report)), defaultdict(list)
        for case in cases:
            suites[plain(case.suite)].append(case)
        root = Element("testsuites", _counts(cases), name=plain(report.site))
        for name, members in suites.items():
            suite = SubElement(root, "testsuite", _counts(members), name=name)
            for case in members:
                element = SubElement(suite, "testcase", classname=name, name=plain(case.name))
                if case.verdict:
                    verdict = SubElement(element, case.verdict, message=plain(case.message))
                    # GitLab shows only the text.
                    verdict.text = plain(f"{case.message}\n{case.details}".strip())
                    if case.kind:
                        verdict.set("type", case.kind)
        indent(root)
        with atomic_write(output) as draft:
            ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _counts(cases: Sequence[CiCase]) -> dict[str, str]:
    verdicts = [case.verdict for case in cases]
    counts = {"failures": verdicts.count("failure"), "skipped": verdicts.count("skipped")}
    return {name: str(n) for name, n in {"tests": len(cases), "errors": 0, **counts}.items()}
