"""The History page: who decided what."""

from dataclasses import replace

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curation.models import Project, Role
from curation.permissions import get_authorized_project
from curation.services import history
from curation.views.display_helpers import FindingLine, build_finding_lines, get_display_terms
from curation.views.pagination import PAGE_SIZE


class OffsetForm(forms.Form):
    offset = forms.IntegerField(min_value=0, max_value=100_000)


def show_history(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    form = OffsetForm(request.GET)
    offset = form.cleaned_data["offset"] if form.is_valid() else 0
    events = history.list_events(project, limit=PAGE_SIZE + 1, offset=offset)
    context = {
        "project": project,
        "events": _pair_with_lines(request, project, events[:PAGE_SIZE]),
        "older": offset + PAGE_SIZE if len(events) > PAGE_SIZE else None,
    }
    return render(request, "history.html", context)


def _pair_with_lines(
    request: HttpRequest, project: Project, events: list[history.Event]
) -> list[tuple[history.Event, FindingLine | None]]:
    """Return each event with its finding, showing the verdict's change and not the suggestion."""
    findings = (event.finding for event in events if event.finding)
    lines = {line.finding: line for line in build_finding_lines(request, project, findings)}
    changed_terms = (term for event in events for term in (event.removed, event.added))
    displayed = get_display_terms(request, project, changed_terms)

    def build_line(event: history.Event) -> FindingLine | None:
        if event.finding is None:
            return None
        line = lines[event.finding]
        value = displayed[event.removed].text if event.removed else line.value
        is_replacement = event.added and event.added != event.finding.object
        replacement = displayed[event.added] if event.added and is_replacement else None
        return replace(line, value=value, replacement=replacement)

    return [(event, build_line(event)) for event in events]


urlpatterns = [path("history/", show_history, name="history")]
