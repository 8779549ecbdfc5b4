import json
from xml.etree import ElementTree

import pytest
import rdflib

HEAD = "@prefix : <http://example.org/> . @prefix sh: <http://www.w3.org/ns/shacl#> .\n"
SHAPES = """
:Seats sh:targetClass :Car; sh:property [ sh:path :seats; sh:minCount 1; sh:maxInclusive 9 ] .
:Names sh:targetClass :Car; sh:property [ sh:path :name; sh:minCount 1; sh:severity sh:Warning ] .
:Boats sh:targetClass :Boat; sh:closed true .
"""
GOOD = ':a a :Car; :seats 4; :name "A" .\n'
UNNAMED = ":b a :Car; :seats 2 .\n"
BAD = '[] a :Car; :seats "[red]\\u0001<"; :name "C" .\n'


@pytest.fixture
def validate(cli, tmp_path):
    def run(data, *options, shapes=SHAPES, name="data.ttl"):
        (tmp_path / name).write_text(HEAD + data, encoding="utf-8")
        (tmp_path / "shapes.ttl").write_text(HEAD + shapes, encoding="utf-8")
        return cli("validate", tmp_path / name, "--shapes", tmp_path / "shapes.ttl", *options)

    return run


def test_only_violations_fail_unless_strict(validate):
    assert validate(GOOD, "--strict").status == 0
    assert validate(UNNAMED).status == 0
    assert validate(UNNAMED, "--strict").status == 1
    failed = validate(GOOD + BAD)
    assert failed.status == 1
    assert "[red]" in failed.out
    assert "Checked 2 resources against 3 shapes: 1 violation." in failed.out


def test_a_misspelt_target_is_pointed_out(validate):
    assert "Is a class or prefix misspelt?" in validate(":a a :Kar .").out


@pytest.mark.parametrize("name", ["data.ttl", "data.trig"])
def test_each_format_has_the_results_and_nothing_else(validate, name):
    def get_output(format):
        return validate(GOOD + UNNAMED + BAD, "--format", format, name=name).out

    lines = [json.loads(line) for line in get_output("jsonl").splitlines()]
    assert sorted(line["severity"] for line in lines) == ["Violation", "Warning"]
    report = rdflib.Graph().parse(data=get_output("turtle"), format="turtle")
    assert len(set(report.objects(None, rdflib.SH.result))) == 2
    assert [str(value) for value in report.objects(None, rdflib.SH.conforms)] == ["false"]
    suite = ElementTree.fromstring(get_output("junit"))
    assert [suite.get(total) for total in ("tests", "failures", "skipped")] == ["3", "1", "1"]


def test_a_graph_that_was_read_in_part_never_conforms(validate):
    outcome = validate(GOOD + ":c :seats .\n", "--format", "turtle")
    assert outcome.status == 2
    assert "sh:conforms false" in outcome.out
    assert "line 3" in outcome.err


@pytest.mark.parametrize(
    "shapes",
    [GOOD, ":S sh:targetClass", ':S sh:targetClass :Car; sh:sparql [ sh:select "SELEC" ] .'],
)
def test_shapes_that_cannot_be_used_are_no_pass(validate, shapes):
    outcome = validate(GOOD, shapes=shapes)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err


@pytest.mark.parametrize("name", ["data.ttl", "data.trig"])
def test_a_blank_node_is_named_by_the_way_to_it(validate, name):
    data = '_:loop :next _:loop . :fleet :depot [ :car [ a :Car; :seats 12; :name "D" ] ] .'
    expected_path = "<http://example.org/fleet> <http://example.org/depot>/<http://example.org/car>"
    assert (
        f'{name}:2  {expected_path}  "12"^^xsd:integer  in [ <http://example.org/name> "D" ]'
        in validate(data, name=name).out
    )
    assert expected_path in json.loads(validate(data, "--format", "jsonl", name=name).out)["place"]


def test_a_blank_node_that_no_iri_reaches_is_shown_by_its_most_distinctive_fact(validate):
    get_output = validate(GOOD + '[] a :Car; :name "A"; :plate "XY 1" .').out
    assert 'data.ttl:3  [ <http://example.org/plate> "XY 1" ]\n' in get_output


@pytest.mark.parametrize("severity", [":Fatal", ":Warning"])
def test_a_custom_severity_fails(validate, severity):
    shapes = f":S sh:targetClass :Car; sh:class :Van; sh:severity {severity} ."
    outcome = validate(GOOD, "--format", "junit", shapes=shapes)
    assert (outcome.status, ElementTree.fromstring(outcome.out).get("failures")) == (1, "1")


def test_an_import_that_is_not_followed_fails_unless_ignored(validate):
    shapes = SHAPES + "<> <http://www.w3.org/2002/07/owl#imports> :elsewhere ."
    assert validate(GOOD, shapes=shapes).status == 2
    outcome = validate(GOOD, "--ignore-imports", shapes=shapes)
    assert (outcome.status, "elsewhere> was not followed" in outcome.err) == (0, True)


