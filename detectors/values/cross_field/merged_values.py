"""Values that contain the value of an absent property: the city "Lyons CO", and no state."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from detectors.base import MISSING
from detectors.catalog import values as messages
from detectors.graph.terms import make_literal
from detectors.rules import Count
from detectors.thresholds import MAJORITY_FRACTION, MAX_FORMATTED_LENGTH, MIN_SUPPORT
from detectors.values.candidates import Candidate
from detectors.values.value_profile import ValueProfile

# Values that contain a part must be this many times rarer where the part's property is present.
MIN_RATE_RATIO = 8

# The merged part is the last word, the last two words, or the first word.
_SPLIT_PATTERNS = {
    r"^(.*[^\s,;/|-])[\s,;/|-]+([^\s,;/|]+)$": ["remainder", "part"],
    r"^(.*[^\s,;/|])[\s,;/|]+(\S+ \S+)$": ["remainder", "part"],
    r"^([^\s,;/|]+)[\s,;/|]+(.+)$": ["part", "remainder"],
}
_SPLITS_SQL = " UNION ALL BY NAME ".join(
    f"""SELECT field, o, lex, lang, {groups[-1] == "part"} AS is_suffix,
        unnest(regexp_extract(lex, '{pattern}', {groups})) FROM texts"""
    for pattern, groups in _SPLIT_PATTERNS.items()
)
_MERGED_VALUES_SQL = f"""
    WITH texts AS MATERIALIZED (
        FROM unflagged WHERE is_text AND number IS NULL
            AND strlen(lex) <= {2 * MAX_FORMATTED_LENGTH} AND field IN (SELECT field FROM pairs)
    ), splits AS (
        {_SPLITS_SQL}
    ), matched AS MATERIALIZED (
        SELECT splits.*, part_field, parts.o AS part_o, present_count, absent_count
        FROM splits JOIN unflagged AS parts ON parts.lex = part
        JOIN pairs ON pairs.field = splits.field AND part_field = parts.field
        WHERE part <> '' AND parts.n > 0
        QUALIFY row_number() OVER (
            PARTITION BY splits.field, splits.o, part_field
            ORDER BY length(part) DESC, parts.n DESC, parts.o
        ) = 1
    ), present AS (
        SELECT DISTINCT s, field AS part_field, true AS is_present FROM facts
        WHERE field IN (SELECT part_field FROM matched)
    ), cases AS (
        SELECT *, count(is_present) OVER pair AS control_count,
            count(*) OVER pair - control_count AS case_count
        FROM matched JOIN facts USING (field, o) LEFT JOIN present USING (s, part_field)
        WINDOW pair AS (PARTITION BY field, part_field, is_suffix)
    )
    -- With few cases, the remainder must be a value that other resources have.
    FROM cases
    WHERE is_present IS NULL AND case_count >= {1 - MAJORITY_FRACTION} * absent_count
        AND case_count / absent_count >= {MIN_RATE_RATIO} * control_count / present_count
        AND (case_count >= {MIN_SUPPORT}
            OR (field, remainder) IN (SELECT (field, lex) FROM texts))
"""


def find_merged_values(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield two candidates for each merged value: to shorten it, and to add the absent value."""
    pairs = _find_cooccurring_pairs(profile)
    for row in profile.iter_rows(_MERGED_VALUES_SQL, pairs=pairs) if len(pairs) else ():
        features = {"recurrence": np.log(row.case_count)}
        field, part_field = profile.fields[row.field], profile.fields[row.part_field]
        figures = {"cases": row.case_count, "lacking": row.absent_count}
        yield Candidate(
            row.field,
            row.o,
            "merged",
            features,
            messages.MERGED_VALUE(value=row.lex, property=part_field.name, part=row.part),
            str(part_field.p),
            replacement=make_literal(row.remainder, lang=row.lang),
            figures=figures,
            s=row.s,
        )
        yield Candidate(
            row.part_field,
            row.part_o,
            "merged",
            features,
            messages.MERGED_VALUE_MISSING(
                value=row.lex, property=part_field.name, container=field.name
            ),
            f"into {field.p}",
            Count(field.target, part_field.predicate, minimum=1),
            figures=figures,
            s=row.s,
            kind=MISSING,
        )


def _find_cooccurring_pairs(profile: ValueProfile) -> pa.Table:
    """Return the pairs of fields of which the second usually, but not always, joins the first."""
    counts = profile.columns.cooccurrence_counts.tocoo()
    sizes = profile.columns.sizes[counts.row]
    properties = np.array([field.p for field in profile.fields], dtype=int)
    # A property that is partitioned by class may be present in another field.
    is_unpartitioned = np.bincount(properties)[properties] == 1
    mask = (counts.data >= sizes / 2) & (counts.data < sizes)
    mask &= is_unpartitioned[counts.col]
    columns = {"field": counts.row, "part_field": counts.col, "present_count": counts.data}
    columns["absent_count"] = sizes - counts.data
    return pa.table({name: column[mask] for name, column in columns.items()})
