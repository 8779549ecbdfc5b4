"""Real servers and workers, with their own PostgreSQL and Redis on loopback."""

import json
import os
import shutil
import tempfile
from contextlib import ExitStack
from itertools import count

import pytest
from django.core.files import locks

from benchmarks.local_server import PROJECT, LocalServer
from tests.integration.services import PostgresServer, RedisServer

RATER_COUNT = 20
# Short, so that a killed worker is detected soon, but longer than a busy machine stalls one.
HEARTBEAT_TIMEOUT_SECONDS = "6"


@pytest.fixture(scope="session")
def postgres_server(program):
    with tempfile.TemporaryDirectory() as directory:
        server = PostgresServer(program, directory)
        server.start()
        yield server
        server.stop()


@pytest.fixture(scope="session")
def postgres(postgres_server):
    """A function that creates an empty database and returns its URL."""
    return postgres_server.create_database


@pytest.fixture
def redis(program, tmp_path):
    server = RedisServer(program("redis-server"), tmp_path)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def sample_graph(tmp_path_factory):
    """A file of 400 resources, one in five with the day and month of its birth date swapped."""
    date = "<http://www.w3.org/2001/XMLSchema#date>"
    lines = [
        f'<a:p{n}> a <a:Person>; <a:born> "{1600 + n}-{"03-04" if n % 5 else "31-12"}"^^{date} .'
        for n in range(400)
    ]
    path = tmp_path_factory.mktemp("graph") / "people.ttl"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="session")
def template_site(tmp_path_factory, sample_graph):
    """A home with one finished run and its users. Tests copy it and never modify it."""
    directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        # All workers share the parent directory, so only the first builds the template.
        directory = directory.parent
    site = LocalServer(directory / "template-home")
    with (directory / "template-tokens.json").open("a+") as tokens_file:
        locks.lock(tokens_file, locks.LOCK_EX)
        tokens_file.seek(0)
        site.tokens = json.loads(tokens_file.read() or "{}")
        if not site.tokens:
            site.run_command("import", PROJECT, sample_graph)
            site.run_command("run", PROJECT)
            site.add_users(RATER_COUNT)
            site.run_command("backup", directory / "backup.zip")
            json.dump(site.tokens, tokens_file)
    return site


@pytest.fixture
def install(template_site, tmp_path):
    """A function that copies the template site, with additional environment variables."""
    indices = count()

    def copy_site(**environment):
        home = tmp_path / f"home{next(indices)}"
        site = LocalServer(home, TRIPLESIFT_JOB_PATIENCE=HEARTBEAT_TIMEOUT_SECONDS, **environment)
        site.tokens = template_site.tokens
        if "DATABASE_URL" in environment:
            site.run_command("restore", template_site.home.parent / "backup.zip")
        else:
            shutil.copytree(template_site.home, home)
        return sites.enter_context(site)

    with ExitStack() as sites:
        yield copy_site
