"""Literals whose datatype is not the dominant one of their field.

Datatypes form categories: text, number and date. Each other datatype is a category of its own.
"""

from collections.abc import Iterator
from datetime import MAXYEAR
from typing import Any

from detectors.catalog import values as messages
from detectors.graph.labels import derive_name, to_sentence_case
from detectors.graph.terms import (
    DATE_TYPES,
    NUMERIC_TYPES,
    STRING,
    XSD,
    format_sql_list,
    make_literal,
)
from detectors.messages import Message
from detectors.priors import compute_consistency
from detectors.rules import Datatype
from detectors.thresholds import MAJORITY_FRACTION, MIN_EXAMPLE_COUNT, NEARLY_ALL_FRACTION
from detectors.values.candidates import Candidate
from detectors.values.datatype_names import describe_datatype, describe_literal
from detectors.values.lexical.datatype_conversion import convert_to_datatype
from detectors.values.value_profile import ValueProfile

_CATEGORY_NOUNS = {
    "text": messages.STRING(),
    "number": messages.NUMBERS(),
    "date": messages.DATES(),
}
_PARTIAL_DATE_TYPES = {f"<{XSD}{name}>" for name in ("gMonthDay", "gMonth", "gDay")}
_CANDIDATES_SQL = f"""
    WITH categorized AS (
        SELECT *,
            CASE WHEN is_text THEN 'text'
                WHEN datatype IN {format_sql_list(NUMERIC_TYPES)} THEN 'number'
                WHEN datatype IN {format_sql_list(DATE_TYPES)} THEN 'date' ELSE datatype
            END AS category,
            number IS NOT NULL AND NOT is_text AND NOT starts_with(datatype, '<{XSD}') AS has_unit
        FROM unflagged WHERE valid
    ), datatypes AS (
        SELECT field, datatype, category, bool_or(has_unit) AS is_unit,
            sum(n)::INT AS datatype_count, count(*) AS distinct_count,
            sum(datatype_count) OVER (PARTITION BY field, category)::INT AS category_count
        FROM categorized GROUP BY field, datatype, category
    ), ranked AS (
        SELECT *, row_number() OVER (
            PARTITION BY field ORDER BY category_count DESC, datatype_count DESC, datatype
        ) AS rank FROM datatypes
    ), summaries AS (
        SELECT field, sum(datatype_count)::INT AS size,
            arg_min(datatype, rank) AS dominant_datatype,
            arg_min(category, rank) AS dominant_category,
            arg_min(datatype_count, rank) AS dominant_datatype_count,
            max(category_count) AS dominant_category_count,
            count(*) FILTER (is_unit) AS unit_count,
            coalesce(sum(datatype_count) FILTER (is_unit), 0)::INT AS with_unit_count,
            list(datatype) FILTER (NOT is_unit) AS unitless_datatypes,
            list((datatype, category)) AS datatype_categories
        FROM ranked GROUP BY field HAVING size >= {MIN_EXAMPLE_COUNT} AND count(*) > 1
    )
    SELECT categorized.*, summaries.* EXCLUDE (field, datatype_categories), distinct_count,
        datatype_count,
        [pair[1] FOR pair IN datatype_categories IF pair[2] = dominant_category]
            AS category_datatypes,
        has_unit AND dominant_category = 'number' AND dominant_category_count > with_unit_count
            AS has_unexpected_unit
    FROM categorized JOIN summaries USING (field) JOIN datatypes USING (field, datatype)
    WHERE datatype <> dominant_datatype AND (has_unexpected_unit OR if(
        categorized.category = dominant_category,
        dominant_datatype_count > {NEARLY_ALL_FRACTION} * size,
        dominant_category_count >= {MAJORITY_FRACTION} * size
    ))
"""


def find_datatype_mismatches(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the valid literals whose datatype differs from the dominant one of their field."""
    for row in profile.iter_rows(_CANDIDATES_SQL):
        field = profile.fields[row.field]
        replacement = _convert_to_dominant_datatype(row)
        count, allowed = row.dominant_category_count, row.category_datatypes
        features = {"repairable": bool(replacement and row.is_text)}
        if row.has_unexpected_unit:
            # Several units, or one with a single amount, indicate a parser error: "1st" as a stone.
            is_constant = row.distinct_count == 1 and row.datatype_count >= MIN_EXAMPLE_COUNT
            model = "misparsed" if row.unit_count > 1 or is_constant else "unit"
            allowed = row.unitless_datatypes
        elif row.category == row.dominant_category:
            model, count, allowed = "subtype", row.dominant_datatype_count, [row.dominant_datatype]
        else:
            model = "compatible" if _is_compatible(row) and not features["repairable"] else "other"
        yield Candidate(
            row.field,
            row.o,
            f"datatype.{model}",
            features | {"consistency": compute_consistency(count, row.size)},
            _build_message(row, replacement, count=count, total=row.size, property=field.name),
            f"{row.datatype} {replacement is not None}",
            Datatype(field.target, field.predicate, tuple(allowed)),
            replacement,
            {"alike": row.datatype_count, "values": row.size},
            is_cross_property=replacement is not None,
        )


def _build_message(row: Any, replacement: str | None, **counts: Any) -> Message:
    if row.has_unexpected_unit:
        unit = to_sentence_case(derive_name(row.datatype))
        return messages.UNEXPECTED_UNIT_DATATYPE(number=row.number, unit=unit, **counts)
    actual, expected = describe_literal(row.datatype), describe_literal(row.dominant_datatype)
    if row.category != row.dominant_category:
        template = messages.STORED_IN_OTHER_CATEGORY if replacement else messages.OTHER_CATEGORY
        actual = messages.STRING() if row.is_text else actual
        each = messages.ALL_OF_DATATYPE(noun=describe_datatype(row.dominant_datatype))
        expected = _CATEGORY_NOUNS.get(row.dominant_category, each)
    elif actual == expected:
        template = messages.STORED_AS_OTHER_SUBTYPE
    else:
        template = messages.STORED_AS_OTHER_DATATYPE
        expected = messages.UNTAGGED_STRING() if row.dominant_datatype == STRING else expected
    return template(value=row.lex, actual=actual, expected=expected, **counts)


def _is_compatible(row: Any) -> bool:
    """Return whether the literal in `row` can convey what the dominant category does."""
    category, datatype = row.dominant_category, row.dominant_datatype
    is_year = category == "date" and row.number is not None and 0 < row.number <= MAXYEAR
    is_date = row.category == "date" and (category == "number" or datatype in _PARTIAL_DATE_TYPES)
    is_custom = category == datatype and not datatype.startswith(f"<{XSD}")
    lacks_amount = row.unit_count and row.number is None
    return bool(category == "text" or is_year or is_date or (is_custom and not lacks_amount))


def _convert_to_dominant_datatype(row: Any) -> str | None:
    """Return the literal of `row` in the dominant datatype, unless it loses a unit or language."""
    if row.has_unit or (row.lang and row.dominant_category == "text"):
        return None
    if row.dominant_datatype == STRING:
        return make_literal(row.lex)
    return convert_to_datatype(row.lex, row.dominant_datatype)
