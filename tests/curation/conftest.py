import json
import shutil
from itertools import count
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from curation import cli as console
from curation.models import Finding, Job, Membership, Project, Role
from curation.services import accounts
from detectors.rules import regex_timeouts
from tests.conftest import PREFIXES

PASSWORD = "a long sample password"


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, tmp_path_factory):
    """A file, not memory, so that threads share the database as they do in a server."""
    from django.conf import settings

    database = settings.DATABASES["default"]
    if "sqlite" in database["ENGINE"]:
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")


@pytest.fixture(autouse=True)
def home(settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    monkeypatch.setenv("TRIPLESIFT_HOME", str(settings.HOME))
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    # Otherwise every test client lists all static files when it starts.
    settings.WHITENOISE_AUTOREFRESH = True
    return settings.HOME


@pytest.fixture
def password():
    return PASSWORD


@pytest.fixture
def project(db):
    return Project.objects.create(slug="sample", name="Sample")


@pytest.fixture
def member(project):
    def add(name, role=Role.RATER, of=project):
        user = User.objects.create_user(name, password=PASSWORD)
        Membership.objects.create(project=of, user=user, role=role)
        return user

    return add


@pytest.fixture
def admin(member):
    return member("admin", Role.ADMIN)


@pytest.fixture
def curator(member):
    return member("curator", Role.CURATOR)


@pytest.fixture
def rater(member):
    return member("rater")


@pytest.fixture
def non_member(member):
    return member("non_member", Role.ADMIN, Project.objects.create(slug="other", name="Other"))


@pytest.fixture
def create_client():
    def create_signed_in_client(user):
        client = Client()
        client.force_login(user)
        return client

    return create_signed_in_client


@pytest.fixture
def create_api_client():
    def create_api_client(user):
        client = Client(headers={"Authorization": f"Bearer {accounts.create_api_token(user)[1]}"})

        def bind_method(name):
            return lambda path, body=None: client.generic(
                name, f"/api/{path}", json.dumps(body or {}), "application/json"
            )

        names = ("get", "post", "put", "patch", "delete")
        return SimpleNamespace(client=client, **{name: bind_method(name.upper()) for name in names})

    return create_api_client


@pytest.fixture
def make_finding(project):
    numbers = count()

    def make(**fields):
        number = next(numbers)
        fields = {
            "project": project,
            "key": f"{number:016x}",
            "kind": "wrong",
            "subject": f"<http://example.org/person{number}>",
            "predicate": "<http://example.org/age>",
            "object": '"240"',
            "score": 0.9,
            "detectors": ["outliers"],
            "message": "The others are 22 to 31.",
        } | fields
        return Finding.objects.create(**fields)

    return make


@pytest.fixture
def work(project):
    """Perform the queued jobs, and those that they queue, as a worker would."""
    from curation.services.jobs import lifecycle

    def perform_all():
        while job := Job.objects.filter(status=Job.Status.QUEUED, parent=None).last():
            lifecycle.run_to_completion(job)
        project.refresh_from_db()

    return perform_all


@pytest.fixture(scope="session")
def evidence_directories():
    """The detectors' cache after a first run, by the input text and the detectors' functions."""
    return {}


@pytest.fixture
def load(project, tmp_path, tmp_path_factory, evidence_directories):
    from curation.services.runs import scheduling
    from curation.services.snapshots import imports
    from detectors.registry import list_detectors

    def run_with_shared_cache(snapshot, turtle):
        """Run on `snapshot`, reusing the detections of an earlier test with the same `turtle`."""
        key = (turtle, *(detector.run for detector in list_detectors()))
        directory = snapshot.directory / "evidence"
        # A later snapshot inherits blank node IDs, so its term IDs may differ.
        is_shareable = snapshot.number == 1
        if is_shareable and key in evidence_directories:
            shutil.copytree(evidence_directories[key], directory)
        scheduling.run_synchronously(project)
        if is_shareable and key not in evidence_directories and directory.exists():
            copy = tmp_path_factory.mktemp("cache") / "evidence"
            evidence_directories[key] = shutil.copytree(directory, copy)

    def import_and_run(turtle, run=True):
        path = tmp_path / "graph.ttl"
        path.write_text(PREFIXES + turtle, encoding="utf-8")
        snapshot = imports.import_files(project, [path])
        if run:
            run_with_shared_cache(snapshot, turtle)
        project.refresh_from_db()
        return project

    return import_and_run


@pytest.fixture
def people():
    """Sixty people. The first is 240 years old, and the next three have a second telephone."""
    described = [
        f':person{n} a :Person; rdfs:label "Person {n}"; :age {22 + n % 10 if n else 240}; '
        f':phone "555-01{n:02}" .'
        for n in range(60)
    ]
    return "\n".join(described + [f':person{n} :phone "555-02{n:02}" .' for n in (1, 2, 3)])


@pytest.fixture
def plain_detector(monkeypatch):
    """In place of the real detectors, one that is quick and whose findings no tuning moves."""
    from detectors import registry
    from detectors.base import Detection, Detector, build_reasons
    from detectors.graph.terms import XSD, make_literal
    from detectors.rules import Count, InstancesOf

    phone = "<http://example.org/phone>"
    one_phone = Count(InstancesOf("<http://example.org/Person>"), phone, maximum=1).to_json()

    def run(graph, context):
        facts = graph.fetch_dataframe(
            "SELECT s, p, o, lex, number FROM triples JOIN terms ON o = id"
        )
        phones = facts[facts["p"] == graph.id_of(phone)]
        swapped = facts[facts["lex"].str.endswith("-31-12")]
        mended = [make_literal(f"{lex[:4]}-12-31", f"<{XSD}date>") for lex in swapped["lex"]]
        found = {
            "count": phones[phones.duplicated("s")]
            .drop_duplicates("s")
            .assign(o=-1, claim="too-many", rule=one_phone),
            "age": facts[facts["number"] == 240],
            "date": swapped.assign(replacement=mended),
        }
        parts = (rows.assign(score=0.9, check=name, message="Odd.") for name, rows in found.items())
        return Detection(build_reasons(*parts))

    monkeypatch.setattr(
        registry, "BUILT_IN_DETECTORS", (Detector("outliers", "Planted faults.", run),)
    )
    monkeypatch.setattr(
        "curation.services.tasks.quality.record_assessment", lambda snapshot, progress: None
    )


@pytest.fixture
def reviewed(load, people):
    return load(people)


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        capfd.readouterr()
        try:
            status = console.main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def slow_patterns(monkeypatch):
    """Each look at the clock that times patterns finds it a second later."""
    monkeypatch.setattr(regex_timeouts, "time", SimpleNamespace(monotonic=count().__next__))
