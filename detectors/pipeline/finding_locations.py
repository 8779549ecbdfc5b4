"""Add the file and line to findings, and write them as SARIF."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from detectors.base import MISSING
from detectors.graph.store import Graph
from detectors.io.loader import get_source_files
from detectors.io.locations.lookup import Fact, locate_facts
from detectors.io.sarif import SarifResult, format_sarif
from detectors.pipeline.results import Findings

_RULE_DESCRIPTIONS = {"wrong": "A fact is probably wrong.", MISSING: "A fact is probably missing."}


def iter_located_findings(
    graph: Graph, findings: Iterable[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Yield `findings`, which are iterated twice, with a `file` and a `line` that may be None."""
    locations = locate_facts(get_source_files(graph), map(_get_fact, findings))
    for finding in findings:
        file, line = locations.get(_get_fact(finding), (None, None))
        yield {**finding, "file": file, "line": line}


def _get_fact(finding: Mapping[str, Any]) -> Fact:
    if finding["kind"] == MISSING:
        return Fact(finding["subject"])
    return Fact(finding["subject"], finding["predicate"], finding["object"])


def format_findings_sarif(findings: Findings, warnings: Sequence[str]) -> str:
    """Return a SARIF log of `findings`. They are probable errors, so each is a warning."""
    results = (
        SarifResult(
            rule_id=record["kind"],
            rule_description=_RULE_DESCRIPTIONS[record["kind"]],
            level="warning",
            message=record["message"],
            resource=record["subject"],
            identity=record["id"],
            record=record,
        )
        for record in iter_located_findings(findings.graph, findings)
    )
    notes = [f"{name}: {note}" for name, notes in findings.notes.items() for note in notes]
    failures = [f"{name}: {error}" for name, error in findings.failures.items()]
    return format_sarif(results, [*warnings, *notes], failures)
