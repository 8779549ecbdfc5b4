import re

import pytest
import shacl
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.graph.terms import make_literal
from detectors.rules import regexes
from detectors.shacl.xpath_regex import translate_pattern


def is_match(pattern, flags, text):
    shapes = shacl.Shapes.from_turtle(f"""@prefix sh: <http://www.w3.org/ns/shacl#> .
        [] sh:targetNode {make_literal(text)};
            sh:pattern {make_literal(translate_pattern(pattern, flags))} .""")
    return not shapes.validate_turtle("").results


@pytest.mark.parametrize(
    ("pattern", "flags", "matching", "non_matching"),
    [
        ("^[a-z-[aeiou]]$", "", "b", "e"),
        ("^[^a-z-[0-9]]$", "", "B", "7"),
        ("^[a-z-[a-f-[c]]]$", "", "c", "d"),
        ("^[a&&b~~]$", "", "&", "c"),
        (r"^\w+$", "", "é+1", "a_b"),
        (r"^[\W]$", "", "-", "a"),
        (r"^\s$", "", "\t", "\u00a0"),
        (r"^\i\c*$", "", "_a-1·", "1a"),
        (r"^\p{Lu}\P{L}$", "", "É1", "é1"),
        ("^.$", "", "a", "\r"),
        ("^a.b$", "s", "a\nb", "ab"),
        ("^b$", "m", "a\nb", "ab"),
        ("^a #[ ]$", "x", "a# ", "a"),
        ("a.[", "qi", "A.[", "ab["),
        (r"^\<a\/[\w-.]$", "", "<a/-", "a/-"),
        ("^(?:a|b){2,}?$", "", "ab", "a"),
    ],
)
def test_a_pattern_has_its_xpath_meaning(pattern, flags, matching, non_matching):
    assert is_match(pattern, flags, matching)
    assert not is_match(pattern, flags, non_matching)


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"\b", r"\x41", r"(a)\1", r"\p{IsGreek}", r"\p{Greek}", "(?i)a", "(?=a)", "a*+", "*"),
        *("[[:alpha:]]", "[]", "[a", "[z-a]", "(a", "a)(", "a{,2}", "a{3,2}", "a\\", "[a-[b]c]"),
    ],
)
def test_other_syntax_is_refused(pattern):
    with pytest.raises(ValueError, match=r"\w"):
        translate_pattern(pattern)


TOKENS = [*"ab1-&~#. ^$|()*+?", r"\d", r"\.", r"\-", "{2}", "[a-c]", "[^b-]", r"[\w&]", "(?:"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=5).map("".join), st.text("ab1-&_ .", max_size=4))
def test_every_pattern_that_a_rule_may_have_keeps_its_meaning(pattern, text):
    if not regexes.get_portability_error(pattern):
        exported = regexes.expand_shorthands(pattern)
        assert is_match(exported, "", text) == bool(re.search(exported, text))
