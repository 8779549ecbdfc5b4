from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from curation.api.schemas import JobOut
from curation.models import Job, Role, Run
from curation.permissions import get_authorized_project, get_request_user
from curation.services.jobs import lifecycle
from curation.services.runs import scheduling

router = Router()


class RunOut(Schema):
    id: int
    status: str = Field(description="queued, running, done or failed")
    number: int
    snapshot: int = Field(alias="snapshot.number")
    automatic: bool
    found: int = Field(alias="finding_count")
    open: int = Field(alias="open_count")
    summary: dict[str, Any] = Field(description="Notes and failures, by detector")
    error: str = Field(alias="job.error")
    job: int = Field(alias="job_id")
    created_at: datetime


@router.post("/projects/{slug}/runs", response=RunOut)
def start_run(request: HttpRequest, slug: str) -> Run:
    """Queue a run, or return the one that is already waiting."""
    return scheduling.start_run(
        get_authorized_project(request, slug, Role.CURATOR), get_request_user(request)
    )


@router.get("/projects/{slug}/runs", response=list[RunOut])
@paginate
def list_runs(request: HttpRequest, slug: str) -> QuerySet[Run]:
    return get_authorized_project(request, slug).runs.select_related("job", "snapshot")


@router.get("/projects/{slug}/runs/{id}", response=RunOut)
def get_run(request: HttpRequest, slug: str, id: int) -> Run:
    return get_authorized_project(request, slug).runs.select_related("job", "snapshot").get(pk=id)


@router.get("/projects/{slug}/jobs", response=list[JobOut])
@paginate
def list_jobs(request: HttpRequest, slug: str) -> QuerySet[Job]:
    return get_authorized_project(request, slug, Role.CURATOR).jobs.filter(parent=None)


@router.get("/projects/{slug}/jobs/{id}", response=JobOut)
def get_job(request: HttpRequest, slug: str, id: int) -> Job:
    return get_authorized_project(request, slug, Role.CURATOR).jobs.get(parent=None, pk=id)


@router.post("/projects/{slug}/jobs/{id}/cancel", response=JobOut)
def cancel_job(request: HttpRequest, slug: str, id: int) -> Job:
    job = get_authorized_project(request, slug, Role.ADMIN).jobs.get(parent=None, pk=id)
    lifecycle.cancel_job(job)
    return job
