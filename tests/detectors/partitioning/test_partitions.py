from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.errors import InputError
from detectors.graph.peer_groups import get_peer_groups
from detectors.partitioning.partitions import Partition, count_partitions
from detectors.partitioning.strategies import PartitionStrategy

EX = "http://example.org/"
SCHOOL = """
    :Pupil rdfs:subClassOf :Person . :Person rdfs:subClassOf :Agent ; rdfs:label "human being" .
""" + "".join(
    f":pupil{i} a :Pupil; :room :room{i % 60}; :age {i % 9} . :room{i % 60} a :Room; :floor 1;"
    f' rdfs:label "Room no. {i % 60}" .'
    for i in range(300)
)


def read_triples(graph, table="triples"):
    return graph.fetch_rows(f"FROM {table} ORDER BY ALL")


@settings(max_examples=8)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.sampled_from(["a", ":p", ":q"]), st.integers(0, 25))),
    st.integers(2, 3),
)
@pytest.mark.parametrize("strategy", [PartitionStrategy.CLASSES, PartitionStrategy.NEIGHBOURS])
def test_partitions_are_disjoint_complete_and_subsets_of_the_graph(
    load_graph, strategy, triples, count
):
    graph = load_graph(":x :y 1 ." + "".join(f":r{s} {p} :r{o} ." for s, p, o in triples))
    partitions = [Partition(graph, index, count, strategy).graph for index in range(count)]
    linked = {graph.id_of(f"<{EX}r{end}>") for s, p, o in triples if p != "a" for end in (s, o)}
    expected = [
        fact
        for fact in read_triples(graph)
        if strategy is PartitionStrategy.CLASSES or fact[0] in linked
    ]
    assert sorted(fact for partition in partitions for fact in read_triples(partition)) == expected
    subjects = [s for partition in partitions for s in {s for s, _, _ in read_triples(partition)}]
    assert len(subjects) == len(set(subjects))
    for partition in partitions:
        context_triples = read_triples(partition, "context_triples")
        assert len(context_triples) == len(set(context_triples) & set(read_triples(graph)))
        ids = [id_ for fact in context_triples for id_ in fact]
        assert partition.get_terms(ids) == graph.get_terms(ids)


def test_a_small_class_is_a_peer_group_in_exactly_one_partition(load_graph):
    graph = load_graph(SCHOOL + "".join(f":teacher{i} a :Teacher; :age 40 ." for i in range(20)))
    groups_by_partition = [get_peer_groups(Partition(graph, index, 3).graph) for index in range(3)]
    assert [
        group.size
        for groups in groups_by_partition
        for group in groups
        if group.singular == "teacher"
    ] == [20]
    assert (
        sum(
            group.size
            for groups in groups_by_partition
            for group in groups
            if group.singular == "room"
        )
        == 60
    )


def test_neighbors_share_a_partition_despite_a_common_hub(load_graph):
    turtle = "".join(
        f":p{i} a :Person; :lives :Earth; :knows :p{(i + 4) % 120}, :p{(i + 12) % 120} ."
        for i in range(120)
    )
    graph = load_graph(turtle)
    for index in range(4):
        partition = Partition(graph, index, 4, PartitionStrategy.NEIGHBOURS).graph
        people = graph.get_display_names({s for s, _, _ in read_triples(partition)})
        assert len(people) == 30
        assert len({int(name.strip("Pp ")) % 4 for name in people}) == 1


def test_the_halo_has_the_labels_types_and_ancestors_of_mentioned_resources(load_graph):
    graph = load_graph(SCHOOL)
    with closing(Partition(graph, 0, 3)) as partition:
        room, person = (graph.id_of(f"<{EX}{name}>") for name in ("room0", "Person"))
        assert room not in {s for s, _, _ in read_triples(partition.graph)}
        assert partition.graph.get_display_names([room, person]) == ["Room no. 0", "human being"]
        classes = partition.graph.fetch_rows("SELECT DISTINCT class FROM instances")
        assert {*graph.get_display_names(id_ for (id_,) in classes)} == {
            "Pupil",
            "human being",
            "Agent",
            "Room",
        }


@pytest.mark.parametrize("setting", ["2M", "0", "-5", ""])
def test_an_invalid_partition_size_is_refused(load_graph, monkeypatch, setting):
    monkeypatch.setenv("TRIPLESIFT_BLOCK_FACTS", setting)
    with pytest.raises(InputError, match="TRIPLESIFT_BLOCK_FACTS"):
        count_partitions(load_graph(":a :b :c ."), PartitionStrategy.CLASSES)
