from django.http import FileResponse, HttpRequest
from ninja import Field, Query, Router, Schema

from curation.exports import registry
from curation.models import Role
from curation.permissions import get_authorized_project

router = Router()


class Options(Schema):
    format: str | None = None
    min_score: float | None = Field(None, ge=0, le=1, description="For findings")
    partial: bool = Field(False, description="For the graph: even without what could not be read")


@router.get("/projects/{slug}/exports")
def list_exports(request: HttpRequest, slug: str) -> dict[str, list[str]]:
    """Each export's formats, the default first."""
    get_authorized_project(request, slug, Role.ADMIN)
    return {name: list(registry.get_formats(name)) for name in registry.EXPORT_NAMES}


@router.get("/projects/{slug}/exports/{name}")
def download(request: HttpRequest, slug: str, name: str, options: Query[Options]) -> FileResponse:
    return registry.build_download_response(
        get_authorized_project(request, slug, Role.ADMIN), name, **options.dict()
    )
