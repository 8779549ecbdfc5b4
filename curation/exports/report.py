"""Export the state of a project as one self-contained HTML file."""

from itertools import islice
from typing import BinaryIO

from django.template.loader import render_to_string

from curation.exports import Format, findings
from curation.exports.finding_formats import Record
from curation.models import Finding, Project
from curation.presentation.term_display import display_terms
from curation.services import statistics
from curation.services.common import storage
from curation.services.rules import constraints

FORMATS = {"html": Format("html", "text/html")}
# A report is for reading. The findings export has them all.
MAX_LISTED_COUNT = 200
TERM_FIELDS = ("subject", "predicate", "object", "replacement", "owner", "path")


def write(project: Project, output: BinaryIO, format: str) -> None:
    totals = statistics.get_project_statistics(project)
    rules = [row for row, _ in constraints.list_general_constraints(project)]
    context = {
        "project": project,
        "totals": totals,
        "runs": statistics.get_run_statistics(project)[-MAX_LISTED_COUNT:],
        "detectors": statistics.get_detector_statistics(project),
        "rules": sorted(rules, key=lambda row: -row.violation_count)[:MAX_LISTED_COUNT],
        "rule_count": len(rules),
        "sections": [
            (
                "Confirmed errors",
                totals.accepted,
                _list_top_findings(project, Finding.Status.ACCEPTED),
            ),
            ("Open findings", totals.open, _list_top_findings(project, Finding.Status.OPEN)),
        ],
    }
    output.write(render_to_string("exports/report.html", context).encode())


def _list_top_findings(project: Project, status: str) -> list[Record]:
    records = list(
        islice(
            (row for row in findings.iter_records(project) if row["status"] == status),
            MAX_LISTED_COUNT,
        )
    )
    terms = [record[name] for record in records for name in TERM_FIELDS if record[name]]
    displayed = display_terms(storage.get_project_view(project).graph, terms)
    return [
        record | {name: displayed.get(record[name]) for name in TERM_FIELDS} for record in records
    ]
