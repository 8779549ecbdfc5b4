import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from tests.detectors.fixes.helpers import find_subjects

LONG_LIST = " 0" * 100


def test_ids_do_not_depend_on_labels_order_or_format(read, facts):
    turtle = read('<a:s> <a:p> [ <a:v> "x" ], [ <a:q> [ <a:v> "y" ] ] . [ <a:v> "z" ] .')
    ntriples = read(
        '_:z <a:v> "z" .\n_:c <a:v> "y" .\n_:b <a:q> _:c .\n<a:s> <a:p> _:b .\n'
        '<a:s> <a:p> _:a .\n_:a <a:v> "x" .',
        "g.nt",
    )
    assert facts(turtle) == facts(ntriples)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[ <a:v> "x" ; <a:city> 1 ]', '[ <a:v> "x" ; <a:city> 2 ]'),
        ('[ <a:v> "x" ; <a:q> [ <a:n> 1 ] ]', '[ <a:v> "x" ; <a:q> [ <a:n> 2 ] ]'),
        ('[ <a:city> 1 ; <a:q> [ <a:v> "x" ] ]', '[ <a:city> 2 ; <a:q> [ <a:v> "x" ] ]'),
        ('[ <a:v> "x" ]', '1 . <a:t> <a:p> [ <a:v> "x" ]'),
        ('("x" 20 "x" 30)', '(5 6 "x" 20 "x" 30)'),
        (f'({LONG_LIST} "x")', f'1 . <a:t> <a:p> ({LONG_LIST} "x")'),
    ],
)
def test_a_node_with_another_owner_path_or_content_inherits_no_id(read, before, after):
    first = read(f"<a:s> <a:p> {before} .")
    second = read(f"<a:s> <a:p> {after} .", previous=first)
    query = "SELECT term FROM terms WHERE kind = 'blank'"
    new_ids = {term for (term,) in second.fetch_rows(query)}
    assert new_ids.isdisjoint(find_subjects(first, "x"))


def test_a_node_keeps_its_id_when_its_siblings_change_or_it_returns(read):
    graphs = []
    for values in ("x", "xy", "y", "zx"):
        children = ", ".join(f'[ <a:v> "{value}" ]' for value in values)
        graphs.append(read(f"<a:s> <a:p> [ <a:q> {children} ] .", previous=[None, *graphs][-1]))
    assert len({node for graph in graphs for node in find_subjects(graph, "x")}) == 1
    assert len({node for graph in graphs for node in find_subjects(graph, "y")}) == 1


def test_nodes_with_equal_content_keep_their_own_ids_and_children(read, facts):
    lines = [
        "<a:s> <a:p> _:a, _:b, _:c . <a:t> <a:r> _:b .",
        *(f"_:{node} <a:q> [ <a:v> 1 ] ; <a:r> [ <a:v> 2 ] ." for node in "abc"),
        f"<a:s> <a:list> ({LONG_LIST}) .",
    ]
    first = read("\n".join(lines))
    assert facts(read("\n".join(lines[::-1]).replace("_:a", "_:z"), previous=first)) == facts(first)


NODES = st.sampled_from(["<a:x>", "_:a", "_:b", "_:c", "_:d"])
TRIPLES = st.lists(st.tuples(NODES, st.sampled_from(["<a:p>", "<a:q>"]), NODES), min_size=1)


@settings(max_examples=8)
@given(TRIPLES, TRIPLES)
def test_assigning_ids_keeps_the_graph_isomorphic(read, canonical, first, second):
    before, after = (
        "".join(" ".join(triple) + " .\n" for triple in triples) for triples in (first, second)
    )
    graph = read(after, "g.nt", previous=read(before, "g.nt"))
    assert canonical(graph) == canonical(parse(after, RdfFormat.N_TRIPLES))
