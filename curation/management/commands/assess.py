import json
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curation.management import arguments
from curation.management.base import FileCommand, show_progress_bar

if TYPE_CHECKING:
    from detectors.quality.report import QualityReport


class Command(FileCommand):
    help = "Measure the quality of RDF files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        arguments.add_file_arguments(parser)
        parser.add_argument("--format", choices=["table", "json", "turtle"], default="table")
        arguments.add_shapes_option(parser, "measure conformance to this SHACL too")
        parser.add_argument(
            "--approximate", action="store_true", help="estimate in one pass, in bounded memory"
        )
        parser.add_argument("--seed", type=int, default=0, help="for the estimates")
        parser.add_argument(
            "--balanced", action="store_true", help="estimate with load-balanced Bloom filters"
        )
        parser.add_argument(
            "--dereference", action="store_true", help="look a sample of the IRIs up on the web"
        )
        parser.add_argument("--dereference-all", action="store_true", help="look them all up")
        parser.add_argument(
            "--deadline", type=float, default=600, metavar="SECONDS", help="for looking IRIs up"
        )
        parser.add_argument(
            "--allow-private", action="store_true", help="also look up private and local addresses"
        )
        arguments.add_read_options(parser)

    def handle(self, **options: Any) -> None:
        from detectors.metrics.streaming import Sampling
        from detectors.quality.assessment import assess
        from detectors.quality.dereference_client import Dereferencing

        sampling = Sampling(seed=abs(options["seed"]), balanced=options["balanced"])
        dereferencing = Dereferencing(
            everything=options["dereference_all"],
            allow_private=options["allow_private"],
            deadline=options["deadline"],
        )
        with show_progress_bar() as progress:
            report = assess(
                options["files"],
                approximate=sampling if options["approximate"] or sampling.balanced else False,
                dereference=dereferencing
                if options["dereference"] or dereferencing.everything
                else False,
                shapes=options["shapes"],
                ignore_imports=options["ignore_imports"],
                options=arguments.build_read_options(options),
                progress=progress,
            )
        for warning in report.warnings:
            self.write_note(warning)
        if options["format"] == "json":
            self.stdout.write(json.dumps(report.to_dict()))
        elif options["format"] == "turtle":
            self.stdout.write(_format_turtle(report, options["files"]))
        else:
            self.stdout.write(repr(report))


def _format_turtle(report: QualityReport, files: list[Path]) -> str:
    from detectors.quality import dqv

    is_single_file = len(files) == 1 and files[0].exists()
    iri = files[0].resolve().as_uri() if is_single_file else "urn:triplesift:dataset"
    return dqv.serialize_reports(
        [dqv.Dataset(f"<{iri}>", ", ".join(path.name for path in files), report)]
    )
