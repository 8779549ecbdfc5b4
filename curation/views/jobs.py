"""Start a run, and watch or cancel background jobs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from curation.models import Job, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.jobs import lifecycle
from curation.services.runs import scheduling


def get_job_context(project: Project) -> dict[str, Any]:
    """Return the context of parts/jobs.html: the active jobs, or else the last failure."""
    active_jobs = list(lifecycle.get_active_jobs(project))
    latest_job = None if active_jobs else project.jobs.filter(parent=None).first()
    failed_job = (
        latest_job
        if latest_job and latest_job.status == Job.Status.FAILED and not latest_job.cancelled
        else None
    )
    return {"project": project, "jobs": active_jobs, "failed_job": failed_job}


def show_progress(request: HttpRequest, slug: str) -> HttpResponse:
    context = get_job_context(get_authorized_project(request, slug))
    if not context["jobs"]:
        # A page with forms updates its other parts itself, because a reload would clear them.
        if request.headers.get("X-Keep-Page"):
            return HttpResponse(headers={"HX-Trigger": "jobs-ended"})
        return HttpResponseClientRefresh()
    return render(request, "parts/jobs.html", context)


@require_POST
def start_run(request: HttpRequest, slug: str) -> HttpResponse:
    scheduling.start_run(
        get_authorized_project(request, slug, Role.CURATOR), get_request_user(request)
    )
    return redirect("overview", slug)


@require_POST
def cancel_job(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    lifecycle.cancel_job(
        get_object_or_404(get_authorized_project(request, slug, Role.ADMIN).jobs, pk=pk)
    )
    return redirect("overview", slug)


urlpatterns = [
    path("jobs/", show_progress, name="jobs"),
    path("jobs/<int:pk>/cancel/", cancel_job, name="cancel-job"),
    path("runs/", start_run, name="start-run"),
]
