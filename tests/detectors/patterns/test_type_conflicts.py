import pandas as pd

from detectors import patterns
from detectors.base import Context
from detectors.graph.terms import TYPE
from detectors.rules import BannedValue, InstancesOf, from_json
from tests.detectors.patterns.sample_graphs import CINEMA, FILM, PERSON


def test_of_two_disjoint_types_the_one_without_matching_properties_is_reported(find_likely):
    [reason] = find_likely(CINEMA + ":film3 a :Person .")
    assert (reason.s, reason.o, reason.check) == ("film3", PERSON, "type-conflict")
    assert reason.message == "It is also a film, and none of the other 39 films is a person."
    assert from_json(reason.rule) == BannedValue(InstancesOf(FILM), TYPE, PERSON)


def test_types_that_often_go_together_do_not_conflict(find_likely):
    assert find_likely(CINEMA + "".join(f":film{n} a :Person ." for n in range(12))) == []


def test_declared_disjointness_needs_no_examples_and_follows_subclasses(find_likely):
    schema = ":Film owl:disjointWith :Person . :Short rdfs:subClassOf :Film ."
    [reason] = find_likely(schema + ":x a :Short, :Person .")
    assert (reason.s, reason.o) == ("x", PERSON)


def test_a_type_found_wrong_no_longer_conflicts(load_graph):
    graph = load_graph(CINEMA + ":film3 a :Person .")
    [first] = patterns.DETECTOR.run(graph, Context()).reasons.to_dict("records")
    labels = pd.DataFrame([first]).assign(accepted=True, weight=1.0)[list(Context().labels)]
    assert patterns.DETECTOR.run(graph, Context(labels)).reasons.empty
