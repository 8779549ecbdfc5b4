"""Manage a project's members, their roles and invitations."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from curation.models import (
    Invitation,
    Project,
    Reservation,
    Role,
)
from curation.models.accounts import compute_digest
from curation.permissions import RoleError
from curation.services import accounts
from detectors.errors import InputError

MAX_INVITATION_DAYS = 365


def create_invitation(
    project: Project, user: User, role: str, days: int = 7, idempotency_key: str = ""
) -> tuple[Invitation, str]:
    """Return a new invitation and the token of its link, of which only the digest is stored."""
    if not 1 <= days <= MAX_INVITATION_DAYS:
        raise InputError(f"days must be between 1 and {MAX_INVITATION_DAYS}, got {days}.")
    purpose = f"invitation {project.pk} {_parse_role(role)} {days}"
    token = accounts.generate_secret(user, purpose, idempotency_key)
    expires_at = timezone.now() + timedelta(days=days)
    invitation, _ = project.invitations.get_or_create(
        digest=compute_digest(token),
        defaults={"role": role, "created_by": user, "expires_at": expires_at},
    )
    return invitation, token


def get_valid_invitation(token: str) -> Invitation | None:
    unexpired = Invitation.objects.filter(
        digest=compute_digest(token), expires_at__gt=timezone.now()
    )
    return unexpired.select_related("project").first()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Give `user` the role of `invitation`, unless they have that role or a higher one.

    Raises `RoleError` if an admin has removed or demoted them since the invitation was created.
    """
    # The lock serializes a double submission, and a concurrent change of role.
    project = invitation.project.lock_row()
    if project.has_role(user, Role(invitation.role)):
        return
    if project.role_revocations.filter(user=user, revoked_at__gte=invitation.created_at).exists():
        raise RoleError(
            "An admin changed your access after this link was made. Ask them for a new one."
        )
    if not project.invitations.filter(pk=invitation.pk).update(uses=F("uses") + 1):
        raise InputError("This link has just been withdrawn.")
    defaults = {"role": invitation.role, "invitation": invitation}
    project.memberships.update_or_create(user=user, defaults=defaults)
    invitation.project.clear_role_cache()


def revoke_invitation(invitation: Invitation) -> None:
    invitation.delete()


@transaction.atomic
def set_role(project: Project, user: User, role: str) -> int:
    """Give `user` the `role`. Return the number of invitations that a demotion withdrew."""
    revoked_count = _revoke_roles_above(project, user, _parse_role(role))
    project.memberships.update_or_create(user=user, defaults={"role": role})
    project.clear_role_cache()
    return revoked_count


@transaction.atomic
def remove_member(project: Project, user: User) -> int:
    """Remove `user`, whose verdicts stay. Return the number of invitations that this withdrew."""
    revoked_count = _revoke_roles_above(project, user, None)
    project.memberships.filter(user=user).delete()
    project.clear_role_cache()
    return revoked_count


def _parse_role(text: str) -> Role:
    if text not in Role.values:
        raise InputError(f"role must be one of {', '.join(Role.values)}, got {text!r}.")
    return Role(text)


def _revoke_roles_above(project: Project, user: User, new_role: Role | None) -> int:
    """Prevent `user` from regaining more than `new_role`. Return the invitations withdrawn.

    No existing invitation works for this account again. Those for curators and admins that the
    user created or joined by are withdrawn, because they would work for a new account. A link for
    raters stays, because a whole team shares it.
    """
    project.lock_row()
    membership = project.memberships.filter(user=user).first()
    if membership is None or (new_role and new_role.includes(Role(membership.role))):
        return 0
    other_admins = project.memberships.filter(role=Role.ADMIN).exclude(user=user)
    if membership.role == Role.ADMIN and not (user.is_superuser or other_admins.exists()):
        raise InputError(f"{user.username} is the project's only admin. Appoint another first.")
    project.role_revocations.update_or_create(user=user, defaults={"revoked_at": timezone.now()})
    Reservation.objects.filter(finding__project=project, user=user).delete()
    known_invitations = project.invitations.filter(
        Q(created_by=user) | Q(pk=membership.invitation_id)
    )
    return known_invitations.exclude(role=Role.RATER).delete()[0]
