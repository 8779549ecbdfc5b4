from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    """Each role includes the permissions of those before it."""

    RATER = "rater"
    CURATOR = "curator"
    ADMIN = "admin"

    def includes(self, other: Role) -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class ProjectQuerySet(models.QuerySet["Project"]):
    def filter_visible_to(self, user: User) -> ProjectQuerySet:
        return self.all() if user.is_superuser else self.filter(memberships__user=user)


class Project(models.Model):
    """One graph under curation, with its people, verdicts and rules."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    guidelines = models.TextField(blank=True, max_length=20_000)
    raters_per_finding = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(15)]
    )
    categories_to_raters = models.BooleanField(default=False)
    # Where these three are empty, the detectors choose values from the data.
    category_properties = models.JSONField(default=list, blank=True)
    eps = models.FloatField(null=True, blank=True, validators=[MinValueValidator(1e-9)])
    min_points = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)]
    )
    # The graph's own properties that mean rdf:type and rdfs:subClassOf.
    type_properties = models.JSONField(default=list, blank=True)
    hierarchy_properties = models.JSONField(default=list, blank=True)
    # The newest snapshot, and the newest run that finished. The run may be of an older snapshot.
    snapshot = models.ForeignKey(
        "Snapshot", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    run = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    # Identifies the verdicts and decisions that the rules' states were last derived from.
    rules_cache_key = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def directory(self) -> Path:
        return Path(settings.HOME, "projects", self.slug)

    @property
    def view_options(self) -> dict[str, tuple[str, ...]]:
        """The options of `open_view`."""
        return {
            "type_properties": tuple(self.type_properties),
            "hierarchy_properties": tuple(self.hierarchy_properties),
        }

    def lock_row(self) -> Project:
        """Return the current row, locked for the transaction. Verdicts do not wait for it."""
        return Project.objects.select_for_update(no_key=True).get(pk=self.pk)

    def get_role(self, user: User) -> Role | None:
        if user.is_superuser:
            return Role.ADMIN
        if user.pk not in self._role_cache:
            role = self.memberships.filter(user=user).values_list("role", flat=True).first()
            self._role_cache[user.pk] = Role(role) if role else None
        return self._role_cache[user.pk]

    def has_role(self, user: User, role: Role) -> bool:
        user_role = self.get_role(user)
        return user_role is not None and user_role.includes(role)

    def can_decide_categories(self, user: User) -> bool:
        """Return whether `user` may answer category suggestions."""
        return self.categories_to_raters or self.has_role(user, Role.CURATOR)

    def clear_role_cache(self) -> None:
        self._role_cache.clear()

    @cached_property
    def _role_cache(self) -> dict[int, Role | None]:
        """Roles by user pk. One request checks the same user's role several times."""
        return {}


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # The link that the member last joined by.
    invitation = models.ForeignKey(
        "Invitation", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["project", "user"], name="unique_membership_project_user"
            ),
        )


class RoleRevocation(models.Model):
    """The last time that a user was demoted or removed. No older invitation works for them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="role_revocations")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    revoked_at = models.DateTimeField()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["project", "user"], name="unique_rolerevocation_project_user"
            ),
        )
