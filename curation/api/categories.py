"""Categories, with their definitions and suggested members."""

from typing import Any, Literal

from django.http import HttpRequest
from ninja import Router, Schema
from ninja.pagination import paginate

from curation.models import Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services.categories import definitions
from curation.services.categories import members as category_members

router = Router()


class Named(Schema):
    predicate: str
    term: str


class CategorySummary(Named):
    open: int
    likely: int
    expected: float
    likeliest: list[str]


class CategoryRule(Schema):
    """It holds for `agree` of `total`. A definition's category has `members`."""

    key: str
    sentence: str
    state: str
    agree: int
    total: int
    members: int | None


class CategoryDefinition(Named, CategoryRule):
    pass


class SuggestedMember(Schema):
    key: str
    subject: str
    score: float
    message: str


class CategoryDetail(Named):
    members: int
    definition: CategoryRule | None
    profile: list[CategoryRule]
    suggestions: list[SuggestedMember]


class MembersAnswer(Named):
    """Without `keys`, the answer is for every open suggestion of the category."""

    answer: Literal["accept", "reject"]
    keys: list[str] | None = None


class CategoryRuleAnswer(Named):
    key: str
    action: Literal["approve", "reject", "reopen"]


@router.get("/projects/{slug}/categories", response=list[CategorySummary])
@paginate
def list_categories(request: HttpRequest, slug: str) -> list[dict[str, Any]]:
    """The categories that have open suggestions, the most rewarding first."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    return [
        vars(entry) | entry.category._asdict()
        for entry in category_members.list_category_summaries(project)
    ]


@router.get("/projects/{slug}/categories/definitions", response=list[CategoryDefinition])
@paginate
def list_definitions(request: HttpRequest, slug: str) -> list[dict[str, Any]]:
    project = get_authorized_project(request, slug, Role.CURATOR)
    by_category = definitions.get_definitions(project)
    proposals = definitions.build_proposals(project, list(by_category.values()))
    return [
        category._asdict() | vars(entry)
        for category, entry in zip(by_category, proposals, strict=True)
    ]


@router.get("/projects/{slug}/categories/category", response=CategoryDetail)
def get_category(request: HttpRequest, slug: str, predicate: str, term: str) -> dict[str, Any]:
    project = get_authorized_project(request, slug, Role.CURATOR)
    category = category_members.get_category(project, predicate, term)
    return category._asdict() | {
        "members": category_members.count_members(project, category),
        "definition": definitions.get_definition_proposals(project, [category]).get(category),
        "profile": definitions.build_proposals(
            project, definitions.get_class_profile(project, category)
        ),
        "suggestions": category_members.list_suggestions(project, category),
    }


@router.post("/projects/{slug}/categories/members")
def decide_members(request: HttpRequest, slug: str, body: MembersAnswer) -> dict[str, int]:
    """Replies with the id of the group decision, by which it can be undone."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    category, keys = category_members.get_category(project, body.predicate, body.term), body.keys
    if keys is None:
        keys = [entry.key for entry in category_members.list_suggestions(project, category)]
    decision = category_members.decide_members(
        project, get_request_user(request), category, keys, body.answer
    )
    return {"id": decision.pk, "size": decision.size}


@router.post("/projects/{slug}/categories/rules")
def decide_category_rule(
    request: HttpRequest, slug: str, body: CategoryRuleAnswer
) -> dict[str, str]:
    """Decide the category's definition, or a rule of its profile."""
    project = get_authorized_project(request, slug, Role.CURATOR)
    category = category_members.get_category(project, body.predicate, body.term)
    row = definitions.decide_category_rule(
        project, get_request_user(request), category, body.key, body.action
    )
    return {"key": row.key, "state": row.state}
