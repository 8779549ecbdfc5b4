from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from curation.management import server
from curation.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Start the web server and a worker, on loopback."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server.add_arguments(parser)

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        if not User.objects.exists():
            self.write_note("Nobody can sign in yet. Run: triplesift adduser NAME --admin")
        server.serve(host, port, workers, lambda origin: self.stdout.write(f"Serving {origin}/"))
