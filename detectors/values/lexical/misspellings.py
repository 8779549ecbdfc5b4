"""Rare text values that are within one edit of a frequent value."""

import math
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from detectors.catalog import values as messages
from detectors.graph.terms import make_literal
from detectors.priors import compute_consistency
from detectors.rules import AllowedValues, BannedValue, Rule
from detectors.thresholds import (
    MAJORITY_FRACTION,
    MAX_FORMATTED_LENGTH,
    MIN_DOMINANCE_RATIO,
    MIN_FREQUENT_COUNT,
    MIN_WORD_LENGTH,
)
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.lexical.datatype_conversion import has_same_symbols
from detectors.values.value_profile import ValueProfile

# A field with more frequent values than this gets no rule that lists them.
MAX_ALLOWED_VALUES = 20

# Symmetric deletion: two texts within one edit are equal once each drops at most one letter.
# `covered_count` is the number of the field's values that are frequent, or near a frequent one.
_SIMILAR_PAIRS_SQL = rf"""
    WITH summaries AS (
        SELECT field, sum(n)::INT AS size, max(n) AS max_count,
            sum(n) FILTER (n >= {MIN_FREQUENT_COUNT}) AS frequent_count,
            if(count(*) FILTER (n >= {MIN_FREQUENT_COUNT}) <= {MAX_ALLOWED_VALUES},
                list({{'lex': lex, 'lang': lang}}) FILTER (n >= {MIN_FREQUENT_COUNT}), NULL
            ) AS frequent_values
        FROM unflagged WHERE is_text GROUP BY field
        HAVING frequent_count >= {1 - MAJORITY_FRACTION} * size
    ), normalized AS MATERIALIZED (
        SELECT field, o, n, lex, lang, max_count,
            regexp_replace(strip_accents(lower(lex)), '[\s.,_''’-]', '', 'g') AS letters
        FROM unflagged JOIN summaries USING (field)
        WHERE is_text AND length(lex) <= {2 * MAX_FORMATTED_LENGTH}
            AND regexp_matches(lex, '\pL\pL')
    ), deletions AS MATERIALIZED (
        SELECT field, o, n, max_count,
            hash(field, lang, regexp_replace(lex, '\D+', ' ', 'g').trim(),
                letters[:i - 1] || letters[i + 1:]) AS key
        FROM (
            SELECT *, unnest(range(
                if(length(letters) < {MIN_WORD_LENGTH - 1}, length(letters) + 1, 1),
                length(letters) + 2
            )) AS i FROM normalized
        )
    ), pairs AS (
        SELECT rare.field, rare.o, arg_max(frequent.o, frequent.n) AS expected_o,
            count(DISTINCT frequent.o) AS match_count
        FROM (FROM deletions WHERE n * {MIN_DOMINANCE_RATIO} <= max_count) AS rare
        JOIN (FROM deletions WHERE n >= {MIN_FREQUENT_COUNT}) AS frequent USING (key)
        WHERE rare.n * {MIN_DOMINANCE_RATIO} <= frequent.n GROUP BY ALL
    ), other_uses AS (
        SELECT o, count(*) > 1 AS is_used_elsewhere FROM value_counts SEMI JOIN pairs USING (o)
        GROUP BY o
    )
    SELECT rare.*, match_count, is_used_elsewhere, frequent_values, size,
        expected.lex AS expected_lex, expected.n AS expected_count,
        expected.letters AS expected_letters,
        damerau_levenshtein(rare.letters, expected.letters) AS edit_distance,
        (frequent_count + sum(rare.n * (rare.n < {MIN_FREQUENT_COUNT})::INT)
            OVER (PARTITION BY rare.field))::INT AS covered_count
    FROM pairs JOIN normalized AS rare USING (field, o) JOIN summaries USING (field)
    JOIN other_uses USING (o)
    JOIN normalized AS expected ON expected.field = rare.field AND expected.o = expected_o
"""


def find_misspellings(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the rare values that differ from a frequent one in case, punctuation or one letter."""
    for row in profile.iter_rows(_SIMILAR_PAIRS_SQL):
        is_variant = row.letters == row.expected_letters
        if not has_same_symbols(row.lex, row.expected_lex) or not (is_variant or _is_typo(row)):
            continue
        template = messages.SPELLING_VARIANT if is_variant else messages.MISSPELLING
        yield Candidate(
            row.field,
            row.o,
            "spelling.variant" if is_variant else "spelling.typo",
            {
                # Among names, which are mostly rare, "Jon" is no typo for "John".
                "consistency": compute_consistency(row.covered_count, row.size),
                "benign_repeats": math.log(max(row.n, 1)),
                "benign_used_elsewhere": row.is_used_elsewhere,
            },
            template(value=row.lex, expected=row.expected_lex, count=row.expected_count),
            template.id,
            _build_rule(profile.fields[row.field], row),
            make_literal(row.expected_lex, lang=row.lang) if row.match_count == 1 else None,
            {"uses": row.n, "usual_uses": row.expected_count},
        )


def _is_typo(row: Any) -> bool:
    """Return False where a short word, a symbol or a number differs: "Type A", "C#", "1860s"."""
    if (row.edit_distance > 1 and row.lex.isascii()) or len(row.expected_letters) < MIN_WORD_LENGTH:
        return False
    actual, expected = (re.findall(r"\w+", text.lower()) for text in (row.lex, row.expected_lex))
    opcodes = SequenceMatcher(None, expected, actual).get_opcodes()
    changed = ["".join(expected[start:end]) for tag, start, end, _, _ in opcodes if tag != "equal"]
    return bool(changed) and all(
        len(word) >= MIN_WORD_LENGTH - 1 and not word.isdigit() for word in changed
    )


def _build_rule(field: Field, row: Any) -> Rule:
    if row.frequent_values and row.covered_count == row.size and row.n < MIN_FREQUENT_COUNT:
        allowed = tuple(make_literal(**value) for value in row.frequent_values)
        return AllowedValues(field.target, field.predicate, allowed)
    return BannedValue(field.target, field.predicate, make_literal(row.lex, lang=row.lang))
