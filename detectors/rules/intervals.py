"""Bounds on numbers and dates, as a sentence, SQL and SHACL.

SHACL Core compares only literals of XSD's own numeric types, and validators disagree on years
and on a date against a number. So numbers in strings or with a unit datatype need SPARQL,
and dates are matched by their year.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from detectors.graph.terms import NUMBER_PATTERN, STRING, XSD, make_literal
from detectors.messages import Message, Template
from detectors.rules import regexes
from detectors.rules.messages import classify_bounds
from detectors.rules.records import Record
from detectors.rules.shape_nodes import Node, build_node, build_sparql_constraint

NUMBER = "number"
MOMENT = "moment"
FRACTIONAL_TYPES = frozenset({"decimal", "double", "float"})

_AFTER_YEAR = "(-[0-9]|Z|[+]|$)"
YEAR_PATTERN = f"^(-?([1-9][0-9]{{4,}}|[0-9]{{4}})){_AFTER_YEAR}"
_NUMBER_REGEX = make_literal(f"^({regexes.expand_shorthands(NUMBER_PATTERN)})$")


def normalize_bound(value: float | None, scale: str) -> float | None:
    """Return `value` in its stored form: finite or None, and a whole year for dates."""
    if value is None or not math.isfinite(value):
        return None
    if scale == MOMENT:
        return float(max(-regexes.MAX_YEAR, min(regexes.MAX_YEAR, math.floor(value))))
    return float(value) + 0.0  # -0.0 becomes 0.0


def parse_scaled_value(text: str, scale: str) -> float | None:
    """Return the number or the year in the lexical form `text`, or None."""
    match = re.match(YEAR_PATTERN if scale == MOMENT else f"({NUMBER_PATTERN})$", text, re.ASCII)
    return float(match[1]) if match and math.isfinite(float(match[1])) else None


def build_year_sql(lex: str) -> str:
    return f"try_cast(regexp_extract({lex}, '{YEAR_PATTERN}', 1) AS DOUBLE)"


def build_within_sql(scale: str) -> str:
    """Return a condition that compares a row of `terms` with the columns low and high."""
    value = build_year_sql("lex") if scale == MOMENT else "number"
    return f"coalesce({value} BETWEEN low AND high, false)"


def build_is_number_sparql(variable: str) -> str:
    """Return the SPARQL equivalent of `terms.number IS NOT NULL` for `variable`."""
    return (
        f"isLiteral({variable}) && REGEX(STR({variable}), {_NUMBER_REGEX})"
        f" && (isNumeric({variable}) || DATATYPE({variable}) = {STRING}"
        f' || !STRSTARTS(STR(DATATYPE({variable})), "{XSD}"))'
    )


def build_double_cast_sparql(variable: str) -> str:
    return f"<{XSD}double>(STR({variable}))"


@dataclass(frozen=True)
class Interval:
    minimum: float | None
    maximum: float | None
    scale: str

    def describe(self, templates: Mapping[str, Template], property_name: str) -> Message:
        """Return the one of `templates` that fits the bounds and the scale."""
        is_date, bounds = self.scale == MOMENT, (self.minimum, self.maximum)
        if bounds == (None, None):
            return templates["date" if is_date else "number"](property=property_name)
        minimum, maximum = ("" if bound is None else _format_number(bound) for bound in bounds)
        template = templates["year_" * is_date + classify_bounds(*bounds)]
        return template(property=property_name, minimum=minimum, maximum=maximum)

    def contains(self, text: str) -> bool:
        value, limits = parse_scaled_value(text, self.scale), self.get_query_arguments()
        return value is not None and limits["low"] <= value <= limits["high"]

    def get_query_arguments(self) -> dict[str, float]:
        return {
            "low": -math.inf if self.minimum is None else self.minimum,
            "high": math.inf if self.maximum is None else self.maximum,
        }

    def build_value_shape(self, notations: frozenset[str]) -> Node:
        """Return the shape of a value within the bounds, given the property's `notations`."""
        if self.scale == MOMENT:
            return build_node(
                pattern=make_literal(
                    f"^({regexes.build_year_range_regex(*self._get_year_bounds())}){_AFTER_YEAR}"
                )
            )
        bounds = [value for value in (self.minimum, self.maximum) if value is not None]
        # The decimal 0.1 is not the double 0.1, so a bound must be written as the values are.
        fractional = sorted(notations & FRACTIONAL_TYPES) or ["decimal"]
        is_exact = len(fractional) == 1 or all(map(_is_exact_integer, bounds))
        if not bounds or not is_exact or not notations <= {"integer", "text", *FRACTIONAL_TYPES}:
            return self._build_sparql_constraint()
        return build_node(
            minInclusive=_build_bound_literal(self.minimum, fractional[0]),
            maxInclusive=_build_bound_literal(self.maximum, fractional[0]),
        )

    def _get_year_bounds(self) -> tuple[int | None, int | None]:
        first, last = (None if year is None else int(year) for year in (self.minimum, self.maximum))
        return first, last

    def _build_sparql_constraint(self) -> Node:
        comparisons = [
            f"  && {build_double_cast_sparql('$this')} {operator} {Decimal(repr(value)):e}"
            for operator, value in ((">=", self.minimum), ("<=", self.maximum))
            if value is not None
        ]
        return build_sparql_constraint(
            "$this",
            "FILTER (!COALESCE(",
            f"  {build_is_number_sparql('$this')}",
            *comparisons,
            ", false))",
        )


class Bounded(Record):
    """A rule or condition that has the fields of an interval."""

    minimum: float | None
    maximum: float | None
    scale: str

    def __post_init__(self) -> None:
        self._set_fields(
            minimum=normalize_bound(self.minimum, self.scale),
            maximum=normalize_bound(self.maximum, self.scale),
        )

    @property
    def interval(self) -> Interval:
        return Interval(self.minimum, self.maximum, self.scale)


def _format_number(value: float) -> str:
    """Format `value`. Four digits take no separator, since they may be a year or a postcode."""
    return f"{value:,.12g}" if abs(value) >= 10_000 else f"{value:.12g}"


def _is_exact_integer(value: float) -> bool:
    """Return whether `value` is an integer that both a double and a decimal hold exactly."""
    return value.is_integer() and abs(value) < 2**53


def _build_bound_literal(value: float | None, datatype: str) -> str | None:
    if value is None:
        return None
    if _is_exact_integer(value):
        return make_literal(str(int(value)), f"<{XSD}integer>")
    text = format(Decimal(repr(value)), "f") if datatype == "decimal" else repr(value)
    return make_literal(text, f"<{XSD}{datatype}>")
