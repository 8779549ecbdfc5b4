import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.io.formats import may_contain_rdf

RDF_XML = '<!-- <a> --><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/>'


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("part.txt", b"<a:s> <a:p> <a:o> .\n<a:s> <a:p", True),
        ("part", b"# Licence\n<a:s> <a:p> <a:o> <a:g> .\n", True),
        ("g.ttl.bak", b"\xef\xbb\xbf@prefix : <a:> .\n<s> :p 1 .", True),
        ("g.txt", "<a:s> <a:p> 1 .".encode("utf-16"), True),
        ("g.txt", b"<a:r> <a:reifies> <<( <a:s> <a:p> <a:o> )>> .", True),
        ("g.txt", b"@prefix : <a:> .\n:s :p", True),
        ("g.txt", RDF_XML.encode(), True),
        ("g.xml", RDF_XML.encode("utf-16"), True),
        ("g.jsonl", b'{"@id": "a:s"}', True),
        ("g.json", b'// Comment\n{"@id": "a:s"}', True),
        ("g.hdt", b"", True),
        ("g.nt.lz4", b"", True),
        ("dump.7z", b"", True),
        ("README.md", b"# Data\nBase data, as in\n<a:s> <a:p> <a:o> .", False),
        ("query.rq", b"PREFIX : <a:>\nSELECT * { ?s :p ?o }", False),
        ("package.json", b'{"name": "x"}', False),
        ("catalog.xml", b'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"/>', False),
        ("logo.svg", f"<svg>{RDF_XML}</svg>".encode(), False),
        ("table.csv", b"name,age\n", False),
        ("empty.txt", b"", False),
    ],
)
def test_rdf_is_recognized_by_extension_or_content(name, content, expected):
    assert may_contain_rdf(name, content) == expected


@given(st.binary(), st.integers(1, 100))
def test_text_after_the_first_triple_does_not_hide_it(suffix, comment_count):
    assert may_contain_rdf("part", b"# x\n" * comment_count + b"_:a <a:p> <a:o> .\n" + suffix)
