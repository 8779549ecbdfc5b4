"""Authorize requests. Every view and API route calls one of these functions first."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from curation.models import Project, Role
from detectors.errors import InputError


class RoleError(PermissionDenied, InputError):
    """An action that the user's role forbids. A form shows the message, and the API gives 403."""


def get_request_user(request: HttpRequest) -> User:
    """Return the signed-in user, or raise `PermissionDenied`."""
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def get_authorized_project(request: HttpRequest, slug: str, role: Role = Role.RATER) -> Project:
    """Return the project `slug` if the user has `role` in it.

    A non-member gets 404, so as not to learn that it exists. A lower role gets 403.
    """
    user = get_request_user(request)
    project = Project.objects.select_related("snapshot", "run").filter(slug=slug).first()
    if project is None or project.get_role(user) is None:
        raise Http404("There is no such project.")
    if not project.has_role(user, role):
        raise PermissionDenied(f"This needs the {role.value} role.")
    return project
