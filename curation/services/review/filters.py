"""Filter the review queue by a class or a property."""

from functools import lru_cache

from django.contrib.auth.models import User

from curation.models import Project
from curation.services.findings.filters import FindingFilter
from curation.services.findings.search import ORDER_SQL, PREDICATE_GROUPS_SQL, FindingQuery
from detectors.base import DECISION_THRESHOLD

# Far more than get answered between two runs.
MAX_KEYS = 20_000
MAX_CLASS_CHOICES = 60
MAX_PROPERTY_CHOICES = 100


def count_pending_by_filter(project: Project, user: User) -> dict[str, dict[str, int]]:
    """Count the findings that wait for `user`, for the top terms of "predicate" and "of_class"."""
    query = FindingQuery(project, FindingFilter(user=user, pending=True))
    predicates = query.fetch_rows(f"""
        SELECT predicate, finding_count FROM {PREDICATE_GROUPS_SQL}
        ORDER BY finding_count DESC, predicate LIMIT {MAX_PROPERTY_CHOICES}
    """)
    classes = query.fetch_rows(f"""
        SELECT class_term.term, sum(finding_count)::INT AS total
        FROM (SELECT subject_text_id, count(*) AS finding_count FROM matches GROUP BY ALL)
        JOIN terms member ON hash(member.term) = subject_text_id JOIN instances ON s = member.id
        JOIN terms class_term ON class_term.id = class
        GROUP BY class_term.term ORDER BY total DESC, class_term.term LIMIT {MAX_CLASS_CHOICES}
    """)
    return {"predicate": dict(predicates), "of_class": dict(classes)}


def find_filtered_keys(project: Project, predicate: str, of_class: str) -> dict[str, None] | None:
    """Return the keys of the likely findings that match, best first, or None without a filter."""
    if not (predicate or of_class):
        return None
    if project.run is None:
        return {}
    return _query_filtered_keys(project, project.run.directory_name, predicate, of_class)


@lru_cache(maxsize=8)
def _query_filtered_keys(
    project: Project, run_name: str, predicate: str, of_class: str
) -> dict[str, None]:
    """Return the keys that were open when the run ended. `run_name` only keys the cache."""
    likely = FindingFilter(min_score=DECISION_THRESHOLD, predicate=predicate, of_class=of_class)
    rows = FindingQuery(project, likely).fetch_rows(f"""
        SELECT id FROM matches WHERE run_status = 'open' OR status IN ('open', 'disputed')
        ORDER BY {ORDER_SQL} LIMIT {MAX_KEYS}
    """)
    return dict.fromkeys(key for (key,) in rows)
