import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.graph import class_hierarchy
from detectors.rules import Constraint, Count, InstancesOf, SubjectsOf, ValueClass, find_violations

EX = "http://example.org/"
INDEX_PAIRS = st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=4, max_size=20)


def read_memberships(graph, relation):
    rows = graph.fetch_rows(f"FROM {relation}")
    return sorted(tuple(graph.get_display_names(row)) for row in rows)


@settings(max_examples=12)
@given(edges=INDEX_PAIRS, types=INDEX_PAIRS)
@pytest.mark.parametrize("is_limited", [False, True])
def test_a_listed_class_has_all_its_instances(load_graph, monkeypatch, is_limited, edges, types):
    if is_limited:
        monkeypatch.setattr(class_hierarchy, "MIN_MEMBERSHIP_LIMIT", 1)
        monkeypatch.setattr(class_hierarchy, "MAX_MEMBERSHIPS_PER_TRIPLE", 1)
    graph = load_graph(
        "".join(f":C{child} rdfs:subClassOf :C{parent} ." for child, parent in edges)
        + "".join(f":R{resource} a :C{cls} ." for resource, cls in types)
    )
    hierarchy = networkx.DiGraph([*edges, *((cls, cls) for _, cls in types)])
    expected = sorted(
        {
            (f"C{ancestor}", f"R{resource}")
            for resource, cls in types
            for ancestor in {cls} | networkx.descendants(hierarchy, cls)
        }
    )
    assert read_memberships(graph, "instances_of((SELECT list(id) FROM terms))") == expected
    memberships = read_memberships(graph, "instances")
    classes = {cls for cls, _ in (memberships if is_limited else expected)}
    assert memberships == [row for row in expected if row[0] in classes]


def test_a_deep_chain_has_a_linear_view_and_exact_rules(load_graph):
    graph = load_graph(
        "".join(f":C{n} rdfs:subClassOf :C{n + 1} . :r{n} a :C{n} ." for n in range(1000))
        + ":x :has :r499, :r500, :r501 ."
    )
    sizes = dict(graph.fetch_rows("SELECT class, count(*) FROM instances GROUP BY class"))
    assert sum(sizes.values()) <= 31 * 1000
    assert sizes[graph.id_of(f"<{EX}C1000>")] == 1000
    cls, predicate = f"<{EX}C500>", f"<{EX}has>"
    assert graph.id_of(cls) not in sizes
    required = Constraint(Count(InstancesOf(cls), predicate, minimum=1))
    assert len(find_violations(graph, [required])) == 501
    in_range = Constraint(ValueClass(SubjectsOf(predicate), predicate, (cls,)))
    assert find_violations(graph, [in_range])["object"].tolist() == [f"<{EX}r501>"]
