"""Select the open findings that belong to a group."""

from dataclasses import dataclass
from typing import Any

from curation.models import Finding, Project
from curation.services.bulk import decisions, regex_replacement
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import queries
from curation.services.findings.filters import FindingFilter
from curation.services.findings.search import FindingQuery
from curation.services.rules import lifecycle
from curation.services.runs import repairs
from detectors.base import DECISION_THRESHOLD
from detectors.errors import InputError
from detectors.graph.terms import is_iri

# Named as the fields of a Finding.
FINDING_COLUMNS = (
    *("kind", "subject", "predicate", "object", "values"),
    *("replacement", "score", "message", "cluster", "owner", "path"),
)
HAS_CORRECTION_SQL = "(replacement IS NOT NULL OR (kind = 'missing' AND object IS NOT NULL))"


@dataclass(frozen=True)
class FindingSelection:
    """A group of open findings. Each field that is set adds a condition.

    `like` is the id of a finding, and keeps those with the same cause. `matching` is a regular
    expression to find in the value. `corrected` asks for those with, or without, a correction.
    `repair` is the key of a repair that was induced from corrections.
    `text`, `kind`, `detector`, `change` and `snapshot` are as in `FindingFilter`.
    """

    rule: str = ""
    predicate: str = ""
    like: str = ""
    repair: str = ""
    matching: str = ""
    corrected: bool | None = None
    min_score: float | None = None
    text: str = ""
    kind: str = ""
    detector: str = ""
    change: str = ""
    snapshot: int | None = None

    def __post_init__(self) -> None:
        if self.predicate and not is_iri(self.predicate):
            raise InputError(
                f"predicate must be an IRI in angle brackets, got {self.predicate[:80]!r}."
            )

    @property
    def effective_min_score(self) -> float:
        """`min_score` or its default: 0 for a rule, whose violations are decided together."""
        if self.min_score is not None:
            return self.min_score
        return 0 if self.rule else DECISION_THRESHOLD

    @property
    def list_filters(self) -> list[str]:
        """The filters that came from the list of findings, as phrases."""
        phrases = (
            self.text and f"that mention “{self.text}”",
            self.kind and f"of the kind “{self.kind}”",
            self.detector and f"found by “{self.detector}”",
            self.change and f"that are “{self.change}”",
        )
        return [phrase for phrase in phrases if phrase]


def get_selection_title(project: Project, group: FindingSelection) -> str:
    if group.rule:
        title = lifecycle.get_rule(project, group.rule).sentence
    elif group.repair:
        title = repairs.get_repair_titles(project).get(group.repair, "A repair that was withdrawn")
    elif predicate := get_selection_predicate(project, group):
        title = f"Findings about “{storage.get_project_graph(project).get_display_name(predicate)}”"
    else:
        title = "Findings"
    if group.list_filters:
        title += f" (those {', '.join(group.list_filters)})"
    return f"{title} (values that match “{group.matching}”)" if group.matching else title


def get_selection_predicate(project: Project, group: FindingSelection) -> str:
    """Return the predicate of all findings in `group`, or "" if it can span several."""
    if group.rule:
        return lifecycle.get_rule(project, group.rule).rule.predicate
    return queries.get_finding(project, group.like).predicate if group.like else group.predicate


def find_selected_findings(project: Project, group: FindingSelection) -> list[Finding]:
    """Return the findings of `group`, unsaved. They are sorted by ID, a hash, so at random."""
    import pyarrow as pa

    names_group = group.rule or group.predicate or group.like or group.repair
    if not (names_group or group.matching or group.list_filters):
        raise InputError("Name a rule, a property, a finding or a pattern for the values.")
    query, conditions, params = _build_query(project, group)
    tables = {}
    # Last, so that the pattern is tried on as few values as possible.
    if group.matching and project.snapshot:
        sql = f"SELECT DISTINCT object FROM matches WHERE {' AND '.join(conditions)}"
        values = (value for (value,) in query.fetch_rows(sql, params) if value)
        graph = storage.get_project_graph(project)
        matched = regex_replacement.find_matching_terms(graph, values, group.matching)
        conditions.append("object IN (FROM matched)")
        tables["matched"] = pa.table({"term": pa.array(matched, pa.string())})
    columns = ", ".join(f'"{name}"' for name in FINDING_COLUMNS)
    sql = f"SELECT id, {columns} FROM matches WHERE {' AND '.join(conditions)} ORDER BY id"
    rows = query.fetch_rows(f"{sql} LIMIT {decisions.MAX_DECISION_SIZE}", params, **tables)
    findings = [
        Finding(key=key, **dict(zip(FINDING_COLUMNS, row, strict=True))) for key, *row in rows
    ]
    for finding in findings:
        finding.values = finding.values or []
    return findings


def _build_query(
    project: Project, group: FindingSelection
) -> tuple[FindingQuery, list[str], dict[str, Any]]:
    """Return the query for `group`, and further SQL conditions with their parameters."""
    finding_filter = FindingFilter(
        status=Finding.Status.OPEN,
        min_score=group.effective_min_score,
        rule=group.rule and lifecycle.get_rule(project, group.rule).key,
        predicate=group.predicate,
        text=group.text,
        kind=group.kind,
        detector=group.detector,
        change=group.change,
        snapshot=group.snapshot,
    )
    conditions = ["true"]
    params: dict[str, Any] = {}
    if group.like:
        example = queries.get_finding(project, group.like)
        conditions.append("[kind, predicate, coalesce(cluster, '')] = $cause")
        params["cause"] = [example.kind, example.predicate, example.cluster]
    if group.repair:
        conditions.append("cluster = $repair")
        params["repair"] = sanitize_for_database(group.repair)
    if group.corrected is not None:
        conditions.append(f"{HAS_CORRECTION_SQL} = $corrected")
        params["corrected"] = group.corrected
    return FindingQuery(project, finding_filter), conditions, params
