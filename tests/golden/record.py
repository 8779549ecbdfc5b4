"""Record what a release stores and exports. Run it once per release, and never edit the output.

python -m tests.golden.record RELEASED_EXECUTABLE OUTPUT_DIRECTORY

OUTPUT_DIRECTORY must contain the input graph, items.trig.
"""

import json
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from tests.golden.client import Client, read_project_state, select_fields

EX = "<http://example.org/{}>".format
XSD = "<http://www.w3.org/2001/XMLSchema#{}>".format
ROOT = "projects/items"
ITEMS = {"type": "instances-of", "cls": EX("Item")}
WEIGHED = {"type": "subjects-of", "predicate": EX("weight")}
PREMISE = [
    {"type": "has-value", "predicate": EX("maker"), "value": EX("maker0")},
    {"type": "has-class", "predicate": EX("maker"), "cls": EX("Maker")},
    {"type": "in-interval", "predicate": EX("weight"), "minimum": 1, "maximum": 50.5},
]
# Every rule kind, target and condition.
RULES = [
    ("count", "code", ITEMS, {"minimum": 1, "maximum": 1}),
    ("range", "weight", WEIGHED, {"minimum": 1, "maximum": 100}),
    ("range", "released", ITEMS, {"minimum": 1990, "scale": "moment"}),
    ("datatype", "released", ITEMS, {"datatypes": [XSD("date")]}),
    ("node-kind", "maker", ITEMS, {"kind": "link"}),
    ("value-class", "maker", ITEMS, {"classes": [EX("Maker")]}),
    ("length", "code", ITEMS, {"minimum": 2, "maximum": 8}),
    ("pattern", "code", ITEMS, {"regex": "^C-[0-9]+$", "example": "C-01"}),
    ("allowed-values", "country", ITEMS, {"values": [EX("country0"), EX("country1")]}),
    ("banned-value", "code", ITEMS, {"value": '"n/a"'}),
    ("required-value", "maker", {"type": "resource", "term": EX("item0")}, {"value": EX("maker0")}),
    ("less-than", "released", ITEMS, {"other": EX("withdrawn"), "or_equal": False}),
    ("determines", "country", ITEMS, {"by": EX("maker")}),
    ("implication", "country", ITEMS, {"value": EX("country0"), "premise": PREMISE}),
]
EXTERNAL_SHAPES = """
@prefix sh: <http://www.w3.org/ns/shacl#> .
<http://example.org/LimitShape> a sh:NodeShape ; sh:targetClass <http://example.org/Item> ;
    sh:property [ sh:path <http://example.org/limit> ; sh:maxCount 1 ] .
"""


def format_integer(value):
    return f'"{value}"^^{XSD("integer")}'


def write_rules(client):
    for kind, name, target, fields in RULES:
        definition = {"type": kind, "predicate": EX(name), "target": target, **fields}
        yield client.post_json(f"{ROOT}/rules", definition=definition)


def submit_verdicts(client, rater_token, count_rule_id):
    findings = client.get_items(f"{ROOT}/findings?limit=1000")

    def submit_verdict(finding, answer, **fields):
        path = f"{ROOT}/findings/{finding['id']}/verdicts"
        return client.post_json(path, rater_token, answer=answer, **fields)

    def find_weight(value):
        return next(row for row in findings if row["object"] == format_integer(value))

    def find_count(name):
        return next(r for r in findings if (r["subject"], r["claim"]) == (EX(name), "too-many"))

    submit_verdict(find_weight(240), "accept", replacement=format_integer(24), comment="A typo.")
    undone = submit_verdict(find_weight(300), "accept", replacement=format_integer(30))
    client.post_json(f"{ROOT}/verdicts/{undone['id']}/undo", rater_token)
    submit_verdict(find_weight(300), "reject")
    submit_verdict(find_weight(-5), "accept")
    submit_verdict(find_weight(999), "accept", replacement=format_integer(99))
    submit_verdict(find_weight(700), "reject")
    submit_verdict(find_count("item3"), "accept", value='"C-93"', remove=True)
    submit_verdict(find_count("item4"), "reject")
    client.post_json(f"{ROOT}/groups/decisions", rule=count_rule_id, answer="accept")
    link = {"subject": EX("item10"), "predicate": EX("replaces")}
    client.post_json(f"{ROOT}/findings", **link, object=EX("maker0"), remove=True)
    client.post_json(f"{ROOT}/findings", **link, object=EX("item9"), kind="missing")


