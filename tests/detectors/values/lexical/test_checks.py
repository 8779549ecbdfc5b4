"""Each check of a single value finds one planted error, and passes unusual but valid values."""

import pytest

from detectors.rules import Constraint, find_violations, from_json
from tests.detectors.values.columns import (
    CODES,
    COLOURS,
    COUNTS,
    COUNTS_AS_TEXT,
    DATES,
    FRACTIONS,
    NAMES,
    PHONES,
    POSTCODES,
    ROW_COUNT,
    TEXT_DATES,
    TIMES,
    TOWNS,
    WEIGHTS,
    detect_tables,
    make_iri,
    make_typed,
)

# (check, correct values, planted error, expected replacement)
ERRORS = [
    ("ill-typed", DATES, make_typed("1999-31-12", "date"), make_typed("1999-12-31", "date")),
    ("ill-typed", DATES, make_typed("ca. 1840-1844-31-12", "date"), None),
    ("ill-typed", DATES, make_typed("1999-02-30", "date"), None),
    ("ill-typed", DATES, make_typed("03/04/1999", "date"), None),
    ("ill-typed", COUNTS, make_typed("1,200", "integer"), make_typed(1200, "integer")),
    ("bad-address", TOWNS, make_iri("Mo i Rana"), make_iri("Mo%20i%20Rana")),
    ("datatype", COUNTS, "250", make_typed(250, "integer")),
    ("datatype", COUNTS, "several", None),
    ("node-kind", TOWNS, "bergen", make_iri("Bergen")),
    ("node-kind", COUNTS, make_iri("Oslo"), None),
    ("placeholder", COLOURS, "N/A", None),
    ("placeholder", COLOURS, "", None),
    ("placeholder", COUNTS_AS_TEXT, "none", None),
    ("placeholder", COUNTS, make_typed(-999, "integer"), None),
    ("placeholder", DATES, make_typed("9999-12-31", "date"), None),
    ("garbled", NAMES, "JosÃ© M", '"José M"'),
    ("garbled", NAMES, "JosÃƒÂ© M", '"José M"'),
    ("garbled", NAMES, "Tom &amp;amp; Jo", '"Tom & Jo"'),
    ("garbled", NAMES, "Jos\ufffd M", None),
    ("spelling", COLOURS, "turqoise", '"turquoise"'),
    ("spelling", COLOURS, "Yellow", '"yellow"'),
    ("unit", WEIGHTS, "7.5 Kilos", '"7.5 kg"'),
    ("unit", WEIGHTS, "7.5 lb", None),
    ("unit", FRACTIONS, "0.45%", '"0.45"'),
    ("unit", FRACTIONS, "45%", '"0.45"'),
    ("date-style", TEXT_DATES, "1999-04-03", '"03/04/1999"'),
    ("date-style", TEXT_DATES, "06/25/1999", '"25/06/1999"'),
    ("date-style", TEXT_DATES, "31/06/1999", None),
    ("format", TIMES, "Ask the airline", None),
    ("format", TIMES, "3:20 p.m. (estimated)", None),
    ("format", PHONES, "(212) 555 0100", '"212-555-0100"'),
    ("format", POSTCODES, "2134", '"02134"'),
    ("format", POSTCODES, "1x234", None),
    ("format", CODES, "zz", '"ZZ"'),
    ("impossible", COUNTS, make_typed(-300, "integer"), make_typed(300, "integer")),
]
# (correct values, an unusual value that is correct too)
VALID_VALUES = [
    *((values, None) for values in {id(case[1]): case[1] for case in ERRORS}.values()),
    (CODES, "NA"),
    (COUNTS, 12.5),
    (NAMES, "Evenášši Å³"),
    (NAMES, "AT&T; R&D;"),
    ([f"{i}.5 {i + 3}.25" for i in range(ROW_COUNT)], "-16.5 -48.25"),
    ([str(1000 + i) for i in range(ROW_COUNT)], "999"),
    ([f"{i + 2} days" for i in range(ROW_COUNT)], "1 day"),
    (["Type A", "Type B"] * 30, "Type C"),
    (["about 1860", "about 1875"] * 30, "about 1860s"),
    ([i % 9 for i in range(ROW_COUNT)], -2),
]


@pytest.fixture(scope="module")
def results(load_graph):
    tables = {f"error{i}": {"value": [*case[1], case[2]]} for i, case in enumerate(ERRORS)}
    tables |= {f"valid{i}": {"value": [*case[0], case[1]]} for i, case in enumerate(VALID_VALUES)}
    tables["percentage"] = {"percentWater": [*range(ROW_COUNT), 4247]}
    tables["ordinals"] = {"district": [2, 4, 5, 6] * 10 + ['"1.0"^^:stone', '"3.0"^^:rod'] * 15}
    tables["ounces"] = {"size": [f"{i}.0 {('oz', 'oz.', 'ounce')[i % 3]}" for i in range(60)]}
    return detect_tables(load_graph, tables)


@pytest.mark.parametrize("index", range(len(ERRORS)), ids=[str(case[2])[:16] for case in ERRORS])
def test_one_planted_error_is_found_and_violates_its_rule(results, index):
    (check, _, _, replacement), result = ERRORS[index], results[f"error{index}"]
    assert result.get_errors() == [(ROW_COUNT, "value", replacement)]
    best = result.reasons.iloc[0]
    assert best["check"] == check
    if isinstance(best["rule"], str):
        violations = find_violations(result.graph, [Constraint(from_json(best["rule"]))])
        assert list(violations["subject"]) == [make_iri(f"error{index}/r{ROW_COUNT}")]


@pytest.mark.parametrize("index", range(len(VALID_VALUES)), ids=lambda i: str(VALID_VALUES[i][1]))
def test_valid_values_are_no_likely_errors(results, index):
    assert results[f"valid{index}"].get_errors() == []


def test_a_percentage_cannot_exceed_100(results):
    assert results["percentage"].get_cells() == {(ROW_COUNT, "percentWater")}


def test_ordinals_that_were_parsed_as_units_are_found_although_they_are_common(results):
    assert results["ordinals"].get_cells() == {(row, "district") for row in range(40, 70)}
    assert "in the unit “stone”" in results["ordinals"].message


def test_a_unit_without_a_convention_is_removed_from_every_value(results):
    replacements = [error.replacement for error in results["ounces"].get_errors()]
    assert replacements == [f'"{i}.0"' for i in range(60)]


def test_an_invalid_iri_that_nothing_links_to_is_reported_once(detect_table):
    reasons = detect_table(turtle="<http://example.org/t/a b> :x 1 ; :y 2 .").reasons
    assert list(reasons["check"]) == ["bad-address"]


def test_text_is_linked_to_the_resource_with_that_name_in_the_dominant_class(detect_table):
    turtle = """
        :Oslo a :Town . :Bergen a :Town . :Tromso a :Town .
        :town7 a :Town ; rdfs:label "Hamar" . :ship7 a :Ship ; rdfs:label "Hamar" .
    """
    [error] = detect_table(town=[*TOWNS, "Hamar"], turtle=turtle).get_errors()
    assert error.replacement == make_iri("town7")
