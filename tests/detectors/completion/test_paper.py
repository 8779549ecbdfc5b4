"""The paper's running example. Its tables are reconstructed from its text."""

import json

import numpy as np
import pytest

from detectors.completion.class_profiles import find_class_expectations
from detectors.completion.fca import lattice
from detectors.graph.terms import DCT, TYPE
from detectors.rules import (
    Count,
    HasClass,
    HasValue,
    Implication,
    InInterval,
    InstancesOf,
    ValueClass,
    from_json,
)

CATEGORIES = "dct:subject :Sports_cars, :Lamborghini_vehicles"
FACTS = "a :Automobile; :manufacturer :Lamborghini"
CARS = f"""
:Reventon {CATEGORIES}; {FACTS}; :start "2008"^^xsd:gYear .
:Countach {CATEGORIES}; {FACTS}; :start "1974"^^xsd:gYear .
:350GT {CATEGORIES}; {FACTS}; :start "1963"^^xsd:gYear .
:400GT {CATEGORIES}; {FACTS}; :start "1965"^^xsd:gYear .
:Islero {CATEGORIES}; {FACTS}; :start "1967"^^xsd:gYear .
:Veneno {CATEGORIES}; :start "2012"^^xsd:gYear .
:Aventador {CATEGORIES} .
:Estoque {FACTS} .
:Gallardo {FACTS} .
"""


def make_iri(name):
    return f"<http://example.org/{name}>"


SUBJECT = f"<{DCT}subject>"
AUTOMOBILE = HasValue(TYPE, make_iri("Automobile"))
BY_LAMBORGHINI = HasValue(make_iri("manufacturer"), make_iri("Lamborghini"))
SPORTS, VEHICLES = (
    HasValue(SUBJECT, make_iri(name)) for name in ("Sports_cars", "Lamborghini_vehicles")
)


@pytest.fixture(scope="module")
def cars(load_graph):
    return load_graph(CARS)


def test_the_rule_with_confidence_five_sevenths_gives_two_cars_both_categories(
    cars, get_suggestions
):
    results = get_suggestions(cars)
    for car in ("Estoque", "Gallardo"):
        for category in ("Sports cars", "Lamborghini vehicles"):
            figures = json.loads(results[car, category].figures)
            assert (figures["agree"], figures["of"]) == (5, 7)
    assert from_json(results["Estoque", "Lamborghini vehicles"].rule) == Implication(
        InstancesOf(make_iri("Automobile")), SUBJECT, VEHICLES.value, (BY_LAMBORGHINI,)
    )


def test_its_converse_gives_the_other_two_their_type_and_manufacturer(cars, get_suggestions):
    missing_pairs = {
        pair for pair in get_suggestions(cars) if pair[0] not in ("Estoque", "Gallardo")
    }
    cars, values = ("Veneno", "Aventador"), ("Automobile", "Lamborghini")
    assert missing_pairs == {(car, value) for car in cars for value in values}


def test_three_cars_form_the_pattern_concept_of_the_years_1963_to_1967(cars):
    car_ids = sorted(cars.id_of(make_iri(name)) for name in ("350GT", "400GT", "Islero"))
    intent = lattice.compute_intent(cars, car_ids)
    years = InInterval(make_iri("start"), 1963, 1967, "moment")
    assert set(intent) == {SPORTS, VEHICLES, AUTOMOBILE, BY_LAMBORGHINI, years}
    assert (
        sorted(set.intersection(*(set(lattice.compute_extent(cars, entry)) for entry in intent)))
        == car_ids
    )


def test_the_lattice_names_each_car_and_attribute_once(cars):
    results = lattice.build_category_lattice(
        cars, SPORTS, [BY_LAMBORGHINI], [make_iri("Estoque"), make_iri("Gallardo")]
    )
    labelled = {
        frozenset(entry.own_attributes): set(cars.get_display_names(entry.own_resources))
        for entry in results[1:]
    }
    assert labelled == {
        frozenset({SPORTS, VEHICLES}): {"Veneno", "Aventador"},
        frozenset({AUTOMOBILE, BY_LAMBORGHINI}): {"Estoque", "Gallardo"},
        frozenset(): {"Reventon", "Countach", "350GT", "400GT", "Islero"},
    }
    assert [len(entry.extent) for entry in results] == [9, 7, 7, 5]
    assert set(results[-1].parents) == {1, 2}


def test_an_automobile_should_have_a_manufacturer_which_is_a_company(load_graph):
    graph = load_graph(CARS + ":Lamborghini a :Company . :Company rdfs:subClassOf :Agent .")
    target = InstancesOf(make_iri("Automobile"))
    assert [entry.rule for entry in find_class_expectations(graph, make_iri("Automobile"))] == [
        Count(target, make_iri("manufacturer"), minimum=1),
        ValueClass(target, make_iri("manufacturer"), (make_iri("Company"),)),
    ]


def test_cars_of_different_makers_share_the_makers_class(load_graph):
    graph = load_graph(":a :by :x . :b :by :y . :c :by :z . :x a :Company . :y a :Company .")
    car_ids = [graph.id_of(make_iri(name)) for name in "ab"]
    [shared] = lattice.compute_intent(graph, car_ids)
    assert shared == HasClass(make_iri("by"), make_iri("Company"))
    assert np.array_equal(lattice.compute_extent(graph, shared), sorted(car_ids))
