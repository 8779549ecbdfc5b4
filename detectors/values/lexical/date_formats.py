"""Dates stored as text: days that do not exist, and formats other than the dominant one."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from detectors.catalog import values as messages
from detectors.graph.literal_parsing import parse_dates_by_order
from detectors.graph.terms import make_literal
from detectors.priors import compute_consistency
from detectors.rules import Pattern
from detectors.thresholds import COMMON_FRACTION, MAJORITY_FRACTION, MIN_EXAMPLE_COUNT
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.lexical.formats import build_outline_regex
from detectors.values.value_profile import ValueProfile

_DATE_PATTERN = r"\d{4}[-/.]\d\d?[-/.]\d\d?|(\d\d?|[a-zA-Z]+)[-/. ]+(\d\d?|[a-zA-Z]+)[-/., ]+\d{4}"


class DateFormat(NamedTuple):
    outline: str
    starts_with_year: bool


def find_date_format_errors(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the invalid and differently formatted dates in fields that store dates as text."""
    rows = profile.iter_rows(
        f"""
        WITH matched AS (
            SELECT *, contains(outline, '9') AND regexp_full_match(lex, ?) AS is_date,
                regexp_matches(lex, '^[0-9]{{4}}') AS starts_with_year
            FROM unflagged WHERE is_text
        ), date_fields AS (
            SELECT field FROM matched GROUP BY field
            HAVING sum(n) >= {MIN_EXAMPLE_COUNT}
                AND sum(n * is_date::INT) >= {MAJORITY_FRACTION} * sum(n)
                AND bool_or(is_date AND moment IS NULL)
        )
        FROM matched SEMI JOIN date_fields USING (field) WHERE is_date ORDER BY field, n DESC, o
        """,
        [_DATE_PATTERN],
    )
    for field, field_rows in groupby(rows, lambda row: row.field):
        yield from _check_field(profile.fields[field], list(field_rows))


def _check_field(field: Field, rows: list[Any]) -> Iterator[Candidate]:
    dates_by_order = {row.o: parse_dates_by_order(row.lex) for row in rows}
    formats = {row.o: DateFormat(row.outline, row.starts_with_year) for row in rows}
    # A word that is no English month may be a month in another language.
    rows = [row for row in rows if dates_by_order[row.o] or "a" not in row.outline]
    format_counts: Counter[DateFormat] = Counter()
    order_counts: Counter[tuple[DateFormat, str]] = Counter()
    for row in rows:
        format_counts[formats[row.o]] += row.n
        order_counts.update({(formats[row.o], order): row.n for order in dates_by_order[row.o]})
    total = format_counts.total()
    if total < MIN_EXAMPLE_COUNT or order_counts.total() < MAJORITY_FRACTION * total:
        return
    orders = {
        date_format: _infer_component_order(date_format, order_counts, count)
        for date_format, count in format_counts.items()
    }
    dominant, count = format_counts.most_common(1)[0]
    example = next(row.lex for row in rows if formats[row.o] == dominant)
    regex = f"^{build_outline_regex(dominant.outline)}$"
    for row in rows:
        order, dates = orders[formats[row.o]], dates_by_order[row.o]
        days = {dates[order]} if order in dates else {*dates.values()}
        text = len(days) == 1 and _format_date(days.pop(), dominant.outline, orders[dominant])
        replacement = make_literal(text, lang=row.lang) if text else None
        if not dates:
            message = messages.DATE_INVALID(value=row.lex)
            yield Candidate(row.field, row.o, "date.invalid", {}, message, "invalid")
        elif formats[row.o] != dominant:
            message = messages.OTHER_FORMAT(
                value=row.lex, count=count, total=total, property=field.name, example=example
            )
            features = {"consistency": compute_consistency(count, total)}
            is_violation = row.outline != dominant.outline
            rule = Pattern(field.target, field.predicate, regex, example) if is_violation else None
            yield Candidate(
                row.field, row.o, "date.format", features, message, row.outline, rule, replacement
            )
        elif order and order not in dates:
            message = messages.DATE_ORDER(value=row.lex)
            yield Candidate(row.field, row.o, "date.order", {}, message, "order", None, replacement)


def _infer_component_order(
    date_format: DateFormat, order_counts: Counter[tuple[DateFormat, str]], date_count: int
) -> str:
    """Return the only order, such as "dmy", that parses nearly all of `date_format`, or ""."""
    orders = [
        order
        for (other_format, order), count in order_counts.items()
        if other_format == date_format and count >= (1 - COMMON_FRACTION) * date_count
    ]
    return orders[0] if len(orders) == 1 else ""


def _format_date(day: date, outline: str, order: str) -> str | None:
    if not order or "a" in outline:
        return None
    components = {"y": f"{day.year:04}", "m": f"{day.month:02}", "d": f"{day.day:02}"}
    remaining = iter(order)
    return re.sub("9", lambda _: components[next(remaining)], outline)
