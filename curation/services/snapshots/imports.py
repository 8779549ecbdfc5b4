"""Import files or an endpoint as a project's next snapshot."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path, PureWindowsPath

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from curation.models import Job, Project, Snapshot
from curation.models.accounts import compute_digest
from curation.services.common import decisions, storage
from curation.services.common.sanitization import sanitize_for_database
from curation.services.jobs import lifecycle
from curation.services.runs import scheduling
from curation.services.snapshots import staging
from detectors.errors import InputError
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.io.formats import check_file_name
from detectors.io.parallel_parsing import merge_parts, write_part
from detectors.io.snapshot_writer import write_snapshot
from detectors.io.sources import ReadOptions
from detectors.io.sparql import Endpoint, download_graph
from detectors.io.url_validation import check_url

# The endpoint's password is staged in this file, so that it is never in the database or a backup.
ENDPOINT_FILE = "endpoint.json"
# An upload has no URL. Its path on the server varies, and must not appear in the data.
UPLOAD_BASE = "file:///"
MAX_DESCRIBED_FILE_COUNT = 5
# Up to this many files get a job each. More are likely small, and faster to read in one job.
MAX_PART_COUNT = 64


def import_files(
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Snapshot:
    staging.remove_orphaned_directories(project)
    directory = storage.create_snapshot_path(project)
    write_snapshot(
        paths, directory, progress, options or ReadOptions(), _get_previous_directory(project)
    )
    return storage.register_snapshot(
        project, directory, origin=Snapshot.Origin.FILES, description=_format_file_list(paths)
    )


def import_endpoint(
    project: Project, endpoint: Endpoint, progress: ProgressCallback = ignore_progress
) -> Snapshot:
    directory = storage.create_snapshot_path(project)
    _write_endpoint(project, endpoint, directory, progress)
    return storage.register_snapshot(
        project, directory, origin=Snapshot.Origin.ENDPOINT, description=endpoint.public_url
    )


def start_upload_import(
    project: Project,
    user: User,
    files: Iterable[UploadedFile[bytes]],
    base_iri: str = "",
    graphs: Sequence[str] = (),
) -> Job:
    """Stage `files`, and enqueue a job that imports them and starts a run."""
    files = list(files)
    if not files:
        raise InputError("Choose at least one file.")
    names = [_get_upload_name(file) for file in files]
    with staging.create_staging_directory(project) as staging_directory:
        for index, (file, name) in enumerate(zip(files, names, strict=True)):
            # One directory per file: the name determines the format, and two files may share it.
            path = staging_directory / "files" / f"{index:05}" / name
            path.parent.mkdir(parents=True)
            with path.open("wb") as staged_file:
                shutil.copyfileobj(file, staged_file)
    options = sanitize_for_database({"base": base_iri or UPLOAD_BASE, "graphs": list(graphs)})
    arguments = {
        "inbox": staging_directory.name,
        "split": 1 < len(files) <= MAX_PART_COUNT,
        **options,
    }
    with transaction.atomic():
        job = lifecycle.create_job(
            project, Job.Kind.IMPORT, Job.Name.IMPORT_UPLOAD, user=user, **arguments
        )
        for index in range(len(files) if arguments["split"] else 0):
            lifecycle.create_job(
                project,
                Job.Kind.IMPORT,
                Job.Name.PARSE_FILE,
                parent=job,
                number=index,
                **arguments,
            )
        lifecycle.dispatch_job(job)
    return job


def _get_upload_name(file: UploadedFile[bytes]) -> str:
    name: str = sanitize_for_database(PureWindowsPath(file.name or "").name)
    check_file_name(name)
    return name


def start_endpoint_import(
    project: Project,
    user: User,
    url: str,
    *,
    graph: str = "",
    classes: Sequence[str] = (),
    select: str = "",
    username: str = "",
    password: str = "",
) -> Job:
    check_url(url, allow_private=settings.ALLOW_PRIVATE_ADDRESSES)
    endpoint = Endpoint(
        url,
        graph=graph or None,
        classes=tuple(classes),
        select=select or None,
        user=username or None,
        password=password or None,
        allow_private=settings.ALLOW_PRIVATE_ADDRESSES,
    )
    with staging.create_staging_directory(project) as staging_directory:
        (staging_directory / ENDPOINT_FILE).write_text(json.dumps(asdict(endpoint)))
    return lifecycle.start_job(
        project, Job.Kind.IMPORT, Job.Name.IMPORT_ENDPOINT, user=user, inbox=staging_directory.name
    )


def parse_uploaded_file(job: Job, progress: ProgressCallback) -> None:
    _parse_file(job, _list_uploaded_files(job)[job.arguments["number"]], progress)


def import_upload(job: Job, progress: ProgressCallback) -> None:
    with staging.open_import_attempt(job) as directory:
        if directory is None:
            return
        paths = _list_uploaded_files(job)
        if job.arguments["split"]:
            # A failed part fails again here, with its message. The others are already parsed.
            parts = [_parse_file(job, path, progress) for path in paths]
            merge_parts(
                parts,
                directory,
                progress,
                _build_read_options(job),
                _get_previous_directory(job.project),
            )
        else:
            write_snapshot(
                paths,
                directory,
                progress,
                _build_read_options(job),
                _get_previous_directory(job.project),
            )
        _publish_snapshot(job, directory, Snapshot.Origin.FILES, _format_file_list(paths))


def _parse_file(job: Job, path: Path, progress: ProgressCallback) -> Path:
    part = staging.get_staging_directory(job) / f"{path.parent.name}.part"
    write_part(path, part, progress, _build_read_options(job))
    return part


def _list_uploaded_files(job: Job) -> list[Path]:
    return sorted(staging.get_staging_directory(job).glob("files/*/*"))


def _build_read_options(job: Job) -> ReadOptions:
    return ReadOptions(base=job.arguments["base"], graphs=tuple(job.arguments["graphs"]))


def import_staged_endpoint(job: Job, progress: ProgressCallback) -> None:
    with staging.open_import_attempt(job) as directory:
        if directory:
            fields = json.loads((staging.get_staging_directory(job) / ENDPOINT_FILE).read_text())
            endpoint = Endpoint(**fields | {"classes": tuple(fields["classes"])})
            _write_endpoint(job.project, endpoint, directory, progress)
            _publish_snapshot(job, directory, Snapshot.Origin.ENDPOINT, endpoint.public_url)


def _get_previous_directory(project: Project) -> Path | None:
    """Return the snapshot whose blank node IDs an import inherits, with its records up to date."""
    from detectors.fixes.blank_node_versions import record_blank_node_versions

    if project.snapshot is None:
        return None
    record_blank_node_versions(decisions.build_cleaned_graph(project), project.snapshot.directory)
    return project.snapshot.directory


def _write_endpoint(
    project: Project, endpoint: Endpoint, directory: Path, progress: ProgressCallback
) -> None:
    staging.remove_orphaned_directories(project)
    # Named after the request, so that repeating it resumes an interrupted download.
    request = (endpoint.public_url, endpoint.graph, endpoint.classes, endpoint.select)
    page_directory = project.directory / "incoming" / compute_digest(repr(request))[:32]
    page_directory.mkdir(parents=True, exist_ok=True)
    write_snapshot(
        download_graph(endpoint, page_directory, progress),
        directory,
        progress,
        previous=_get_previous_directory(project),
    )
    shutil.rmtree(page_directory)


@transaction.atomic
def _publish_snapshot(job: Job, temporary_directory: Path, origin: str, description: str) -> None:
    lifecycle.confirm_current_attempt(job)
    directory = temporary_directory.rename(
        storage.create_snapshot_path(job.project).with_name(temporary_directory.name)
    )
    storage.register_snapshot(job.project, directory, origin=origin, description=description)
    scheduling.start_run(job.project, job.created_by)


def _format_file_list(paths: Sequence[Path]) -> str:
    names = ["standard input" if path.name == "-" else path.name for path in paths]
    omitted_count = len(names) - MAX_DESCRIBED_FILE_COUNT
    return ", ".join(names[:MAX_DESCRIBED_FILE_COUNT]) + (
        f" and {omitted_count:,} more" if omitted_count > 0 else ""
    )
