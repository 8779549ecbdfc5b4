from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse

from curation.management import server
from curation.management.base import ProjectCommand, show_progress_bar
from curation.models import Project, Role
from curation.services import accounts, memberships, projects
from curation.services.runs import scheduling
from curation.services.snapshots import imports

SLUG = "demo"
GUIDELINES = (
    "This is a sample graph with planted faults. Answer from the card and from common sense, "
    "and choose “Can’t tell” when neither is enough."
)
# The rater comes last, so that the last link printed opens the queue.
LANDING_PAGES = {Role.ADMIN: "overview", Role.CURATOR: "overview", Role.RATER: "review"}


class Command(ProjectCommand):
    help = "Serve a sample project, and print a sign-in link for each of the three roles."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_arguments(parser)

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        project = self._prepare_sample_project()
        users = {role: _create_demo_user(project, role) for role in LANDING_PAGES}
        server.serve(host, port, workers, lambda origin: self._print_sign_in_links(origin, users))

    def _prepare_sample_project(self) -> Project:
        project = Project.objects.filter(slug=SLUG).first()
        if project is None:
            project = projects.create_project("Sample graph", slug=SLUG)
            projects.configure_project(project, guidelines=GUIDELINES)
        with show_progress_bar() as progress:
            if project.snapshot is None:
                files = sorted(settings.FIXTURES.iterdir())
                imports.import_files(project, files, progress=progress)
            if project.run is None:
                self.write_note("Looking for findings in the sample graph.")
                scheduling.run_synchronously(project, progress)
        return project

    def _print_sign_in_links(self, origin: str, users: dict[Role, User]) -> None:
        self.stdout.write("The demo is running; Ctrl+C stops it. Open a link to sign in as:")
        for role, user in users.items():
            link = reverse("sign-in-link", kwargs={"token": accounts.create_sign_in_token(user)})
            query = urlencode({"next": reverse(LANDING_PAGES[role], args=[SLUG])}, safe="/")
            self.stdout.write(f"\n  {role.value:<8} {origin}{link}?{query}")
        self.stdout.write("\nNew here? Start as the admin, whose Overview leads to everything.")


def _create_demo_user(project: Project, role: Role) -> User:
    # The demo's admin may create projects, unless the home already has other users.
    is_site_admin = role == Role.ADMIN and not User.objects.exists()
    user = accounts.get_or_create_user(f"demo-{role.value}", admin=is_site_admin)
    memberships.set_role(project, user, role)
    return user
