from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.graph.literal_parsing import parse_dates, parse_numbers
from detectors.graph.terms import XSD, get_lexical_form


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("46.8", ["46.8"]),
        ("−3.9", ["-3.9"]),
        ("1,82", ["1.82"]),
        ("95,654", ["95654", "95.654"]),
        ("95.654", ["95.654", "95654"]),
        ("0,125", ["0.125"]),
        ("1.234.567,5", ["1234567.5"]),
        ("1\u202f234\u202f567", ["1234567"]),
        ("12,34,567", ["1234567"]),
        ("+.5", ["0.5"]),
        ("4.6E113", ["4.6E113"]),
        ("١٢", ["12"]),
        *((text, []) for text in ("", "-", "1,2,3", "1,234 567", "10²", "12 km", "9" * 500)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_interpretation_of_a_number_is_returned(text, expected):
    assert parse_numbers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12 Aug 2012", ["2012-08-12 date"]),
        ("August 12th, 2012", ["2012-08-12 date"]),
        ("3/4/2012", ["2012-04-03 date", "2012-03-04 date"]),
        ("4.4.2012", ["2012-04-04 date"]),
        ("2012-03-04", ["2012-03-04 date"]),
        ("-0044-03-15", ["-0044-03-15 date"]),
        ("Aug 2012", ["2012-08 gYearMonth"]),
        ("12 August", ["--08-12 gMonthDay"]),
        ("3/4", ["--04-03 gMonthDay", "--03-04 gMonthDay"]),
        ("987", ["0987 gYear"]),
        ("44 BC", ["-0043 gYear"]),
        ("12 Aug 2012, 6:05 pm", ["2012-08-12T18:05:00 dateTime"]),
        ("2012-08-12 18:05 UTC", ["2012-08-12T18:05:00Z dateTime"]),
        ("12:30 am", ["00:30:00 time"]),
        *((text, []) for text in ("", "12", "30 Feb 2012", "1/2/03", "25:00", "ca. 1840")),
    ],
)
def test_every_interpretation_of_a_date_is_returned(text, expected):
    pairs = map(str.split, expected)
    assert parse_dates(text) == [f'"{lex}"^^<{XSD}{name}>' for lex, name in pairs]


@given(st.decimals(-(10**12), 10**12, places=3))
def test_number_is_recovered_from_either_separator_convention(number):
    english = f"{number:,f}"
    for text in (english, english.translate(str.maketrans(",.", ".,"))):
        assert number in map(Decimal, parse_numbers(text))


@given(st.dates().filter(lambda day: day.year >= 1000))
def test_date_is_recovered_from_every_field_order(day):
    for pattern in ("%d %B %Y", "%b %d, %Y", "%d/%m/%Y", "%m/%d/%Y", "%Y.%m.%d"):
        assert str(day) in map(get_lexical_form, parse_dates(day.strftime(pattern)))
