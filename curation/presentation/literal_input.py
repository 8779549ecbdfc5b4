"""Interpret typed text as literals, with the datatypes and languages that a property uses."""

from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from curation.presentation.property_forms import (
    MIN_DOMINANT_FRACTION,
    MIN_OFFERED_FRACTION,
    PropertyForms,
    ValueForm,
    Variant,
)
from curation.presentation.term_display import format_unit
from detectors.graph.literal_parsing import parse_dates, parse_numbers
from detectors.graph.term_validation import get_xsd_name, is_valid_term
from detectors.graph.terms import (
    INTEGER_BOUNDS,
    NUMERIC_TYPES,
    STRING,
    XSD,
    make_literal,
    split_literal,
)

_BOOLEANS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
# Stands for all numeric datatypes of XML Schema, between which a rater is never asked to choose.
_UNITLESS = Variant(f"<{XSD}decimal>", None)
_FALLBACK_NUMERIC_TYPES = [f"<{XSD}{name}>" for name in ("integer", "decimal", "double")]


class Interpretations(NamedTuple):
    """Terms that a text can mean. It is unambiguous if exactly one is `likely`."""

    likely: list[str]
    unlikely: list[str]


def interpret_literal(
    text: str, form: ValueForm, forms: PropertyForms, current: Variant | None
) -> Interpretations:
    """Interpret `text` in `form`. `current` is the variant of the value being corrected."""
    match form:
        case ValueForm.NUMBER:
            return _interpret_number(text, forms, current)
        case ValueForm.DATE:
            return Interpretations([_adapt_date(term, forms) for term in parse_dates(text)], [])
        case ValueForm.BOOLEAN:
            lex = _BOOLEANS.get(text.lower())
            return Interpretations([make_literal(lex, f"<{XSD}boolean>")] if lex else [], [])
    counts = forms.counts.get(form) or Counter([Variant(STRING, None)])
    text, *variant_groups = _select_variants(text, counts, current)
    likely, unlikely = (
        list(filter(is_valid_term, (make_literal(text, *variant) for variant in variants)))
        for variants in variant_groups
    )
    return Interpretations(likely, unlikely)


def _interpret_number(text: str, forms: PropertyForms, current: Variant | None) -> Interpretations:
    unit_counts: Counter[Variant] = Counter()
    for variant, count in forms.counts.get(ValueForm.NUMBER, {_UNITLESS: 1}).items():
        unit_counts[_get_unit(variant)] += count
    current_unit = _get_unit(current) if current and not current.lang else None
    text, likely_units, other_units = _select_variants(text, unit_counts, current_unit)
    numbers = parse_numbers(text)
    # Where fractions are usual, "1.234" means what pages display it as.
    has_fractions = forms.fractional_count > MIN_OFFERED_FRACTION * unit_counts.total()
    likely_numbers = [text] if text in numbers and has_fractions else numbers
    datatypes = [variant.datatype for variant in forms.get_variants(ValueForm.NUMBER)]

    def build_terms(lexical_forms: list[str], units: list[Variant]) -> list[str]:
        return [
            _build_number(lex, datatypes) if unit == _UNITLESS else make_literal(lex, unit.datatype)
            for lex in lexical_forms
            for unit in units
        ]

    return Interpretations(
        build_terms(likely_numbers, likely_units), build_terms(numbers, likely_units + other_units)
    )


def _get_unit(variant: Variant) -> Variant:
    return _UNITLESS if variant.datatype in NUMERIC_TYPES else variant


def _select_variants(
    text: str, counts: Counter[Variant], current: Variant | None
) -> tuple[str, list[Variant], list[Variant]]:
    """Return `text` without a trailing unit, the likely variants, and the other frequent ones."""
    for variant in counts:
        unit = format_unit(variant.datatype or STRING)
        for suffix in (f" ({unit})", f" {unit}") if unit else ():
            if text.lower().endswith(suffix.lower()):
                return text[: -len(suffix)], [variant], []
    frequent = [
        variant
        for variant, count in counts.most_common()
        if count >= MIN_OFFERED_FRACTION * counts.total()
    ] or [variant for variant, _ in counts.most_common(10)]
    if current and current.lang:
        likely = [current]
    elif current and current in frequent:
        # A minority unit may be the very error that is being corrected.
        is_minority = 2 * counts[current] < counts[frequent[0]]
        likely = [frequent[0], current] if is_minority else [current]
    elif counts[frequent[0]] >= MIN_DOMINANT_FRACTION * counts.total():
        likely = frequent[:1]
    else:
        likely = frequent
    return text, likely, [variant for variant in frequent if variant not in likely]


def _build_number(lex: str, datatypes: list[str | None]) -> str:
    """Return `lex` with the first numeric datatype of `datatypes` that can hold it exactly."""
    number = Decimal(lex)
    integer = str(int(number)) if number == number.to_integral_value() else lex
    candidates = (
        make_literal(integer if get_xsd_name(datatype) in INTEGER_BOUNDS else lex, datatype)
        for datatype in (*datatypes, *_FALLBACK_NUMERIC_TYPES)
        if datatype in NUMERIC_TYPES
    )
    return next(filter(is_valid_term, candidates))


def _adapt_date(term: str, forms: PropertyForms) -> str:
    """Convert a date to the property's most frequent datatype that loses none of its precision."""
    lex, datatype, _ = split_literal(term)
    zone = "Z" if 2 * forms.utc_count > forms.get_count(ValueForm.DATE) else ""
    for variant in forms.get_variants(ValueForm.DATE):
        if variant.datatype == datatype:
            break
        for candidate in (lex, f"{lex}T00:00:00{zone}"):
            if is_valid_term(converted := make_literal(candidate, variant.datatype)):
                return converted
    return term
