"""The page of one finding, with its verdicts and comments."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from curation.forms.answers import AnswerForm
from curation.models import Finding, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.findings import queries
from curation.services.verdicts import submission
from curation.views.cards import build_card
from curation.views.display_helpers import (
    get_display_terms,
    get_editor_context,
)
from detectors.errors import InputError


def show_finding(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    project, user = get_authorized_project(request, slug), get_request_user(request)
    finding = queries.get_finding(project, key)
    error = ""
    if request.method == "POST":
        try:
            return _submit_answer(request, project, finding)
        except InputError as input_error:
            error = str(input_error)
    verdicts = list(submission.filter_visible_verdicts(finding, user))
    terms = get_display_terms(
        request,
        project,
        (term for verdict in verdicts for term in (verdict.removed, verdict.added)),
    )
    context = {
        "project": project,
        "card": build_card(request, project, finding, request.POST or None, error),
        "status": submission.get_visible_status(finding, user),
        "verdicts": [
            (verdict, terms.get(verdict.removed or ""), terms.get(verdict.added or ""))
            for verdict in verdicts
        ],
        "own_verdict": finding.verdicts.filter_effective().filter(user=user).first(),
        "can_answer": not finding.is_category or project.can_decide_categories(user),
        "is_blind": submission.is_blind(finding, user),
        "comments": submission.filter_visible_comments(finding, user),
    }
    return render(request, "findings/finding.html", context)


def _submit_answer(request: HttpRequest, project: Project, finding: Finding) -> HttpResponse:
    """Store the answer. A curator's is a ruling, and redirects from one dispute to the next."""
    is_curator = project.has_role(get_request_user(request), Role.CURATOR)
    was_disputed = finding.status == Finding.Status.DISPUTED
    form = AnswerForm(get_editor_context(request, project), finding, request.POST)
    form.submit(get_request_user(request), overrule=is_curator)
    if not (is_curator and was_disputed and finding.settled):
        messages.success(request, "Your answer is saved.")
        return redirect("finding", project.slug, finding.key)
    next_dispute = (
        project.findings.filter(status=Finding.Status.DISPUTED).order_by("-score", "pk").first()
    )
    notice = "Here is the next dispute." if next_dispute else "That was the last dispute."
    link_template = '<a href="{}">Your ruling</a> is saved. {}'
    messages.success(request, format_html(link_template, request.path, notice))
    return redirect("finding", project.slug, (next_dispute or finding).key)


@require_POST
def add_comment(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    finding = queries.get_finding(get_authorized_project(request, slug), key)
    submission.add_comment(finding, get_request_user(request), request.POST.get("text", ""))
    return redirect("finding", slug, key)


@require_POST
def undo_verdict(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project, user = get_authorized_project(request, slug), get_request_user(request)
    verdict = get_object_or_404(project.verdicts, pk=pk, user=user)
    submission.undo_verdict(verdict, user)
    messages.success(request, "Your answer is taken back.")
    return redirect("finding", slug, verdict.finding.key)


urlpatterns = [
    path("findings/<key>/", show_finding, name="finding"),
    path("findings/<key>/comments/", add_comment, name="comment"),
    path("findings/verdicts/<int:pk>/undo/", undo_verdict, name="undo"),
]
