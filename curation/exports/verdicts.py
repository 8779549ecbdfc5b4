"""The settled findings, as a table that `--verdicts` and the Data page read back."""

from datetime import datetime
from typing import BinaryIO

from curation.exports import Format
from curation.models import Finding, Project
from curation.services.common import decisions, storage
from curation.services.findings import labels
from detectors.learning.label_io import rows
from detectors.learning.label_io.table import iter_table_lines

FORMATS = {"tsv": Format("tsv", "text/tab-separated-values"), "csv": Format("csv", "text/csv")}
# By whether a verdict removes a value, and whether it adds one.
_FIX_NAMES = {
    (False, False): rows.NO_FIX,
    (False, True): rows.ADD,
    (True, False): rows.REMOVE,
    (True, True): rows.REPLACE,
}


def write(project: Project, out: BinaryIO, format: str) -> None:
    if format == "csv":
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        out.write("\ufeff".encode())
    graph = storage.get_project_graph(project) if project.snapshot else None
    out.writelines(line.encode() for line in iter_table_lines(_list_rows(project), graph, format))


def _list_rows(project: Project) -> list[rows.LabelRow]:
    """Return the rejected findings, then the accepted ones in the order that their fixes apply."""
    settled = labels.filter_settled_findings(project).select_related("deciding_verdict__user")
    findings = {finding.key: finding for finding in settled.defer(None).defer("reasons")}
    rejected = [item for item in findings.values() if item.status == Finding.Status.REJECTED]
    rejected.sort(key=lambda item: (item.subject, item.predicate, item.object or ""))
    return [
        *(_build_row(finding) for finding in rejected),
        *(
            _build_row(findings[decision.finding_id], decision.decided_at)
            for decision in decisions.list_decisions(project)
            # One may have been accepted between the two queries.
            if decision.finding_id in findings
        ),
    ]


def _build_row(finding: Finding, decided_at: datetime | None = None) -> rows.LabelRow:
    verdict, label = finding.deciding_verdict, labels.build_label(finding)
    assert verdict
    return rows.LabelRow(
        label,
        verdict.rater_name,
        (decided_at or verdict.created_at).isoformat(timespec="seconds"),
        fix=_FIX_NAMES[bool(verdict.removed), bool(verdict.added)] if label.accepted else "",
        picked=None if finding.object else verdict.removed,
        values=tuple(finding.values),
    )
