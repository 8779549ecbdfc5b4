from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.graph.terms import XSD, make_literal
from detectors.values.lexical.datatype_conversion import convert_to_datatype, normalize_number

DATE = f"<{XSD}date>"


@given(st.dates(min_value=date(1000, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]))
def test_a_date_is_restored_or_left_alone_but_never_guessed(day, style):
    is_evident = day.day > 12 or day.day == day.month or "%b" in style
    assert convert_to_datatype(day.strftime(style), DATE) == (
        make_literal(str(day), DATE) if is_evident else None
    )


@given(st.integers(-(10**15), 10**15))
def test_separators_for_thousands_are_removed(number):
    assert normalize_number(f"{number:,}", is_integer=True) == str(number)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("12.0", "integer", "12"),
        ("12.000", "integer", None),
        ("12.5", "integer", None),
        ("-5", "nonNegativeInteger", None),
        ("1.234,5", "decimal", "1234.5"),
        ("Yes", "boolean", "true"),
        ("2020-03-04 10:30", "dateTime", "2020-03-04T10:30:00"),
        ("2020-03-04", "dateTime", None),
        ("2020-03-04T00:00:00Z", "date", "2020-03-04"),
        ("1950-01-01T00:00:00+02:00", "gYear", "1950"),
        ("٣", "integer", "3"),
        ("1,234", "decimal", None),
    ],
)
def test_text_is_retyped_only_where_nothing_is_lost_or_made_up(text, name, expected):
    datatype = f"<{XSD}{name}>"
    assert convert_to_datatype(text, datatype) == (expected and make_literal(expected, datatype))
