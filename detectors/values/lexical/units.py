"""Quantities stored as text, with a unit on only some values or in several spellings.

These errors can be the majority of a field, so the check does not assume that they are rare.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any

import numpy as np

from detectors.catalog import values as messages
from detectors.graph.terms import NUMBER_PATTERN, make_literal
from detectors.priors import compute_consistency
from detectors.rules import Pattern
from detectors.rules.regexes import escape, expand_shorthands
from detectors.thresholds import (
    MAJORITY_FRACTION,
    MIN_EXAMPLE_COUNT,
    NEARLY_ALL_FRACTION,
    RARE_FRACTION,
)
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.lexical.datatype_conversion import normalize_number
from detectors.values.value_profile import ValueProfile

# A format with this fraction of the field is its convention.
DOMINANT_FORMAT_FRACTION = 0.6

_QUANTITY_PATTERN = r"([$€£¥]? ?)([+-]?\d[\d,]*(?:\.\d+)?)( ?(?:[%°$€£¥]|\pL)[^\d]{0,24})?"
# A unit library does not replace this table: Pint has no currencies, rejects "KG" and "kilos",
# and parses "pct" as picocarat and "rd" as rod.
_UNIT_SPELLINGS = """
    % pct percent|$ usd dollar|€ eur euro|£ gbp|¥ jpy yen|oz ounce|lb pound|g gr gram gramme|
    kg kilo kilogram|mg milligram|t tonne|ton|mm millimetre millimeter|cm centimetre centimeter|
    m metre meter|km kilometre kilometer|mi mile|ft foot feet|in inch inches|l litre liter|
    ml millilitre milliliter|s sec second|min minute|h hr hour|d day|wk week|mo month|y yr year|
    ° deg degree|°c celsius|°f fahrenheit|w watt|kw kilowatt|v volt|hp|mph|km/h kph kmh|kcal|
    kb|mb|gb|ha hectare|m² sqm|km²|p pp page
"""
_UNITS_BY_SPELLING = {
    spelling + plural_suffix: spellings.split()[0]
    for plural_suffix in ("s", "")
    for spellings in _UNIT_SPELLINGS.split("|")
    for spelling in spellings.split()
    if len(spelling) > 1 or not plural_suffix
}
# "M" is mega or million and "m" is milli or metre. "B" is byte and "b" is bit.
_CASE_SENSITIVE_UNIT = re.compile(r"M[a-zW]?|[kKmMgG][bB]s?|[STG]")


@dataclass(frozen=True)
class UnitFormat:
    """The text before and after the number of a quantity."""

    prefix: str
    suffix: str

    @property
    def unit(self) -> str:
        """The canonical spelling of the first word."""
        words = (self.prefix.strip() or self.suffix).lower().replace(".", " ").split()
        return _UNITS_BY_SPELLING.get(words[0], words[0]) if words else ""

    @property
    def meaning(self) -> tuple[str, ...]:
        """Every word in its canonical spelling. Formats are equivalent only if this is equal."""
        words = f"{self.prefix} {self.suffix}".replace(".", " ").split()
        return tuple(sorted(map(_normalize_unit, words)))

    @property
    def regex(self) -> str:
        return rf"^{escape(self.prefix)}[+-]?[0-9][0-9,]*(\.[0-9]+)?{escape(self.suffix)}$"


def _normalize_unit(word: str) -> str:
    """Return the canonical spelling of the unit `word`, or `word` if it is unknown or ambiguous."""
    return (
        word if _CASE_SENSITIVE_UNIT.fullmatch(word) else _UNITS_BY_SPELLING.get(word.lower(), word)
    )


NO_UNIT = UnitFormat("", "")

type RowsByFormat = dict[UnitFormat, list[Any]]


def find_unit_errors(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the quantities whose unit is not written as their field's convention requires."""
    rows = profile.iter_rows(
        f"""
        WITH matched AS (
            SELECT *, starts_with(ltrim(outline, '$€£¥ +-'), '9')
                AND (number IS NOT NULL OR outline <> '9')  -- A check digit X is no unit.
                AND regexp_full_match(lex, $quantity) AS is_quantity
            FROM unflagged WHERE is_text
        ), quantity_fields AS (
            SELECT field FROM matched GROUP BY field
            HAVING sum(n) >= {MIN_EXAMPLE_COUNT}
                AND sum(n * is_quantity::INT) >= {MAJORITY_FRACTION} * sum(n)
                AND bool_or(is_quantity AND number IS NULL)
        )
        SELECT field, o, n, lex, lang,
            unnest(regexp_extract(lex, '^' || $quantity || '$', ['prefix', 'amount', 'suffix']))
        FROM matched SEMI JOIN quantity_fields USING (field) WHERE is_quantity ORDER BY field, o
        """,
        {"quantity": _QUANTITY_PATTERN},
    )
    for field, field_rows in groupby(rows, lambda row: row.field):
        rows_by_format: RowsByFormat = {}
        for row in field_rows:
            rows_by_format.setdefault(UnitFormat(row.prefix, row.suffix), []).append(row)
        yield from _check_field(
            profile.fields[field], rows_by_format, field in profile.integer_fields
        )


