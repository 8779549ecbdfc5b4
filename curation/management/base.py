"""Base classes and terminal output for the commands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.core.management import BaseCommand, CommandError

from curation import home

if TYPE_CHECKING:
    from detectors.graph.store import ProgressCallback


class FileCommand(BaseCommand):
    """A command that needs no settings, database or home."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def run_from_argv(self, argv: list[str]) -> None:
        """Run the command, and leave errors to the console script, which sets the exit status."""
        self._called_from_command_line = True
        self.execute(**vars(self.create_parser(*argv[:2]).parse_args(argv[2:])))

    def write_note(self, line: str) -> None:
        """Write `line` to standard error, without Django's red style."""
        self.stderr.write(replace_control_characters(line), style_func=str)

    def report_detectors(self, notes: dict[str, list[str]], failures: dict[str, str]) -> None:
        for name, lines in notes.items():
            for line in lines:
                self.write_note(f"{name}: {line}")
        if failures:
            causes = "; ".join(f"{name} ({error})" for name, error in failures.items())
            raise CommandError(f"the findings are incomplete, because detectors failed: {causes}")


class ProjectCommand(FileCommand):
    """A command that creates or migrates the database first."""

    def execute(self, *args: Any, **options: Any) -> Any:
        from detectors.graph.store import connect

        # Report a malformed memory or thread limit now, not in a later request or job.
        connect().close()
        home.migrate_database()
        return super().execute(*args, **options)


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a progress callback that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, fraction: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    with Bar(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)


def replace_control_characters(text: str) -> str:
    """Replace the characters of `text` that a terminal would interpret as commands."""
    return "".join(character if character.isprintable() else " " for character in text)
