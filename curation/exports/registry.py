"""Look up the exports by name, for the page, the API and the command line."""

import tempfile
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any, BinaryIO, cast

from django.http import FileResponse

from curation.exports import Format
from curation.models import Project
from detectors.errors import InputError

EXPORT_NAMES = ("shapes", "findings", "verdicts", "fixes", "graph", "report", "quality")


def get_formats(name: str) -> dict[str, Format]:
    """Return the formats of the export `name`. The first is the default."""
    return dict(_get_export_module(name).FORMATS)


def write_export(
    project: Project, name: str, output: BinaryIO, format: str | None = None, **options: Any
) -> None:
    """Write the export `name` to `output`. An option that is None or False is ignored."""
    writer = _get_export_module(name).write
    set_options = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    if unknown_names := set(set_options) - set(signature(writer).parameters):
        raise InputError(f"The {name} export has no option {min(unknown_names).replace('_', '-')}.")
    writer(project, output, _resolve_format(name, format), **set_options)


def build_download_response(
    project: Project, name: str, format: str | None = None, **options: Any
) -> FileResponse:
    """Write the export in full before responding, so that a failure cannot truncate the file."""
    format = _resolve_format(name, format)
    extension, media_type = get_formats(name)[format]
    # The response closes it.
    file = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115
    try:
        write_export(project, name, file, format, **options)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(
        file,
        as_attachment=True,
        filename=f"{project.slug}-{name}.{extension}",
        content_type=f"{media_type}; charset=utf-8",
    )


def _get_export_module(name: str) -> ModuleType:
    if name not in EXPORT_NAMES:
        raise InputError(f"There is no export {name!r}. Choose from {', '.join(EXPORT_NAMES)}.")
    return import_module(f"curation.exports.{name}")


def _resolve_format(name: str, format: str | None) -> str:
    formats = get_formats(name)
    if format and format not in formats:
        raise InputError(f"The {name} export has these formats: {', '.join(formats)}.")
    return format or next(iter(formats))
