from detectors.graph.peer_groups import get_peer_groups


def test_classes_with_the_same_instances_make_one_group(load_graph):
    graph = load_graph("".join(f":r{i} a :Place, :PopulatedPlace, owl:Thing ." for i in range(20)))
    assert [(group.plural, group.size) for group in get_peer_groups(graph)] == [
        ("populated places", 20)
    ]


def test_untyped_resources_are_grouped_by_a_property_of_their_own(load_graph):
    films = "".join(f':f{i} :name "f"; :director :d; :runtime 90 .' for i in range(20))
    towns = "".join(f':t{i} :name "t"; :mayor :m; :area 3 .' for i in range(30))
    found = get_peer_groups(load_graph(films + towns))
    assert [(group.size, group.typed) for group in found] == [(30, False), (20, False)]
