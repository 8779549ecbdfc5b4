import datetime

import pandas as pd
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.graph.store import connect
from detectors.graph.terms import XSD, build_term_table_sql, make_literal, split_literal


def describe_term(*terms):
    with connect() as database:
        database.register("given", pd.DataFrame({"id": range(len(terms)), "term": terms}))
        query = f"FROM ({build_term_table_sql('given')}) ORDER BY id"
        return database.sql(query).to_arrow_table().to_pylist()


def make_typed_literal(lex, name):
    return make_literal(lex, f"<{XSD}{name}>")


@given(st.lists(st.text(), min_size=1))
def test_any_text_is_written_as_the_parser_writes_it_and_reads_back(texts):
    terms = [make_literal(text, lang="en") for text in texts]
    assert terms == [str(pyoxigraph.Literal(text, language="en")) for text in texts]
    assert [split_literal(term).lex for term in terms] == texts
    assert [row["lex"] for row in describe_term(*terms)] == texts


@pytest.mark.parametrize(
    ("term", "valid"),
    [
        (make_typed_literal("007", "integer"), True),
        (make_typed_literal("1_000", "integer"), False),
        (make_typed_literal("-5", "nonNegativeInteger"), False),
        (make_typed_literal("9" * 60, "positiveInteger"), True),
        (make_typed_literal("9223372036854775808", "long"), False),
        (make_typed_literal("yes", "boolean"), False),
        (make_typed_literal("2000-02-29", "date"), True),
        (make_typed_literal("1900-02-29", "date"), False),
        (make_typed_literal("-0044-03-15", "date"), True),
        (make_typed_literal("1950-31-12", "date"), False),
        (make_typed_literal("abc", "gYear"), False),
        (make_typed_literal("PT", "duration"), False),
        (make_typed_literal("NaN", "double"), True),
        ("<http://[::1]/a#b>", True),
        ("<http://example.org/a]>", False),
        ("<http://example.org/100%>", False),
    ],
)
def test_validity_follows_the_lexical_space(term, valid):
    assert describe_term(term)[0]["valid"] is valid


def test_numbers_are_read_from_strings_and_units_but_are_never_infinite():
    terms = (
        '"12.5"',
        '"3"^^<http://example.org/rod>',
        make_typed_literal("INF", "double"),
        make_typed_literal("1950", "gYear"),
    )
    assert [row["number"] for row in describe_term(*terms)] == [12.5, 3, None, None]


@given(st.lists(st.dates(min_value=datetime.date(1, 1, 1)), min_size=2, unique=True))
def test_moments_keep_the_order_of_dates(dates):
    rows = describe_term(*(make_typed_literal(date.isoformat(), "date") for date in sorted(dates)))
    moments = [row["moment"] for row in rows]
    assert moments == sorted(set(moments))
