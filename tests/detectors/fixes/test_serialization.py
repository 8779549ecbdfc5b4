import pytest
from pyoxigraph import RdfFormat, parse

from detectors import load
from detectors.errors import InputError
from detectors.fixes import edits
from detectors.fixes.serialization import serialize_graph
from detectors.graph.terms import RDF, XSD

EXACT = f"""@prefix : <http://example.org/> . @prefix xsd: <{XSD}> .
:s :p 007, +1.50, 1.0E0, "yes"^^xsd:boolean, "1_000"^^xsd:integer, "-5"^^xsd:nonNegativeInteger,
    "tab\\t \\"quote\\" \\u0000 é"@en, [ :q ( 1 2 ) ] .
"""


@pytest.mark.parametrize("syntax", ["nt", "ttl", "nq", "trig"])
def test_without_fixes_the_graph_comes_back_exactly(read, canonical, monkeypatch, syntax):
    monkeypatch.setattr(edits, "ROWS_PER_BATCH", 4)
    text = EXACT + (":g { :s :p 007, 8 } [] { :s :p 9 }" if syntax in ("nq", "trig") else "")
    written = b"".join(serialize_graph(read(text, "g.trig"), syntax))
    assert canonical(parse(written, RdfFormat.from_extension(syntax))) == canonical(
        parse(text, RdfFormat.TRIG)
    )


def test_a_published_graph_survives_export_and_import(data, read):
    graph = load(data / "graphs" / "dcat-page.trig.gz")
    written = b"".join(serialize_graph(graph, "nq"))
    again = b"".join(serialize_graph(read(written, "g.nq"), "nq"))
    assert again.count(b"\n") == written.count(b"\n") >= graph.triple_count
    assert [line for line in again.split(b"\n") if b"_:" not in line] == [
        line for line in written.split(b"\n") if b"_:" not in line
    ]


def test_named_graphs_are_never_dropped_in_silence(read):
    with pytest.raises(InputError, match="named graphs"):
        serialize_graph(read("<a:s> <a:p> <a:o> <a:g> .", "g.nq"), "ttl")


def test_a_partly_read_graph_is_written_only_on_request(read):
    graph = read("<a:s> <a:p> <a:o> .\n<a:s> <a:p> .", "g.nt")
    with pytest.raises(InputError, match=r"patch.*--partial"):
        serialize_graph(graph)
    assert b"".join(serialize_graph(graph, partial=True)).startswith(b"# Partial")


@pytest.mark.parametrize("syntax", ["nt", "ttl"])
def test_terms_that_are_not_valid_rdf_are_respelt_and_listed(read, syntax):
    bad = [
        "<a:b c>",
        "<a:5%]#x#y>",
        "<relative>",
        "<http://a:b/>",
        f'"x"^^<{RDF}langString>',
        '"x"^^<a:b c>',
        '"x"@abcdefghijk',
    ]
    graph = read("".join(f"<a:s> <a:p> {term} .\n" for term in bad), "g.nt")
    written = b"".join(serialize_graph(graph, syntax))
    objects = {str(quad.object) for quad in parse(written, RdfFormat.from_extension(syntax))}
    assert len(objects) == written.count(b"# Not valid RDF") == len(bad)
    assert {"<a:b%20c>", "<a:5%25%5D#x%23y>", '"x"'} < objects
