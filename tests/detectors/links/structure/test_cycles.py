from tests.detectors.links.sample_graphs import RING, TREE


def test_a_clean_tree_and_a_clean_ring_have_no_findings(find_likely):
    assert find_likely(TREE).empty
    assert find_likely(RING).empty


def test_a_cycle_is_attributed_to_the_link_that_points_down(find_likely):
    reasons = find_likely(TREE + ":n0 :partOf :n21 .")
    assert list(reasons.index) == ["n0 partOf n21"]
    assert reasons["message"].iloc[0].count("→") == 4


def test_a_cycle_is_found_in_a_hierarchy_stated_from_the_top(find_likely):
    downwards = " ".join(f":n{(n - 1) // 4} :hasPart :n{n} ." for n in range(1, 85))
    assert list(find_likely(downwards + ":n5 :hasPart :n0 .").index) == ["n5 hasPart n0"]


def test_a_standard_hierarchy_needs_no_examples(find_likely):
    reasons = find_likely(":a skos:broader :b . :b skos:broader :a .")
    assert list(reasons["check"]) == ["cycle", "cycle"]


def test_two_resources_that_list_each_other_are_no_cycle(find_likely):
    lists = " ".join(f":star{n // 6} :associate :other{n} ." for n in range(60))
    assert find_likely(lists + ":star0 :associate :star1 . :star1 :associate :star0 .").empty
