import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.presentation.term_display import DisplayTerm, display_terms, format_term
from detectors.graph.terms import NUMERIC_TYPES, XSD, make_literal

ANN = "<http://example.org/ann>"


def build_literal(lex, name):
    return make_literal(lex, f"<{XSD}{name}>")


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (build_literal("68200000", "integer"), "68,200,000"),
        (build_literal("1989", "integer"), "1989"),
        (build_literal("9.0E4", "double"), "90,000"),
        (build_literal("5.7999999999999998224", "decimal"), "5.8"),
        (build_literal("1955-12-14", "date"), "14 December 1955"),
        (build_literal("--08-12", "gMonthDay"), "12 August"),
        (build_literal("0337-05-22T00:00:00Z", "dateTime"), "22 May 0337"),
        ('"12"^^<http://example.org/squareMile>', "12 (square mile)"),
        ("<http://example.org/New_York>", "New York"),
        ("<https://www.example.org/>", "www.example.org"),
        ('" "', "(blank)"),
    ],
)
def test_values_read_as_people_write_them(term, text):
    assert format_term(term) == text


@pytest.mark.parametrize(
    ("lex", "name"),
    [("007", "integer"), ("1956-18-12", "date"), ("4.6E113", "double"), ("12000", "string")],
)
def test_a_value_whose_spelling_may_be_the_fault_is_left_as_written(lex, name):
    assert format_term(build_literal(lex, name)) == lex


@pytest.mark.parametrize(
    ("term", "form"),
    [
        ('"3"^^<http://example.org/rod>', "a number with a unit"),
        ('"POINT(1 2)"^^<http://example.org/geometry>', "text"),
        (build_literal("--08-12", "gMonthDay"), "a date"),
        (build_literal("true", "boolean"), "yes or no"),
    ],
)
def test_form_names_what_a_value_is_stored_as(term, form):
    assert DisplayTerm(term, "").form == form


@given(st.text() | st.floats().map(repr), st.sampled_from(NUMERIC_TYPES))
def test_any_literal_has_display_text(lex, datatype):
    assert format_term(make_literal(lex, datatype))


def test_labels_follow_the_readers_language_and_fall_back_on_english(load_graph):
    graph = load_graph(':ann rdfs:label "Vienna"@en, "Wien"@de-AT .')
    assert display_terms(graph, [ANN], ["de"])[ANN].text == "Wien"
    assert display_terms(graph, [ANN], ["fr"])[ANN].text == "Vienna"
