"""The Categories page: definitions, suggested members, and the lattice around each category."""

import re
from collections.abc import Collection
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.text import Truncator
from django_htmx.http import trigger_client_event

from curation.models import Answer, Finding, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation.resource_summaries import summarize_resources
from curation.services.bulk import decisions
from curation.services.categories import definitions as category_definitions
from curation.services.categories import members
from curation.services.categories.members import Category, CategorySummary
from curation.services.common import storage
from curation.views.display_helpers import get_display_terms, get_request_languages
from curation.views.pagination import get_page
from detectors.errors import InputError
from detectors.rules import HasValue

TABS = {"suggestions": "With suggestions", "definitions": "Definitions", "kinds": "Kinds"}
# As many as one can read before answering for them all.
MAX_DISPLAYED_SUGGESTIONS = 40
# The list of findings has them all.
MAX_DISPLAYED_DECISIONS = 100
MAX_SUMMARY_LENGTH = 190
MESSAGE_BY_RULE_STATE = {
    "approved": "Approved. The next run enforces it, and the exported shapes include it.",
    "retired": "Rejected. It will not be enforced.",
}


def _build_category_url(project: Project, category: Category, name: str = "category") -> str:
    return f"{reverse(name, args=[project.slug])}?{urlencode(category._asdict())}"


def _get_requested_category(request: HttpRequest, project: Project) -> Category:
    return members.get_category(
        project, request.GET.get("predicate", ""), request.GET.get("term", "")
    )


