"""Quality metrics, their trend, and the profile of classes and properties."""

from datetime import datetime
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router, Schema, Status

from curation.api.schemas import JobOut
from curation.models import Assessment, Job, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.tasks import quality

router = Router()


class MeasureOut(Schema):
    """`value`, `low` and `high` are null where the metric was not measured; `note` says why."""

    value: float | None
    low: float | None
    high: float | None
    method: str
    note: str
    examples: list[list[str]]


class AssessmentOut(Schema):
    snapshot: int
    measured_at: datetime
    triples: int
    metrics: dict[str, MeasureOut]


class QualityOut(AssessmentOut):
    profile: dict[str, Any]


class MeasureIn(Schema):
    """`dereference` contacts the hosts that the graph names, and is for admins."""

    dereference: bool = False


def _serialize_assessment(assessment: Assessment) -> dict[str, Any]:
    return quality.build_report(assessment).to_dict() | {
        "snapshot": assessment.snapshot.number,
        "measured_at": assessment.created_at,
        "profile": assessment.profile,
    }


@router.get("/projects/{slug}/quality", response=QualityOut)
def latest_quality(request: HttpRequest, slug: str) -> dict[str, Any]:
    """The latest snapshot that was measured."""
    if not (latest := quality.list_assessments(get_authorized_project(request, slug), limit=1)):
        raise Http404("The project has not been measured yet.")
    return _serialize_assessment(latest[0])


@router.get("/projects/{slug}/quality/trend", response=list[AssessmentOut])
def quality_trend(request: HttpRequest, slug: str) -> list[dict[str, Any]]:
    """The last 30 snapshots that were measured, oldest first."""
    return [
        _serialize_assessment(assessment)
        for assessment in quality.list_assessments(get_authorized_project(request, slug))
    ]


@router.post("/projects/{slug}/quality", response={202: JobOut})
def measure_quality(request: HttpRequest, slug: str, body: MeasureIn) -> Status[Job]:
    """Start a job that measures again."""
    project = get_authorized_project(
        request, slug, Role.ADMIN if body.dereference else Role.CURATOR
    )
    return Status(
        202,
        quality.start_assessment(project, get_request_user(request), dereference=body.dereference),
    )
