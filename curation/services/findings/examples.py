"""Select the best example of each kind of result, for the Overview."""

from collections import Counter
from dataclasses import dataclass

from curation.models import Finding, Project, ProjectRule
from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import load_findings
from curation.services.findings.search import FindingQuery
from curation.services.rules import editing
from detectors.base import DECISION_THRESHOLD
from detectors.graph.terms import TYPE


@dataclass(frozen=True)
class Examples:
    """The likeliest open finding of each detector, and the likeliest category suggestion.

    `open_counts` holds the number of likely open findings of each detector.
    """

    by_detector: dict[str, Finding]
    suggestion: Finding | None
    open_counts: Counter[str]


def select_examples(project: Project) -> Examples:
    """Prefer a single fact that one detector alone found, and a category to a type."""
    likely_open = FindingFilter(status=Finding.Status.OPEN, min_score=DECISION_THRESHOLD)
    rows = FindingQuery(project, likely_open).fetch_rows(
        """
        SELECT detector_names, count(*), arg_max((source_row, row_pk), score) FROM matches
        GROUP BY detector_names, is_category, is_category AND predicate = $type
        ORDER BY is_category, length(string_split(detector_names, ' ')), max(score) DESC
        """,
        {"type": TYPE},
    )
    open_counts: Counter[str] = Counter()
    for detector_names, count, _ in rows:
        open_counts.update(dict.fromkeys(detector_names.split(), count))
    findings = load_findings(project, [reference for _, _, reference in rows])
    return Examples(
        by_detector={name: finding for finding in findings[::-1] for name in finding.detectors},
        suggestion=max(
            (finding for finding in findings if finding.is_category),
            key=lambda finding: (finding.predicate != TYPE, finding.score),
            default=None,
        ),
        open_counts=open_counts,
    )


def get_top_proposed_rule(project: Project) -> ProjectRule | None:
    """Return the proposed rule that is first on the Rules page."""
    return editing.order_by_priority(project.rules.filter(state=ProjectRule.State.PROPOSED)).first()
