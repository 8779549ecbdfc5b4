"""Every registered detector keeps its contract on any legal graph, with any verdicts."""

import os
import tracemalloc
import warnings

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st

from detectors import links
from detectors.base import MISSING, NO_OBJECT, TOO_FEW, TOO_MANY, WRONG, Context
from detectors.graph.term_validation import is_valid_term
from detectors.registry import list_detectors

# Raise it for a longer search.
EXAMPLE_COUNT = int(os.environ.get("TRIPLESIFT_TEST_GRAPH_COUNT", "4"))

# A statement is a template that is repeated for n = 0, 1, ...; see `build_turtle`.
RESOURCES = [":r{n}", ":r{next}", ":r{random}", ":r{few}", ":hub", "_:b{n}", ":C{n}", ":C{few}"]
PREDICATES = [
    *(":p", ":q", ":p{n}", ":p{few}", "rdf:_{next}", "a", "rdfs:label", "rdfs:subClassOf"),
    *("dct:subject", "skos:broader", "owl:sameAs", "owl:disjointWith", ":latitude", ":startDate"),
]
LITERALS = [
    *("0", "{n}", "-{random}", "{few}.5", "1e308", "{n}e-320", "1{n}00000000000000000000000"),
    *('""', '" "', '"Name {n}"', '"name {few}"@en', '"{random} km"', '"\\u0000{few}"', "true"),
    *('"NaN"^^xsd:double', '"-INF"^^xsd:double', '"x{few}"^^xsd:int', '"{n}"^^:unit'),
    *('"2000-01-1{few}"^^xsd:date', '"-000{few}"^^xsd:gYear', '"99999-{n}-01"^^xsd:date'),
]
STATEMENTS = st.tuples(
    st.sampled_from(RESOURCES),
    st.sampled_from(PREDICATES),
    st.sampled_from(RESOURCES) | st.sampled_from(LITERALS),
).map(" ".join)
GRAPHS = st.lists(
    st.tuples(STATEMENTS | st.just(":r{n} a :C{few}"), st.sampled_from([1, 2, 9, 30, 400])),
    min_size=1,
    max_size=8,
)
MIXED_GRAPH = [
    (":r{n} a :C{few}", 100),
    *((f":r{{n}} :v{index} {value}", 60) for index, value in enumerate(LITERALS + RESOURCES)),
    *((f":r{{random}} {predicate} :r{{n}}", 30) for predicate in PREDICATES),
]


def build_turtle(statements):
    rng = np.random.default_rng(0)
    return "\n".join(
        template.format(n=n, next=n + 1, few=n % 3, random=rng.integers(count)) + " ."
        for template, count in statements
        for n in range(count)
    )


def build_labels(graph, accepted_fraction):
    """Label every fact, each property of each resource, and absent facts, thousands in all."""
    rng = np.random.default_rng(0)
    facts = graph.fetch_dataframe("FROM triples ORDER BY ALL").assign(kind=WRONG, claim="")
    absent = graph.fetch_dataframe("""
        SELECT s, p, id AS o FROM (SELECT DISTINCT s, p FROM triples), terms
        WHERE kind = 'iri' AND id % 40 = s % 40 EXCEPT FROM triples
        ORDER BY ALL LIMIT 2000
    """)
    properties = facts.drop_duplicates(["s", "p"]).assign(o=NO_OBJECT)
    labels = pd.concat(
        [
            facts,
            absent.assign(kind=MISSING, claim=""),
            properties.assign(claim=TOO_MANY),
            properties.assign(kind=MISSING, claim=TOO_FEW),
        ],
        ignore_index=True,
    )
    labels["accepted"] = rng.random(len(labels)) < accepted_fraction
    return labels.assign(weight=1.0, replacement=None).astype(Context().labels.dtypes)


def assert_valid_detection(graph, detection):
    reasons = detection.reasons
    assert reasons["score"].between(0, 1).all()
    assert not reasons["message"].str.contains(r"^$|\b(?:nan|inf)\b").any()
    facts = set(graph.fetch_rows("FROM triples"))
    for reason in reasons[reasons["o"] != NO_OBJECT].itertuples():
        assert ((reason.s, reason.p, reason.o) in facts) == (reason.kind == WRONG)
    for reason in reasons.dropna(subset="replacement").itertuples():
        assert is_valid_term(reason.replacement)
        assert graph.id_of(reason.replacement) != reason.o
    if detection.evidence is not None:
        assert not np.isinf(detection.evidence.to_numpy(np.float32)).any()


@settings(max_examples=EXAMPLE_COUNT)
@given(statements=GRAPHS, accepted_fraction=st.sampled_from([0, 0.05, 0.5, 1]))
@example(statements=[(":r{n} a :T", 30)], accepted_fraction=1)
@example(statements=MIXED_GRAPH, accepted_fraction=0.05)
def test_every_detector_handles_any_graph_and_verdicts(load_graph, statements, accepted_fraction):
    graph = load_graph(build_turtle(statements))
    graph.load_into_memory()
    for labels in (Context().labels, build_labels(graph, accepted_fraction)):
        for detector in list_detectors():
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                detection = detector.run(graph, Context(labels, detector.options))
            assert_valid_detection(graph, detection)


def test_a_hub_with_a_predicate_for_each_link_takes_little_memory(load_graph):
    graph = load_graph(build_turtle([(":hub rdf:_{next} :r{n}", 3000)]))
    links.DETECTOR.run(load_graph(":a :p :b ."), Context())
    tracemalloc.start()
    try:
        links.DETECTOR.run(graph, Context())
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 60e6
