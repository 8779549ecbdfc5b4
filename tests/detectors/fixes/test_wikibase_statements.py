import pytest

from tests.detectors.fixes.helpers import apply_changes, clean_graph

BASE = "http://example.org"
ITEM, BEST, OTHER = (f"<{BASE}/{name}>" for name in ("entity/Q1", "best", "other"))
DIRECT, VALUE = (f"<{BASE}/prop/{form}/P1>" for form in ("direct", "statement"))
GRAPH = f"""
    @prefix wb: <http://wikiba.se/ontology#> . @prefix p: <{BASE}/prop/> .
    {ITEM} {DIRECT} "24" ; p:P1 :best, :other .
    :best wb:rank wb:PreferredRank ; {VALUE} "24" ; p:qualifier\\/P2 "qualifier" ;
        p:statement\\/value\\/P1 :node ; p:statement\\/value-normalized\\/P1 :normalized .
    :other wb:rank wb:NormalRank ; {VALUE} "24" ; p:statement\\/value\\/P1 :node .
    :node wb:quantityAmount "24" ; wb:quantityUnit :metre ; wb:quantityUpperBound "25" .
"""


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph(GRAPH)


def summarize(quads):
    """Return the end of each quad's predicate, with its object if that is a literal."""
    return sorted(
        (quad.predicate[:-1].rpartition("#")[2].rpartition("prop/")[2], quad.object.strip('"'))
        if quad.object.startswith('"')
        else (quad.predicate[:-1].rpartition("#")[2].rpartition("prop/")[2], "")
        for quad in quads
    )


def test_a_correction_of_either_copy_changes_both_and_keeps_the_unit(graph):
    edits = clean_graph(graph, (ITEM, DIRECT, '"24"', '"42"')).edits
    assert summarize(edits.removed) == [
        ("direct/P1", "24"),
        ("statement/P1", "24"),
        ("statement/value-normalized/P1", ""),
        ("statement/value/P1", ""),
    ]
    assert summarize(edits.added) == [
        ("direct/P1", "42"),
        ("quantityAmount", "42"),
        ("quantityUnit", ""),
        ("statement/P1", "42"),
        ("statement/value/P1", ""),
    ]
    assert clean_graph(graph, (BEST, VALUE, '"24"', '"42"')).edits == edits


def test_a_later_correction_of_either_copy_changes_both_again(read):
    first = (ITEM, DIRECT, '"24"', '"42"')
    fixed = apply_changes(read(f"@prefix : <{BASE}/> . {GRAPH}"), first)
    expected = clean_graph(fixed, (ITEM, DIRECT, '"24"', '"43"')).edits
    for copy in ((ITEM, DIRECT), (BEST, VALUE)):
        assert clean_graph(fixed, first, (*copy, '"42"', '"43"')).edits == expected
        assert not clean_graph(fixed, first, (*copy, '"42"', '"24"')).edits


def test_a_statement_below_the_best_rank_changes_alone(graph):
    edits = clean_graph(graph, (OTHER, VALUE, '"24"', '"42"')).edits
    assert {quad.subject for quad in edits.removed} == {OTHER}
    assert DIRECT not in {quad.predicate for quad in edits.added}


def test_a_removed_value_takes_its_statement_with_it(graph):
    edits = clean_graph(graph, (ITEM, DIRECT, '"24"')).edits
    assert ({quad.subject for quad in edits.removed}, len(edits.removed)) == ({ITEM, BEST}, 7)
    assert not edits.added


def test_an_added_value_gets_a_statement_only_in_a_graph_with_statements(graph, load_graph):
    addition = (ITEM, DIRECT, None, '"7"')
    added = clean_graph(graph, addition).edits.added
    assert {("P1", ""), ("statement/P1", "7")} < set(summarize(added))
    assert "<http://wikiba.se/ontology#PreferredRank>" in {quad.object for quad in added}
    assert len(clean_graph(load_graph(f'{ITEM} {DIRECT} "24" .'), addition).edits.added) == 1
