"""The Quality page: the graph's metrics and their trends."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curation.models import Role
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation.quality import build_metric_cards, get_example_terms
from curation.services.tasks import quality
from curation.views.display_helpers import get_display_terms
from curation.views.jobs import get_job_context


def show_quality(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    context = get_job_context(project)
    if assessments := quality.list_assessments(project):
        reports = quality.build_comparable_reports(assessments)
        latest = assessments[-1]
        terms = get_display_terms(
            request, project, get_example_terms(reports[latest.snapshot.number])
        )
        cards = build_metric_cards(reports, terms)
        context |= {
            "assessment": latest,
            "profile": latest.profile,
            "has_trend": any(card.trend for card in cards),
            "headings": {
                "Soundness": [card for card in cards if card.metric.better],
                "Shape": [card for card in cards if not card.metric.better],
            },
        }
    return render(request, "quality/quality.html", context)


@require_POST
def measure_quality(request: HttpRequest, slug: str) -> HttpResponse:
    dereference = "dereference" in request.POST
    project = get_authorized_project(request, slug, Role.ADMIN if dereference else Role.CURATOR)
    quality.start_assessment(project, get_request_user(request), dereference=dereference)
    return redirect("quality", slug)


urlpatterns = [
    path("quality/", show_quality, name="quality"),
    path("quality/measure/", measure_quality, name="measure-quality"),
]
