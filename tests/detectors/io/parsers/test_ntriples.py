import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from detectors.graph.terms import RDF, XSD
from detectors.io.parsers import batches
from detectors.io.parsers.ntriples import _split_canonical_lines

SPECIAL_TEXTS = st.text('ab1/:?#%[]@. \t"\\nu<>_-é\x7f\x85\ufffe', max_size=6)
IRIS = st.builds(
    "<{}{}>".format, st.sampled_from(["http://a", "http://a/", "a:", "a:b", ""]), SPECIAL_TEXTS
)
NODES = IRIS | st.builds("_:{}".format, SPECIAL_TEXTS) | st.just("<a:b>")
LITERAL_SUFFIXES = [
    "",
    "@en",
    "@EN",
    "@en-gb",
    "@e",
    f"^^<{XSD}string>",
    f"^^<{RDF}langString>",
    "^^<a:t>",
]
LITERALS = st.builds('"{}"{}'.format, SPECIAL_TEXTS, st.sampled_from(LITERAL_SUFFIXES))
SEPARATORS = st.sampled_from([" ", "\t", " \t ", ""])


@settings(max_examples=600)
@given(NODES | LITERALS, st.just("") | NODES, st.tuples(*[SEPARATORS] * 5))
def test_a_line_that_skips_the_parser_gives_what_the_parser_would(value, graph, separators):
    line = "<a:s>{}<a:p>{}{value}{}{graph}{}.{}\n".format(
        *separators, value=value, graph=graph
    ).encode()
    is_canonical, quads = _split_canonical_lines(batches.to_line_array(line), "nq")
    if is_canonical[0]:
        [quad] = parse(line, RdfFormat.N_QUADS)
        assert " ".join(filter(None, quads.to_pylist()[0].values())) == str(quad)


def test_a_line_with_tabs_skips_the_parser_too():
    line = b'<a:s>\t<a:p>\t"two  words"\t<a:g>\t. \r\n'
    _, quads = _split_canonical_lines(batches.to_line_array(line), "nq")
    assert [*quads.to_pylist()[0].values()] == ["<a:s>", "<a:p>", '"two  words"', "<a:g>"]


def test_a_line_of_a_form_feed_alone_is_reported(read):
    graph = read("<a:s> <a:p> <a:o> .\n\f\n", "g.nt")
    assert (graph.triple_count, graph.fetch_rows("SELECT line FROM problems")) == (1, [(2,)])


def test_tabs_comments_and_escapes_give_the_same_terms(read, facts):
    graph = read('<a:s>\t<a:p>  "\\u00E9  x"@EN . # a note\n\n<a:s> <a:p> "é  x"@en .', "g.nt")
    assert facts(graph) == {'<a:s> <a:p> "é  x"@en'}


@pytest.mark.parametrize(
    ("line", "loaded_count"),
    [
        ("<a:b> <a:p> <a:with space> .", 1),
        ("<a:b> <a:p> <a:\\u003E\\u000A> .", 1),
        ("<a:b> <a:p> <relative> .", 1),
        (f'<a:b> <a:p> "x"^^<{RDF}langString> .', 1),
        ("<a:b> <a:p> <a:1> . <a:b> <a:p> <a:2> .", 2),
        ('<a:b> <a:p> "unclosed .', 0),
        ("<a:b> <a:p> <a:unclosed .", 0),
        ("<a:b> <a:p> <<( <a:s> <a:p> <a:with space> )>> .", 1),
        (f"<a:b> <a:p> {'<<( <a:s> <a:p> ' * 30_000} <a:o> {')>> ' * 30_000} .", 0),
    ],
    ids=lambda value: str(value)[:50],
)
def test_an_invalid_line_is_reported_and_affects_no_other(read, monkeypatch, line, loaded_count):
    monkeypatch.setattr(batches, "BLOCK_BYTES", 30)
    valid_lines = [f'<a:b> <a:q> "{n}" .' for n in range(6)]
    graph = read("\n".join([*valid_lines[:4], line, *valid_lines[4:]]), "g.nt")
    assert graph.triple_count == 6 + loaded_count
    assert graph.fetch_rows("SELECT line, text, loaded FROM problems") == [
        (5, line, loaded_count > 0)
    ]
    assert graph.fetch_scalar("SELECT count(*) FROM partial") == (loaded_count == 0)
