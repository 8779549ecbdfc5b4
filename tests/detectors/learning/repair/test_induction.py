import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.graph.terms import XSD, get_lexical_form, make_literal
from detectors.learning.repair.induction import induce_repairs
from detectors.learning.repair.sources import OWN_VALUE


def repair_term(corrections, term):
    """Return what the repairs induced from the (old, new) terms `corrections` make of `term`."""
    olds, news = (dict(enumerate(terms)) for terms in zip(*corrections, strict=True))
    results = (repair.apply(term) for repair in induce_repairs(news, {OWN_VALUE: olds}))
    return next(filter(None, results), None)


def repair_text(corrections, text):
    """Like `repair_term`, for `corrections` written as "old > new | old > new"."""
    pairs = [tuple(map(make_literal, pair.split(" > "))) for pair in corrections.split(" | ")]
    term = repair_term(pairs, make_literal(text))
    return term and get_lexical_form(term)


@pytest.mark.parametrize(
    ("corrections", "text", "expected"),
    [
        ("12.0 kg > 12 | 16.0 kg. > 16", "19.2 KG", "19.2"),
        ("0.05% > 0.05 | 0.07% > 0.07", "0.055999999999999994%", "0.056"),
        ("1% > 1 | 2% > 2", "3.141592653589793238%", "3.141592653589793238"),
        ("$1,200 > 1200 | $35 > 35", "$1,234,567.5", "1234567.5"),
        ("12,5 > 12.5 | 3,25 > 3.25", "7,125", "7.125"),
        ("5 km > 5000 | 2.5 km > 2500", "12 km", "12000"),
        ("5 km > 5000 | 2.5 km > 2500 | 300 m > 300 | 20 m > 20", "45 m", "45"),
        ("180 > 1.80 | 165 > 1.65", "170", "1.70"),
        ("-5400 > 5400 | -90 > 90", "-120", "120"),
        ("10 mi > 16.1 | 25 mi > 40.2 | 100 mi > 160.9", "50 mi", "80.5"),
        ("300 > 26.85 | 280.5 > 7.35 | 310 > 36.85", "273.15", "0"),
        ("Boston MA > Boston | Salem OR > Salem", "Mill Valley CA", "Mill Valley"),
        ("Doe, Jane > Jane Doe | Roe, Rick > Rick Roe", "de Wit, Ann Marie", "Ann Marie de Wit"),
        ("3/7/2015 > 2015-07-03 | 21/11/1999 > 1999-11-21", "1/12/2020", "2020-12-01"),
        ("20140105 > 2014-01-05 | 19991231 > 1999-12-31", "20200229", "2020-02-29"),
        ("May 5, 2014 > 2014-05-05 | March 21, 1999 > 1999-03-21", "June 9, 2001", "2001-06-09"),
        ("501 > 00501 | 2134 > 02134", "42", "00042"),
        ("10.1/a > doi:10.1/a | 10.22/bc > doi:10.22/bc", "10.3/x-y", "doi:10.3/x-y"),
        ("Ada (ed.) > Ada | Bo Li (ed.) > Bo Li", "Cy D. Young (ed.)", "Cy D. Young"),
        ("NEW YORK > New York | OSLO > Oslo", "LA PAZ", "La Paz"),
        ("a  b > a b |  c d > c d", "e   f  g ", "e f g"),
        ("A &amp; B > A & B | x &lt; y > x < y", "Caf&eacute;", "Café"),
        ("a_b > a b | c_d_e > c d e", "w_x_y_z", "w x y z"),
        ("1 Elm Rd > 1 Elm Road | Oak Rd West > Oak Road West", "Rdx Rd", "Rdx Road"),
        ("UK > Britain | UK > Britain", "UK", "Britain"),
    ],
)
def test_the_simplest_transformation_is_induced(corrections, text, expected):
    assert repair_text(corrections, text) == expected


@pytest.mark.parametrize(
    ("corrections", "text"),
    [
        ("12 kg > 12", "16 kg"),
        ("12 kg > 12 | 16 kg > 16", "3 lb"),
        ("12 kg > 12 | 16 kilo > 16", "3 lb"),
        ("12 kg > 12 | 16 kg > 16", "10-12 kg"),
        ("12 kg > 12 | 16 kg > 16", "under 3 kg"),
        ("5 km > 5 | 6 km > 6", "7 km/h"),
        ("180 > 1.8 | 165 > 1.65", "0.017"),
        ("-5400 > 5400 | -90 > 90", "120"),
        ("Boston MA > Boston | Salem OR > Salem", "Mill Valley"),
        ("Ada (ed.) > Ada | Bo (ed.) > Bo", "Cy (died)"),
        ("NEW YORK > New York | OSLO > Oslo", "McKay"),
        ("UK > Britain | UK > Britain", "USA"),
        ("? > 5 | ? > 5 | ? > 7", "?"),
        ("6:09 > 6:16 | 7:04 > 7:16", "8:30"),
    ],
)
def test_a_value_unlike_the_examples_gets_no_repair(corrections, text):
    assert repair_text(corrections, text) is None


def test_one_mistyped_correction_does_not_block_the_repair():
    assert repair_text("1 kg > 1 | 2 kg > 2 | 3 kg > 3 | 4 kg > 44", "5 kg") == "5"


def test_the_datatype_follows_the_corrections_and_the_language_follows_the_value():
    integer = f"<{XSD}integer>"
    retyped = [(make_literal(text), make_literal(text, integer)) for text in ("1", "22")]
    assert repair_term(retyped, '"333"') == make_literal("333", integer)
    assert repair_term([('"AB"@en', '"ab"@en'), ('"CD"@en', '"cd"@en')], '"EF"@de') == '"ef"@de'


@pytest.mark.parametrize("seed", range(10))
def test_unrelated_corrections_give_no_repair(seed):
    rng = random.Random(seed)
    olds, news = (
        {index: f'"{rng.randint(1, 12)}:{rng.randrange(60):02} pm"' for index in range(12)}
        for _ in range(2)
    )
    assert induce_repairs(news, {OWN_VALUE: olds}) == []


TEXTS = st.text('019 .,-/eE%aZé٣²\\"\n', max_size=8)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=2, max_size=4), TEXTS, TEXTS)
def test_a_repair_reproduces_its_support_and_accepts_any_text(pairs, suffix, text):
    olds = {i: make_literal(old + suffix) for i, (old, _) in enumerate(pairs * 2)}
    news = {i: make_literal(pair[i % 3 == 2]) for i, pair in enumerate(pairs * 2)}
    news = {index: term for index, term in news.items() if term != olds[index]}
    for repair in induce_repairs(news, {OWN_VALUE: olds}):
        assert all(repair.apply(olds[index]) == news[index] for index in repair.support)
        assert repair.apply(make_literal(text)) != make_literal(text)
