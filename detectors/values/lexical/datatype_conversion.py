"""Rewrites of literals that keep their meaning. Each returns None for ambiguous text."""

import re
from decimal import Decimal

from detectors.graph.literal_parsing import parse_dates_by_order, parse_numbers
from detectors.graph.term_validation import get_xsd_name, is_valid_term
from detectors.graph.terms import (
    INTEGER_BOUNDS,
    LEXICAL_SPACES,
    NUMBER_PATTERN,
    NUMERIC_TYPES,
    make_literal,
    split_literal,
)

_BOOLEAN_WORDS = dict.fromkeys(("true", "yes", "y", "t"), "true") | dict.fromkeys(
    ("false", "no", "n", "f"), "false"
)
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?")
# A number with its sign and separators, a trailing sign as in "AA-", or a symbol such as "mW".
_SIGNIFICANT_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[+-]$|\b[a-z][A-Z][a-z]?\b")


def has_same_symbols(text: str, other_text: str) -> bool:
    """Return whether the texts agree in the tokens whose case and punctuation carry meaning."""
    return _SIGNIFICANT_TOKEN.findall(text) == _SIGNIFICANT_TOKEN.findall(other_text)


def normalize_number(text: str, is_integer: bool = False) -> str | None:
    """Return `text` without group separators, and with a point for a decimal comma.

    "1,234" has two interpretations, and is converted only if it is known that it `is_integer`.
    """
    if re.fullmatch(NUMBER_PATTERN, text.strip(), re.ASCII):
        return text.strip()
    numbers = parse_numbers(text)
    if is_integer and len(numbers) > 1:
        numbers = [number for number in numbers if "." not in number]
    return numbers[0] if len(numbers) == 1 else None


def shift_decimal_point(term: str, exponent: int) -> str | None:
    """Return the number `term` times 10 ** `exponent`, with at least its former decimal digits."""
    text, datatype, lang = split_literal(term)
    sign, digits, old_exponent = Decimal(text).as_tuple()
    # Unlike Decimal.scaleb, this does not round to the precision of the context.
    shifted = Decimal((sign, digits, int(old_exponent) + exponent))
    integer_part, _, decimals = f"{shifted:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(-int(old_exponent), "0")
    text = f"{integer_part}.{decimals}".removesuffix(".")
    is_numeric = datatype in NUMERIC_TYPES
    return convert_to_datatype(text, datatype) if is_numeric else make_literal(text, datatype, lang)


def convert_to_datatype(text: str, datatype: str) -> str | None:
    """Return the valid literal of `datatype` that `text` unambiguously means, if there is one."""
    name = get_xsd_name(datatype)
    lex = name in LEXICAL_SPACES and _normalize_lexical_form(text.strip(), name)
    return term if lex and is_valid_term(term := make_literal(lex, datatype)) else None


def _normalize_lexical_form(text: str, name: str) -> str | None:
    if name in INTEGER_BOUNDS:
        # "12.000" may be twelve or twelve thousand.
        match = re.fullmatch(r"([+-]?\d+)(\.00?)?", normalize_number(text, is_integer=True) or "")
        return match and match[1]
    if name in ("decimal", "double", "float"):
        return normalize_number(text) or text
    if name == "boolean":
        return _BOOLEAN_WORDS.get(text.lower())
    if name == "date":
        return _normalize_date(re.sub(r"[T ]00:00(:00(\.0+)?)?(Z|[+-]\d\d:?\d\d)?$", "", text))
    if name.startswith("dateTime"):
        return _normalize_datetime(text)
    if name == "gYear":
        match = re.fullmatch(r"(-?)(\d{3,4})(-01-01(T00:00:00.*)?)?", text)
        return match and f"{match[1]}{match[2]:0>4}"
    return text


def _normalize_date(text: str) -> str | None:
    days = set(parse_dates_by_order(text).values())
    return days.pop().isoformat() if len(days) == 1 else None


def _normalize_datetime(text: str) -> str | None:
    match = _TIMESTAMP.fullmatch(text)
    if not match or not (day := _normalize_date(match[1])):
        return None
    zone = re.sub(r"(\d\d)(\d\d)", r"\1:\2", match[4] or "")
    return f"{day}T{match[2]}{match[3] or ':00'}{zone}"
