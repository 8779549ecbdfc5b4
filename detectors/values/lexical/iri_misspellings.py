"""Rare IRIs that are nearly equal to a frequent one: mistyped links, classes and properties.

Other tools treat the two IRIs as unrelated, so a query for the frequent one misses the fact.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import ANY_PROPERTY, MISSING, build_reasons
from detectors.catalog import values as messages
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.priors import add_scores
from detectors.rules import BannedValue, Count, SubjectsOf
from detectors.thresholds import (
    COMMON_FRACTION,
    MIN_DOMINANCE_RATIO,
    MIN_EXAMPLE_COUNT,
    MIN_FREQUENT_COUNT,
    MIN_WORD_LENGTH,
)

# An IRI that the graph describes is distinct by intent, so only undescribed IRIs are candidates.
_SIMILAR_PAIRS_SQL = f"""
    WITH use_counts AS (
        SELECT p AS id, 'property' AS role, count(*) AS n FROM triples GROUP BY p
        UNION ALL SELECT o, if(p = $type, 'class', 'link'), count(*) FROM triples GROUP BY ALL
    ), normalized AS MATERIALIZED (
        SELECT id, role, n,
            hash(lower(lex).replace('https:', 'http:').replace('//www.', '//').rtrim('/#')) AS key
        FROM use_counts JOIN terms USING (id) WHERE kind = 'iri'
    ), deletions AS MATERIALIZED (
        -- Names within one edit are equal once each drops at most one letter.
        SELECT id, role, n, key,
            hash(prefix, regexp_replace(lex, '\\D', '', 'g'), lex[:i - 1] || lex[i + 1:])
                AS deletion
        FROM (
            SELECT *, unnest(range(length(prefix) + 1, length(lex) + 2)) AS i FROM (
                SELECT normalized.*, lex, regexp_extract(lex, '^.*[/#].') AS prefix
                FROM normalized JOIN terms USING (id) WHERE role <> 'link'
            )
        )
    ), pairs AS (
        SELECT rare.id, role, rare.n, frequent.id AS expected_id, frequent.n AS expected_count,
            false AS is_edit
        FROM normalized AS rare
        JOIN (FROM normalized WHERE n >= {MIN_FREQUENT_COUNT}) AS frequent USING (role, key)
        WHERE frequent.n >= {MIN_DOMINANCE_RATIO} * rare.n
        UNION
        SELECT rare.id, role, rare.n, frequent.id, frequent.n, true
        FROM deletions AS rare JOIN deletions AS frequent USING (role, deletion)
        WHERE frequent.n >= {MIN_EXAMPLE_COUNT} * rare.n AND rare.key <> frequent.key
    )
    SELECT pairs.*, rare.lex, rare.term, expected.lex AS expected_lex,
        expected.term AS expected_term
    FROM pairs JOIN terms AS rare USING (id) JOIN terms AS expected ON expected.id = expected_id
    WHERE pairs.id NOT IN (SELECT s FROM triples)
        AND (NOT is_edit OR damerau_levenshtein(rare.lex, expected.lex) = 1)
"""
# A resource that has both properties distinguishes them, as with "county" and "country".
_AFFECTED_FACTS_SQL = f"""
    WITH expected_facts AS (
        FROM triples WHERE p IN (SELECT expected_id FROM pairs WHERE role = 'property')
    ), value_counts AS (SELECT p, o, count(*) AS n FROM expected_facts GROUP BY ALL),
    enumerations AS (
        SELECT p FROM value_counts GROUP BY p
        HAVING sum((n = 1)::INT) < {COMMON_FRACTION} * sum(n)
    )
    SELECT s, p, o, pair, false AS is_outside_enumeration FROM triples JOIN pairs ON o = id
    WHERE role = if(p = $type, 'class', 'link')
    UNION ALL
    SELECT s, p, o, pair,
        is_edit AND expected_id IN (FROM enumerations)
            AND (expected_id, o) NOT IN (SELECT (p, o) FROM value_counts)
    FROM triples JOIN pairs ON p = id
    WHERE role = 'property' AND (s, expected_id) NOT IN (SELECT (s, p) FROM expected_facts)
    ORDER BY ALL
