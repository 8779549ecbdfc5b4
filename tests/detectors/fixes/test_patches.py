import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Store

from detectors.fixes.patches import iter_rdf_patch, iter_sparql_update
from detectors.fixes.serialization import serialize_graph
from tests.detectors.fixes.helpers import clean_graph, find_subjects, load_store


def build_update(graph, *changes):
    return "".join(iter_sparql_update(graph, clean_graph(graph, *changes).edits))


@pytest.fixture
def assert_update_matches_graph(canonical):
    """Assert that the update, applied to the source in Oxigraph, gives the cleaned graph."""

    def assert_match(text, graph, *changes):
        update = build_update(graph, *changes)
        assert "by hand" not in update
        store = load_store(text)
        store.update(update)
        cleaned = b"".join(serialize_graph(graph, "trig", clean_graph(graph, *changes).edits))
        assert canonical(store) == canonical(load_store(cleaned))
        return update

    return assert_match


def build_tree_strategy(depth):
    values = st.sampled_from(["1", "2", "<a:t>"])
    objects = values | build_tree_strategy(depth - 1).map("[ {} ]".format) if depth else values
    pairs = st.builds("{} {}".format, st.sampled_from(["<a:p>", "<a:q>"]), objects)
    return st.lists(pairs, min_size=1, max_size=3).map(" ; ".join)


GRAPHS = st.builds(
    "{} {{ {} {} }}".format,
    st.sampled_from(["", "<a:g>"]),
    st.sampled_from(["<a:s>", "<a:s>", "[]"]),
    build_tree_strategy(2),
)


@settings(max_examples=15)
@given(st.lists(GRAPHS, min_size=1, max_size=3).map("\n".join), st.data())
def test_the_update_gives_the_cleaned_graph(read, facts, assert_update_matches_graph, text, data):
    graph = read(text, "g.trig")
    triples = data.draw(st.lists(st.sampled_from(sorted(facts(graph))), min_size=1, max_size=4))
    changes = [
        (s, p, *data.draw(st.sampled_from([(o, None), (o, '"new"'), (None, "<a:t>")])))
        for s, p, o in map(str.split, triples)
    ]
    assert_update_matches_graph(text, graph, *changes)


@pytest.mark.parametrize(
    "text",
    [
        '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "x" ] .',
        '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "x", "more" ] .',
        '<a:s> <a:p> [ <a:v> "x" ; <a:q> [ <a:r> 1 ] ], [ <a:v> "x" ; <a:q> [ <a:r> 1, 2 ] ] .',
        '<a:s> <a:p> _:a, _:b . <a:t> <a:p> _:b . _:a <a:v> "x" . _:b <a:v> "x" .',
        '[] <a:p> [ <a:v> "x" ], [ <a:v> "x", 1 ] . [] <a:p> [ <a:v> "x", 1 ] .',
        '<a:s> <a:p> ( [ <a:v> "x" ] [ <a:v> "x" ] [ <a:v> "x" ] ) .',
        '_:a <a:v> "x" ; <a:p> _:b . _:b <a:v> "x" ; <a:q> _:a .',
        '[] { <a:s> <a:v> "x" } [] { <a:s> <a:v> "x" . <a:t> <a:v> "y" }',
    ],
)
def test_a_fix_changes_only_its_own_node_among_similar_ones(
    read, facts, assert_update_matches_graph, text
):
    graph = read(text, "g.trig")
    for subject in {fact.split()[0] for fact in facts(graph) if fact.endswith('"x"')}:
        assert_update_matches_graph(text, graph, (subject, "<a:v>", '"x"', '"y"'))


@pytest.mark.parametrize("child", ['<a:v> "x"', '<a:v> "x" ; <a:q> [ <a:r> 1 ]'])
@pytest.mark.parametrize("fixed_count", [3, 5])
def test_fixes_on_identical_siblings_under_a_blank_hub(
    read, assert_update_matches_graph, child, fixed_count
):
    text = f"<a:s> <a:p> [ <a:item> {', '.join([f'[ {child} ]'] * 5)} ] ."
    graph = read(text)
    changes = [(node, "<a:v>", '"x"', '"y"') for node in find_subjects(graph, "x")[:fixed_count]]
    update = assert_update_matches_graph(text, graph, *changes)
    assert update.count("DELETE") == (3 if fixed_count == 3 and "[" in child else 1)


def test_a_pattern_keeps_the_lexical_forms_of_the_source(read):
    graph = read('<a:s> <a:p> [ <a:v> "x" ; <a:n> 1.50 ], [ <a:v> "x" ; <a:n> 2.50 ] .')
    assert '"1.50"' in build_update(graph, (*find_subjects(graph, "1.50"), "<a:v>", '"x"'))


def test_an_invalid_iri_does_not_break_the_update(read):
    text = '<a:b c> <a:p> <a:d e> .\n<a:f g> <a:p> "1" .\n'
    changes = [("<a:b c>", "<a:p>", "<a:d e>", "<a:d%20e>"), ("<a:f g>", "<a:q>", None, '"2"')]
    store = load_store(text)
    store.update(build_update(read(text, "g.nt"), *changes))
    assert set(map(str, store)) == {
        "<a:b c> <a:p> <a:d%20e>",
        '<a:f g> <a:p> "1"',
        '<a:f g> <a:q> "2"',
    }


@pytest.mark.parametrize("character", ['"', "<", ">", "\\", "\t"])
def test_an_invalid_iri_is_not_confused_with_its_percent_encoded_form(read, character):
    invalid, encoded = f"<a:b\\u{ord(character):04X}c>", f"<a:b%{ord(character):02X}c>"
    text = f"<a:s> <a:p> {invalid} .\n<a:s> <a:p> {encoded} .\n"
    graph = read(text, "g.nt")
    assert graph.fetch_rows("SELECT lex FROM terms WHERE NOT valid") == [(f"a:b{character}c",)]
    store = load_store(text)
    store.update(build_update(graph, ("<a:s>", "<a:p>", invalid)))
    assert [str(quad.object) for quad in store] == [encoded]


def test_edits_that_no_pattern_can_express_are_listed(read):
    graph = read('[] { <a:s> <a:v> "x" }', "g.trig")
    update = build_update(graph, ("<a:s>", "<a:w>", None, '"y"'))
    assert "#   add GRAPH _:" in update
    Store().update(update)


def test_the_patch_is_one_transaction_with_graph_names(read):
    graph = read('<a:s> <a:p> "x" <a:g> .', "g.nq")
    patch = "".join(iter_rdf_patch(clean_graph(graph, ("<a:s>", "<a:p>", '"x"', '"y"')).edits))
    assert patch == 'TX .\nD <a:s> <a:p> "x" <a:g> .\nA <a:s> <a:p> "y" <a:g> .\nTC .\n'