def test_rdf_that_is_skipped_fails_and_a_readme_does_not(cli, tmp_path):
    (directory := tmp_path / "dump").mkdir()
    (directory / "cars.ttl").write_text(HEAD + GOOD)
    (directory / "README.md").write_text("# Cars")
    (tmp_path / "shapes.ttl").write_text(HEAD + SHAPES)
    outcome = cli("validate", directory, "--shapes", tmp_path / "shapes.ttl")
    assert (outcome.status, "README.md" in outcome.err) == (0, True)
    (directory / "more.txt").write_text(HEAD + BAD)
    outcome = cli("validate", directory, "--shapes", tmp_path / "shapes.ttl")
    assert (outcome.status, "more.txt" in outcome.err) == (2, True)


def test_many_results_are_counted_by_message_so_that_none_hides_a_rare_one(validate):
    cars = "".join(f':car{n} a :Car; :name "C" .' for n in range(200))
    lines = validate(cars + BAD).out.splitlines()
    assert lines[0] == "Violation (200): Its seats should have at least one value."
    assert lines[4] == "    and 197 more"
    assert "Violation (1): Its seats should be at most 9." in lines


def test_every_shapes_file_counts_and_keeps_its_own_blank_nodes(validate, tmp_path):
    shape = ":{0} sh:targetClass :Car; sh:property _:p . _:p sh:path :{0}; sh:minCount 1 ."
    (tmp_path / "more.ttl").write_text(HEAD + shape.format("wheels"))
    outcome = validate(GOOD, "--shapes", tmp_path / "more.ttl", shapes=shape.format("doors"))
    assert "against 2 shapes: 2 violations" in outcome.out


def test_files_are_read_with_the_options_of_an_import(validate):
    data = f":old {{ {BAD} }} :new {{ {GOOD} }}"
    options = ("--input-format", "trig", "--graph")
    assert validate(data, *options, "http://example.org/new").status == 0
    assert validate(data, *options, "http://example.org/old").status == 1


def test_with_a_baseline_only_new_results_fail(validate, tmp_path):
    old, baseline_path = ':fleet :car [ a :Car; :name "D" ] .', tmp_path / "known.jsonl"
    baseline_path.write_text(validate(old, "--format", "jsonl").out, encoding="utf-8")
    relabelled = validate(":x :y [] ." + old, "--baseline", baseline_path, name="data.trig")
    assert relabelled.status == 0
    assert "nothing new. Left out 1 result" in relabelled.out
    twice = validate(old + old, "--baseline", baseline_path, "--format", "jsonl")
    assert (twice.status, len(twice.out.splitlines())) == (1, 1)
    assert "is not a baseline" in validate(old, "--baseline", tmp_path / "shapes.ttl").err


def test_each_format_gives_the_file_and_line(validate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, name = GOOD + UNNAMED + BAD, "my cars.ttl"
    path = (tmp_path / name).as_posix()
    records = map(json.loads, validate(data, "--format", "jsonl", name=name).out.splitlines())
    assert {(record["file"], record["line"]) for record in records} == {(path, 3), (path, 4)}
    suite = ElementTree.fromstring(validate(data, "--format", "junit", name=name).out)
    case = suite.find("testcase[failure]")
    assert (case.get("file"), case.get("line")) == (path, "4")
    assert case.findtext("failure").startswith(f"{path}:4 ")
    outcome = validate(data, "--format", "sarif", name=name)
    [run] = json.loads(outcome.out)["runs"]
    locations = {item["level"]: item["locations"][0]["physicalLocation"] for item in run["results"]}
    assert locations == {
        level: {"artifactLocation": {"uri": "my%20cars.ttl"}, "region": {"startLine": line}}
        for level, line in (("warning", 3), ("error", 4))
    }
    rule_ids = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert (outcome.status, {item["ruleId"] for item in run["results"]}) == (1, rule_ids)


def test_the_line_is_no_part_of_a_results_identity(validate, tmp_path):
    def get_fingerprints(data):
        [run] = json.loads(validate(data, "--format", "sarif").out)["runs"]
        return {item["partialFingerprints"]["triplesift/v1"] for item in run["results"]}

    data, baseline_path = BAD + BAD + UNNAMED, tmp_path / "known.jsonl"
    assert len(get_fingerprints(data)) == 3
    assert get_fingerprints(data) == get_fingerprints(GOOD + data)
    baseline_path.write_text(validate(data, "--format", "jsonl").out, encoding="utf-8")
    assert validate(GOOD + data, "--baseline", baseline_path, "--strict").status == 0


def test_detect_gives_the_file_and_line(cli, tmp_path):
    (tmp_path / "data.ttl").write_text(f"{HEAD}{GOOD}:b a :Car;\n :seats 90 .")
    (tmp_path / "shapes.ttl").write_text(HEAD + SHAPES)
    arguments = ("detect", tmp_path / "data.ttl", "--shapes", tmp_path / "shapes.ttl")
    arguments += ("--only", "metrics", "--min-score", "0.1")
    records = map(json.loads, cli(*arguments, "--format", "jsonl").out.splitlines())
    assert {record["kind"]: record["line"] for record in records} == {"wrong": 4, "missing": 3}
    [run] = json.loads(cli(*arguments, "--format", "sarif").out)["runs"]
    regions = [item["locations"][0]["physicalLocation"]["region"] for item in run["results"]]
    assert sorted(region["startLine"] for region in regions) == [3, 4]