"""


def find_iri_misspellings(graph: Graph) -> pd.DataFrame:
    """Return reasons, not candidates, because types and properties are not values of a field."""
    parameters = {"type": graph.id_of(TYPE)}
    # A partition may hold few of a term's uses and none of its facts, so counts are global.
    relation = graph.full_graph.cache_query("variants", _SIMILAR_PAIRS_SQL, parameters)
    pairs = graph.fetch_dataframe(
        f"FROM {relation} SEMI JOIN terms USING (id) ORDER BY expected_count DESC, expected_id, id"
    )
    pairs = pairs.iloc[[index for index, pair in enumerate(pairs.itertuples()) if _is_typo(pair)]]
    pairs = pairs.drop_duplicates(["id", "role"]).reset_index(names="pair")
    if pairs.empty:
        return build_reasons()
    facts = graph.fetch_dataframe(_AFFECTED_FACTS_SQL, parameters, pairs=pairs)
    facts = facts.merge(pairs, on="pair").assign(predicate=graph.get_terms(facts["p"]))
    rows = pd.DataFrame([row for fact in facts.itertuples() for row in _build_reason_rows(fact)])
    if rows.empty:
        return build_reasons()
    return build_reasons(
        add_scores(
            rows,
            "values.iri.variant",
            dominance=np.log(rows["frequency_ratio"] / MIN_DOMINANCE_RATIO),
            benign_edit=rows["is_edit"],
            # A value outside the frequent property's list indicates another word: "county".
            benign_other_values=rows["is_outside_enumeration"],
            # Moving a value is two findings. The addition is asked first, so no data is lost.
            benign_removal=rows["is_removal"],
        )
    )


def _get_local_name(iri: str) -> str:
    return re.split("[/#]", iri.rstrip("/#"))[-1]


def _is_typo(pair: Any) -> bool:
    """Return False where the difference in `pair` can make another word, symbol or code."""
    actual, expected = _get_local_name(pair.lex), _get_local_name(pair.expected_lex)
    is_word = len(expected) >= MIN_WORD_LENGTH
    if not pair.is_edit:
        return actual == expected or (is_word and not re.search(r"\d[a-zA-Z]", expected))
    if len(actual) == len(expected):
        return is_word and sorted(actual) == sorted(expected)
    shorter, longer = sorted((actual, expected), key=len)
    is_doubled = re.fullmatch(rf"{re.escape(expected)}(?<=([^aeiou]))\1", actual)
    return len(longer) >= MIN_WORD_LENGTH and bool(is_doubled or not longer.startswith(shorter))


def _build_reason_rows(fact: Any) -> Iterator[dict[str, Any]]:
    actual, expected = _get_local_name(fact.lex), _get_local_name(fact.expected_lex)
    if actual == expected:
        actual, expected = fact.lex, fact.expected_lex
    parameters = {"actual": actual, "expected": expected, "count": fact.expected_count}
    reason = {
        **{"s": fact.s, "p": fact.p, "o": fact.o, "check": "variant"},
        "frequency_ratio": fact.expected_count / fact.n,
        "is_edit": fact.is_edit,
        "is_outside_enumeration": fact.is_outside_enumeration,
        "is_removal": False,
        "cluster": f"{ANY_PROPERTY} {fact.role} {fact.is_edit}",
        "figures": json.dumps({"uses": fact.n, "usual_uses": fact.expected_count}),
    }
    target = SubjectsOf(fact.predicate)
    if fact.role == "property":
        rule = Count(target, fact.predicate, maximum=0).to_json()
        message = messages.PROPERTY_TYPO(**parameters)
        yield reason | {"message": message, "rule": rule, "is_removal": True}
        message = messages.PROPERTY_TYPO_MISSING(**parameters)
        yield reason | {"message": message, "kind": MISSING, "p": fact.expected_id}
    else:
        yield reason | {
            "message": messages.IRI_TYPO(**parameters),
            "rule": BannedValue(target, fact.predicate, fact.term).to_json(),
            "replacement": fact.expected_term,
        }
