import sys
from argparse import ArgumentParser
from typing import Any

from curation.exports import registry
from curation.management import arguments
from curation.management.base import ProjectCommand
from curation.services import projects


class Command(ProjectCommand):
    help = "Write one of a project's exports to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("name", choices=registry.EXPORT_NAMES)
        formats = (
            f"{name}: {', '.join(registry.get_formats(name))}" for name in registry.EXPORT_NAMES
        )
        parser.add_argument("--format", help=f"the first is the default. {'; '.join(formats)}")
        parser.add_argument(
            "--min-score", type=arguments.parse_score, help="findings: for open ones (default: 0.5)"
        )
        parser.add_argument(
            "--partial", action="store_true", help="graph: even if some input could not be read"
        )

    def handle(self, *, project: str, name: str, format: str | None, **options: Any) -> None:
        export_options = {option: options[option] for option in ("min_score", "partial")}
        registry.write_export(
            projects.get_project_by_slug(project), name, sys.stdout.buffer, format, **export_options
        )
        sys.stdout.buffer.flush()
