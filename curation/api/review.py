from typing import Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from curation.api.schemas import FindingOut, VerdictOut, mask_hidden_statuses
from curation.models import Finding, Role, Verdict
from curation.permissions import get_authorized_project, get_request_user
from curation.services.findings import queries
from curation.services.review import queue
from curation.services.verdicts import submission

router = Router()


class QueueFilters(Schema):
    skip: list[str] = Field(default_factory=list, description="Findings that you already hold")
    predicate: str = Field("", description="Only findings about this property")
    of_class: str = Field("", description="Only findings about instances of this class")


class VerdictIn(Schema):
    answer: Literal["accept", "reject", "unsure"]
    value: str | None = Field(None, description="Which of the finding's values is the wrong one")
    replacement: str | None = Field(None, description="The term to put in its place, or to add")
    remove: bool = Field(False, description="Take the wrong value out and put nothing in")
    comment: str = ""
    overrule: bool = Field(False, description="A curator's final word")
    request_key: str = Field("", max_length=64, description="Sent twice, it stores one verdict")


class ReviewProgressOut(Schema):
    done: int
    left: int
    reserved: int = Field(description="Of those left, how many other people hold")
    worthwhile: bool = Field(description="False once more review is unlikely to pay")


@router.post("/projects/{slug}/next", response={200: FindingOut, 204: None})
def next_finding(
    request: HttpRequest, slug: str, filters: Query[QueueFilters]
) -> Status[Finding | None]:
    """The finding that the review page would show, now reserved for you."""
    project, user = get_authorized_project(request, slug), get_request_user(request)
    finding = queue.reserve_next_finding(project, user, **filters.dict())
    return Status(200, mask_hidden_statuses(user, [finding])[0]) if finding else Status(204, None)


@router.get("/projects/{slug}/progress", response=ReviewProgressOut)
def get_progress(request: HttpRequest, slug: str) -> queue.ReviewProgress:
    return queue.get_review_progress(
        get_authorized_project(request, slug), get_request_user(request)
    )


@router.post("/projects/{slug}/findings/{id}/verdicts", response=VerdictOut)
def give_verdict(request: HttpRequest, slug: str, id: str, body: VerdictIn) -> Verdict:
    """A plain accept takes the finding's replacement, and never deletes a literal."""
    project = get_authorized_project(request, slug, Role.CURATOR if body.overrule else Role.RATER)
    return submission.submit_verdict(
        queries.get_finding(project, id),
        get_request_user(request),
        idempotency_key=body.request_key,
        **body.dict(exclude={"request_key"}),
    )


@router.get("/projects/{slug}/findings/{id}/verdicts", response=list[VerdictOut])
@paginate
def list_verdicts(request: HttpRequest, slug: str, id: str) -> QuerySet[Verdict]:
    """A rater sees other people's only after giving their own."""
    finding = queries.get_finding(get_authorized_project(request, slug), id)
    return submission.filter_visible_verdicts(finding, get_request_user(request)).select_related(
        "finding"
    )


@router.get("/projects/{slug}/verdicts/recent", response=list[VerdictOut])
def recent_verdicts(request: HttpRequest, slug: str) -> list[Verdict]:
    """Your last ten answers."""
    return submission.list_recent_verdicts(
        get_authorized_project(request, slug), get_request_user(request)
    )


@router.post("/projects/{slug}/verdicts/{id}/undo", response=VerdictOut)
def undo_verdict(request: HttpRequest, slug: str, id: int) -> Verdict:
    project, user = get_authorized_project(request, slug), get_request_user(request)
    return submission.undo_verdict(project.verdicts.get(pk=id, user=user), user)
