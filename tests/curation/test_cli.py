import csv
import io
import json
import os
import subprocess
import sys

import pytest

from curation import cli as console

pytestmark = pytest.mark.usefixtures("plain_detector")


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture
def graph(tmp_path, people):
    path = tmp_path / "people.ttl"
    path.write_text("@prefix : <http://example.org/> . @prefix rdfs: <a:> .\n" + people)
    return path


def test_help_lists_every_command_without_importing_django():
    result = run("-X", "importtime", "-m", "curation", "--help")
    assert all(name in result.stdout for name in console.FILE_COMMANDS | console.PROJECT_COMMANDS)
    assert "django" not in result.stderr


def test_detect_needs_no_home(graph, tmp_path):
    absent = tmp_path / "absent"
    arguments = ("detect", graph, "--only", "outliers", "--format", "jsonl")
    result = run("-m", "curation", *arguments, TRIPLESIFT_HOME=str(absent))
    assert (result.returncode, absent.exists()) == (0, False)
    assert json.loads(result.stdout.splitlines()[0])["subject"] == "<http://example.org/person0>"


def test_detect_writes_a_table_and_csv(cli, graph):
    assert "4 findings" in cli("detect", graph, "--only", "outliers").out
    text = cli("detect", graph, "--only", "outliers", "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert sum(row["object"].startswith('"240"') for row in rows) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nonsense"], "no command 'nonsense'"),
        (["detect", "absent.ttl"], "absent.ttl"),
        (["detect", "absent.ttl", "--only", "magic"], "magic"),
        (["detect", "absent.ttl", "--min-score", "80"], "between 0 and 1"),
        (["run", "absent"], "no project 'absent'"),
        (["run", "sample"], "no data yet"),
        (["import", "new", "absent.ttl"], "absent.ttl"),
        (["import", "../up", "absent.ttl"], "cannot name a project"),
        (["import", "new"], "Give files"),
        (["export", "sample", "findings", "--format", "pdf"], "jsonl, csv"),
        (["export", "sample", "verdicts", "--partial"], "no option partial"),
        (["export", "sample", "report"], "no data yet"),
        (["adduser", "rater1", "--role", "curator"], "--project"),
        (["adduser", "two words"], "cannot be a name"),
        (["restore", "absent.zip"], "in use"),
    ],
)
def test_a_mistake_gets_status_2_and_its_cause(cli, project, arguments, cause):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert "Traceback" not in result.err
    assert type(project).objects.get() == project


def test_a_project_goes_from_a_file_to_exports(cli, db, graph, client):
    assert cli("import", "people", graph).out == "Snapshot 1 has 243 triples.\n"
    assert cli("run", "people").status == 0
    token = cli("adduser", "rater1", "--project", "people", "--token").out.strip()
    headers = {"Authorization": f"Bearer {token}"}
    card = client.post("/api/projects/people/next", headers=headers).json()
    path = f"/api/projects/people/findings/{card['id']}/verdicts"
    client.post(path, {"answer": "reject"}, "application/json", headers=headers)
    lines = cli("export", "people", "findings", "--min-score", 1).out.splitlines()
    assert [(row["id"], row["status"]) for row in map(json.loads, lines)] == [
        (card["id"], "rejected")
    ]
    assert len(cli("export", "people", "findings").out.splitlines()) == 4


def test_the_documented_production_settings_pass_djangos_checks():
    arguments = ("-m", "curation", "check", "--deploy", "--fail-level", "WARNING")
    result = run(*arguments, TRIPLESIFT_URL="https://triplesift.example.org")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_migration_matches_the_models(cli, db):
    assert cli("makemigrations", "--check", "--dry-run").status == 0


def test_a_closed_pipe_does_not_turn_violations_into_success(graph, tmp_path):
    shapes = tmp_path / "shapes.ttl"
    shapes.write_text("""
        @prefix sh: <http://www.w3.org/ns/shacl#> .
        [] sh:targetClass <http://example.org/Person> ; sh:nodeKind sh:Literal .
    """)
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    command = [sys.executable, "-u", "-m", "curation", "validate", graph, "--shapes", shapes]
    with os.fdopen(write_descriptor, "w") as closed_pipe:
        assert subprocess.run(command, stdout=closed_pipe).returncode == 2
