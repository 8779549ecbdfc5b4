import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.rules import regexes

BOUNDS = st.none() | st.integers(-9999, 9999)


@given(BOUNDS, BOUNDS)
def test_a_span_of_years_matches_exactly_its_years(first, last):
    matches = re.compile(regexes.build_year_range_regex(first, last)).fullmatch
    years = [*range(-9999, 10000), -12345, 12345]
    low, high = -99999 if first is None else first, 99999 if last is None else last
    matched_years = [year for year in years if matches(f"{'-' * (year < 0)}{abs(year):04}")]
    assert matched_years == [year for year in years if low <= year <= high]


@given(st.text(st.characters(min_codepoint=32, codec="utf-8"), min_size=1))
def test_escaped_text_matches_itself_in_a_portable_way(text):
    assert regexes.get_portability_error(regexes.escape(text)) is None
    assert re.fullmatch(regexes.expand_shorthands(regexes.escape(text)), text)


@pytest.mark.parametrize(
    "regex", [r"\bx", "(?i)x", "(?=x)", r"(a)\1", "a*+", "[[:alpha:]]", "(", "a{,2}", "(a{99}){99}"]
)
def test_what_engines_read_differently_is_refused(regex):
    assert regexes.get_portability_error(regex)


def test_shorthands_are_expanded():
    assert regexes.expand_shorthands(r"(?:\d\ [\w-])\D") == "([0-9] [A-Za-z0-9_-])[^0-9]"


@pytest.mark.parametrize(
    ("regex", "steps"),
    [("[a{9}]", 1), (r"\{9\}", 3), ("a{5,}", 5), ("(?:a.{0,30}){30}b", 931), (")", 1)],
)
def test_steps_are_the_length_with_repeats_written_out(regex, steps):
    assert regexes.count_steps(regex) == steps


def test_a_pattern_of_very_many_steps_is_refused():
    assert "too long" in regexes.get_portability_error(".{1000}" * 11)
