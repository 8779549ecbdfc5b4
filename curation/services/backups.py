"""Create a backup: a zip of the database's rows and of the directories that they refer to."""

import io
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core import serializers
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from curation.models import FailedSignIn, Project, Run, Snapshot
from detectors.errors import InputError
from detectors.filesystem import write_atomically

FORMAT_VERSION = 2
MANIFEST_FILE = "triplesift-backup.json"
ROWS_FILE = "rows.jsonl"


class _MicrosecondEncoder(DjangoJSONEncoder):
    """A JSON encoder that keeps microseconds, which Django's drops."""

    def default(self, o: Any) -> Any:
        return o.isoformat() if isinstance(o, datetime) else super().default(o)


def create_backup(path: Path) -> None:
    """Write a backup to `path` atomically. Only its owner can read it: it has password hashes."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: name a file in an existing directory.")
    with (
        tempfile.TemporaryDirectory(dir=settings.HOME) as link_directory,
        write_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        temporary_path.chmod(0o600)
        [(_, migration_name)] = MigrationLoader(connection).graph.leaf_nodes("curation")
        manifest = {"format": FORMAT_VERSION, "migration": migration_name}
        archive.writestr(MANIFEST_FILE, json.dumps(manifest))
        with _open_read_transaction():
            files = list(_link_files(Path(link_directory)))
            _write_rows(archive)
        for link, name in files:
            # Parquet is compressed already.
            archive.write(link, name, zipfile.ZIP_STORED)


@contextmanager
def _open_read_transaction() -> Iterator[None]:
    """Open a transaction that reads one consistent state of the database and blocks no writer."""
    with connection.cursor() as cursor:
        # Not `atomic`, which would take SQLite's write lock.
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _link_files(link_directory: Path) -> Iterator[tuple[Path, str]]:
    """Hard-link the files into `link_directory`, so that a concurrent run or pruning is harmless.

    Yield each link with its name in the archive. The caches in subdirectories are left out, since
    the next run rebuilds them.
    """
    directories = [
        row.directory for row in Snapshot.objects.filter(pruned=False).select_related("project")
    ]
    required_directories = {
        *directories,
        *(row.run.directory for row in Project.objects.all() if row.run),
    }
    directories += [
        row.directory for row in Run.objects.exclude(directory_name="").select_related("project")
    ]
    for index, directory in enumerate(directories):
        if directory in required_directories or directory.exists():
            for file in filter(Path.is_file, directory.iterdir()):
                link = link_directory / f"{index}-{file.name}"
                try:
                    os.link(file, link)
                except OSError:
                    # Some network file systems have no hard links.
                    shutil.copy(file, link)
                yield link, file.relative_to(settings.HOME).as_posix()


def _list_models() -> list[type[Model]]:
    app_models = apps.get_app_config("curation").get_models(include_auto_created=True)
    return [User, *(model for model in app_models if model is not FailedSignIn)]


def _write_rows(archive: zipfile.ZipFile) -> None:
    member = archive.open(ROWS_FILE, "w", force_zip64=True)
    with io.TextIOWrapper(member, encoding="utf-8", newline="\n") as stream:
        for model in _list_models():
            rows = model._default_manager.order_by("pk").iterator()
            fields = [field.name for field in model._meta.concrete_fields]
            serializers.serialize(
                "jsonl", rows, stream=stream, fields=fields, cls=_MicrosecondEncoder
            )
