"""Search resources, display one with its findings, and report a fault."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curation.forms.answers import ReportForm
from curation.models import Finding, Project
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation import resources
from curation.presentation.external_links import list_external_links
from curation.presentation.resource_search import disambiguate_names, match_resources
from curation.presentation.term_display import display_terms
from curation.presentation.term_options import TermOption, describe_options
from curation.presentation.view_facts import locate_owner
from curation.services.common import storage
from curation.services.findings import queries
from curation.templatetags.curation_tags import build_resource_url
from curation.views.display_helpers import (
    build_lines_with_status,
    get_editor_context,
    get_request_languages,
)
from detectors.graph.terms import TYPE

MAX_DISPLAYED_FINDINGS = 50


def show_resources(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    if project.snapshot and request.GET.get("term"):
        return _show_resource(request, project, request.GET["term"])
    text, results = request.GET.get("q", "").strip(), []
    if project.snapshot:
        graph, languages = storage.get_project_view(project).graph, get_request_languages(request)
        if text:
            matches = match_resources(graph, text, languages)
            results = describe_options(
                graph, [match.resource.term for match in matches], matches, languages
            )
        else:
            most_linked = resources.find_most_linked_resources(graph, languages)
            qualifiers = disambiguate_names(
                {resource.term: resource.text for resource in most_linked}
            )
            results = [
                TermOption(resource.term, resource.text, qualifiers[resource.term])
                for resource in most_linked
            ]
    is_fragment = request.headers.get("HX-Target") == "results"
    template = "resources/results.html" if is_fragment else "resources/search.html"
    return render(request, template, {"project": project, "text": text, "results": results})


def _show_resource(request: HttpRequest, project: Project, term: str) -> HttpResponse:
    view, languages = storage.get_project_view(project), get_request_languages(request)
    description = resources.describe_resource(view.graph, term, languages)
    if description is None:
        raise Http404("The latest snapshot does not mention that resource.")
    owner, _ = locate_owner(view, term, TYPE)
    # The view has moved the facts of a flattened node to its owner.
    if owner != term and not description.facts:
        return redirect(build_resource_url(project, owner))
    lines = build_lines_with_status(
        request, project, queries.list_subject_findings(project, term)[:MAX_DISPLAYED_FINDINGS]
    )
    context = {
        "project": project,
        "description": description,
        "links": list_external_links(view.graph, term, languages),
        "lines": [(line, status) for line, status in lines if status == Finding.Status.OPEN],
        "history": [(line, status) for line, status in lines if status != Finding.Status.OPEN],
    }
    return render(request, "resources/resource.html", context)


def report_fact(request: HttpRequest, slug: str) -> HttpResponse:
    """Report a wrong fact or, without `object`, a missing one, whose `predicate` is optional."""
    project = get_authorized_project(request, slug)
    editor_context = get_editor_context(request, project)
    subject, predicate, value = (
        request.GET.get(name, "") for name in ("subject", "predicate", "object")
    )
    required_terms = [subject, predicate] if predicate or value else [subject]
    graph = storage.get_project_view(project).graph
    if any(graph.id_of(term) is None for term in required_terms):
        raise Http404("The latest snapshot does not mention that fact.")
    data = request.POST if request.method == "POST" else None
    form = ReportForm(editor_context, subject, predicate, value, data)
    if finding := form.submit(project, get_request_user(request)):
        is_disputed = finding.status == Finding.Status.DISPUTED
        outcome = "Others have answered differently, so a curator will decide." * is_disputed
        if not (form.cleaned_data["text"].is_empty or finding.object):
            outcome += " The data has no entry that could hold the value, so it is in a comment."
        messages.success(request, f"Thank you. Your report is saved. {outcome.strip()}".strip())
        return redirect(build_resource_url(project, subject))
    displayed = display_terms(graph, (subject, predicate, value), editor_context.languages)
    fact = {
        "subject": displayed[subject],
        "predicate": displayed.get(predicate),
        "value": displayed.get(value),
    }
    return render(request, "resources/report.html", {"project": project, "form": form, **fact})


urlpatterns = [
    path("resources/", show_resources, name="resource"),
    path("resources/report/", report_fact, name="report"),
]
