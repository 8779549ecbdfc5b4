from string import ascii_uppercase

import pytest

from tests.detectors.values.columns import TIMES, detect_tables

NUMBERED_CODES = [f"{letter}{n}" for letter in "ABCDEFGHIJ" for n in range(10, 40)]
SHORT_NUMBERS = [f"{n % 40:02}" for n in range(700)]
LONG_NUMBERS = [str(37_000_000 + 7919 * n) for n in range(600)]
COLUMNS = {
    "second_format": [a + b for a in "ABCDE" for b in "VWXYZ"] + NUMBERED_CODES,
    "mixed_formats": [
        *NUMBERED_CODES,
        *(code for a in "ABCDEFGHIJKLMNO" for code in (f"{a}X", f"3{a}", str(ord(a)))),
        "see above",
    ],
    "recurring_codes": SHORT_NUMBERS + 4 * [a + b for a in "MNO" for b in "ABCDEFGH"],
    "typos": SHORT_NUMBERS + [f"{n % 10}{letter}" for n, letter in enumerate(ascii_uppercase * 2)],
    "second_scheme": LONG_NUMBERS + [f"10cg{n}k" for n in range(100, 150)],
    "one_letter": LONG_NUMBERS + [f"10x4{n}x" for n in range(100, 150)],
    "check_digit": [*LONG_NUMBERS, "3700123X", "37o01234"],
    "sequence": [*(str(1035 + i) for i in range(60)), "857"],
    "years": [*(str(1900 + i) for i in range(60)), "857"],
    "states": [*(a + b for a in "ABCDEFGHIJ" for b in "KLMNOP"), "00"],
}


@pytest.fixture(scope="module")
def results(load_graph):
    return detect_tables(load_graph, {name: {"code": values} for name, values in COLUMNS.items()})


@pytest.mark.parametrize(
    ("name", "error_count"),
    [
        ("second_format", 0),
        ("recurring_codes", 0),
        ("typos", 52),
        ("second_scheme", 0),
        ("one_letter", 50),
        ("check_digit", 1),
    ],
)
def test_a_second_format_is_valid_and_scattered_typos_are_not(results, name, error_count):
    assert len(results[name].get_errors()) == error_count


def test_alphanumeric_codes_in_several_rare_formats_count_as_one_second_format(results):
    errors = results["mixed_formats"].get_errors(min_score=0.2)
    assert [COLUMNS["mixed_formats"][error.row] for error in errors] == ["see above"]


def test_no_rule_is_proposed_that_would_reject_a_check_digit(results):
    assert results["check_digit"].reasons["rule"].isna().all()
    assert results["typos"].reasons["rule"].notna().all()


def test_a_short_number_is_reported_unless_the_others_start_just_above_it(results):
    assert (len(results["sequence"].reasons), len(results["years"].reasons)) == (0, 1)


def test_the_message_mentions_the_width_only_if_it_differs(results):
    assert results["states"].message.endswith("look like “AK”.")
    assert results["years"].message.endswith("have 4 characters, like “1900”.")


def test_confirmed_errors_do_not_count_towards_a_format(detect_table):
    values = TIMES[:30] + [f"{i}h" for i in range(8)]
    assert detect_table(time=values).get_errors(min_score=0.25) == []
    verdicts = [(row, "time", values[row], True) for row in range(30, 37)]
    assert (37, "time", None) in detect_table(time=values, verdicts=verdicts).get_errors(
        min_score=0.25
    )
