"""Restore a backup at the migration state that it was created in, then migrate it."""

import json
import shutil
import zipfile
import zlib
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from curation.models import Job, Project
from curation.services.backups import FORMAT_VERSION, MANIFEST_FILE, ROWS_FILE
from curation.services.common.batching import iter_batches
from detectors.errors import InputError

# A manifest of format 1 names no migration.
FORMAT_1_MIGRATION = "0001_initial"


def restore_backup(path: Path) -> None:
    """Restore the backup at `path` into an empty home and database. A failure changes neither."""
    if User.objects.exists() or Project.objects.exists():
        raise InputError(
            "This home or database is in use. Point TRIPLESIFT_HOME (and DATABASE_URL, if it is "
            "set) at an empty one, and restore there."
        )
    try:
        with zipfile.ZipFile(path) as archive, ExitStack() as rollback:
            migration_name = _read_migration_name(archive)
            # Files come first, because a data migration may read them.
            _extract_files(archive, rollback)
            # SQLite can change its schema in a transaction only if the checks were off before it.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _load_rows(archive, _create_tables(migration_name))
                _migrate_to_latest()
                Job.objects.filter(status__in=Job.UNFINISHED).update(
                    status=Job.Status.FAILED,
                    error="The job was unfinished when the backup was created. Start it again.",
                    finished_at=timezone.now(),
                )
            rollback.pop_all()
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"{path} is not a complete Triplesift backup ({error}).") from error


def _read_migration_name(archive: zipfile.ZipFile) -> str:
    manifest = json.loads(archive.read(MANIFEST_FILE))
    name: str = manifest.get("migration", FORMAT_1_MIGRATION)
    known_migrations = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] > FORMAT_VERSION or ("curation", name) not in known_migrations:
        raise InputError(
            f"{archive.filename} was created by a newer Triplesift. Upgrade to restore it."
        )
    return name


def _extract_files(archive: zipfile.ZipFile, rollback: ExitStack) -> None:
    """Extract the projects' files into the home, and register their removal with `rollback`."""
    for name in archive.namelist():
        if name.startswith("projects/") and ".." not in Path(name).parts:
            directory = Path(settings.HOME, name).parent
            if not directory.exists():
                rollback.callback(shutil.rmtree, directory, ignore_errors=True)
            archive.extract(name, settings.HOME)


def _create_tables(migration_name: str) -> Apps:
    """Replace the app's empty tables by those of `migration_name`, and return that state's models.

    Dropping the tables, unlike migrating backwards, works with irreversible migrations too.
    """
    with connection.schema_editor() as editor:
        for model in apps.get_app_config("curation").get_models():
            editor.delete_model(model)
    MigrationRecorder(connection).migration_qs.filter(app="curation").delete()
    return MigrationExecutor(connection).migrate([("curation", migration_name)]).apps


def _load_rows(archive: zipfile.ZipFile, historical_apps: Apps) -> None:
    """Insert the rows in file order. Foreign keys may refer to later rows, and are checked last."""
    # This also defers again the constraints that a PostgreSQL migration has set to immediate.
    connection.check_constraints()
    with archive.open(ROWS_FILE) as lines, connection.cursor() as cursor:
        for label, rows in groupby(map(json.loads, lines), itemgetter("model")):
            model = historical_apps.get_model(label)
            for batch in iter_batches(rows):
                model._default_manager.bulk_create(_deserialize_row(model, row) for row in batch)
            for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                cursor.execute(statement)
    connection.check_constraints()


def _deserialize_row(model: type[Model], row: dict[str, Any]) -> Model:
    """Build an instance of `model`. Django's deserializer accepts only the current models."""
    values = {
        field.attname: field.to_python(row["fields"][field.name])
        for field in model._meta.concrete_fields
        if field.name in row["fields"]
    }
    return model(pk=row["pk"], **values)


def _migrate_to_latest() -> None:
    # PostgreSQL refuses to alter a table while its deferred constraint checks are pending.
    executor = MigrationExecutor(connection, lambda *_: connection.check_constraints())
    executor.migrate(executor.loader.graph.leaf_nodes())
