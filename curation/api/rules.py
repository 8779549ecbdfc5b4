from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from curation.api.schemas import VerdictOut
from curation.models import Project, ProjectRule, Role, Verdict
from curation.permissions import get_authorized_project, get_request_user
from curation.services.rules import constraints, editing, lifecycle
from detectors import rules as library
from detectors.rules.deserialization import from_definition

router = Router()


class RuleIn(Schema):
    definition: dict[str, Any] = Field(
        examples=[
            library.Count(
                library.InstancesOf("<http://example.org/Person>"),
                "<http://example.org/phone>",
                maximum=1,
            ).to_dict()
        ]
    )


class RuleOut(Schema):
    id: str = Field(alias="key")
    sentence: str
    state: str
    origin: str
    definition: dict[str, Any]
    flagged: int = Field(alias="violation_count")
    accepted: int = Field(alias="accepted_count")
    rejected: int = Field(alias="rejected_count")

    @staticmethod
    def resolve_definition(row: ProjectRule) -> dict[str, Any]:
        return row.rule.to_dict()


class ExceptionOut(Schema):
    resource: str
    values: list[str]


class ConflictOut(Schema):
    first: RuleOut
    second: RuleOut
    why: str


class PreviewOut(Schema):
    sentence: str
    checked: int = Field(description="Resources that the rule is about")
    flagged: int = Field(description="Resources that break it")
    violations: int
    examples: list[dict[str, str | None]]
    conflicts: list[RuleOut]


def _get_authorized_rule(request: HttpRequest, slug: str, id: str) -> ProjectRule:
    return lifecycle.get_rule(get_authorized_project(request, slug, Role.CURATOR), id)


def _serialize_preview(project: Project, rule: library.Rule) -> dict[str, Any]:
    effect = editing.preview_rule(project, rule)
    return vars(effect.preview) | {
        "sentence": effect.sentence,
        "examples": effect.preview.examples.drop(columns="rule").to_dict("records"),
        "conflicts": [row for row, _ in effect.conflicts],
    }


@router.get("/projects/{slug}/rules", response=list[RuleOut])
@paginate
def list_rules(
    request: HttpRequest, slug: str, state: ProjectRule.State | None = None
) -> QuerySet[ProjectRule]:
    project = get_authorized_project(request, slug, Role.CURATOR)
    lifecycle.refresh_rule_states(project)
    return editing.order_by_priority(
        project.rules.filter(state=state) if state else project.rules.all()
    )


@router.post("/projects/{slug}/rules", response=RuleOut)
def write_rule(request: HttpRequest, slug: str, body: RuleIn) -> ProjectRule:
    """Write a rule, which counts as approving it."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    return editing.save_rule(project, get_request_user(request), from_definition(body.definition))


@router.post("/projects/{slug}/rules/preview", response=PreviewOut)
def preview_draft(request: HttpRequest, slug: str, body: RuleIn) -> dict[str, Any]:
    """What a rule would flag. Nothing is stored."""
    return _serialize_preview(
        get_authorized_project(request, slug, Role.CURATOR), from_definition(body.definition)
    )


@router.get("/projects/{slug}/rules/conflicts", response=list[ConflictOut])
def list_conflicts(request: HttpRequest, slug: str) -> list[editing.RuleConflict]:
    project = get_authorized_project(request, slug, Role.CURATOR)
    lifecycle.refresh_rule_states(project)
    return editing.find_enforced_conflicts(project)


@router.get("/projects/{slug}/rules/{id}", response=RuleOut)
def get_rule(request: HttpRequest, slug: str, id: str) -> ProjectRule:
    return _get_authorized_rule(request, slug, id)


@router.put("/projects/{slug}/rules/{id}", response=RuleOut)
def edit_rule(request: HttpRequest, slug: str, id: str, body: RuleIn) -> ProjectRule:
    """Approve the edited rule, which has a new id, and retire this one."""
    row = _get_authorized_rule(request, slug, id)
    return editing.save_rule(
        row.project, get_request_user(request), from_definition(body.definition), row
    )


@router.get("/projects/{slug}/rules/{id}/preview", response=PreviewOut)
def preview_rule(request: HttpRequest, slug: str, id: str) -> dict[str, Any]:
    row = _get_authorized_rule(request, slug, id)
    return _serialize_preview(row.project, row.rule)


@router.get("/projects/{slug}/rules/{id}/verdicts", response=list[VerdictOut])
@paginate
def list_verdicts_behind(request: HttpRequest, slug: str, id: str) -> QuerySet[Verdict]:
    return lifecycle.get_supporting_verdicts(_get_authorized_rule(request, slug, id))


@router.get("/projects/{slug}/rules/{id}/exceptions", response=list[ExceptionOut])
@paginate
def list_exceptions(request: HttpRequest, slug: str, id: str) -> list[library.Exemption]:
    return list(constraints.get_rule_constraint(_get_authorized_rule(request, slug, id)).exceptions)


@router.post("/projects/{slug}/rules/{id}/{action}", response=RuleOut)
def decide_rule(
    request: HttpRequest, slug: str, id: str, action: Literal["approve", "retire", "reopen"]
) -> ProjectRule:
    """Reopening leaves the rule's state to the verdicts again."""
    row = _get_authorized_rule(request, slug, id)
    editing.decide_rule(row, get_request_user(request), action)
    return row