def populate_home(client, data_path):
    client.run_command("import", "items", data_path)
    client.token = client.run_command("adduser", "admin", "--admin", "--token").strip()
    rater_token = client.run_command("adduser", "rater1", "--project", "items", "--token").strip()
    with client.start_server():
        rules = list(write_rules(client))
        client.upload_files(f"{ROOT}/shapes", "file", {"limit.ttl": EXTERNAL_SHAPES})
        client.run_command("run", "items")
        submit_verdicts(client, rater_token, rules[0]["id"])
        client.post_json(f"{ROOT}/fixes/apply")
        client.run_queued_jobs("items")
        labels = f"subject\tpredicate\tobject\tlabel\n{EX('item12')}\t{EX('limit')}\t500\tright\n"
        client.upload_files(f"{ROOT}/labels", "file", {"labels.tsv": labels})
        # This fix is left unapplied.
        fact = {"subject": EX("item13"), "predicate": EX("code"), "object": '"C-13"'}
        client.post_json(f"{ROOT}/findings", **fact, replacement='"C-31"')


def queue_jobs(client):
    """Queue a job for each job function, except the import from an endpoint."""
    client.post_json(f"{ROOT}/runs")
    client.post_json(f"{ROOT}/quality")
    client.post_json(f"{ROOT}/fixes/apply")
    client.post_json("projects/queued/runs")
    files = {f"{name}.nt": f'{EX(name)} {EX("code")} "{name}" .' for name in ("first", "second")}
    client.upload_files("projects/queued/imports", "files", files)


def archive_home(home, path):
    with closing(sqlite3.connect(home / "triplesift.sqlite3")) as database:
        # Closing the last connection merges the write-ahead log into the file.
        database.execute("VACUUM")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted([home / "triplesift.sqlite3", *home.glob("projects/**/*")]):
            archive.write(file, file.relative_to(home))


def record_release(client, output_directory):
    data_path, shapes_path = output_directory / "items.trig", output_directory / "shapes.ttl"
    populate_home(client, data_path)
    shapes_path.write_text(client.run_command("export", "items", "shapes"))
    verdict_table = client.run_command("export", "items", "verdicts")
    (output_directory / "verdicts.tsv").write_text(verdict_table)
    arguments = (data_path, "--shapes", shapes_path, "--format", "jsonl")
    baseline = client.run_command("validate", *arguments, expected_status=1)
    (output_directory / "baseline.jsonl").write_text(baseline)
    lines = client.run_command("detect", *arguments, "--only", "outliers").splitlines()
    violations = [row for row in map(json.loads, lines) if row["detectors"] != ["outliers"]]
    with tempfile.NamedTemporaryFile("w", suffix=".nt") as file:
        print(EX("first"), EX("code"), '"first" .', file=file, flush=True)
        client.run_command("import", "queued", file.name)
    with client.start_server():
        expected = {
            "token": client.token,
            "violations": select_fields(violations, "id kind subject predicate object"),
            "state": read_project_state(client, "items"),
        }
        for name, value in {
            "expected": expected,
            "openapi": client.get_json("openapi.json"),
        }.items():
            (output_directory / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")
        queue_jobs(client)
    client.run_command("backup", output_directory / "backup.zip")
    archive_home(client.home, output_directory / "home.zip")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        record_release(Client([sys.argv[1]], Path(temporary_directory)), Path(sys.argv[2]))
