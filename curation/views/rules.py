"""The Rules page: a curator previews, writes, edits, approves and retires rules."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curation.forms.rules import RuleForm
from curation.models import Finding, Project, ProjectRule, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.common import storage
from curation.services.findings import counts
from curation.services.rules import constraints, editing, lifecycle
from curation.views.display_helpers import (
    build_finding_lines,
    get_display_terms,
    get_editor_context,
)
from curation.views.pagination import get_page
from detectors import rules as library
from detectors.graph.property_paths import is_path
from detectors.graph.term_lookup import get_values
from detectors.rules.regex_timeouts import get_regex_timeout_error
from detectors.shacl.export import write_shapes
from detectors.view.resource_view import find_used_aliases

if TYPE_CHECKING:
    import pandas as pd

TABS = {
    "proposed": [ProjectRule.State.PROPOSED],
    "active": list(ProjectRule.ENFORCED),
    "retired": [ProjectRule.State.RETIRED],
}
MESSAGE_BY_ACTION = {
    "approve": "Approved. Runs enforce it, and the exported shapes report it as a violation.",
    "retire": "Retired. Runs no longer enforce it, and its findings sink in the queue.",
    "reopen": "The verdicts decide this rule's state again.",
}
VERDICT_PAGE_SIZE = 10
MAX_DISPLAYED_EXCEPTIONS = 50
MAX_DISPLAYED_VALUES = 5


def _get_authorized_rule(request: HttpRequest, slug: str, key: str) -> ProjectRule:
    return lifecycle.get_rule(get_authorized_project(request, slug, Role.CURATOR), key)


def list_rules(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    lifecycle.refresh_rule_states(project)
    text = request.GET.get("q", "").replace("\0", "").strip()
    matching = project.rules.filter(sentence__icontains=text)
    tabs = {name: matching.filter(state__in=states) for name, states in TABS.items()}
    tab = request.GET.get("state", "")
    tab = tab if tab in TABS else "proposed"
    page = get_page(request, editing.order_by_priority(tabs[tab]))
    finding_counts = counts.count_by_rule(project, [row.key for row in page])
    context = {
        "project": project,
        "tab": tab,
        "tabs": {name: rows.count() for name, rows in tabs.items()},
        "text": text,
        "page": page,
        "rows": [(row, finding_counts[row.key]) for row in page],
        # Two properties can have one name, and then only the IRI tells their rules apart.
        "repeated_sentences": [
            sentence
            for sentence, count in Counter(row.sentence for row in page).items()
            if count > 1
        ],
        "enforced_conflicts": editing.find_enforced_conflicts(project),
    }
    return render(request, "rules/list.html", context)


def _build_preview_context(
    request: HttpRequest, project: Project, rule: library.Rule, replaced: ProjectRule | None
) -> dict[str, Any]:
    """Return the context of rules/preview.html for `rule`, as an edit of `replaced`."""
    if timeout_error := get_regex_timeout_error(storage.get_project_graph(project), rule):
        return {"errors": [timeout_error], "conflicts": []}
    effect = editing.preview_rule(project, rule, replaced)
    examples = _build_violation_rows(request, project, effect.preview.examples)
    return vars(effect) | {"examples": examples}


def _build_violation_rows(
    request: HttpRequest, project: Project, violations: pd.DataFrame
) -> list[dict[str, object]]:
    """Return a row for each violation. One about a whole property shows its current values."""
    columns = violations[["kind", "subject", "predicate", "object"]]
    facts = list(columns.itertuples(index=False, name=None))
    pairs = [(subject, predicate) for _, subject, predicate, _ in facts]
    values = get_values(storage.get_project_graph(project), pairs)
    if path_pairs := [pair for pair in pairs if is_path(pair[1])]:
        values |= get_values(storage.get_project_view(project).graph, path_pairs)
    rows = [
        (subject, [value], kind == Finding.Kind.MISSING)
        if value
        else (subject, values[subject, predicate], False)
        for kind, subject, predicate, value in facts
    ]
    return _build_fact_rows(request, project, rows)


def _build_fact_rows(
    request: HttpRequest, project: Project, rows: Sequence[tuple[str, list[str], bool]]
) -> list[dict[str, object]]:
    """Return the rows of rules/facts.html, from (resource, values, whether they are missing)."""
    terms = [
        term for subject, values, _ in rows for term in (subject, *values[:MAX_DISPLAYED_VALUES])
    ]
    displayed = get_display_terms(request, project, terms)
    return [
        {
            "subject": displayed[subject],
            "displayed_values": [displayed[value] for value in values[:MAX_DISPLAYED_VALUES]],
            "more_count": max(len(values) - MAX_DISPLAYED_VALUES, 0),
            "is_missing": is_missing,
        }
        for subject, values, is_missing in rows
    ]


def show_rule(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    row = _get_authorized_rule(request, slug, key)
    project, constraint = row.project, constraints.get_rule_constraint(row)
    page = get_page(request, lifecycle.get_supporting_verdicts(row), VERDICT_PAGE_SIZE)
    is_missing = isinstance(row.rule, library.RequiredValue | library.Implication)
    exemptions = [
        (exemption.resource, list(exemption.values), is_missing)
        for exemption in constraint.exceptions[:MAX_DISPLAYED_EXCEPTIONS]
    ]
    lines = build_finding_lines(request, project, (verdict.finding for verdict in page))
    context = {
        "project": project,
        "row": row,
        "page": page,
        "verdicts": list(zip(page, lines, strict=True)),
        "exceptions": _build_fact_rows(request, project, exemptions),
        "exception_count": len(constraint.exceptions),
        "counts": counts.count_by_rule(project, [row.key])[row.key],
        "latest_edit": lifecycle.find_latest_edits(project).get(row.key),
        "next_rule": editing.get_next_proposed_rule(row),
    }
    if project.snapshot:
        context |= _build_preview_context(request, project, row.rule, row)
    return render(request, "rules/rule.html", context)


def list_violations(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    """List the resources that the rule flags, including those that no finding is about."""
    from detectors.rules.evaluation import RuleEvaluation

    row = _get_authorized_rule(request, slug, key)
    constraint = editing.build_constraint(row.project, row.rule)
    evaluation = RuleEvaluation(storage.get_project_graph(row.project), [constraint])
    _, flagged_count, _ = evaluation.count_by_rule()[row.rule.id]
    page = get_page(request, range(flagged_count))
    resources = range(max(page.start_index() - 1, 0), page.end_index())
    facts = _build_violation_rows(
        request, row.project, evaluation.to_dataframe(resources=resources)
    )
    context = {"project": row.project, "row": row, "page": page, "facts": facts}
    return render(request, "rules/violations.html", context)


def show_rule_shape(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    row = _get_authorized_rule(request, slug, key)
    export = write_shapes(
        storage.get_project_graph(row.project), [constraints.get_rule_constraint(row)]
    )
    return render(request, "rules/shape.html", {"turtle": export.turtle})


def edit_rule(request: HttpRequest, slug: str, key: str | None = None) -> HttpResponse:
    """Write a rule, or edit the rule `key`. Every request previews it, and only Save stores it."""
    row = _get_authorized_rule(request, slug, key) if key else None
    project = row.project if row else get_authorized_project(request, slug, Role.CURATOR)
    if not project.snapshot:
        return redirect("rules", slug)
    graph, original = storage.get_project_graph(project), row.rule if row else None
    aliases = find_used_aliases(graph, project.view_options)
    form = RuleForm(get_editor_context(request, project), request.POST or None, original, aliases)
    rule = form.rule if form.is_valid() else None if form.is_bound else original
    # A live preview can carry the name of a button whose click was held back.
    is_saving = "save" in request.POST and "HX-Request" not in request.headers
    if rule and is_saving and not get_regex_timeout_error(graph, rule):
        saved = editing.save_rule(project, get_request_user(request), rule, row)
        messages.success(request, MESSAGE_BY_ACTION["approve"])
        return redirect("rule", slug, saved.key)
    context: dict[str, Any] = {"project": project, "row": row, "form": form}
    context["errors"] = form.non_field_errors()
    if not is_saving:
        # An empty field is no mistake while the curator is still typing.
        form.errors.clear()
    if rule:
        context |= _build_preview_context(request, project, rule, row)
    is_preview_request = request.headers.get("HX-Target") == "preview"
    return render(request, f"rules/{'draft' if is_preview_request else 'form'}.html", context)


@require_POST
def decide_rule(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    row = _get_authorized_rule(request, slug, key)
    if (action := request.POST.get("action", "")) not in MESSAGE_BY_ACTION:
        raise Http404
    editing.decide_rule(row, get_request_user(request), action)
    messages.success(request, MESSAGE_BY_ACTION[action])
    return redirect("rule", slug, key)


urlpatterns = [
    path("rules/", list_rules, name="rules"),
    path("rules/new/", edit_rule, name="write-rule"),
    path("rules/<slug:key>/", show_rule, name="rule"),
    path("rules/<slug:key>/violations/", list_violations, name="rule-violations"),
    path("rules/<slug:key>/shape/", show_rule_shape, name="rule-shape"),
    path("rules/<slug:key>/edit/", edit_rule, name="edit-rule"),
    path("rules/<slug:key>/decide/", decide_rule, name="decide-rule"),
]
