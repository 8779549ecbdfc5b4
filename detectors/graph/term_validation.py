"""Validate terms that come from people, label tables and detectors.

They are written into SPARQL and Turtle, so each must be exactly one term.
"""

import calendar
import re
from decimal import Decimal

from pyoxigraph import RdfFormat, parse

from detectors.errors import InputError
from detectors.graph import terms
from detectors.graph.labels import derive_name, to_sentence_case
from detectors.graph.store import Graph

MAX_TERM_LENGTH = 100_000

_EXPECTED_FORMS = {
    **dict.fromkeys(terms.INTEGER_BOUNDS, "a whole number in the range of its datatype"),
    **dict.fromkeys(("decimal", "double", "float"), "a number such as 12.5"),
    "integer": "a whole number such as 1200",
    "boolean": "true or false",
    "date": "a calendar date such as 1989-11-09",
    "dateTime": "a date and time such as 1989-11-09T18:00:00",
    "gYear": "a year such as 1989",
}


def normalize_term(text: str) -> str:
    """Return `text` as the N-Triples parser writes it. Check its syntax only."""
    if len(text) > MAX_TERM_LENGTH:
        raise InputError(
            f"A value can have at most {MAX_TERM_LENGTH:,} characters, got {len(text):,}."
        )
    try:
        (quad,) = parse(f"<a:s> <a:p> {text} <a:g> .".encode(), RdfFormat.N_QUADS)
        if str(quad.graph_name) != "<a:g>" or "\n" in text or str(quad.object).startswith("<<"):
            raise ValueError(text)
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{text[:80]!r} is not a term in N-Triples syntax, "
            'such as <http://example.org/a>, "text" or "text"@en.'
        ) from error
    return str(quad.object)


def normalize_iri(text: str) -> str:
    """Return the term for the IRI `text`, whose angle brackets are optional."""
    text = str(text).strip()
    return normalize_term(text if terms.is_iri(text) else f"<{text}>")


def is_well_formed_link(term: str) -> bool:
    """Return whether `term` is a blank node or an IRI with valid syntax."""
    return not terms.is_literal(term) and is_valid_term(term)


def is_valid_term(term: str) -> bool:
    """Return what a snapshot's column `terms.valid` would hold for `term`.

    A literal must be in its datatype's lexical space (XML Schema 1.1 Part 2, section 3).
    """
    if not terms.is_literal(term):
        return terms.is_blank(term) or bool(re.fullmatch(f"<{terms.IRI_PATTERN}>", term))
    lex, datatype, lang = terms.split_literal(term)
    name = get_xsd_name(datatype)
    if name not in terms.LEXICAL_SPACES:
        return datatype != terms.LANG_STRING or lang is not None
    if not re.fullmatch(terms.LEXICAL_SPACES[name], lex, re.ASCII):
        return False
    if name.startswith("date"):
        year, month, day = re.findall(r"\d+", lex)[:3]
        # Leap years repeat every 400 years, so the last four digits decide.
        return int(day) <= calendar.monthrange(2000 + int(year[-4:]) % 400, int(month))[1]
    lower_bound, upper_bound = terms.INTEGER_BOUNDS.get(name, (None, None))
    return (lower_bound is None or Decimal(lex) >= lower_bound) and (
        upper_bound is None or Decimal(lex) <= upper_bound
    )


def get_xsd_name(datatype: str) -> str:
    """Return the local name of an XML Schema `datatype`, or "" for any other datatype."""
    prefix = f"<{terms.XSD}"
    return datatype[len(prefix) : -1] if datatype.startswith(prefix) else ""


def validate_replacement(text: str, graph: Graph | None = None) -> str:
    """Return `text` as a normalized term that a fix may add, or raise InputError.

    Every value that enters the data passes through this function. With `graph`, a blank node must
    exist in it, and a literal whose datatype is a unit there must be a number.
    """
    term = normalize_term(text)
    if terms.is_blank(term) and graph and graph.full_graph.id_of(term) is None:
        raise InputError(f"The graph has no blank node {term[:80]}.")
    if not terms.is_literal(term):
        return term
    lex, datatype, _ = terms.split_literal(term)
    if not is_valid_term(term):
        name = get_xsd_name(datatype)
        expected = _EXPECTED_FORMS.get(name, f"a valid {derive_name(datatype)}")
    elif graph and datatype in get_unit_datatypes(graph) and not _is_number(lex):
        expected = f"a number alone, as its unit is {to_sentence_case(derive_name(datatype))}"
    else:
        return term
    raise InputError(f"“{lex[:80]}” is not a valid value. It should be {expected}.")


def is_valid_replacement(term: str, graph: Graph | None = None) -> bool:
    """Return whether `validate_replacement` accepts `term`."""
    try:
        validate_replacement(term, graph)
    except InputError:
        return False
    return True


def get_unit_datatypes(graph: Graph) -> frozenset[str]:
    """Return the custom datatypes of `graph` whose literals are mostly numbers."""
    return graph.full_graph.get_or_compute(_find_unit_datatypes)


def _find_unit_datatypes(graph: Graph) -> frozenset[str]:
    rows = graph.fetch_rows(f"""
        SELECT datatype FROM terms
        WHERE NOT starts_with(datatype, '<{terms.XSD}')
            AND NOT starts_with(datatype, '<{terms.RDF}')
        GROUP BY datatype HAVING 2 * count(number) >= count(*)
    """)
    return frozenset(datatype for (datatype,) in rows)


def _is_number(lex: str) -> bool:
    return bool(re.fullmatch(terms.NUMBER_PATTERN, lex, re.ASCII))
