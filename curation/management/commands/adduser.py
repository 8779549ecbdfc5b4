from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from curation.management import server
from curation.management.base import ProjectCommand
from curation.models import Role
from curation.services import accounts, memberships, projects
from detectors.errors import InputError


class Command(ProjectCommand):
    help = "Add a user, or give one a role or a token. Prints a link that sets their password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--admin", action="store_true", help="admin of the site and all projects"
        )
        parser.add_argument("--project")
        parser.add_argument("--role", choices=Role.values, help="in that project (default: rater)")
        parser.add_argument("--token", action="store_true", help="print a new API token, last")

    def handle(self, *, name: str, admin: bool, token: bool, **options: Any) -> None:
        if options["role"] and not options["project"]:
            raise InputError("--role requires --project.")
        project = projects.get_project_by_slug(options["project"]) if options["project"] else None
        user = accounts.get_or_create_user(name, admin=admin)
        if project and (options["role"] or project.get_role(user) is None):
            memberships.set_role(project, user, options["role"] or Role.RATER)
        link = reverse("password-link", kwargs={"token": accounts.create_reset_token(None, user)})
        # With a token, standard output contains nothing else, so that a script can capture it.
        write_line = self.write_note if token else self.stdout.write
        write_line(f"{name} can set a password at {server.get_origin()}{link}")
        if token:
            self.stdout.write(accounts.create_api_token(user, "command line")[1])
