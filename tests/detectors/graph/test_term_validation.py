import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.errors import InputError
from detectors.graph import terms
from detectors.graph.term_validation import is_valid_term, validate_replacement
from detectors.graph.terms import XSD
from detectors.pipeline.replacements import drop_invalid_replacements

UNIT = "<http://example.org/squareKilometre>"


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph("""
        :a :area "12.5"^^:squareKilometre, "7"^^:squareKilometre, "huge"^^:squareKilometre;
            :shape "POINT(1 2)"^^:geometry; :address [ :street "Main" ] .
    """)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'"1,82"^^<{XSD}decimal>', "a number such as"),
        (f'"1900-02-29"^^<{XSD}date>', "a calendar date"),
        (f'"128"^^<{XSD}byte>', "range of its datatype"),
        (f'"١٢"^^<{XSD}integer>', "a whole number"),
        (f'"about 290 km2"^^{UNIT}', "its unit is square kilometre"),
        (f'"a"^^{terms.LANG_STRING}', "N-Triples|valid"),
        ("<http://example.org/a b>", "N-Triples"),
        ('"a" , "b"', "N-Triples"),
        ("_:absent", "no blank node"),
        (f'"{"a" * 100_000}"', "at most 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_replacement_is_refused_with_its_cause(graph, text, message):
    with pytest.raises(InputError, match=message):
        validate_replacement(text, graph)


def test_valid_replacement_is_normalized(graph):
    blank_node = graph.fetch_scalar("SELECT term FROM terms WHERE kind = 'blank'")
    for term in (f'"290"^^{UNIT}', '"POINT(3 4)"^^<http://example.org/geometry>', blank_node):
        assert validate_replacement(term, graph) == term
    assert validate_replacement(f'"a"^^<{XSD}string>', graph) == '"a"'
    assert validate_replacement('"a"@EN', graph) == '"a"@en'


LEXICAL_FORMS = st.one_of(
    st.from_regex(r"[+-]?[0-9]{0,22}(\.[0-9]{0,2})?", fullmatch=True),
    st.from_regex(r"-?[0-9]{2}(00|04|23)-(02|04|13)-(28|29|30|31)(T24:00:00)?Z?", fullmatch=True),
    st.sampled_from(["", "INF", "true", "--02-30", "P1Y", "12\n", "127", "-129", "0"]),
)


@given(st.lists(LEXICAL_FORMS, min_size=3, max_size=3))
def test_validity_equals_the_snapshot_column(graph, lexical_forms):
    literals = [
        terms.make_literal(lex, f"<{XSD}{name}>")
        for lex in lexical_forms
        for name in terms.LEXICAL_SPACES
    ]
    expected = graph.fetch_rows(
        f"SELECT term, valid FROM ({terms.build_term_table_sql('literals')})",
        literals=pa.table({"id": range(len(literals)), "term": literals}),
    )
    assert {term: is_valid_term(term) for term in literals} == dict(expected)


def test_invalid_replacements_of_detectors_are_dropped(graph):
    replacements = [f'"x"^^{UNIT}', f'"3"^^{UNIT}', "<a:it's\0>", None]
    reasons = pa.table({"position": range(4), "replacement": replacements})
    path = graph.directory / "reasons.parquet"
    relation = drop_invalid_replacements(graph, graph.write_parquet(path, "FROM t", t=reasons))
    rows = graph.fetch_rows(f"SELECT replacement FROM {relation} ORDER BY position")
    assert rows == [(None,), (replacements[1],), (None,), (None,)]
