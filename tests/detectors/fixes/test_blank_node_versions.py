import pytest

from detectors.fixes.blank_node_versions import record_blank_node_versions
from detectors.io.blank_node_ids import RECORDS_FILE
from tests.detectors.fixes.helpers import apply_changes, clean_graph, find_subjects

TWINS = '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "x" ] .'


@pytest.fixture
def reimport(read):
    def import_after_changes(turtle, previous, *changes):
        record_blank_node_versions(clean_graph(previous, *changes), previous.directory)
        return read(turtle, previous=previous)

    return import_after_changes


def test_a_node_keeps_its_id_before_and_after_an_applied_fix(read):
    source = '<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "y" ] .'
    graph = read(source)
    [node] = find_subjects(graph, "x")
    fixed = apply_changes(graph, (node, "<a:v>", '"x"', '"z"'))
    assert find_subjects(read(source.replace("x", "z"), previous=fixed), "z") == [node]
    both = read(source.replace("y", "z"), previous=fixed)
    assert find_subjects(both, "x") == [node] != find_subjects(both, "z")


def test_a_node_keeps_its_id_if_the_source_got_only_some_of_its_fixes(read, reimport):
    source = '<a:s> <a:p> [ <a:v> "x" ; <a:q> [ <a:w> "y" ] ] .'
    graph = read(source)
    [parent], [child] = find_subjects(graph, "x"), find_subjects(graph, "y")
    changes = [(parent, "<a:v>", '"x"', '"X"'), (child, "<a:w>", '"y"', '"Y"')]
    updated = reimport(source.replace("x", "X"), graph, *changes)
    assert find_subjects(updated, "X") + find_subjects(updated, "y") == [parent, child]


@pytest.mark.parametrize("index", [0, 1])
def test_a_fix_applies_to_as_many_identical_siblings_as_were_decided(read, reimport, index):
    graph = read(TWINS)
    change = (find_subjects(graph, "x")[index], "<a:v>", '"x"', '"y"')
    for turtle, expected_count in [
        (TWINS, 1),
        (TWINS.replace("x", "y", 1), 0),
        ('<a:s> <a:p> [ <a:v> "x" ] .', 1),
    ]:
        assert (
            len(clean_graph(reimport(turtle, graph, change), change).edits.added) == expected_count
        )


@pytest.mark.parametrize("index", [0, 1])
def test_the_removal_of_a_duplicate_node_does_not_apply_to_the_last_one(read, reimport, index):
    graph = read(TWINS)
    removal = ("<a:s>", "<a:p>", find_subjects(graph, "x")[index])
    deduplicated = reimport('<a:s> <a:p> [ <a:v> "x" ] .', graph, removal)
    assert not clean_graph(deduplicated, removal).edits


def test_a_snapshot_without_records_still_passes_on_its_ids(read, reimport):
    graph = read('<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "y" ] .')
    (graph.directory / RECORDS_FILE).unlink()
    updated = reimport('<a:s> <a:p> [ <a:v> "x" ] .', graph)
    assert find_subjects(updated, "x") == find_subjects(graph, "x")


def test_a_node_keeps_its_id_although_a_removed_sibling_was_fixed_to_equal_it(read, reimport):
    graph = read('<a:s> <a:p> [ <a:v> "x" ], [ <a:v> "y" ] .')
    change = (*find_subjects(graph, "x"), "<a:v>", '"x"', '"y"')
    updated = reimport('<a:s> <a:p> [ <a:v> "y" ] .', graph, change)
    assert find_subjects(updated, "y") == find_subjects(graph, "y")
