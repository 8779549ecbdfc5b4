import random

import pytest


@pytest.mark.parametrize(("repeated", "expected_count"), [("61.237", 15), ("60.0", 0)])
def test_a_repeated_number_is_found_unless_it_is_round(find_errors, repeated, expected_count):
    rng = random.Random(0)
    weights = [f"{rng.gauss(70, 8):.1f}" for _ in range(300)] + [repeated] * 15
    assert len(find_errors([f":weight {weight}" for weight in weights])) == expected_count
