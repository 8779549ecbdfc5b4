"""Create the directory that contains all state, and set up Django on it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from detectors.errors import InputError

SECRET_FILE = "secret-key"


def get_directory() -> Path:
    return Path(os.environ.get("TRIPLESIFT_HOME") or "~/.triplesift").expanduser().resolve()


def get_secret_key() -> str:
    """Return the secret key. Without a home, return a temporary one and create nothing."""
    if secret_key := os.environ.get("TRIPLESIFT_SECRET_KEY"):
        return secret_key
    path = get_directory() / SECRET_FILE
    return path.read_text().strip() if path.exists() else secrets.token_urlsafe(48)


def create_directory() -> None:
    home = get_directory()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (home / SECRET_FILE).exists():
        return
    with tempfile.NamedTemporaryFile("w", dir=home) as temporary_file, suppress(FileExistsError):
        temporary_file.write(secrets.token_urlsafe(48))
        temporary_file.flush()
        # Linking is atomic and never overwrites, so concurrent processes agree on one key.
        os.link(temporary_file.name, home / SECRET_FILE)


def set_up_django() -> None:
    import django

    create_directory()
    os.environ["DJANGO_SETTINGS_MODULE"] = "curation.settings"
    django.setup()


def migrate_database() -> None:
    """Create or migrate the database, under a lock that excludes other processes."""
    from django.core.files import locks
    from django.core.management import call_command
    from django.db import ProgrammingError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        connection.ensure_connection()
    except ProgrammingError as error:
        raise InputError(f"DATABASE_URL has an invalid option: {error}") from error
    with (get_directory() / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
