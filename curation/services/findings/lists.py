"""Page through the findings that match a filter."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from curation.models import Finding, Project
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.findings import synchronization
from curation.services.findings.filters import FindingFilter
from curation.services.findings.search import ORDER_SQL, FindingQuery


class FindingList(Sequence[Finding]):
    """The findings that match a filter and the SQL `condition`, in descending order of score.

    Only the slice that is read is loaded. A finding without a row is an unsaved instance:
    `queries.get_finding` stores it.
    """

    def __init__(
        self, project: Project, finding_filter: FindingFilter, condition: str = "true"
    ) -> None:
        self._project = project
        sql = f"SELECT score, source_row, row_pk FROM matches WHERE {condition}"
        query = FindingQuery(project, finding_filter)
        self._matches = query.fetch_arrow(sql) if project.snapshot else []

    def __len__(self) -> int:
        return len(self._matches)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | list[Finding]:
        positions = range(len(self))[index]
        if isinstance(positions, int):
            return self[positions : positions + 1][0]
        if not positions:
            return []
        references = storage.get_project_graph(self._project).fetch_rows(
            f"SELECT source_row, row_pk FROM matches ORDER BY {ORDER_SQL} LIMIT ? OFFSET ?",
            [len(positions), positions.start],
            matches=self._matches,
        )
        return load_findings(self._project, references)


def load_findings(project: Project, references: Sequence[tuple[Any, ...]]) -> list[Finding]:
    """Return the finding for each (source_row, row_pk) of `references`, in the same order."""
    results = storage.get_project_results(project)
    source_rows = [source_row for source_row, row_pk in references if row_pk is None]
    records = results.read_rows(source_rows) if results else []
    by_source_row = dict(
        zip(source_rows, synchronization.build_findings(project, records), strict=True)
    )
    stored = project.findings.in_bulk([row_pk for _, row_pk in references if row_pk])
    # A finding may have got its row after the index was built.
    by_key = {
        finding.key: finding
        for batch in iter_batches(records)
        for finding in project.findings.filter(key__in=[record["id"] for record in batch])
    }
    findings = (stored.get(row_pk) or by_source_row.get(row) for row, row_pk in references)
    # A run that is being published may have deleted a row.
    return [by_key.get(finding.key, finding) for finding in findings if finding]
