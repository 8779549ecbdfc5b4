from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from curation.api.schemas import NO_CONTENT, JobOut
from curation.models import Job, LabelUpload, Role, ShapesFile, Snapshot
from curation.permissions import get_authorized_project, get_request_user
from curation.services.common import decisions, storage
from curation.services.findings import label_uploads
from curation.services.rules import shacl_import
from curation.services.snapshots import fixes, imports, versions

router = Router()


class UploadIn(Schema):
    base_iri: str = ""
    graphs: list[str] = Field(default_factory=list, description="The named graphs to keep")


class EndpointIn(Schema):
    url: str
    graph: str = ""
    classes: list[str] = Field(default_factory=list)
    select: str = ""
    username: str = ""
    password: str = ""


class SnapshotOut(Schema):
    number: int
    origin: str
    description: str
    facts: int = Field(alias="triple_count")
    problems: int = Field(alias="parse_error_count")
    changes: dict[str, Any]
    pruned: bool
    created_at: datetime


class Problem(Schema):
    file: str
    line: int | None
    message: str
    text: str | None
    loaded: bool


class ShapesOut(Schema):
    id: int
    name: str
    created_at: datetime


class UnusedRow(Schema):
    line: int
    reason: str


# Version 0.1 described this response as a mapping of integers, which other fields must remain.
class LabelUploadOut(Schema, json_schema_extra={"additionalProperties": {"type": "integer"}}):
    id: int
    stored: int = Field(alias="verdict_count")
    unused: list[UnusedRow] = Field(description="The rows that were not used in full")

    @staticmethod
    def resolve_unused(upload: LabelUpload) -> list[dict[str, Any]]:
        return [{"line": line, "reason": reason} for line, reason in upload.unused_rows]


class Fix(Schema):
    finding: str = Field(alias="finding_id")
    subject: str
    predicate: str
    removed: str | None
    added: str | None


class ApplyIn(Schema):
    inverses: bool = Field(False, description="Has no effect: undone fixes are always taken back")


@router.post("/projects/{slug}/imports", response=JobOut)
def upload_graph(
    request: HttpRequest, slug: str, files: File[list[UploadedFile]], options: Form[UploadIn]
) -> Job:
    """Read the files as the next snapshot, then start a run."""
    project = get_authorized_project(request, slug, Role.ADMIN)
    return imports.start_upload_import(project, get_request_user(request), files, **options.dict())


@router.post("/projects/{slug}/imports/endpoint", response=JobOut)
def import_endpoint(request: HttpRequest, slug: str, body: EndpointIn) -> Job:
    project = get_authorized_project(request, slug, Role.ADMIN)
    return imports.start_endpoint_import(project, get_request_user(request), **body.dict())


@router.get("/projects/{slug}/snapshots", response=list[SnapshotOut])
@paginate
def list_snapshots(request: HttpRequest, slug: str) -> QuerySet[Snapshot]:
    return get_authorized_project(request, slug, Role.ADMIN).snapshots.all()


@router.get("/projects/{slug}/snapshots/{number}/problems", response=list[Problem])
@paginate
def list_problems(request: HttpRequest, slug: str, number: int) -> list[dict[str, Any]]:
    """The lines that could not be read as they were written."""
    graph = storage.open_graph(
        get_authorized_project(request, slug, Role.ADMIN).snapshots.get(number=number)
    )
    return list(graph.fetch_arrow("FROM problems ORDER BY file, line").to_pylist())


@router.delete("/projects/{slug}/snapshots/{number}", response=NO_CONTENT)
def prune_snapshot(request: HttpRequest, slug: str, number: int) -> Status[None]:
    """Free an old snapshot's disk space. Its verdicts stay."""
    versions.prune_snapshot(
        get_authorized_project(request, slug, Role.ADMIN).snapshots.get(number=number)
    )
    return Status(204, None)


@router.get("/projects/{slug}/shapes", response=list[ShapesOut])
@paginate
def list_shapes(request: HttpRequest, slug: str) -> QuerySet[ShapesFile]:
    return get_authorized_project(request, slug, Role.ADMIN).shapes_files.defer("content")


@router.post("/projects/{slug}/shapes", response={200: ShapesOut, 204: None})
def upload_shapes(
    request: HttpRequest, slug: str, file: File[UploadedFile], ignore_imports: bool = False
) -> Status[ShapesFile | None]:
    """SHACL for runs to enforce. 204 if Triplesift exported all of it: it becomes rules again."""
    project = get_authorized_project(request, slug, Role.ADMIN)
    shapes_file = shacl_import.add_shapes_file(
        project, file.name or "", file.read(), ignore_imports
    )
    return Status(200 if shapes_file else 204, shapes_file)


@router.delete("/projects/{slug}/shapes/{id}", response=NO_CONTENT)
def remove_shapes(request: HttpRequest, slug: str, id: int) -> Status[None]:
    shacl_import.remove_shapes_file(
        get_authorized_project(request, slug, Role.ADMIN).shapes_files.get(pk=id)
    )
    return Status(204, None)


@router.post("/projects/{slug}/labels", response=LabelUploadOut)
def upload_labels(request: HttpRequest, slug: str, file: File[UploadedFile]) -> LabelUpload:
    """A table of earlier labels. Findings that people settled here keep their outcome."""
    project = get_authorized_project(request, slug, Role.ADMIN)
    user = get_request_user(request)
    return label_uploads.import_label_table(project, user, file.read(), file.name or "")


@router.post("/projects/{slug}/labels/{id}/undo", response=NO_CONTENT)
def undo_label_upload(request: HttpRequest, slug: str, id: int) -> Status[None]:
    """Take back every verdict of an uploaded table."""
    upload = get_authorized_project(request, slug, Role.ADMIN).label_uploads.get(pk=id)
    label_uploads.undo_upload(upload, get_request_user(request))
    return Status(204, None)


@router.get("/projects/{slug}/fixes", response=list[Fix])
@paginate
def list_fixes(request: HttpRequest, slug: str, inverses: bool = False) -> list[fixes.Change]:
    project = get_authorized_project(request, slug, Role.ADMIN)
    if inverses and project.snapshot:
        return fixes.list_inverse_changes(project, decisions.build_cleaned_graph(project))
    return fixes.list_effective_changes(project)


@router.post("/projects/{slug}/fixes/apply", response=JobOut)
def apply_fixes(request: HttpRequest, slug: str, body: ApplyIn) -> Job:
    """Make the cleaned graph the next snapshot: the last import with the fixes in time order."""
    project = get_authorized_project(request, slug, Role.ADMIN)
    return versions.start_apply(project, get_request_user(request))
