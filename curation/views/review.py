"""Serve the review page, and the requests that static/review.js makes for it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from curation.forms.answers import AnswerForm
from curation.models import Finding, Project
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation.resource_search import qualify_names
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import queries
from curation.services.jobs import lifecycle
from curation.services.review import filters, queue
from curation.services.verdicts import submission
from curation.views.cards import build_card
from curation.views.display_helpers import (
    build_finding_lines,
    get_display_terms,
    get_editor_context,
)
from detectors.errors import InputError

FILTER_NAMES = ("predicate", "of_class")


def _get_queue_filters(request: HttpRequest) -> dict[str, str]:
    return {name: request.GET[name] for name in FILTER_NAMES if request.GET.get(name)}


def show_review_page(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    is_new = not get_request_user(request).verdicts.exists()
    context = {
        "project": project,
        "introduce": "intro" in request.GET or (is_new and project.run and not request.GET),
        "narrowed_to": get_display_terms(
            request, project, _get_queue_filters(request).values()
        ).values(),
    }
    return render(request, "review/review.html", context)


def _render_card_response(
    request: HttpRequest, project: Project, finding: Finding | None
) -> HttpResponse:
    """Render the card of `finding`, if any, and the page parts that each answer changes."""
    user = get_request_user(request)
    recent = submission.list_recent_verdicts(project, user)
    lines = build_finding_lines(request, project, (verdict.finding for verdict in recent))
    context = {
        "project": project,
        "card": build_card(request, project, finding) if finding else None,
        "has_cards": finding or "without_card" in request.POST,
        "progress": queue.get_review_progress(project, user, **_get_queue_filters(request)),
        "recent": list(zip(recent, lines, strict=True)),
        "narrowed": bool(_get_queue_filters(request)),
        "working": finding is None and lifecycle.get_active_jobs(project).exists(),
    }
    return render(request, "review/next_card.html", context)


def _build_error_response(error: InputError) -> HttpResponse:
    return HttpResponse(str(error), content_type="text/plain; charset=utf-8", status=422)


@require_POST
def reserve_next_card(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    if "without_card" in request.POST:
        return _render_card_response(request, project, None)
    held = request.POST.getlist("held")
    finding = queue.reserve_next_finding(
        project, get_request_user(request), skip=held, **_get_queue_filters(request)
    )
    return _render_card_response(request, project, finding)


@require_POST
def list_spare_cards(request: HttpRequest, slug: str) -> HttpResponse:
    """Return unreserved cards, which the page displays while it cannot reach the server."""
    project = get_authorized_project(request, slug)
    findings = queue.list_spare_findings(
        project,
        get_request_user(request),
        skip=request.POST.getlist("held"),
        **_get_queue_filters(request),
    )
    cards = [build_card(request, project, finding) for finding in findings]
    return render(request, "review/spare_cards.html", {"project": project, "cards": cards})


@require_POST
def submit_answer(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    finding = queries.get_finding(project, key)
    try:
        AnswerForm(get_editor_context(request, project), finding, request.POST).submit(
            get_request_user(request)
        )
    except InputError as error:
        return _build_error_response(error)
    return HttpResponse(status=204)


@require_POST
def undo_answer(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    """Undo the verdict that was sent with the idempotency key `answer_key`, if it was stored."""
    project, user = get_authorized_project(request, slug), get_request_user(request)
    verdicts = (
        queries.get_finding(project, key).verdicts.filter(user=user).exclude(idempotency_key="")
    )
    answer_key = sanitize_for_database(request.POST.get("answer_key", ""))
    try:
        for verdict in verdicts.filter(idempotency_key=answer_key)[:1]:
            submission.undo_verdict(verdict, user)
    except InputError as error:
        return _build_error_response(error)
    return HttpResponse(status=204)


@require_POST
def reopen_verdict(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project, user = get_authorized_project(request, slug), get_request_user(request)
    verdict = get_object_or_404(project.verdicts, pk=pk, user=user)
    try:
        submission.undo_verdict(verdict, user)
    except InputError as error:
        return _build_error_response(error)
    return _render_card_response(request, project, verdict.finding)


def show_filter_menu(request: HttpRequest, slug: str) -> HttpResponse:
    """Offer the classes and properties to filter by, each with the length of its queue."""
    project, user = get_authorized_project(request, slug), get_request_user(request)
    selected = _get_queue_filters(request)
    counts = filters.count_pending_by_filter(project, user)
    for name, term in selected.items():
        counts[name].setdefault(term, 0)
    displayed = get_display_terms(request, project, [*counts["of_class"], *counts["predicate"]])
    # Equally named classes are usually one class in several vocabularies, so one is offered.
    by_priority = sorted(
        counts["of_class"],
        key=lambda term: (term == selected.get("of_class"), counts["of_class"][term]),
    )
    classes = {displayed[term].text.casefold(): term for term in by_priority}
    names = qualify_names({term: displayed[term].property_name for term in counts["predicate"]})
    context = {
        "project": project,
        "classes": [
            (term, displayed[term].text, counts["of_class"][term])
            for _, term in sorted(classes.items())
        ],
        "properties": [(term, names[term], count) for term, count in counts["predicate"].items()],
    }
    return render(request, "review/filter_menu.html", context)


urlpatterns = [
    path("review/", show_review_page, name="review"),
    path("review/next/", reserve_next_card, name="next-card"),
    path("review/narrow/", show_filter_menu, name="filter-menu"),
    path("review/answers/<key>/", submit_answer, name="answer"),
    path("review/answers/<key>/undo/", undo_answer, name="undo-answer"),
    path("review/spare/", list_spare_cards, name="spare-cards"),
    path("review/verdicts/<int:pk>/reopen/", reopen_verdict, name="reopen"),
]
