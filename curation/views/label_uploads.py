"""Uploading a table of labels, its report of unused rows, and taking it back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curation.models import Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.findings import label_uploads
from curation.views.data import read_uploaded_file
from curation.views.pagination import get_page


@require_POST
def add_labels(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    file_name, content = read_uploaded_file(request)
    user = get_request_user(request)
    upload = label_uploads.import_label_table(project, user, content, file_name)
    if upload.unused_rows:
        return redirect("label-upload", slug, upload.pk)
    messages.success(request, f"Labels read: {upload.verdict_count:,}.")
    return redirect("data", slug)


def show_upload(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    upload = get_object_or_404(project.label_uploads, pk=pk)
    context = {"project": project, "upload": upload, "page": get_page(request, upload.unused_rows)}
    return render(request, "data/label_upload.html", context)


@require_POST
def undo_upload(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    upload = get_object_or_404(project.label_uploads, pk=pk)
    label_uploads.undo_upload(upload, get_request_user(request))
    messages.success(request, "The labels are taken back.")
    return redirect("history", slug)


urlpatterns = [
    path("data/labels/", add_labels, name="add-labels"),
    path("data/labels/<int:pk>/", show_upload, name="label-upload"),
    path("data/labels/<int:pk>/undo/", undo_upload, name="undo-label-upload"),
]
