"""A flat labelled graph, rewritten with dependent nodes, gives the same findings."""

import random

import pytest

import detectors
from detectors.base import Label
from detectors.graph.property_paths import decode_path
from detectors.pipeline import runner

EX = "http://example.org/"
WIKIBASE = "http://example.org/prop/"
PROPERTIES = ["born", "died", "height", "code", "town"]
DETECTORS = ["outliers", "values", "prediction"]
ERRORS = {
    (3, "died"): '"1701-01-05"^^xsd:date',
    (8, "born"): '"1850-31-12"^^xsd:date',
    (20, "height"): "17500",
    (31, "height"): '"176"',
    (44, "code"): '"N/A"',
    (57, "code"): '"AB_1057"',
    (63, "town"): '"Springfeild"',
    (70, "height"): None,
}


def generate_cells():
    rng = random.Random(0)
    for row in range(150):
        year = rng.randrange(1800, 1900)
        values = {
            "born": f'"{year}-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}"^^xsd:date',
            "died": f'"{year + round(rng.gauss(70, 6))}-03-{rng.randint(10, 28)}"^^xsd:date',
            "height": str(round(rng.gauss(172, 8))),
            "code": f'"AB-{1000 + row}"',
            "town": rng.choice(['"Springfield"', '"Riverton"', '"Lakewood"']),
        }
        for name, value in values.items():
            if value := ERRORS.get((row, name), value):
                yield row, name, value


STYLES = {
    "flat": ":r{row} :{name} {value} .",
    "value nodes": ":r{row} :{name} [ rdf:value {value} ] .",
    "events": ":r{row} :{name} :{name}{row} . :{name}{row} a :Event; :detail [ :is {value} ] .",
    "statements": f":r{{row}} <{WIKIBASE}P{{number}}> :{{name}}{{row}} ."
    f":{{name}}{{row}} <{WIKIBASE}statement/P{{number}}> {{value}} .",
}


@pytest.fixture(scope="module")
def load_style(load_graph):
    def load_style(style):
        facts = [
            STYLES[style].format(row=row, name=name, value=value, number=PROPERTIES.index(name))
            for row, name, value in generate_cells()
        ]
        types = [f":r{row} a :Person ." for row in range(150)]
        labels = [f'<{EX}entity/P{i}> rdfs:label "{name}" .' for i, name in enumerate(PROPERTIES)]
        return load_graph("\n".join([*facts, *types, *labels]))

    return load_style


def get_cell(finding):
    """Return the row and property of the flat graph that `finding` is about."""
    row = int((finding["owner"] or finding["subject"]).removeprefix(f"<{EX}r")[:-1])
    name = decode_path(finding["path"] or finding["predicate"])[0].predicate.rpartition("/")[2][:-1]
    return row, PROPERTIES[int(name[1:])] if name[0] == "P" else name


def compute_f1(findings):
    cells = set(map(get_cell, findings))
    return 2 * len(cells & set(ERRORS)) / (len(cells) + len(ERRORS))


@pytest.fixture(scope="module")
def flat_f1(load_style):
    detected = detectors.detect(load_style("flat"), DETECTORS)
    return compute_f1(detected.results.iter_rows(0.5))


@pytest.mark.parametrize("style", list(STYLES)[1:])
def test_a_rewritten_graph_has_the_f1_of_the_flat_one_and_names_real_triples(
    load_style, flat_f1, style
):
    graph = load_style(style)
    detected = detectors.detect(graph, DETECTORS)
    findings = list(detected.results.iter_rows(0.5))
    assert flat_f1 > 0.8
    assert compute_f1(findings) == pytest.approx(flat_f1, abs=0.03)
    for finding in (finding for finding in findings if finding["object"]):
        ids = [graph.id_of(finding[position]) for position in ("subject", "predicate", "object")]
        assert graph.fetch_rows("FROM triples WHERE (s, p, o) = (?, ?, ?)", ids)


def test_verdicts_on_real_triples_settle_the_findings_of_the_view(load_style, tmp_path):
    graph = load_style("events")
    findings = list(runner.run_pipeline(graph, tmp_path / "a", only=DETECTORS).iter_rows(0.5))
    fields = ("kind", "subject", "predicate", "object")
    labels = [
        Label(*map(row.get, fields), accepted=True, claim=row["claim"], finding_id=row["id"])
        for row in findings
    ]
    rows = list(runner.run_pipeline(graph, tmp_path / "b", labels, only=DETECTORS).iter_rows())
    assert {row["kind"] for row in findings} == {"wrong", "missing"}
    assert sorted(row["id"] for row in rows if row["status"] == "accepted") == sorted(
        row["id"] for row in findings
    )
