from dataclasses import fields
from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from curation.models import GroupDecision, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.bulk import decisions, preview
from curation.services.bulk.corrections import CorrectionName, PlannedChange
from curation.services.bulk.selection import FindingSelection

router = Router()


class Summary(Schema):
    key: str
    title: str
    open: int
    score: float


class GroupIn(Schema):
    """Give at least one of the first five. Each part narrows the group."""

    rule: str = ""
    predicate: str = ""
    like: str = Field("", description="A finding's id: those with the same cause")
    repair: str = Field("", description="A key of the groups by repair: those that it corrects")
    matching: str = Field("", description="A regular expression to find in the value")
    corrected: bool | None = Field(None, description="With, or without, a suggested correction")
    min_score: float | None = Field(None, description="By default 0 with a rule, and else 0.5")
    text: str = Field("", description="This and the next four are as in the list of findings")
    kind: str = ""
    detector: str = ""
    change: str = ""
    snapshot: int | None = None
    correction: CorrectionName = "suggested"
    value: str = Field("", description="The term to `replace` with, or the text of a `rewrite`")


class StepOut(Schema):
    id: str = Field(alias="finding.key")
    subject: str = Field(alias="finding.subject")
    predicate: str = Field(alias="finding.predicate")
    object: str | None = Field(alias="finding.object")
    score: float = Field(alias="finding.score")
    message: str = Field(alias="finding.message")
    removed: str | None
    added: str | None


class PlanOut(Schema):
    open: int
    effects: dict[str, int] = Field(description="Values to replace, add, remove and keep")
    unfit: int = Field(description="Findings that the correction does not fit. They stay open")
    digest: str
    sample: list[StepOut]
    odd_ones: list[StepOut] = Field(description="Findings unlike those of the sample")

    @staticmethod
    def resolve_open(group: preview.GroupPreview) -> int:
        return len(group.changes)

    @staticmethod
    def resolve_unfit(group: preview.GroupPreview) -> int:
        return group.unfit_count

    @staticmethod
    def resolve_sample(group: preview.GroupPreview) -> list[PlannedChange]:
        return group.get_sample()

    @staticmethod
    def resolve_odd_ones(group: preview.GroupPreview) -> list[PlannedChange]:
        return group.find_atypical()


class DecisionIn(GroupIn):
    answer: Literal["accept", "reject"]
    seen: str | None = Field(None, description="The sample's digest. A changed group is refused")
    left_open: list[str] = Field([], description="Ids of findings to leave out")
    request_key: str = Field("", max_length=64, description="Sent twice, it stores one decision")


class DecisionOut(Schema):
    id: int
    curator: str = Field(alias="user.username")
    answer: str
    title: str
    size: int
    undoes: int | None = Field(alias="undoes_id")
    created_at: datetime


@router.get("/projects/{slug}/groups", response=list[Summary])
@paginate
def list_groups(
    request: HttpRequest, slug: str, by: Literal["rule", "predicate", "repair"] = "rule"
) -> list[decisions.GroupSummary]:
    return decisions.summarize_groups(get_authorized_project(request, slug), by)


def _build_preview(project: Project, body: GroupIn) -> preview.GroupPreview:
    group = FindingSelection(
        **body.dict(include={field.name for field in fields(FindingSelection)})
    )
    return preview.build_preview(project, group, body.correction, body.value)


@router.get("/projects/{slug}/groups/sample", response=PlanOut)
def sample_group(request: HttpRequest, slug: str, group: Query[GroupIn]) -> preview.GroupPreview:
    """What accepting the group would change. Nothing is stored."""
    return _build_preview(get_authorized_project(request, slug, Role.CURATOR), group)


@router.get("/projects/{slug}/groups/decisions", response=list[DecisionOut])
@paginate
def list_group_decisions(request: HttpRequest, slug: str) -> QuerySet[GroupDecision]:
    return get_authorized_project(request, slug, Role.CURATOR).group_decisions.select_related(
        "user"
    )


@router.post("/projects/{slug}/groups/decisions", response=DecisionOut)
def decide_group(request: HttpRequest, slug: str, body: DecisionIn) -> GroupDecision:
    """Settle all of the group's open findings."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    return preview.decide_preview(
        project,
        get_request_user(request),
        _build_preview(project, body),
        body.answer,
        seen=body.seen,
        left_open=set(body.left_open),
        idempotency_key=body.request_key,
    )


@router.post("/projects/{slug}/groups/decisions/{id}/undo", response=DecisionOut)
def undo_group_decision(request: HttpRequest, slug: str, id: int) -> GroupDecision:
    decision = get_authorized_project(request, slug, Role.CURATOR).group_decisions.get(pk=id)
    return decisions.undo_decision(decision, get_request_user(request))
