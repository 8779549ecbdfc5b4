import os
from argparse import ArgumentParser
from typing import Any

from django.core.validators import slug_re

from curation.management import arguments
from curation.management.base import ProjectCommand, show_progress_bar
from curation.models import Project, Snapshot
from curation.services import projects
from curation.services.common import storage
from curation.services.rules import shacl_import
from curation.services.snapshots import imports
from detectors.errors import InputError
from detectors.io.snapshot_writer import format_warnings
from detectors.io.sparql import Endpoint

PASSWORD_VARIABLE = "TRIPLESIFT_ENDPOINT_PASSWORD"


class Command(ProjectCommand):
    help = "Read files or a SPARQL endpoint as a project's next snapshot. Creates the project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", help="its short name, such as my-towns")
        arguments.add_file_arguments(parser, "*")
        arguments.add_shapes_option(parser, "SHACL for runs to enforce")
        arguments.add_read_options(parser)
        group = parser.add_argument_group("reading an endpoint (--graph applies too)")
        group.add_argument("--endpoint", metavar="URL")
        group.add_argument(
            "--class",
            metavar="IRI",
            dest="classes",
            action="append",
            default=[],
            help="only its instances (repeatable)",
        )
        group.add_argument("--select", metavar="QUERY", help="only the resources that it selects")
        group.add_argument("--user", help=f"its password is read from {PASSWORD_VARIABLE}")

    def handle(self, *, project: str, **options: Any) -> None:
        _check_arguments(project, options)
        existing_project = Project.objects.filter(slug=project).first()
        target = existing_project or projects.create_project(project, slug=project)
        try:
            if options["files"] or options["endpoint"]:
                self._report_snapshot(_import_snapshot(target, options))
        except InputError:
            # An endpoint's pages are kept, so that importing again resumes.
            if not existing_project and not options["endpoint"]:
                projects.delete_project(target)
            raise
        if paths := options["shapes"]:
            for warning in shacl_import.add_local_shapes(target, paths, options["ignore_imports"]):
                self.write_note(warning)
            self.stdout.write(f"Runs will enforce {', '.join(path.name for path in paths)}.")
        self.write_note(f"Next: triplesift run {project}")

    def _report_snapshot(self, snapshot: Snapshot) -> None:
        for line in format_warnings(storage.open_graph(snapshot)):
            self.write_note(line)
        self.stdout.write(f"Snapshot {snapshot.number} has {snapshot.triple_count:,} triples.")


def _check_arguments(project: str, options: dict[str, Any]) -> None:
    if not slug_re.match(project):
        raise InputError(
            f"{project!r} cannot name a project: use letters, digits, - and _. "
            "The name comes first, as in: triplesift import towns towns.ttl"
        )
    if options["files"] and options["endpoint"]:
        raise InputError("Give files or --endpoint, not both.")
    if not (options["files"] or options["endpoint"] or options["shapes"]):
        raise InputError("Give files to read, or --endpoint URL.")
    if not options["endpoint"] and (options["classes"] or options["select"] or options["user"]):
        raise InputError("--class, --select and --user need --endpoint.")
    if options["endpoint"] and len(options["graph"]) > 1:
        raise InputError("--endpoint takes at most one --graph.")


def _import_snapshot(project: Project, options: dict[str, Any]) -> Snapshot:
    with show_progress_bar() as progress:
        if options["files"]:
            read_options = arguments.build_read_options(options)
            return imports.import_files(project, options["files"], read_options, progress)
        endpoint = Endpoint(
            options["endpoint"],
            graph=next(iter(options["graph"]), None),
            classes=tuple(options["classes"]),
            select=options["select"],
            user=options["user"],
            password=os.environ.get(PASSWORD_VARIABLE),
            allow_private=True,
        )
        return imports.import_endpoint(project, endpoint, progress)
