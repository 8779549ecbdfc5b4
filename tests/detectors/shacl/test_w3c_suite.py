"""The W3C SHACL suite: the exported report must have the expected results, property by property."""

import tarfile
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from detectors.errors import InputError
from detectors.rules.shape_nodes import Node, sh
from detectors.shacl import report_formats
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.validation import validate

MF = "<http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#{}>".format
SHT = "<http://www.w3.org/ns/shacl-test#{}>".format
COMPARED = ("focusNode", "value", "resultSeverity", "sourceConstraintComponent", "sourceShape")
# The validator runs a subquery that does not return $this, where the standard wants a failure.
KNOWN_FAILURES = {"sparql/pre-binding/unsupported-sparql-004.ttl"}


def summarize_report(graph, report):
    """Blank nodes have no shared names, so each counts as any other."""

    def describe_result(result):
        terms = [graph.get_objects(result, sh(name)) for name in COMPARED]
        unlabelled_terms = [
            ["_" if term.startswith("_:") else term for term in objects] for objects in terms
        ]
        path = Node(tuple(p for p in graph.build_tree(result).pairs if p[0] == sh("resultPath")))
        return repr((unlabelled_terms, path))

    results = Counter(map(describe_result, graph.get_objects(report, sh("result"))))
    return graph.get_objects(report, sh("conforms")), results


def run_test_case(manifest):
    [test] = manifest.get_subjects(MF("action"))
    [action], [expected] = (manifest.get_objects(test, MF(name)) for name in ("action", "result"))
    data, shapes = (
        Path(url2pathname(urlsplit(manifest.get_objects(action, SHT(name))[0][1:-1]).path))
        for name in ("dataGraph", "shapesGraph")
    )
    try:
        actual = ShapesGraph.from_text(report_formats.format_turtle(validate(data, shapes)))
    except InputError:
        return expected == SHT("Failure")
    [report] = actual.get_subjects(sh("conforms"))
    return summarize_report(actual, report) == summarize_report(manifest, expected)


def test_validate_passes_the_w3c_suite(data, tmp_path):
    with tarfile.open(data / "suites" / "w3c-shacl.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    outcomes = {}
    for path in sorted(tmp_path.rglob("*.ttl")):
        manifest = ShapesGraph.from_text(f"@base <{path.as_uri()}> .\n{path.read_text('utf-8')}")
        if manifest.get_subjects(MF("action")):
            outcomes["/".join(path.parts[-3:])] = run_test_case(manifest)
    assert Counter(name.split("/")[0] for name in outcomes) == {"core": 98, "sparql": 23}
    assert {name for name, passed in outcomes.items() if not passed} == KNOWN_FAILURES


def test_the_dcat_profile_gives_as_many_results_as_other_validators(data):
    graphs = data / "graphs"
    assert len(validate(graphs / "dcat.nt.gz", graphs / "dcat-ap-shapes.ttl.gz").results) == 1034