def _check_field(
    field: Field, rows_by_format: RowsByFormat, is_integer: bool
) -> Iterator[Candidate]:
    format_counts = Counter(
        {key: sum(row.n for row in rows) for key, rows in rows_by_format.items()}
    )
    unit_counts: Counter[str] = Counter()
    for unit_format, count in format_counts.items():
        unit_counts[unit_format.unit] += count * bool(unit_format.unit)
    unit, unit_count = unit_counts.most_common(1)[0]
    has_main_unit = unit_count >= max(MAJORITY_FRACTION * unit_counts.total(), 1)
    if len(format_counts) == 1 or not has_main_unit:
        return
    dominant, count = format_counts.most_common(1)[0]
    if dominant == NO_UNIT or count < DOMINANT_FORMAT_FRACTION * format_counts.total():
        candidates = _find_unexpected_units(field, rows_by_format, format_counts, unit, is_integer)
    else:
        candidates = _find_format_mismatches(field, rows_by_format, format_counts, dominant)
    # A word that is no known unit may be part of a code, such as the house number "12a".
    features = {
        "benign_unknown_unit": _UNITS_BY_SPELLING.keys().isdisjoint((unit, *dominant.meaning))
    }
    yield from (item._replace(features={**item.features, **features}) for item in candidates)


def _find_unexpected_units(
    field: Field,
    rows_by_format: RowsByFormat,
    format_counts: Counter[UnitFormat],
    unit: str,
    is_integer: bool,
) -> Iterator[Candidate]:
    """Yield the quantities with a unit in a `field` that should contain plain numbers."""
    rule = Pattern(field.target, field.predicate, f"^{expand_shorthands(NUMBER_PATTERN)}$", "12.5")
    spellings = [rows_by_format[key] for key, _ in format_counts.most_common() if key.unit == unit]
    parameters: dict[str, Any]
    if format_counts[NO_UNIT] == max(format_counts.values()) or len(spellings) == 1:
        model, template = "unit.among_numbers", messages.UNIT_AMONG_NUMBERS
        total = format_counts.total()
        parameters = {"count": format_counts[NO_UNIT], "total": total, "property": field.name}
    else:
        model, template = "unit.inconsistent", messages.UNIT_INCONSISTENT
        parameters = {"count": len(spellings), "examples": [rows[0].lex for rows in spellings[:3]]}
    numbers = _strip_units(rows_by_format, unit, is_integer)
    for unit_format, rows in rows_by_format.items():
        for row in rows if unit_format.unit else ():
            message = template(value=row.lex, **parameters)
            replacement = make_literal(numbers[row.o], lang=row.lang) if row.o in numbers else None
            yield Candidate(
                row.field, row.o, model, {}, message, unit_format.unit, rule, replacement
            )


def _strip_units(rows_by_format: RowsByFormat, unit: str, is_integer: bool) -> dict[int, str]:
    """Map the term id of each quantity in `unit` to a plain number, where that keeps its meaning.

    The unit must be known, and the only word. The field's plain numbers, if there are any, must
    have the same magnitude; otherwise every value must have this unit.
    """

    def parse_amounts(meaning: tuple[str, ...]) -> dict[int, str]:
        return {
            row.o: number
            for unit_format, rows in rows_by_format.items()
            if unit_format.meaning == meaning
            for row in rows
            if (number := normalize_number(row.amount, is_integer))
        }

    amounts = parse_amounts((unit,)) if unit in _UNITS_BY_SPELLING else {}
    plain_numbers = np.array([*parse_amounts(()).values()], dtype=float)
    if not amounts or not len(plain_numbers):
        return amounts if all(key.unit == unit for key in rows_by_format) else {}
    low, high = np.quantile(plain_numbers, [RARE_FRACTION, NEARLY_ALL_FRACTION])
    values = np.array([*amounts.values()], dtype=float)
    # A percentage may stand among fractions.
    for divisor in (1, 100) if unit == "%" else (1,):
        if low <= np.median(values) / divisor <= high:
            return {
                o: f"{Decimal(number) / divisor:f}"
                for (o, number), value in zip(amounts.items(), values / divisor, strict=True)
                if abs(value - np.median(plain_numbers)) <= 2 * np.ptp(plain_numbers)
            }
    return {}


def _find_format_mismatches(
    field: Field,
    rows_by_format: RowsByFormat,
    format_counts: Counter[UnitFormat],
    dominant: UnitFormat,
) -> Iterator[Candidate]:
    """Yield the quantities of `field` that are not written in the `dominant` format."""
    example = rows_by_format[dominant][0].lex
    rule = Pattern(field.target, field.predicate, dominant.regex, example)
    count, total = format_counts[dominant], format_counts.total()
    for unit_format, rows in rows_by_format.items():
        for row in rows if unit_format != dominant else ():
            replacement = None
            template = messages.UNIT_DIFFERENT if unit_format.unit else messages.UNIT_ABSENT
            if unit_format.meaning == dominant.meaning:
                template = messages.UNIT_SPELLING
                text = dominant.prefix + row.amount + dominant.suffix
                replacement = make_literal(text, lang=row.lang)
            message = template(
                value=row.lex, count=count, total=total, property=field.name, example=example
            )
            # "1 day" beside "2 days" is a singular, not a second spelling.
            if row.amount != "1" or f"{unit_format.suffix}s" != dominant.suffix:
                features = {
                    "consistency": compute_consistency(count, total),
                    "repairable": bool(replacement),
                }
                yield Candidate(
                    row.field,
                    row.o,
                    "unit.format",
                    features,
                    message,
                    template.id,
                    rule,
                    replacement,
                )
