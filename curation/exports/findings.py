"""Export every finding that has a verdict, and every likely open one of the latest run."""

import heapq
from collections.abc import Iterator
from typing import BinaryIO

from curation.exports import Format, finding_formats
from curation.models import Finding, Project
from curation.services.common import storage
from detectors.base import DECISION_THRESHOLD
from detectors.pipeline.results import PUBLIC_FIELDS

FORMATS = {"jsonl": Format("jsonl", "application/jsonl"), "csv": Format("csv", "text/csv")}


def write(
    project: Project, output: BinaryIO, format: str, min_score: float = DECISION_THRESHOLD
) -> None:
    output.writelines(
        line.encode()
        for line in finding_formats.iter_lines(iter_records(project, min_score), format)
    )


def iter_records(
    project: Project, min_score: float = DECISION_THRESHOLD
) -> Iterator[finding_formats.Record]:
    """Return the findings in descending order of score, each with its current status."""
    rows = (
        project.findings.filter(verdict_count__gt=0)
        .select_related("deciding_verdict")
        .defer("reasons")
    )
    answered = [_build_record(finding) for finding in rows.order_by("-score", "key")]
    # The run may still hold a finding that was withdrawn since, such as an undone report.
    withdrawn_keys = project.findings.filter(is_current=False).values_list("key", flat=True)
    keys = {*withdrawn_keys, *(record["id"] for record in answered)}
    results = storage.get_project_results(project)
    reported = results.iter_rows(min_score, columns=PUBLIC_FIELDS) if results else iter(())
    unanswered = (row | {"status": "open"} for row in reported if row["id"] not in keys)
    return heapq.merge(answered, unanswered, key=lambda record: -record["score"])


def _build_record(finding: Finding) -> finding_formats.Record:
    record = {name: getattr(finding, name) for name in PUBLIC_FIELDS} | {"id": finding.key}
    if finding.deciding_verdict and finding.status == Finding.Status.ACCEPTED:
        added = finding.deciding_verdict.added
        record["replacement"] = added if added != finding.object else None
    return record
