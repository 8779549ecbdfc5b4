import codecs
import gzip
from compression import zstd

import pytest

from detectors.errors import InputError
from detectors.io import reader
from detectors.io.reader import stream_quads

XML = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="a:">
<rdf:Description rdf:about="a:s"><a:p>é</a:p></rdf:Description>
</rdf:RDF>
"""
TRIPLE_BY_FORMAT = {
    "nt": '<a:s> <a:p> "é" .\n',
    "nq": '<a:s> <a:p> "é" <a:g> .\n',
    "ttl": '@prefix : <a:> .\n:s :p "é" .\n',
    "trig": '@prefix : <a:> .\n:g {\n:s :p "é" .\n}\n',
    "rdf": XML,
    "jsonld": '{"@id": "a:s",\n"a:p": "é"}\n',
}


@pytest.mark.parametrize("syntax", TRIPLE_BY_FORMAT)
@pytest.mark.parametrize("is_windows", [False, True])
def test_every_format_is_read_also_as_windows_saves_it(read, facts, syntax, is_windows):
    text = TRIPLE_BY_FORMAT[syntax].encode()
    graph = read(
        codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n") if is_windows else text, f"g.{syntax}"
    )
    assert facts(graph) == {'<a:s> <a:p> "é"'}
    assert graph.manifest["problems"] == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.nt", TRIPLE_BY_FORMAT["ttl"], "It is Turtle"),
        ("g.nt", TRIPLE_BY_FORMAT["nq"], "It is N-Quads"),
        ("g.owl", TRIPLE_BY_FORMAT["ttl"], "It is Turtle"),
        ("g.ttl", XML, "It is XML"),
        ("g.ttl", TRIPLE_BY_FORMAT["jsonld"], "It is JSON"),
        ("g.ttl", "<!DOCTYPE html><html>Not found</html>", "a web page"),
        ("g.nt", gzip.compress(b"x", mtime=0), "compressed with gzip"),
        ("g.nt.gz", TRIPLE_BY_FORMAT["nt"], "Not a gzipped file"),
        ("g.ttl", TRIPLE_BY_FORMAT["ttl"].encode("utf-16"), "UTF-16"),
        ("g.nt", TRIPLE_BY_FORMAT["nt"].encode("latin-1"), "not UTF-8"),
        ("g.ttl", "", "is empty"),
        ("g.nt", "\n\n", "contains no triples"),
        ("g.json", '{"name": "Ann"}', "@context"),
        ("g.xml", "<people><person/></people>", "not RDF/XML"),
        ("g.xml", '<feed xmlns="http://www.w3.org/2005/Atom"><id>1</id></feed>', "not RDF/XML"),
        ("g.xml", '<TriX xmlns="http://www.w3.org/2004/03/trix/trix-1/"/>', "is TriX"),
        ("g.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "is OWL/XML"),
        ("g.owl", "Prefix(:=<a:>)\nOntology(<a:o>)", "OWL functional"),
        ("g.json", '{"a:s": {"a:p": [{"type": "uri", "value": "a:o"}]}}', "is RDF/JSON"),
        ("g.nt", zstd.compress(b"x"), "compressed with Zstandard"),
        ("g.rdf", XML[:-30], "truncated"),
        ("g.jsonld", TRIPLE_BY_FORMAT["jsonld"][:-5], "truncated"),
        ("g.ttl", "name,age\nAnn,3\n", "No triples could be read. g.ttl, line 1"),
    ],
)
def test_an_unusable_file_gets_a_message_that_names_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_relative_iris_resolve_against_the_base_option(read, facts):
    graph = read("<s> <#p> <../o> .", base="http://example.org/a/b")
    assert facts(graph) == {
        "<http://example.org/a/s> <http://example.org/a/b#p> <http://example.org/o>"
    }
    with pytest.raises(InputError, match="not an absolute IRI"):
        read("<s> <p> <o> .", base="example.org")


def test_only_the_selected_graphs_are_kept(read, facts):
    text = "<a:s> <a:p> <a:0> . <a:g> { <a:s> <a:p> <a:1> } <a:h> { <a:s> <a:p> <a:2> }"
    graph = read(text, "g.trig", graphs=["default", "a:h"])
    assert facts(graph) == {"<a:s> <a:p> <a:0>", "<a:s> <a:p> <a:2>"}
    with pytest.raises(InputError, match="no triples in the graph <a:typo>"):
        read(text, "g.trig", graphs=["a:typo"])


def test_blank_nodes_of_two_files_are_distinct(read):
    graph = read({"one.nt": '_:x <a:p> "1" .', "two.nt": '_:x <a:p> "2" .'})
    assert graph.fetch_scalar("SELECT count(DISTINCT s) FROM triples") == 2


def test_a_file_with_too_many_syntax_errors_is_refused(read, monkeypatch):
    monkeypatch.setattr(reader, "MAX_UNREAD_COUNT", 5)
    with pytest.raises(InputError, match="over 5 statements"):
        read("<a:s> <a:p> <a:o> .\n" + "u:s u:p u:o .\n" * 6)


def test_the_stream_gives_terms_and_keeps_duplicates(tmp_path):
    (tmp_path / "g.nq").write_text('<a:s> <a:p> "a b" .\n' * 2 + 'bad\n<a:s> <a:p> "a b" <a:g> .')
    rows = [row for table in stream_quads([tmp_path / "g.nq"]) for row in table.to_pylist()]
    assert [(row["o"], row["g"]) for row in rows] == [('"a b"', None)] * 2 + [('"a b"', "<a:g>")]
