import random

import pytest

COUNT = 200
PARENTS = "".join(f':parent{index} :note "x" .' for index in range(COUNT))


def describe_item(index):
    rng = random.Random(index)
    return {
        "code": f'"AB-{1000 + 37 * index}"',
        "motto": '"{}"'.format(" ".join("".join(rng.sample("abcdefghij", 6)) for _ in range(3))),
        "factor": f"{10 ** rng.uniform(-9, 9):e}",
        "parent": f":parent{index}",
    }


def describe_items(**changes):
    items = [describe_item(index) | (changes if index == 7 else {}) for index in range(COUNT)]
    return ["; ".join(f":{name} {value}" for name, value in item.items()) for item in items]


def test_regular_values_raise_no_alarm(find_errors):
    assert not find_errors(describe_items(), PARENTS)


@pytest.mark.parametrize(
    ("name", "value", "check"),
    [
        ("code", '"AB-AB/1259"', "form.shape"),
        ("code", '"AB-12590"', "form.length"),
        ("code", '"XY-1259"', "form.token1"),
        ("motto", '"12345"', "form.letters"),
        ("factor", "0e0", "sign"),
        ("parent", ":nowhere", "described"),
    ],
)
def test_one_irregular_value_is_found(find_errors, name, value, check):
    errors = find_errors(describe_items(**{name: value}), PARENTS)
    assert {key: reason.check for key, reason in errors.items()} == {
        ("r7", name): f"marginal.{check}"
    }


def test_a_stray_space_is_removed_by_the_replacement(find_errors):
    [reason] = find_errors(describe_items(motto='" so it goes"@en'), PARENTS).values()
    assert reason.replacement == '"so it goes"@en'


def test_both_holders_of_a_shared_identifier_are_found(find_errors):
    # One of the two holders is right, so neither is more likely wrong than not.
    errors = find_errors(describe_items(code='"AB-1000"'), PARENTS, min_score=0.2)
    assert set(errors) == {("r0", "code"), ("r7", "code")}


def test_a_form_that_is_normal_in_a_small_class_is_no_error(find_errors):
    books = [f'a :Book; :code "AB-{1000 + index}"' for index in range(600)]
    assert len(find_errors([*books, *(f'a :Book; :code "{n}/x/y"' for n in range(4))])) == 4
    assert not find_errors([*books, *(f'a :Map; :code "{n}/x/y"' for n in range(4))])
