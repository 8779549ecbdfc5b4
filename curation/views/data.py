"""The Data page: imports, snapshots, fixes and third-party shapes."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from curation.forms.fields import IriListField, MultipleFileField
from curation.models import Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.common import decisions, storage
from curation.services.findings import queries
from curation.services.rules import shacl_import
from curation.services.runs import scheduling
from curation.services.snapshots import fixes, imports, versions
from curation.views.display_helpers import build_lines_with_status
from curation.views.jobs import get_job_context
from curation.views.pagination import get_page
from curation.views.snapshot_changes import build_change_badges
from detectors.errors import InputError

MAX_DISPLAYED_PROBLEMS = 200


class UploadForm(forms.Form):
    files = MultipleFileField(  # type: ignore[assignment]
        help_text="N-Triples, N-Quads, Turtle, TriG, RDF/XML or JSON-LD. "
        "Plain, or packed as gz, bz2, xz, zst, zip or tar."
    )
    base_iri = forms.CharField(
        label="Base IRI", required=False, help_text="For files with relative IRIs."
    )
    graphs = IriListField(
        label="Only these named graphs",
        keywords=("default",),
        help_text="One IRI a line; “default” is the default graph.",
    )


class EndpointForm(forms.Form):
    url = forms.CharField(
        label="Address", widget=forms.URLInput({"placeholder": "https://example.org/sparql"})
    )
    graph = forms.CharField(label="Only this named graph", required=False)
    classes = IriListField(label="Only these classes", help_text="One IRI a line.")
    select = forms.CharField(
        label="Only what this query selects",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "SELECT ?s WHERE { … }"}),
    )
    username = forms.CharField(
        label="User name", required=False, widget=forms.TextInput({"autocomplete": "off"})
    )
    password = forms.CharField(
        required=False, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )


@sensitive_post_parameters("password", "url")
def show_data(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    from_endpoint = request.GET.get("source") == "endpoint"
    form_data = (request.POST, request.FILES) if request.method == "POST" else ()
    form = (EndpointForm if from_endpoint else UploadForm)(*form_data)
    if form.is_valid():
        start_import = (
            imports.start_endpoint_import if from_endpoint else imports.start_upload_import
        )
        try:
            start_import(project, get_request_user(request), **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("overview", slug)
    page = get_page(request, project.snapshots.all(), 10)
    context = get_job_context(project) | {
        "form": form,
        "from_endpoint": from_endpoint,
        "page": page,
        "snapshots": build_change_badges(project, page),
        "shapes": project.shapes_files.defer("content"),
    }
    # The failure of an earlier job would read as the cause of this request's error.
    if form.errors or _has_error_message(request):
        context["failed_job"] = None
    return render(request, "data/data.html", context | _get_fixes_context(project))


def _has_error_message(request: HttpRequest) -> bool:
    """Return whether the page will show an error. Reading a message does not hide it."""
    return any(message.level == messages.ERROR for message in messages.get_messages(request))


def _get_fixes_context(project: Project) -> dict[str, int]:
    if project.snapshot is None:
        return {}
    cleaned = decisions.build_cleaned_graph(project)
    return {
        "can_apply": bool(cleaned.pending_edits),
        "fixes": len(fixes.list_pending_changes(cleaned)),
        "inverses": len(fixes.list_inverse_changes(project, cleaned)),
        "waiting": fixes.filter_awaiting_replacement(project, cleaned).count(),
    }


def show_snapshot(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    snapshots = [get_object_or_404(project.snapshots, number=number)]
    [(snapshot, badges)] = build_change_badges(project, snapshots)
    context = {"project": project, "snapshot": snapshot, "badges": badges}
    return render(request, "data/snapshot.html", context)


def list_problems(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    rows = storage.get_project_graph(project).fetch_rows(
        "SELECT file, line, message, left(text, 300), loaded FROM problems"
        f" ORDER BY loaded, file, line LIMIT {MAX_DISPLAYED_PROBLEMS}"
    )
    return render(request, "data/problems.html", {"project": project, "problems": rows})


def list_pending_fixes(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    page = get_page(request, fixes.list_pending_changes(decisions.build_cleaned_graph(project)))
    findings = queries.get_findings(project, [change.finding_id for change in page])
    added = {change.finding_id: change.added for change in page}
    for finding in findings:
        # The line shows the value that will be added, in place of the detector's suggestion.
        finding.replacement = added[finding.key] if added[finding.key] != finding.object else None
    lines = build_lines_with_status(request, project, findings)
    return render(request, "data/pending.html", {"project": project, "page": page, "lines": lines})


def list_awaiting_replacement(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    page = get_page(request, fixes.filter_awaiting_replacement(project).order_by("id"))
    context = {
        "project": project,
        "page": page,
        "lines": build_lines_with_status(request, project, page),
    }
    return render(request, "data/waiting.html", context)


@require_POST
def apply_fixes(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    versions.start_apply(project, get_request_user(request))
    return redirect("data", slug)


@require_POST
def prune_snapshot(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    versions.prune_snapshot(get_object_or_404(project.snapshots, number=number))
    messages.success(request, f"Snapshot {number} is pruned. Every verdict is kept.")
    return redirect("data", slug)


def read_uploaded_file(request: HttpRequest) -> tuple[str, bytes]:
    if "file" not in request.FILES:
        raise InputError("Choose a file first.")
    file = request.FILES.getlist("file")[0]
    return file.name or "upload", file.read()


def _start_run_and_redirect(request: HttpRequest, project: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    if project.snapshot:
        scheduling.start_run(project, get_request_user(request))
    return redirect("data", project.slug)


@require_POST
def add_shapes(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    shapes_file = shacl_import.add_shapes_file(
        project, *read_uploaded_file(request), "ignore_imports" in request.POST
    )
    message = (
        "The shapes are added." if shapes_file else "The shapes came back as this project's rules."
    )
    return _start_run_and_redirect(request, project, message)


@require_POST
def remove_shapes(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    shacl_import.remove_shapes_file(get_object_or_404(project.shapes_files, pk=pk))
    return _start_run_and_redirect(request, project, "The shapes are removed.")


urlpatterns = [
    path("data/", show_data, name="data"),
    path("data/problems/", list_problems, name="problems"),
    path("data/pending/", list_pending_fixes, name="pending"),
    path("data/waiting/", list_awaiting_replacement, name="waiting"),
    path("data/fixes/", apply_fixes, name="apply-fixes"),
    path("data/snapshots/<int:number>/", show_snapshot, name="snapshot"),
    path("data/snapshots/<int:number>/prune/", prune_snapshot, name="prune"),
    path("data/shapes/", add_shapes, name="add-shapes"),
    path("data/shapes/<int:pk>/remove/", remove_shapes, name="remove-shapes"),
]
