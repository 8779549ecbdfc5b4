from fractions import Fraction
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.graph.terms import LANG_STRING, XSD, get_lexical_form
from detectors.shacl.substitutes import shorten_decimals

PARTS = [
    ("", "-"),
    ("0.", "1."),
    ("0" * 15, "9" * 15),
    ("000", "001", "998", "999"),
    ("1", "10", "9"),
]
LONG_DECIMALS = st.sampled_from(
    ["".join(parts) for parts in product(*PARTS)] + ["0.000000000000000001", "0.000000000000000999"]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(LONG_DECIMALS, max_size=12))
def test_shortened_decimals_stay_distinct_and_keep_their_order(texts):
    terms = [f'"{text}"^^<{XSD}decimal>' for text in texts]
    substitutes = shorten_decimals(terms)
    terms += [f'"{text}"^^<{XSD}decimal>' for text in ("0", "1", "-1", "2", "0.000000000000001")]
    assert len({substitutes.get(term, term) for term in terms}) == len(terms)
    values = [[Fraction(get_lexical_form(t)) for t in (x, substitutes.get(x, x))] for x in terms]
    assert all((new * 10**18).denominator == 1 for _, new in values)
    assert all((a < b) == (new_a < new_b) for a, new_a in values for b, new_b in values)


def test_tiny_decimals_are_compared_with_bounds_and_reported_unchanged(validate_turtle):
    tiny, tinier = "0.00000000000000000016", "0.00000000000000000000000000000091"
    report = validate_turtle(
        f":a :p {tiny}, {tinier}, 5.7999999999999998224 .",
        """:S sh:targetNode :a; sh:path :p; sh:datatype xsd:decimal; sh:minCount 3;
            sh:minExclusive 0, 0.00000000000000000001; sh:maxExclusive 5.8 .""",
    )
    assert [get_lexical_form(result.value) for result in report] == [tinier]


def test_a_lexical_form_that_the_validator_does_not_check_is_checked(validate_turtle):
    shapes = ":S sh:targetNode :a; sh:path :year; sh:datatype xsd:gYear ."
    report = validate_turtle(':a :year "1999"^^xsd:gYear, "c. 1999"^^xsd:gYear .', shapes)
    assert [result.value for result in report] == [f'"c. 1999"^^<{XSD}gYear>']


def test_invalid_terms_are_validated_and_stay_distinct(validate_turtle):
    values = {'"x"@overlongtag', '"x"^^<a:b c>', f'"x"^^{LANG_STRING}', '"x"@en'}
    values |= {"<a:b c>", "<a:b%20c>", "<a:b\ufffc>", "<a:\ue000>", "<http://a:b/>"}
    data = "".join(f":a :p {value} .\n" for value in values)
    report = validate_turtle(data, ":S sh:targetNode :a; sh:path :p; sh:in () .")
    assert {result.value for result in report} == values
