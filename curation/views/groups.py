"""List the groups of findings, and let a curator decide a whole group."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import replace_url

from curation.forms.groups import GroupForm
from curation.models import GroupDecision, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation.resource_search import qualify_names
from curation.presentation.term_display import DisplayTerm
from curation.services.bulk import decisions, preview, selection
from curation.services.bulk.corrections import PlannedChange
from curation.services.bulk.preview import (
    LARGE_SAMPLE_SIZE,
    SAMPLE_SIZE,
)
from curation.services.bulk.selection import FindingSelection
from curation.services.rules import lifecycle
from curation.views.display_helpers import (
    FindingLine,
    build_finding_lines,
    get_display_terms,
    get_editor_context,
)
from curation.views.pagination import get_page
from detectors.errors import InputError
from detectors.graph.term_validation import is_well_formed_link
from detectors.graph.terms import is_iri

# Below this average score, a group probably holds false alarms that a sample of ten can miss.
MIN_HOMOGENEOUS_SCORE = 0.7


def list_groups(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug)
    by = request.GET["by"] if request.GET.get("by") in ("predicate", "repair") else "rule"
    page = get_page(request, decisions.summarize_groups(project, by=by))
    displayed = get_display_terms(
        request, project, (summary.key for summary in page if by == "predicate")
    )
    names = qualify_names({term: display.property_name for term, display in displayed.items()})
    # The list of findings has no filter for a repair, whose group page shows each new value.
    status = "doubtful" if by == "rule" else "open"
    list_url = f"{reverse('findings', args=[slug])}?status={status}&"
    context = {
        "project": project,
        "tab": by,
        "group_url": f"{reverse('group', args=[slug])}?" if by == "repair" else list_url,
        "page": page,
        "rows": [(summary, names.get(summary.key, summary.title)) for summary in page],
        "decided": _get_latest_decision(request, project),
    }
    return render(request, "findings/groups.html", context)


def _get_latest_decision(request: HttpRequest, project: Project) -> GroupDecision | None:
    pk = request.GET.get("decided", "")[:18]
    user_decisions = decisions.get_effective_decisions(project).filter(
        user=get_request_user(request)
    )
    return user_decisions.filter(pk=pk).first() if pk.isdecimal() else None


def show_group(request: HttpRequest, slug: str) -> HttpResponse:
    """Preview a group. A POST previews the form's new state, or with `answer` decides the group."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    data = request.GET.copy()
    data.update(request.POST)
    form = GroupForm(project, get_editor_context(request, project), data)
    url = f"{request.path}?{form.encode_query()}"
    is_fragment = request.headers.get("HX-Target") == "preview"
    if request.method == "POST" and not is_fragment:
        try:
            return redirect(_submit_decision(request, form) if "answer" in request.POST else url)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(url)
    predicate = form.common_predicate
    context = _build_preview_context(request, form) | {
        "project": project,
        "form": form,
        "repair": form.group.repair
        and selection.get_selection_title(project, FindingSelection(repair=form.group.repair)),
        "rule": lifecycle.get_rule(project, form.group.rule) if form.group.rule else None,
        "predicate": get_display_terms(request, project, [predicate]).get(predicate),
        "decided": _get_latest_decision(request, project),
    }
    if is_fragment:
        return replace_url(render(request, "findings/group_preview.html", context), url)
    return render(request, "findings/group.html", context)


def _build_preview_context(request: HttpRequest, form: GroupForm) -> dict[str, Any]:
    try:
        group = form.build_preview()
    except InputError as error:
        # Usually a pattern or a value that is still being typed.
        return {"error": str(error), "unlisted_left_open": form.left_open}
    sample_size = LARGE_SAMPLE_SIZE if form.has_large_sample else SAMPLE_SIZE
    sample, atypical = group.get_sample(sample_size), group.find_atypical(sample_size)
    unlisted = form.left_open - {change.finding.key for change in (*sample, *atypical)}
    unticked = [change for change in group.changes if change.finding.key in unlisted]
    return {
        "preview": group,
        "size": len(group.changes),
        "sample": _build_preview_rows(request, form.project, sample),
        "atypical": _build_preview_rows(request, form.project, atypical),
        "unticked": _build_preview_rows(request, form.project, unticked),
        "unlisted_left_open": unlisted - {change.finding.key for change in unticked},
        "is_heterogeneous": group.mean_score < MIN_HOMOGENEOUS_SCORE,
        "has_several_clusters": len({change.finding.cluster for change in group.changes}) > 1,
        "is_capped": len(group.changes) + group.unfit_count == decisions.MAX_DECISION_SIZE,
    }


def _build_preview_rows(
    request: HttpRequest, project: Project, changes: list[PlannedChange]
) -> list[tuple[PlannedChange, FindingLine, str]]:
    """Return each change with its finding's line and the display text of its new value."""
    lines = build_finding_lines(request, project, (change.finding for change in changes))
    displayed = get_display_terms(request, project, (change.added for change in changes))
    return [
        (change, replace(line, replacement=None), _format_new_value(change, line.value, displayed))
        for change, line in zip(changes, lines, strict=True)
    ]


def _format_new_value(
    change: PlannedChange, old_text: str, displayed: dict[str, DisplayTerm]
) -> str:
    """Return the new value's display text, or more where that would hide the change."""
    if change.added is None or change.added == change.finding.object:
        return ""
    added, removed = displayed[change.added], DisplayTerm(change.removed or "", old_text)
    if change.removed and removed.form != added.form:
        return f"{added.text}, stored as {added.form}"
    repairs_iri = is_iri(removed.term) and not is_well_formed_link(removed.term)
    return change.added if repairs_iri or added.text == old_text else added.text


def _submit_decision(request: HttpRequest, form: GroupForm) -> str:
    """Decide the group, and return the URL of the page to continue on."""
    project = form.project
    decision = preview.decide_preview(
        project,
        get_request_user(request),
        form.build_preview(),
        request.POST["answer"],
        seen=request.POST.get("seen", ""),
        left_open=form.left_open,
        idempotency_key=request.POST.get("key", ""),
    )
    unfiltered = {
        name: value
        for name in ("rule", "predicate", "repair")
        if (value := getattr(form.group, name))
    }
    # The findings that the filters excluded are the next to decide.
    if unfiltered and selection.find_selected_findings(project, FindingSelection(**unfiltered)):
        url_name, query = "group", unfiltered
    else:
        tab = max(unfiltered.keys() - {"rule"}, default="")
        url_name, query = "groups", {"by": tab} if tab else {}
    return reverse(url_name, args=[project.slug], query=query | {"decided": decision.pk})


def list_decisions(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    page = get_page(request, decisions.get_effective_decisions(project).select_related("user"))
    context = {"project": project, "tab": "decided", "page": page}
    return render(request, "findings/decisions.html", context)


@require_POST
def undo_decision(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.CURATOR)
    undone = decisions.undo_decision(
        get_object_or_404(project.group_decisions, pk=pk), get_request_user(request)
    )
    messages.success(request, f"The decision is undone. Findings open again: {undone.size:,}.")
    return redirect("groups", slug)


urlpatterns = [
    path("findings/groups/", list_groups, name="groups"),
    path("findings/groups/sample/", show_group, name="group"),
    path("findings/groups/decided/", list_decisions, name="group-decisions"),
    path("findings/groups/<int:pk>/undo/", undo_decision, name="undo-group"),
]
