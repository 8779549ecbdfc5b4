import pytest

from detectors.graph.terms import XSD, make_literal
from detectors.prediction.repairs import repair_number


@pytest.mark.parametrize(
    ("lex", "datatype", "bounds", "expected"),
    [
        ("32.80", "decimal", (-40, -30), "-32.80"),
        ("1750", "integer", (150, 200), "175"),
        ("1753", "integer", (150, 200), None),
        ("1.5E3", "double", (1, 2), "1.5"),
        ("5", "integer", (10, 1000), None),
        ("5", "integer", (1, 9), None),
    ],
)
def test_a_replacement_is_offered_only_if_one_edit_fits(lex, datatype, bounds, expected):
    datatype = f"<{XSD}{datatype}>"
    replacement = repair_number(make_literal(lex, datatype), *bounds)
    assert replacement == (expected and make_literal(expected, datatype))
