"""The Overview: the next step, what the latest run found, and the progress of the review."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curation.models import Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services import statistics
from curation.services.findings.examples import get_top_proposed_rule, select_examples
from curation.services.review import queue
from curation.views.display_helpers import FindingLine, build_finding_lines
from curation.views.jobs import get_job_context
from detectors.registry import list_detectors

MAX_DISPLAYED_RUNS = 8


class DetectorRow(NamedTuple):
    name: str
    description: str
    open_count: int
    example: FindingLine | None
    outcomes: statistics.DetectorStatistics | None


def show_overview(request: HttpRequest, slug: str) -> HttpResponse:
    project, user = get_authorized_project(request, slug), get_request_user(request)
    context = get_job_context(project)
    if project.run:
        context |= _build_example_context(request, project) | {
            "progress": queue.get_review_progress(project, user),
            "totals": statistics.get_project_statistics(project, user),
            "runs": statistics.get_run_statistics(project, user)[::-1][:MAX_DISPLAYED_RUNS],
        }
        if project.has_role(user, Role.CURATOR):
            context["proposed_rule"] = get_top_proposed_rule(project)
    return render(request, "projects/overview.html", context)


def _build_example_context(request: HttpRequest, project: Project) -> dict[str, Any]:
    examples = select_examples(project)
    findings = [*examples.by_detector.values(), *filter(None, [examples.suggestion])]
    lines = build_finding_lines(request, project, findings)
    line_by_detector = dict(zip(examples.by_detector, lines, strict=False))
    outcomes = statistics.get_detector_statistics(project, get_request_user(request))
    outcomes_by_detector = {entry.name: entry for entry in outcomes}
    rows = [
        DetectorRow(
            detector.name,
            detector.description,
            examples.open_counts[detector.name],
            line_by_detector.get(detector.name),
            outcomes_by_detector.get(detector.name),
        )
        for detector in list_detectors()
    ]
    return {"detectors": rows, "suggestion": lines[-1] if examples.suggestion else None}


urlpatterns = [path("", show_overview, name="overview")]
