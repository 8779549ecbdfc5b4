import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from curation.management import arguments
from curation.management.base import FileCommand, show_progress_bar


def _parse_option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        raise ArgumentTypeError(f"expected NAME=JSON, such as limit=5, got {text}") from None


class Command(FileCommand):
    help = "List the wrong and missing facts in RDF files, best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        arguments.add_file_arguments(parser)
        parser.add_argument(
            "--only",
            metavar="NAME,...",
            help="run only these detectors, such as outliers,values",
        )
        arguments.add_shapes_option(parser, "SHACL to enforce too")
        parser.add_argument(
            "--verdicts",
            type=arguments.parse_existing_path,
            metavar="FILE",
            help="labels to learn from",
        )
        parser.add_argument(
            "--min-score",
            type=arguments.parse_score,
            default=0.5,
            metavar="X",
            help="0 lists every fact that was scored (default: 0.5)",
        )
        parser.add_argument("--format", choices=("table", "jsonl", "csv", "sarif"), default="table")
        parser.add_argument("--eps", type=float, help="DBSCAN's radius (default: from the data)")
        parser.add_argument(
            "--min-points", type=int, metavar="N", help="DBSCAN's MinPts (likewise)"
        )
        parser.add_argument(
            "--option",
            action="append",
            default=[],
            type=_parse_option,
            metavar="NAME=JSON",
            help="set an option that a detector declares; may be repeated",
        )
        arguments.add_read_options(parser)

    def handle(self, *, files: list[Path], format: str, **options: Any) -> None:
        from curation.exports import finding_formats
        from detectors import registry
        from detectors.io.loader import as_graph
        from detectors.io.snapshot_writer import format_warnings
        from detectors.pipeline import finding_locations, runner

        only = options["only"] and [name.strip() for name in options["only"].split(",")]
        # Refused before a long import, not after it.
        registry.select_detectors(only)
        registry.validate_option_names(dict(options["option"]))
        forwarded = ("shapes", "ignore_imports", "verdicts", "min_score", "eps", "min_points")
        with show_progress_bar() as progress:
            graph = as_graph(files, arguments.build_read_options(options), progress)
            warnings = format_warnings(graph)
            for line in warnings:
                self.write_note(line)
            findings = runner.detect(
                graph,
                only=only,
                progress=progress,
                options=dict(options["option"]),
                **{name: options[name] for name in forwarded},
            )
        if format == "table":
            from curation.management.finding_table import print_finding_table

            print_finding_table(findings)
        elif format == "sarif":
            self.stdout.write(
                finding_locations.format_findings_sarif(findings, warnings), ending=""
            )
        else:
            located = finding_locations.iter_located_findings(graph, findings)
            records = located if format == "jsonl" else findings
            sys.stdout.buffer.writelines(
                line.encode() for line in finding_formats.iter_lines(records, format)
            )
            sys.stdout.buffer.flush()
        self.report_detectors(findings.notes, findings.failures)
