import pytest

from detectors.errors import InputError
from detectors.graph.terms import RDF
from detectors.io.parsers import rdfxml


def build_document(*elements, doctype=""):
    return "\n".join(
        [f'{doctype}<rdf:RDF xmlns:rdf="{RDF}" xmlns:a="a:">', *elements, "</rdf:RDF>"]
    )


def describe_resource(name, content):
    return f'<rdf:Description rdf:about="{name}">{content}</rdf:Description>'


@pytest.mark.parametrize("block_bytes", [40, 10_000])
def test_an_invalid_element_is_reported_and_yields_no_spurious_triple(
    read, facts, monkeypatch, block_bytes
):
    monkeypatch.setattr(rdfxml, "BLOCK_BYTES", block_bytes)
    elements = (
        describe_resource("a:bad iri", '<a:p rdf:resource="a:t"/>'),
        describe_resource("a:t", '<a:q rdf:ID="1">2</a:q><a:r>3</a:r>'),
        describe_resource("a:u", "<a:p>4</a:p>"),
    )
    graph = read(build_document(*elements), "g.rdf")
    assert facts(graph) == {"<a:bad iri> <a:p> <a:t>", '<a:u> <a:p> "4"'}
    assert graph.fetch_rows("SELECT line, loaded FROM problems ORDER BY line") == [
        (2, True),
        (3, False),
    ]
    assert graph.fetch_rows("FROM partial") == [(graph.id_of("<a:t>"),)]


def test_entities_abbreviate_namespaces(read, facts):
    text = build_document(
        describe_resource("&ex;s", "<a:p>1</a:p>"), doctype='<!DOCTYPE r [<!ENTITY ex "a:">]>'
    )
    assert facts(read(text, "g.rdf")) == {'<a:s> <a:p> "1"'}


def test_an_entity_from_another_file_is_refused(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="never read"):
        read(build_document(describe_resource("a:s", "<a:p>&e;</a:p>"), doctype=doctype), "g.rdf")


def test_exponential_entity_expansion_is_refused(read):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="expands to over"):
        read(build_document(doctype=f'<!DOCTYPE r [<!ENTITY e0 "x">{levels}]>'), "g.rdf")


def test_deep_nesting_is_refused(read):
    with pytest.raises(InputError, match="more than 500 deep"):
        read(build_document("<a:T><a:p>" * 30_000 + "</a:p></a:T>" * 30_000), "g.rdf")
