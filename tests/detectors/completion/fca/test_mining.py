from itertools import combinations

import concepts
import numpy as np
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import booleans, nothing
from scipy import sparse

from detectors.completion.fca import mining

shapes = array_shapes(min_dims=2, max_dims=2, max_side=7)
contexts = arrays(bool, shapes, elements=booleans(), fill=nothing())


def build_table(incidence):
    return sparse.csr_array(np.asarray(incidence, dtype=np.int32))


def build_reference_context(incidence):
    objects, attributes = incidence.shape
    names = [f"g{i}" for i in range(objects)], [f"m{i}" for i in range(attributes)]
    return concepts.Context(*names, incidence.tolist())


def parse_indices(names):
    return frozenset(int(name[1:]) for name in names)


def compute_closure(context, attributes):
    return parse_indices(context.intension(context.extension([f"m{a}" for a in attributes])))


def iter_rules(incidence, confidence):
    previous_level = None
    for level in mining.iter_levels(build_table(incidence)):
        results = mining.mine_association_rules(
            level, previous_level, confidence, np.ones(incidence.shape[1], bool)
        )
        for rule in results.itertuples():
            yield frozenset(level.generators[rule.premise].tolist()), rule
        previous_level = level


@given(contexts)
@settings(max_examples=150)
def test_without_bounds_the_concepts_are_those_of_the_concepts_library(incidence):
    expected = {
        (parse_indices(concept.extent), parse_indices(concept.intent))
        for concept in build_reference_context(incidence).lattice
    }
    assert mining.mine_concepts(build_table(incidence)) == expected


@given(contexts)
def test_each_implication_holds_under_closure_and_needs_its_whole_premise(incidence):
    context = build_reference_context(incidence)
    for premise, rule in iter_rules(incidence, confidence=1):
        assert rule.conclusion in compute_closure(context, premise)
        assert all(rule.conclusion not in compute_closure(context, premise - {a}) for a in premise)


@given(contexts)
def test_the_implications_give_the_closure_of_every_set_that_some_object_has(incidence):
    context, rules = build_reference_context(incidence), list(iter_rules(incidence, confidence=1))
    for size in range(incidence.shape[1] + 1):
        for attributes in map(set, combinations(range(incidence.shape[1]), size)):
            if incidence[:, list(attributes)].all(axis=1).any():
                implied = {rule.conclusion for premise, rule in rules if premise <= attributes}
                assert attributes | implied == compute_closure(context, attributes)


@given(contexts)
def test_association_rules_count_their_objects(incidence):
    for premise, rule in iter_rules(incidence, confidence=0.5):
        meets_premise = incidence[:, list(premise)].all(axis=1)
        assert (rule.support, rule.agree) == (
            meets_premise.sum(),
            incidence[meets_premise, rule.conclusion].sum(),
        )
        assert 2 * rule.agree >= rule.support


def test_bounds_truncate_an_exponential_lattice_and_mark_it_incomplete():
    # Every one of the 2**60 sets of attributes is an intent.
    table = build_table(1 - np.eye(60))
    results = list(
        mining.iter_levels(table, mining.SearchBounds(support=2, premise=3, work=500_000))
    )
    assert [level.complete for level in results[:3]] == [True, True, False]
    assert sum(len(level.generators) for level in results) < 400
