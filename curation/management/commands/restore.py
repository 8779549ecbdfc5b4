from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from curation.management.base import ProjectCommand
from curation.models import Project
from curation.services.restore import restore_backup


class Command(ProjectCommand):
    help = "Restore a backup into an empty home and database, SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        restore_backup(file)
        slugs = ", ".join(Project.objects.values_list("slug", flat=True))
        self.stdout.write(f"Restored. Projects: {slugs or 'none'}.")
