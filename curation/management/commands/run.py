from argparse import ArgumentParser
from typing import Any

from curation.management.base import ProjectCommand, show_progress_bar
from curation.services import projects
from curation.services.runs import scheduling


class Command(ProjectCommand):
    help = "Look for findings in a project's latest snapshot, given its verdicts and rules."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *, project: str, **options: Any) -> None:
        with show_progress_bar() as progress:
            run = scheduling.run_synchronously(projects.get_project_by_slug(project), progress)
        self.stdout.write(f"Run {run.number} left {run.open_count:,} likely findings open.")
        self.report_detectors(run.summary["notes"], run.summary["failures"])
        self.write_note("Next: triplesift serve, to review them")
