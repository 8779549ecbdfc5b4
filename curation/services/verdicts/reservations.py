"""Expiring reservations, so that no finding goes to more raters than the project asks for."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from curation.models import Finding, Project, Reservation
from curation.services.verdicts import status

# Long enough to look something up, and short enough that a closed tab blocks nobody.
RESERVATION_TTL = timedelta(minutes=10)


def filter_active_reservations(project: Project) -> QuerySet[Reservation]:
    return Reservation.objects.filter(finding__project=project, expires_at__gt=timezone.now())


def get_gold_standard_finding_ids(user: User) -> QuerySet[Reservation, int]:
    """Return the primary keys of the findings that `user` has reserved as test questions."""
    return user.reservations.filter(is_gold_standard=True).values_list("finding", flat=True)


def get_reservation_capacity(project: Project, finding: Finding) -> int:
    """Return the maximum concurrent reservations of `finding`: 1 if disputed, 0 if settled."""
    if finding.status == Finding.Status.OPEN:
        return (
            project.raters_per_finding
            if finding.remaining_vote_count is None
            else finding.remaining_vote_count
        )
    return int(finding.status == Finding.Status.DISPUTED)


@transaction.atomic
def reserve_finding(
    project: Project, candidate: Finding, user: User, *, is_gold_standard: bool = False
) -> Finding | None:
    """Reserve `candidate` for `user` and reload it. Return None if it is no longer available."""
    # Locked, so that two raters who ask at once cannot both take the last reservation.
    for finding in status.lock_findings(
        project.findings.filter(pk=candidate.pk, status=candidate.status)
    ):
        other_reservations = (
            filter_active_reservations(project)
            .filter(finding=finding, is_gold_standard=False)
            .exclude(user=user)
        )
        if is_gold_standard or other_reservations.count() < get_reservation_capacity(
            project, finding
        ):
            _create_reservation(finding, user, is_gold_standard)
            return finding
    return None


def renew_reservation(reservation: Reservation) -> None:
    if reservation.expires_at - timezone.now() < RESERVATION_TTL / 2:
        Reservation.objects.filter(pk=reservation.pk).update(
            expires_at=timezone.now() + RESERVATION_TTL
        )


def prioritize_reservation(finding: Finding, user: User, *, is_gold_standard: bool) -> None:
    """Reserve `finding` for `user` ahead of their other reservations, which stay."""
    existing = (
        filter_active_reservations(finding.project).filter(user=user).exclude(finding=finding)
    )
    requeued = list(existing.order_by("pk"))
    existing.delete()
    _create_reservation(finding, user, is_gold_standard)
    for reservation in requeued:
        reservation.pk = None
        reservation.save()


def _create_reservation(finding: Finding, user: User, is_gold_standard: bool) -> None:
    Reservation.objects.filter(finding=finding, user=user).delete()
    finding.reservations.create(
        user=user, is_gold_standard=is_gold_standard, expires_at=timezone.now() + RESERVATION_TTL
    )
