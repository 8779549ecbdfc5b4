"""The list of findings, with its search and filters."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curation.forms.findings import FindingFilterForm
from curation.models import Finding, Project
from curation.permissions import get_authorized_project, get_request_user
from curation.services.findings import counts
from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import FindingList
from curation.views.display_helpers import build_lines_with_status, get_display_terms
from curation.views.pagination import get_page
from detectors.errors import InputError

# The fields that `FindingFilter` shares with the selection of a group decision.
GROUP_FILTER_NAMES = ("rule", "predicate", "text", "kind", "detector", "change")


def list_findings(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    form = FindingFilterForm(project, request.GET)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise InputError(f"The filter “{name}” is not valid. {errors[0]}")
    context = _build_results_context(request, project, form.build_filter(get_request_user(request)))
    is_fragment = request.headers.get("HX-Target") == "results"
    template_name = "findings/results.html" if is_fragment else "findings/list.html"
    return render(request, template_name, context | {"project": project, "form": form})


def _build_results_context(
    request: HttpRequest, project: Project, finding_filter: FindingFilter
) -> dict[str, Any]:
    page = get_page(request, FindingList(project, finding_filter))
    rule_key = finding_filter.rule
    terms = get_display_terms(request, project, [finding_filter.predicate, finding_filter.object])
    context = {
        "filter": finding_filter,
        "page": page,
        "lines": build_lines_with_status(request, project, page),
        "rule": project.rules.filter(key=rule_key).first() if rule_key else None,
        "predicate": terms.get(finding_filter.predicate),
        "object": terms.get(finding_filter.object),
    }
    if any(finding.status == Finding.Status.OPEN for finding in page):
        context["group_query"] = _build_group_query(finding_filter)
    if finding_filter.status and not page:
        any_status = replace(finding_filter, status="", min_score=None)
        context["any_status_count"] = counts.count_findings(project, any_status)
    return context


def _build_group_query(finding_filter: FindingFilter) -> str:
    """Return the query string of the group of the list's open findings, or "" if it has none."""
    values = {name: value for name in GROUP_FILTER_NAMES if (value := vars(finding_filter)[name])}
    if (
        not values
        or finding_filter.object
        or finding_filter.pending
        or finding_filter.found_in_latest_run
    ):
        return ""
    if finding_filter.snapshot:
        values["snapshot"] = finding_filter.snapshot
    return urlencode(values | {"min_score": finding_filter.min_score or 0})


urlpatterns = [path("findings/", list_findings, name="findings")]
