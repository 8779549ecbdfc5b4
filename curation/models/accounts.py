import hashlib

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from curation.models.projects import Project, Role


def compute_digest(text: str) -> str:
    """Return the SHA-256 of `text`. For long random secrets, a slow hash would add nothing."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Invitation(models.Model):
    """A link that gives a role to anyone who follows it before it expires."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    uses = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ("-id",)


class Token(models.Model):
    """An API token. Only its digest is stored, and a prefix to recognize it by."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("-id",)


class FailedSignIn(models.Model):
    # A digest, because people type passwords into the name field.
    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
