"""A replacement keeps the meaning of its value and is a valid term, whichever check offers it."""

import pytest

from tests.detectors.values.columns import (
    CODES,
    COUNTS,
    COUNTS_AS_TEXT,
    FRACTIONS,
    NAMES,
    PHONES,
    ROW_COUNT,
    TIMES,
    WEIGHTS,
    detect_tables,
    make_typed,
)


def format_column(template):
    return [template.format(i + 2) for i in range(ROW_COUNT)]


DECIMALS = [make_typed(f"{i}.25", "decimal") for i in range(ROW_COUNT)]
# Each value is reported, and any replacement that its check could derive would alter it.
UNREPAIRABLE = {
    "multiplier": (format_column("${} million"), "$2 billion"),
    "second_unit_word": (format_column("{} sq km"), "50 sq mi"),
    "rate": (format_column("{} km"), "50 km per hour"),
    "qualifier": (WEIGHTS, "7.5 kg or more"),
    "mega_for_milli": (format_column("{} mg"), "7 Mg"),
    "bits_for_bytes": (format_column("{} MB"), "7 Mb"),
    "short_ton": (format_column("{} tonnes"), "7 tons"),
    "multiplier_among_numbers": (COUNTS_AS_TEXT, "300 million"),
    "second_word_among_numbers": (COUNTS_AS_TEXT, "300 km each"),
    "unit_at_the_edge_of_the_range": (["5", *COUNTS_AS_TEXT[1:]], "5 km"),
    "unit_datatype": ([*COUNTS[:50], *['"1"^^:kilogram'] * 10], '"1"^^:kilogram'),
    "ambiguous_comma_in_decimal": (DECIMALS, make_typed("1,234", "decimal")),
    "ambiguous_comma_in_text": (FRACTIONS, "1,234"),
    "words_around_a_format": (TIMES, "not before 3:20 p.m."),
    "date_components": (format_column("2001-02-03 10:{:02}"), "04/03/1999 10:30"),
    "country_code": (PHONES, "+44 20 555 010"),
    "symbol_case": (CODES, "mW"),
    "symbol_link": ([":MW", ":GW", ":TW"] * 20, "mW"),
}
# No finding may offer the frequent value for these.
DISTINCT = {
    "rating_sign": (["AA", "BB", "CC"] * 20, "AA-"),
    "minus_sign": (["5 degrees", "warm", "cold"] * 20, "-5 degrees"),
    "decimal_separator": (["1.500 items", "none sold", "some sold"] * 20, "1,500 items"),
    "unknown_entity": (NAMES, "Jo &notes; Al"),
    "language_tag": ([f"town {name}" for name in NAMES * 5], '"Köln"@de'),
}
REPAIRABLE = {
    "thousands_among_integers": (COUNTS_AS_TEXT, "1,234", '"1234"'),
    "space_and_decimal_comma": (FRACTIONS, "1 234,567", '"1234.567"'),
    "unit_spelling": (WEIGHTS, "7.5 KG", '"7.5 kg"'),
    "mixed_encodings": (NAMES, "Zoë Evenášši and JosÃ©", '"Zoë Evenášši and José"'),
}


@pytest.fixture(scope="module")
def results(load_graph):
    cases = UNREPAIRABLE | DISTINCT | REPAIRABLE
    tables = {name: {"value": [*case[0], case[1]]} for name, case in cases.items()}
    tables["percentage"] = {"percentage": [*range(ROW_COUNT), 100.4]}
    tables["sign"] = {"value": [*COUNTS, make_typed(-300, "negativeInteger")]}
    return detect_tables(load_graph, tables)


def list_replacements(result):
    return [error.replacement for error in result.get_errors(min_score=0)]


@pytest.mark.parametrize("name", UNREPAIRABLE)
def test_a_value_is_reported_without_a_replacement_that_would_alter_it(results, name):
    assert set(list_replacements(results[name])) == {None}


@pytest.mark.parametrize("name", DISTINCT)
def test_a_similar_value_with_another_meaning_is_not_offered(results, name):
    assert not any(list_replacements(results[name]))


@pytest.mark.parametrize("name", REPAIRABLE)
def test_an_unambiguous_value_is_repaired(results, name):
    assert list_replacements(results[name]) == [REPAIRABLE[name][-1]]


def test_a_replacement_that_is_invalid_for_its_datatype_is_dropped(results):
    [replacement] = results["sign"].reasons.query("check == 'impossible'")["replacement"].fillna("")
    assert replacement == ""


def test_a_bound_violation_quotes_the_value_unrounded(results):
    assert results["percentage"].message.endswith("cannot be 100.4.")
