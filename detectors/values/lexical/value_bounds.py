"""Numbers outside the bounds of their quantity, and sign errors."""

import re
from collections.abc import Iterator

import pyarrow as pa

from detectors.catalog import values as messages
from detectors.graph.coordinates import LATITUDE_NAME_PATTERN, LONGITUDE_NAME_PATTERN
from detectors.graph.terms import make_literal
from detectors.priors import compute_consistency
from detectors.rules import Range
from detectors.thresholds import COMMON_FRACTION, MIN_EXAMPLE_COUNT, NEARLY_ALL_FRACTION
from detectors.values.candidates import Candidate
from detectors.values.value_profile import ValueProfile

# The bounds that a property's name implies, if nearly all its values confirm them: growth is a
# percentage too, and has no bounds.
BOUNDS_BY_NAME = {
    r"\b(percent|percentage|pct)\b": (0, 100, messages.PERCENTAGE_BOUNDS),
    LATITUDE_NAME_PATTERN: (-90, 90, messages.LATITUDE_BOUNDS),
    LONGITUDE_NAME_PATTERN: (-180, 180, messages.LONGITUDE_BOUNDS),
}


def find_bound_violations(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the numbers that their property's name rules out, and those with a sign error."""
    yield from _find_out_of_bounds_values(profile)
    yield from _find_sign_errors(profile)


def _find_out_of_bounds_values(profile: ValueProfile) -> Iterator[Candidate]:
    bounds = [
        {"field": index, "pattern": pattern, "low": low, "high": high}
        for index, field in enumerate(profile.fields)
        for pattern, (low, high, _) in BOUNDS_BY_NAME.items()
        if re.search(pattern, field.name.lower())
    ]
    if not bounds:
        return
    for row in profile.iter_rows(
        f"""
        SELECT *, number BETWEEN low AND high AS is_in_bounds, sum(n) OVER same_field AS size
        FROM unflagged JOIN bounds USING (field) WHERE number IS NOT NULL
        WINDOW same_field AS (PARTITION BY field)
        QUALIFY NOT is_in_bounds AND size >= {MIN_EXAMPLE_COUNT}
            AND sum(n * is_in_bounds::INT) OVER same_field >= {NEARLY_ALL_FRACTION} * size
        """,
        bounds=pa.Table.from_pylist(bounds),
    ):
        field, (_, _, template) = profile.fields[row.field], BOUNDS_BY_NAME[row.pattern]
        rule = Range(field.target, field.predicate, row.low, row.high, "number")
        # The lexical form is shown, since a rounded number could lie within the bounds.
        yield Candidate(
            row.field, row.o, "bounds.range", {}, template(value=row.lex), "limits", rule
        )


def _find_sign_errors(profile: ValueProfile) -> Iterator[Candidate]:
    for row in profile.iter_rows(f"""
        WITH signs AS (
            SELECT field, sum(n)::INT AS size, sum(n * (number >= 0)::INT)::INT AS positive_count
            FROM unflagged WHERE number IS NOT NULL GROUP BY field
            HAVING min(number) < 0 AND positive_count >= {NEARLY_ALL_FRACTION} * size
        ), spreads AS (
            SELECT field, min(number) AS low, median(number) AS median, max(number) AS high
            FROM unflagged JOIN signs USING (field) WHERE number >= 0
            GROUP BY field
        )
        FROM unflagged JOIN signs USING (field) JOIN spreads USING (field)
        -- The values stay far from 0, so that a negative one is not just the end of their range.
        WHERE -number BETWEEN low AND high AND low > {COMMON_FRACTION} * median
    """):
        field = profile.fields[row.field]
        if not any(re.search(pattern, field.name.lower()) for pattern in BOUNDS_BY_NAME):
            yield Candidate(
                row.field,
                row.o,
                "bounds.sign",
                {"consistency": compute_consistency(row.positive_count, row.size)},
                messages.SIGN_ERROR(
                    number=row.number, count=row.positive_count, total=row.size, property=field.name
                ),
                "minus",
                Range(field.target, field.predicate, 0, None, "number"),
                make_literal(row.lex.removeprefix("-"), row.datatype, row.lang),
            )
