from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from curation.api.schemas import NO_CONTENT
from curation.models import Project, Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services import projects, statistics

router = Router()


class ProjectIn(Schema):
    name: str
    slug: str = ""


class Settings(Schema):
    name: str = ""
    guidelines: str = ""
    raters_per_finding: int = 1
    categories_to_raters: bool = False
    category_properties: list[str] = Field(default_factory=list)
    type_properties: list[str] = Field(default_factory=list, description="Read as rdf:type")
    hierarchy_properties: list[str] = Field(
        default_factory=list, description="Read as rdfs:subClassOf"
    )
    eps: float | None = Field(None, allow_inf_nan=False)
    min_points: int | None = None


class ProjectOut(Settings):
    slug: str
    snapshot: int | None = Field(None, alias="snapshot.number")
    run: int | None = Field(None, alias="run_id")


class Totals(Schema):
    open: int
    accepted: int
    rejected: int
    disputed: int
    verdicts: int
    accuracy: tuple[float, float, float] | None = Field(description="Value, low and high (95%)")


class RunFigures(Schema):
    run: int = Field(alias="run.id")
    found: int
    verdicts: int
    settled: int
    per_verdict: float | None


class DetectorFigures(Schema):
    name: str
    accepted: int
    rejected: int
    precision: float


class Overview(Schema):
    totals: Totals
    runs: list[RunFigures]
    detectors: list[DetectorFigures]


@router.get("/projects", response=list[ProjectOut])
@paginate
def list_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter_visible_to(get_request_user(request)).select_related("snapshot")


@router.post("/projects", response=ProjectOut)
def create_project(request: HttpRequest, body: ProjectIn) -> Project:
    if not get_request_user(request).is_superuser:
        raise PermissionDenied("Only a site admin can make a project.")
    return projects.create_project(body.name, get_request_user(request), body.slug)


@router.get("/projects/{slug}", response=ProjectOut)
def get_project(request: HttpRequest, slug: str) -> Project:
    return get_authorized_project(request, slug)


@router.patch("/projects/{slug}", response=ProjectOut)
def configure_project(request: HttpRequest, slug: str, body: Settings) -> Project:
    """Change the settings that are sent, and no others."""
    project = get_authorized_project(request, slug, Role.ADMIN)
    projects.configure_project(project, **body.dict(exclude_unset=True))
    return project


@router.delete("/projects/{slug}", response=NO_CONTENT)
def delete_project(request: HttpRequest, slug: str) -> Status[None]:
    """Delete the project with all its data and verdicts."""
    projects.delete_project(get_authorized_project(request, slug, Role.ADMIN))
    return Status(204, None)


@router.get("/projects/{slug}/overview", response=Overview)
def get_overview(request: HttpRequest, slug: str) -> dict[str, Any]:
    project = get_authorized_project(request, slug)
    return {
        "totals": statistics.get_project_statistics(project),
        "runs": statistics.get_run_statistics(project),
        "detectors": statistics.get_detector_statistics(project),
    }
