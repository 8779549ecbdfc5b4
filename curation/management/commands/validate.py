from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curation.management import arguments
from curation.management.base import FileCommand, replace_control_characters, show_progress_bar
from detectors.errors import InputError

if TYPE_CHECKING:
    from detectors.shacl.validation import ValidationReport


class Command(FileCommand):
    help = "Check RDF files against SHACL shapes. Exits with 1 if there are violations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        arguments.add_file_arguments(parser)
        arguments.add_shapes_option(parser, "the SHACL to check against", required=True)
        parser.add_argument(
            "--format", choices=["table", "jsonl", "turtle", "junit", "sarif"], default="table"
        )
        parser.add_argument("--strict", action="store_true", help="also exit with 1 on warnings")
        parser.add_argument(
            "--baseline",
            type=Path,
            metavar="FILE",
            help="leave out the results in this earlier output of --format jsonl",
        )
        arguments.add_read_options(parser)

    def handle(self, *, format: str, strict: bool, baseline: Path | None, **options: Any) -> None:
        from detectors.shacl.validation import validate

        if baseline and format == "turtle":
            raise InputError(
                "A SHACL report holds every result. Use --baseline with another format."
            )
        with show_progress_bar() as progress:
            report = validate(
                options["files"],
                options["shapes"],
                baseline=baseline,
                ignore_imports=options["ignore_imports"],
                options=arguments.build_read_options(options),
                progress=progress,
            )
        for warning in report.warnings:
            self.write_note(replace_control_characters(warning))
        self._write_report(report, format, strict)
        if report.violations or (strict and report.results):
            raise SystemExit(1)
        if report.unread:
            raise InputError("Part of the data could not be read, so it may not conform.")

    def _write_report(self, report: ValidationReport, format: str, strict: bool) -> None:
        from detectors.shacl import report_formats

        if format == "table":
            self.stdout.write(
                "\n".join(map(replace_control_characters, report_formats.format_table(report)))
            )
            return
        formatters: dict[str, Callable[[ValidationReport], str]] = {
            "jsonl": report_formats.format_jsonl,
            "turtle": report_formats.format_turtle,
            "junit": partial(report_formats.format_junit, strict=strict),
            "sarif": partial(report_formats.format_report_sarif, strict=strict),
        }
        text = formatters[format](report)
        self.stdout.write(text, ending="")
        self.write_note(report.summary())
