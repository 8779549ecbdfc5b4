"""Create, configure and delete projects."""

import shutil
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify

from curation.models import Finding, Project, Role
from curation.services.common.sanitization import sanitize_for_database
from curation.services.verdicts import status
from detectors.errors import InputError
from detectors.graph import term_validation

PROPERTY_LIST_FIELDS = ("category_properties", "type_properties", "hierarchy_properties")
SETTING_FIELDS = (
    "name",
    "guidelines",
    "raters_per_finding",
    "categories_to_raters",
    *PROPERTY_LIST_FIELDS,
    "eps",
    "min_points",
)


@transaction.atomic
def create_project(name: str, user: User | None = None, slug: str = "") -> Project:
    """Create a project with `user` as its admin. `slug` is derived from `name` if empty."""
    project = Project(
        name=sanitize_for_database(name.strip()), slug=slug or _generate_unique_slug(name)
    )
    if project.slug != project.slug.lower():
        # The slug names the project's directory, and some file systems ignore case.
        raise InputError(f"A project's slug must be in lower case, such as {slug.lower()!r}.")
    _validate_project(project)
    project.save()
    if user:
        project.memberships.create(user=user, role=Role.ADMIN)
    return project


def get_project_by_slug(slug: str) -> Project:
    """Return the project `slug`. The error lists all projects, so it is for the command line."""
    if project := Project.objects.filter(slug=slug).first():
        return project
    slugs = ", ".join(Project.objects.values_list("slug", flat=True)) or "none yet"
    raise InputError(f"There is no project {slug!r}. Projects: {slugs}.")


def configure_project(project: Project, **fields: Any) -> None:
    """Validate and save `fields`, which must be among `SETTING_FIELDS`."""
    if unknown_names := set(fields) - set(SETTING_FIELDS):
        raise InputError(f"A project has no setting {min(unknown_names)!r}.")
    for name, value in fields.items():
        setattr(project, name, sanitize_for_database(value))
    for name in PROPERTY_LIST_FIELDS:
        setattr(
            project, name, list(map(term_validation.normalize_iri, getattr(project, name) or ()))
        )
    if shared := set(project.type_properties) & set(project.hierarchy_properties):
        raise InputError(f"{min(shared)} cannot be both a type and a hierarchy property.")
    _validate_project(project)
    project.save(update_fields=list(fields))
    if "raters_per_finding" in fields:
        answered = project.findings.filter(status=Finding.Status.OPEN, verdict_count__gt=0)
        status.recompute_statuses(project, answered)


def delete_project(project: Project) -> None:
    """Delete `project` with its rows and files."""
    directory = project.directory
    project.delete()
    shutil.rmtree(directory, ignore_errors=True)


def _generate_unique_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-_") or "project"
    used_slugs = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(used_slugs) + 2))]
    return next(slug for slug in candidates if slug not in used_slugs)


def _validate_project(project: Project) -> None:
    try:
        project.full_clean()
    except ValidationError as error:
        messages = [
            f"{name}: {' '.join(field_messages)}"
            for name, field_messages in error.message_dict.items()
        ]
        raise InputError(" ".join(messages)) from error