def list_categories(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    if project.run is None:
        return render(request, "categories/list.html", {"project": project})
    tab = request.GET["tab"] if request.GET.get("tab") in TABS else "suggestions"
    summaries = {summary.category: summary for summary in members.list_category_summaries(project)}
    sizes = members.get_class_sizes(project)
    categories_by_tab: dict[str, Collection[Category]] = {
        "suggestions": summaries,
        "definitions": category_definitions.get_definitions(project),
        "kinds": sizes,
    }
    page = get_page(
        request, members.filter_by_name(project, categories_by_tab[tab], request.GET.get("q", ""))
    )
    rows = _build_category_rows(request, project, list(page), summaries, sizes)
    tabs = [(key, label, len(categories_by_tab[key])) for key, label in TABS.items()]
    context = {"project": project, "tab": tab, "tabs": tabs, "page": page, "rows": rows}
    return render(request, "categories/list.html", context)


def _build_category_rows(
    request: HttpRequest,
    project: Project,
    categories: list[Category],
    summaries: dict[Category, CategorySummary],
    sizes: dict[Category, int],
) -> list[dict[str, Any]]:
    likeliest = {
        category: summaries[category].likeliest if category in summaries else []
        for category in categories
    }
    terms = get_display_terms(
        request,
        project,
        (
            name_term
            for category in categories
            for name_term in (category.term, *likeliest[category])
        ),
    )
    definitions = category_definitions.get_definition_proposals(project, categories)
    return [
        {
            "name": terms[category.term].text,
            "url": _build_category_url(project, category),
            "size": sizes.get(category),
            "definition": definitions.get(category),
            "summary": summaries.get(category),
            "likeliest": [terms[term].text for term in likeliest[category]],
        }
        for category in categories
    ]


def show_category(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    category = _get_requested_category(request, project)
    if request.method == "POST":
        return _handle_decision(request, project, category)
    context = _build_decision_context(request, project, category) | {
        "size": members.count_members(project, category),
        "url": _build_category_url(project, category),
        "lattice_url": _build_category_url(project, category, "category-lattice"),
    }
    return render(request, "categories/category.html", context)


def _handle_decision(request: HttpRequest, project: Project, category: Category) -> HttpResponse:
    if "HX-Request" not in request.headers:
        messages.success(request, _apply_decision(request, project, category))
        return redirect(_build_category_url(project, category))
    try:
        result = {"announcement": _apply_decision(request, project, category)}
    except InputError as error:
        # Shown above a fresh list, since another curator has probably been quicker.
        result = {"error": str(error)}
    context = _build_decision_context(request, project, category) | result
    # The lattice reloads on this event.
    return trigger_client_event(
        render(request, "categories/work.html", context), "category-decided"
    )


def _apply_decision(request: HttpRequest, project: Project, category: Category) -> str:
    """Perform the action of the pressed button, and return its confirmation message."""
    form, user = request.POST, get_request_user(request)
    if form.get("undo", "").isdecimal():
        decisions.undo_decision(
            get_object_or_404(project.group_decisions, pk=form["undo"][:18]), user
        )
        return "The decision is undone."
    for action in category_definitions.RULE_ACTIONS.keys() & form.keys():
        row = category_definitions.decide_category_rule(
            project, user, category, form[action], action
        )
        return MESSAGE_BY_RULE_STATE.get(row.state, "It is a suggestion again.")
    answer = Answer.ACCEPT if "add" in form else Answer.REJECT
    selection = form.get("add") or form.get("skip", "")
    keys = form.getlist(selection) if selection in ("ticked", "likely", "shown") else [selection]
    decision = members.decide_members(project, user, category, keys, answer)
    return f"{decision.title}: {decision.size:,}."


def _build_decision_context(
    request: HttpRequest, project: Project, category: Category
) -> dict[str, Any]:
    """Return the context of categories/work.html, the part that decisions change."""
    suggestions = members.list_suggestions(project, category)
    displayed = suggestions[:MAX_DISPLAYED_SUGGESTIONS]
    subjects = [suggestion.resource for suggestion in displayed]
    terms = get_display_terms(request, project, [category.term, *subjects])
    summaries = summarize_resources(
        storage.get_project_view(project).graph, subjects, get_request_languages(request)
    )
    next_category = members.get_next_category(project, category)
    name = terms[category.term].text
    return {
        "project": project,
        "name": name,
        "definition": category_definitions.get_definition_proposals(project, [category]).get(
            category
        ),
        "open": len(suggestions),
        "likely": sum(suggestion.likely for suggestion in displayed),
        "suggestions": [
            (
                suggestion,
                terms[suggestion.resource],
                _split_on_name_tokens(summaries.get(suggestion.resource, ""), name),
            )
            for suggestion in displayed
        ],
        **_build_decided_context(request, project, category),
        "profile": category_definitions.build_proposals(
            project, category_definitions.get_class_profile(project, category)
        ),
        "next_url": _build_category_url(project, next_category) if next_category else None,
    }


def _split_on_name_tokens(text: str, name: str) -> list[str]:
    """Split `text` so that every second part is a word of `name`, to be highlighted."""
    text = Truncator(text).chars(MAX_SUMMARY_LENGTH)
    pattern = "|".join(re.findall(r"\w{4,}", name))
    return re.split(rf"(?i)\b({pattern})\b", text) if pattern else [text]


def _build_decided_context(
    request: HttpRequest, project: Project, category: Category
) -> dict[str, Any]:
    """Return the latest decisions on members, each with its findings, and the totals."""
    settled = members.list_settled_suggestions(project, category)
    groups = [list(findings) for _, findings in groupby(settled, _get_decision_key)]
    listed = [findings[:MAX_DISPLAYED_SUGGESTIONS] for findings in groups[:MAX_DISPLAYED_DECISIONS]]
    subjects = (finding.view_subject for findings in listed for finding in findings)
    names = get_display_terms(request, project, subjects)
    added_count = sum(finding.status == Finding.Status.ACCEPTED for finding in settled)
    # A class can be stated with several type properties.
    predicates = {finding.view_predicate for finding in settled}
    predicate = predicates.pop() if len(predicates) == 1 else ""
    filters = {
        "kind": Finding.Kind.MISSING,
        "predicate": predicate,
        "object": category.term,
    }
    return {
        "decisions": [
            {
                "first_finding": findings[0],
                "members": [(finding, names[finding.view_subject]) for finding in findings],
                "more_count": len(group) - len(findings),
            }
            for findings, group in zip(listed, groups, strict=False)
        ],
        "added_count": added_count,
        "rejected_count": len(settled) - added_count,
        "findings_url": f"{reverse('findings', args=[project.slug])}?{urlencode(filters)}",
    }


def _get_decision_key(finding: Finding) -> int | str:
    """Return a key that the findings of one group decision share."""
    return (finding.deciding_verdict and finding.deciding_verdict.group_id) or finding.key


def show_lattice(request: HttpRequest, slug: str) -> HttpResponse:
    from curation.presentation import lattice

    project = get_authorized_project(request, slug, Role.CURATOR)
    category = _get_requested_category(request, project)
    suggestions = members.list_suggestions(project, category)[:MAX_DISPLAYED_SUGGESTIONS]
    concepts = category_definitions.build_lattice(project, category, suggestions)
    nodes = lattice.build_lattice_nodes(
        storage.get_project_view(project).graph,
        concepts,
        HasValue(*category),
        [suggestion.resource for suggestion in suggestions],
    )
    context = {
        "project": project,
        "nodes": nodes,
        "figure": nodes and lattice.build_lattice_figure(nodes),
    }
    return render(request, "categories/lattice.html", context)


urlpatterns = [
    path("categories/", list_categories, name="categories"),
    path("categories/category/", show_category, name="category"),
    path("categories/category/lattice/", show_lattice, name="category-lattice"),
]
