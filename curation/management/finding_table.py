"""The table that `detect` prints."""

import sys

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from curation.management.base import replace_control_characters
from curation.presentation.term_display import display_terms
from detectors.base import MISSING
from detectors.pipeline.finding_locations import iter_located_findings
from detectors.pipeline.results import Findings
from detectors.view.resource_view import open_view

# A table is for reading. The other formats have no limit.
MAX_ROW_COUNT = 100
MAX_CELL_LENGTH = 120
_TERM_FIELDS = ("subject", "predicate", "object", "replacement", "owner", "path")


def print_finding_table(findings: Findings) -> None:
    """Print the best finding of each family with the family's size, and then a summary."""
    families = findings.results.list_families(findings.min_score, MAX_ROW_COUNT)
    terms = display_terms(
        open_view(findings.graph).graph,
        [row[field] for row in families for field in _TERM_FIELDS if row[field]],
    )
    headings = ("Resource", "Property", "Value", "Why", "Where")
    table = Table(
        "Score",
        Column("Count", justify="right"),
        *(Column(heading, overflow="fold") for heading in headings),
        box=box.SIMPLE_HEAD,
    )
    for row in iter_located_findings(findings.graph, families):
        values = (row[field] for field in ("object", "replacement") if row[field])
        value = " → ".join(terms[term].text[:MAX_CELL_LENGTH] for term in values)
        cells = (
            f"{row['score']:.2f}",
            f"{row['family_size']:,}",
            terms[row["owner"] or row["subject"]].text[:MAX_CELL_LENGTH],
            terms[row["path"] or row["predicate"]].property_name,
            f"(missing) {value}" if row["kind"] == MISSING else value,
            row["message"],
            f"{row['file']}:{row['line']}" if row["file"] else "",
        )
        table.add_row(*(Text(replace_control_characters(cell)) for cell in cells))
    if families:
        Console(width=None if sys.stdout.isatty() else 160).print(table)
    count = len(findings)
    summary = f"{count:,} finding{'s' * (count != 1)} in {findings.graph.triple_count:,} triples."
    if count > len(families):
        summary += (
            f" The table has the best one of {len(families)} kind{'s' * (len(families) != 1)};"
            " --format jsonl or csv lists all."
        )
    print(summary)
