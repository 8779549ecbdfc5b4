from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from curation.api.schemas import NO_CONTENT
from curation.models import Invitation, Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services import accounts, history, memberships, rater_statistics

router = Router()


class Member(Schema):
    name: str = Field(alias="user.username")
    role: str
    verdicts: int
    seconds_per_verdict: float | None
    agreement: float | None
    tests: int
    test_accuracy: float | None


class RoleIn(Schema):
    role: Role


class InvitationIn(Schema):
    role: Role = Role.RATER
    days: int = 7


class InvitationOut(Schema):
    id: int
    role: str
    uses: int
    expires_at: datetime


class Link(Schema):
    link: str = Field(description="Shown only this once")


class Joined(Schema):
    project: str = Field(alias="slug")


class JoinIn(Schema):
    token: str = Field(description="The last part of an invitation link")


class Event(Schema):
    at: datetime = Field(alias="created_at")
    who: str = Field(alias="username")
    what: str = Field(alias="description")
    removed: str | None = None
    added: str | None = None
    upload: int | None = Field(None, alias="upload.pk")
    finding: str | None = Field(None, alias="finding.key")
    rule: str | None = Field(None, alias="rule.key")


class Window(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1_000_000)


def _get_member(project: Project, name: str) -> User:
    return project.memberships.get(user=accounts.find_user(name)).user


def _build_link(request: HttpRequest, page: str, token: str) -> Link:
    return Link(link=request.build_absolute_uri(reverse(page, kwargs={"token": token})))


@router.get("/projects/{slug}/members", response=list[Member])
@paginate
def list_members(request: HttpRequest, slug: str) -> list[rater_statistics.RaterStatistics]:
    return rater_statistics.get_rater_statistics(get_authorized_project(request, slug, Role.ADMIN))


@router.put("/projects/{slug}/members/{name}", response=NO_CONTENT)
def set_role(request: HttpRequest, slug: str, name: str, body: RoleIn) -> Status[None]:
    project = get_authorized_project(request, slug, Role.ADMIN)
    memberships.set_role(project, _get_member(project, name), body.role)
    return Status(204, None)


@router.delete("/projects/{slug}/members/{name}", response=NO_CONTENT)
def remove_member(request: HttpRequest, slug: str, name: str) -> Status[None]:
    project = get_authorized_project(request, slug, Role.ADMIN)
    memberships.remove_member(project, _get_member(project, name))
    return Status(204, None)


@router.post("/projects/{slug}/members/{name}/password-link", response=Link)
def create_password_link(request: HttpRequest, slug: str, name: str) -> Link:
    member = _get_member(get_authorized_project(request, slug, Role.ADMIN), name)
    return _build_link(
        request, "password-link", accounts.create_reset_token(get_request_user(request), member)
    )


@router.get("/projects/{slug}/invitations", response=list[InvitationOut])
@paginate
def list_invitations(request: HttpRequest, slug: str) -> QuerySet[Invitation]:
    return get_authorized_project(request, slug, Role.ADMIN).invitations.all()


@router.post("/projects/{slug}/invitations", response=Link)
def invite(request: HttpRequest, slug: str, body: InvitationIn) -> Link:
    project = get_authorized_project(request, slug, Role.ADMIN)
    _, token = memberships.create_invitation(
        project, get_request_user(request), body.role, body.days
    )
    return _build_link(request, "invitation", token)


@router.delete("/projects/{slug}/invitations/{id}", response=NO_CONTENT)
def revoke_invitation(request: HttpRequest, slug: str, id: int) -> Status[None]:
    memberships.revoke_invitation(
        get_authorized_project(request, slug, Role.ADMIN).invitations.get(pk=id)
    )
    return Status(204, None)


@router.post("/me/memberships", response=Joined)
def join_project(request: HttpRequest, body: JoinIn) -> Project:
    invitation = memberships.get_valid_invitation(body.token)
    if invitation is None:
        raise Http404("That invitation has expired or was revoked.")
    memberships.accept_invitation(invitation, get_request_user(request))
    return invitation.project


@router.get("/projects/{slug}/history", response=list[Event])
def get_history(request: HttpRequest, slug: str, window: Query[Window]) -> list[history.Event]:
    """Who decided what, newest first."""
    return history.list_events(get_authorized_project(request, slug, Role.CURATOR), **window.dict())
