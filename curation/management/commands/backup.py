from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from curation.management.base import ProjectCommand
from curation.services import backups


class Command(ProjectCommand):
    help = "Save all projects and users to one file. Reviewing can continue meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        backups.create_backup(file)
        self.stdout.write(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB).")
