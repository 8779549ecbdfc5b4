"""What users stored or exported with version 0.1 opens with the current code. See record.py."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

import detectors
from tests.golden.client import Client, read_project_state, select_fields

RELEASE_DIRECTORY = Path(__file__).parent / "v0.1"
DATA_PATH = RELEASE_DIRECTORY / "items.trig"
SHAPES_PATH = RELEASE_DIRECTORY / "shapes.ttl"
BASELINE_PATH = RELEASE_DIRECTORY / "baseline.jsonl"
EXPECTED = json.loads((RELEASE_DIRECTORY / "expected.json").read_text())
STATE = EXPECTED["state"]
COMMAND = [sys.executable, "-m", "curation"]


@pytest.fixture(scope="module")
def restored_backup(tmp_path_factory):
    client = Client(COMMAND, tmp_path_factory.mktemp("restored"), EXPECTED["token"])
    client.run_command("restore", RELEASE_DIRECTORY / "backup.zip")
    with client.start_server():
        yield client


def extract_own_terms(turtle):
    return set(re.findall(r"\bts:\w+|<urn:triplesift:rule:\w+>|\brule:\w+", turtle))


def test_a_released_home_opens_and_its_queued_jobs_run(tmp_path):
    shutil.unpack_archive(RELEASE_DIRECTORY / "home.zip", tmp_path)
    with Client(COMMAND, tmp_path, EXPECTED["token"]).start_server() as client:
        assert read_project_state(client, "items") == STATE
        assert client.post_json("projects/items/next")["status"] == "open"

        jobs = client.run_queued_jobs("items", "queued")
        assert {(job["status"], job["error"]) for job in jobs} == {("done", "")}
        for slug in ("items", "queued"):
            runs = client.get_items(f"projects/{slug}/runs")
            assert not any(run["summary"]["failures"] for run in runs)
        assert client.get_items("projects/queued/snapshots")[0]["facts"] == 2
        state = read_project_state(client, "items")
        assert len(state["snapshots"]) == len(STATE["snapshots"]) + 1
        assert state | {"snapshots": STATE["snapshots"]} == STATE


def test_a_released_backup_is_restored_whole(restored_backup):
    assert read_project_state(restored_backup, "items") == STATE


def test_exported_shapes_keep_their_terms_and_match_the_released_baseline(
    restored_backup, tmp_path
):
    shapes = restored_backup.send_request("GET", "projects/items/exports/shapes")
    released_terms = extract_own_terms(SHAPES_PATH.read_text())
    assert {"ts:Excuse", "ts:InInterval", "ts:or_equal"} <= released_terms
    assert released_terms <= extract_own_terms(shapes)
    (tmp_path / "shapes.ttl").write_text(shapes)
    report = detectors.validate(DATA_PATH, tmp_path / "shapes.ttl", baseline=BASELINE_PATH)
    assert (len(report.results), report.checked > 0) == (0, True)


def test_rule_definitions_keep_their_ids(restored_backup):
    restored_backup.post_json("projects", name="definitions")
    for rule in STATE["rules"]:
        path = "projects/definitions/rules"
        created = restored_backup.post_json(path, definition=rule["definition"])
        assert (created["id"], created["definition"]) == (rule["id"], rule["definition"])


def test_released_shapes_are_imported_as_rules_with_their_exceptions(restored_backup):
    restored_backup.run_command("import", "shapes", DATA_PATH, "--shapes", SHAPES_PATH)
    assert restored_backup.get_items("projects/shapes/shapes") == []
    state = read_project_state(restored_backup, "shapes")
    assert {rule["id"] for rule in STATE["rules"]} <= {rule["id"] for rule in state["rules"]}
    assert len(state["exceptions"]) == len(STATE["exceptions"]) == 3


def test_a_released_baseline_covers_every_violation_of_the_released_shapes():
    report = detectors.validate(DATA_PATH, SHAPES_PATH)
    assert len(report.results) == len(BASELINE_PATH.read_text().splitlines())
    assert not report.conforms
    assert len(detectors.validate(DATA_PATH, SHAPES_PATH, baseline=BASELINE_PATH).results) == 0


def test_violations_keep_their_finding_ids():
    findings = detectors.detect(DATA_PATH, only=["outliers"], shapes=SHAPES_PATH)
    actual = select_fields(findings, "id kind subject predicate object")
    assert [row for row in EXPECTED["violations"] if row not in actual] == []


def test_a_released_verdict_table_is_imported_whole(restored_backup):
    restored_backup.run_command("import", "labels", DATA_PATH)
    table = (RELEASE_DIRECTORY / "verdicts.tsv").read_text()
    response = restored_backup.upload_files("projects/labels/labels", "file", {"a.tsv": table})
    assert response["stored"] == len(STATE["findings"])
    fields = "kind subject predicate status"
    imported = read_project_state(restored_backup, "labels")["findings"]
    assert select_fields(imported, fields) == select_fields(STATE["findings"], fields)
