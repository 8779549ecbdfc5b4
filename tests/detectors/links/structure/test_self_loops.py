from tests.detectors.links.sample_graphs import TREE


def test_a_link_to_itself_is_found(find_likely):
    reasons = find_likely(TREE + ":n7 :partOf :n7 .")
    assert list(reasons.index) == ["n7 partOf n7"]
    assert "is its own “part of”" in reasons["message"].iloc[0]


def test_frequent_or_reflexive_self_loops_are_not_reported(find_likely):
    assert find_likely(TREE + " ".join(f":n{n} :partOf :n{n} ." for n in range(30))).empty
    assert find_likely(TREE.replace(":partOf", "owl:sameAs") + ":n7 owl:sameAs :n7 .").empty
