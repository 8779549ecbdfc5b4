"""List categories and their suggested members, and record curators' decisions on those."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Q, QuerySet

from curation.models import Answer, Finding, GroupDecision, Project, ProjectRule
from curation.services.bulk import decisions
from curation.services.common import storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import queries
from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import FindingList
from curation.services.findings.search import FindingQuery
from detectors import rules as library
from detectors.base import DECISION_THRESHOLD
from detectors.errors import InputError
from detectors.graph.store import quote_sql_string
from detectors.graph.term_lookup import build_namer
from detectors.graph.terms import TYPE
from detectors.view.resource_view import get_aliases

# Lower than the queue's threshold: in its category's list, a suggestion takes a second to judge.
MIN_SUGGESTION_SCORE = 0.2
OPEN_SUGGESTIONS = FindingFilter(
    status=Finding.Status.OPEN, is_category=True, min_score=MIN_SUGGESTION_SCORE
)


class Category(NamedTuple):
    """A value of a property or path of the resource view, whose types are all `rdf:type`."""

    predicate: str
    term: str


@dataclass(frozen=True)
class CategorySummary:
    """`expected` is the number of open suggestions that a curator will probably approve."""

    category: Category
    open: int
    likely: int
    expected: float
    likeliest: list[str]


@dataclass(frozen=True)
class Suggestion:
    """`resource` would become a member: the `subject`, or its owner."""

    key: str
    subject: str
    resource: str
    score: float
    message: str
    rule: str | None
    rule_id: str | None

    @property
    def likely(self) -> bool:
        return self.score >= DECISION_THRESHOLD


def get_category(project: Project, predicate: str, term: str) -> Category:
    predicate = TYPE if predicate in _get_type_predicates(project) else predicate
    category = Category(sanitize_for_database(predicate), sanitize_for_database(term))
    if project.run is None or None in map(storage.get_project_view(project).graph.id_of, category):
        raise ObjectDoesNotExist("The graph has no such category.")
    return category


def _get_type_predicates(project: Project) -> list[str]:
    """Return the predicates that the resource view reads as `rdf:type`."""
    aliases = get_aliases(project.view_options)
    return [TYPE, *(predicate for predicate, standard in aliases.items() if standard == TYPE)]


def _build_predicate_sql(project: Project) -> str:
    """Return the `Category.predicate` of a row of `matches`."""
    type_predicates = ", ".join(map(quote_sql_string, _get_type_predicates(project)))
    return f"coalesce(path, if(predicate IN ({type_predicates}), '{TYPE}', predicate))"


def _filter_suggestions(project: Project, category: Category) -> QuerySet[Finding]:
    """Return the rows that suggest a member of `category`."""
    is_type = category.predicate == TYPE
    predicates = _get_type_predicates(project) if is_type else [category.predicate]
    has_predicate = Q(path=None, predicate__in=predicates) | Q(path=category.predicate)
    return project.findings.filter(has_predicate, kind=Finding.Kind.MISSING, object=category.term)


def list_category_summaries(project: Project) -> list[CategorySummary]:
    """Return the categories with open suggestions, those with the surest ones first."""
    rows = FindingQuery(project, OPEN_SUGGESTIONS).fetch_rows(f"""
        SELECT {_build_predicate_sql(project)}, object, count(*),
            count(*) FILTER (score >= {DECISION_THRESHOLD}), sum(score),
            max_by(coalesce(owner, subject), score, 3)
        FROM matches WHERE object IS NOT NULL GROUP BY ALL ORDER BY sum(score ** 3) DESC, 1, 2
    """)
    return [CategorySummary(Category(predicate, term), *rest) for predicate, term, *rest in rows]


def get_class_sizes(project: Project) -> dict[Category, int]:
    """Return the number of instances of every class, in descending order."""
    rows = storage.get_project_view(project).graph.fetch_rows("""
        SELECT term, count(*) AS n FROM instances JOIN terms ON class = id WHERE kind = 'iri'
        GROUP BY term ORDER BY n DESC, term
    """)
    return {Category(TYPE, term): size for term, size in rows}


def filter_by_name(project: Project, categories: Iterable[Category], text: str) -> list[Category]:
    """Return the `categories` whose name contains every word of `text`."""
    candidates, query_words = list(categories), text.casefold().split()
    if not query_words:
        return candidates
    get_name = build_namer(
        storage.get_project_view(project).graph, (category.term for category in candidates)
    )
    return [
        category
        for category in candidates
        if all(word in get_name(category.term).casefold() for word in query_words)
    ]


def get_next_category(project: Project, category: Category) -> Category | None:
    """Return the category with suggestions after `category`, or else the first other one."""
    categories = [summary.category for summary in list_category_summaries(project)]
    index = categories.index(category) if category in categories else -1
    return next(
        (
            candidate
            for candidate in [*categories[index + 1 :], *categories]
            if candidate != category
        ),
        None,
    )


def count_members(project: Project, category: Category) -> int:
    from detectors.completion.fca.lattice import compute_extent

    return len(compute_extent(storage.get_project_view(project).graph, library.HasValue(*category)))


def list_suggestions(project: Project, category: Category) -> list[Suggestion]:
    """Return the open suggestions of `category`, in descending order of score."""
    condition = f"{_build_predicate_sql(project)} = {quote_sql_string(category.predicate)}"
    findings = list(
        FindingList(project, replace(OPEN_SUGGESTIONS, object=category.term), condition)
    )
    rules = project.rules.in_bulk({finding.rule_id for finding in findings} - {None})
    return [_build_suggestion(finding, rules.get(finding.rule_id)) for finding in findings]


def _build_suggestion(finding: Finding, rule: ProjectRule | None) -> Suggestion:
    # An enforced definition would give all its suggestions the same message: itself.
    evidence = (reason["message"] for reason in finding.reasons if reason["detector"] != "rules")
    return Suggestion(
        key=finding.key,
        subject=finding.subject,
        resource=finding.view_subject,
        score=finding.score,
        message=next(evidence, finding.message),
        rule=rule.definition if rule else None,
        rule_id=rule.key if rule else None,
    )


def decide_members(
    project: Project, user: User, category: Category, keys: Sequence[str], answer: str
) -> GroupDecision:
    """Accept or reject the suggestions with `keys`. An accepted one is a fix."""
    if not keys:
        raise InputError("Choose at least one suggested member.")
    findings = queries.get_findings(project, map(sanitize_for_database, keys))
    suggested_keys = set(_filter_suggestions(project, category).values_list("key", flat=True))
    if any(finding.key not in suggested_keys for finding in findings):
        raise InputError("Some of those are not suggested for this category.")
    name = storage.get_project_view(project).graph.get_display_name(category.term)
    title = f"{'Added to' if answer == Answer.ACCEPT else 'Not added to'} “{name}”"
    return decisions.decide_findings(
        project, user, [finding.key for finding in findings], answer, title=title
    )


def list_settled_suggestions(project: Project, category: Category) -> list[Finding]:
    """Return the settled suggestions of `category`, most recently decided first."""
    settled = _filter_suggestions(project, category).filter(status__in=Finding.SETTLED)
    return list(settled.select_related("deciding_verdict__user").order_by("-deciding_verdict_id"))
