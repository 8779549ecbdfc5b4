import io

from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

import detectors
from detectors.fixes.serialization import serialize_graph
from detectors.graph.labels import derive_name

IRIS = st.sampled_from(["<a:s>", "<a:t>", "<a:with(parentheses)>"])
NODES = IRIS | st.sampled_from(["_:x", "_:y", "_:z"])
LITERALS = st.sampled_from(
    ['"x"@ar--rtl', '"x"@en--ltr', '"x"@en', '"007"^^<a:type>', '" _:x )>> \\" <a:g> ."']
)
OBJECTS = st.recursive(
    NODES | LITERALS,
    lambda objects: st.builds("<<( {} {} {} )>>".format, NODES, IRIS, objects),
    max_leaves=3,
)
QUADS = st.builds(
    "{} {} {} {} .\n".format, NODES, IRIS, OBJECTS, st.sampled_from(["", "<a:g>", "_:x"])
)


@settings(max_examples=20)
@given(st.lists(QUADS, min_size=3, max_size=10), st.sampled_from(["nq", "trig"]))
def test_an_rdf_12_dataset_survives_an_import_and_an_export(read, canonical, lines, syntax):
    text = "".join(lines)
    graph = read(text, "g.nq")
    exported = parse(b"".join(serialize_graph(graph, syntax)), RdfFormat.from_extension(syntax))
    assert canonical(exported) == canonical(parse(text, RdfFormat.N_QUADS))
    assert graph.triple_count == len({quad.triple for quad in parse(text, RdfFormat.N_QUADS)})
    assert graph.manifest["graphs"] <= 2
    assert graph.fetch_scalar("SELECT count(*) FROM terms WHERE NOT valid") == 0
    terms = [term for (term,) in graph.fetch_rows("SELECT term FROM terms ORDER BY id")]
    assert (terms, graph.manifest["problems"]) == (sorted(terms), 0)


def test_labels_within_triple_terms_are_local_to_a_file_and_stable(read, facts):
    files = {f"{n}.ttl": f"<a:s{n}> <a:p> _:x {{| <a:q> {n} |}} ." for n in range(2)}
    triples = facts(read(files))
    asserted = {triple for triple in triples if triple.startswith("<a:s")}
    assert {triple.partition("<<( ")[2][:-4] for triple in triples} == {"", *asserted}
    assert len({triple.split()[-1] for triple in asserted}) == 2
    assert facts(read(files)) == triples


def test_an_invalid_iri_within_a_triple_term_is_exported_and_validated(read):
    graph = read('<a:s> <a:p> <<( <a:b c> <a:name> "x" )>> .')
    assert b'<<( <a:b%20c> <a:name> "x" )>> .' in b"".join(serialize_graph(graph))
    shapes = """
        PREFIX sh: <http://www.w3.org/ns/shacl#>
        <a:S> sh:targetNode <a:s> ; sh:path <a:p> ; sh:nodeKind sh:BlankNodeOrIRI .
    """
    [result] = detectors.validate(graph, io.StringIO(shapes)).results
    assert result.value == '<<( <a:b c> <a:name> "x" )>>'


def test_a_triple_term_is_named_by_its_components():
    term = '<<( <http://e.org/Paris> <http://e.org/name> "x y"@fr )>>'
    assert derive_name(term) == "Paris name x y"
