import random

import pytest

from tests.detectors.values.columns import detect_tables, make_typed

FACTORS = {"density": 100, "population": 1000, "area": 2, "land": 3}


def build_regions(**factors_of_row_5):
    rng = random.Random(1)
    land = [rng.randint(100, 3000) for _ in range(80)]
    water = [rng.randint(50, 900) for _ in land]
    people = [rng.randint(5000, 400_000) for _ in land]
    columns = {
        "land": land,
        "water": water,
        "area": [a + b for a, b in zip(land, water, strict=True)],
        "population": people,
        "density": [round(a / b, 1) for a, b in zip(people, land, strict=True)],
    }
    for name, factor in factors_of_row_5.items():
        columns[name][5] *= factor
    return columns


@pytest.fixture(scope="module")
def results(load_graph):
    tables = {name: build_regions(**{name: factor}) for name, factor in FACTORS.items()}
    return detect_tables(load_graph, tables | {"correct": build_regions()})


def test_rounded_numbers_pass(results):
    assert results["correct"].get_errors() == []


@pytest.mark.parametrize("name", FACTORS)
def test_a_violation_is_attributed_to_the_wrong_value_alone(results, name):
    assert results[name].get_cells() == {(5, name)}


def test_a_power_of_ten_is_named_and_undone(results):
    assert "A factor of 100" in results["density"].message
    [error] = results["population"].get_errors()
    assert error.replacement == make_typed(build_regions()["population"][5], "integer")
