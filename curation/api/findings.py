from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from curation.api.pagination import BoundedPagination
from curation.api.schemas import FindingOut, mask_hidden_statuses
from curation.models import Comment, Finding
from curation.permissions import get_authorized_project, get_request_user
from curation.services.findings import queries
from curation.services.findings.filters import Change, FindingFilter
from curation.services.findings.lists import FindingList
from curation.services.verdicts import submission

router = Router()


class Filters(Schema):
    text: str = ""
    status: Finding.Status | Literal[""] = ""
    kind: Finding.Kind | Literal[""] = ""
    detector: str = ""
    predicate: str = ""
    rule: str = ""
    min_score: float | None = Field(None, ge=0, le=1)
    change: Change | Literal[""] = Field("", description="Since the snapshot before")
    snapshot: int | None = Field(
        None, ge=1, lt=2**31, description="For `change`. By default that of the latest run"
    )


class ReportIn(Schema):
    subject: str
    predicate: str
    object: str | None = None
    kind: Finding.Kind = Finding.Kind.WRONG
    replacement: str | None = None
    remove: bool = False
    comment: str = ""


class CommentIn(Schema):
    text: str


class CommentOut(CommentIn):
    author: str = Field(alias="user.username")
    created_at: datetime


class BlindPagination(BoundedPagination):
    def paginate_queryset(
        self, queryset: Any, pagination: Any, request: HttpRequest, **params: Any
    ) -> Any:
        page = super().paginate_queryset(queryset, pagination, request, **params)
        return page | {"items": mask_hidden_statuses(get_request_user(request), page["items"])}


@router.get("/projects/{slug}/findings", response=list[FindingOut])
@paginate(BlindPagination)
def list_findings(request: HttpRequest, slug: str, filters: Query[Filters]) -> FindingList:
    """All findings of the latest run, and all that were answered, the likeliest first."""
    project = get_authorized_project(request, slug)
    return FindingList(project, FindingFilter(user=get_request_user(request), **filters.dict()))


@router.post("/projects/{slug}/findings", response=FindingOut)
def report_fault(request: HttpRequest, slug: str, body: ReportIn) -> Finding:
    """Report a fault that no detector found. It counts as your verdict."""
    return queries.report_finding(
        get_authorized_project(request, slug), get_request_user(request), **body.dict()
    )


@router.get("/projects/{slug}/findings/{id}", response=FindingOut)
def get_finding(request: HttpRequest, slug: str, id: str) -> Finding:
    return mask_hidden_statuses(
        get_request_user(request), [queries.get_finding(get_authorized_project(request, slug), id)]
    )[0]


@router.get("/projects/{slug}/findings/{id}/comments", response=list[CommentOut])
@paginate
def list_comments(request: HttpRequest, slug: str, id: str) -> QuerySet[Comment]:
    return submission.filter_visible_comments(
        queries.get_finding(get_authorized_project(request, slug), id), get_request_user(request)
    )


@router.post("/projects/{slug}/findings/{id}/comments", response=CommentOut)
def add_comment(request: HttpRequest, slug: str, id: str, body: CommentIn) -> Comment:
    finding = queries.get_finding(get_authorized_project(request, slug), id)
    return submission.add_comment(finding, get_request_user(request), body.text)
