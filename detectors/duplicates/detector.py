"""Pairs of resources that seem to denote one entity, reported as a missing owl:sameAs.

Blocking compares only resources that share a name, an identifier or a complete description. Each
pair is then scored on its other triples, weighted by their rarity.
"""

import json
import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from detectors.base import MISSING, Context, Detection, build_reasons
from detectors.catalog import duplicates as catalog
from detectors.graph.store import Graph
from detectors.graph.terms import OWL, SAME_AS, TYPE, build_ids_sql
from detectors.priors import add_scores
from detectors.quality.conciseness import DESCRIPTIONS_SQL, ID_HASH_SQL
from detectors.quality.populations import NAMES_SQL
from detectors.thresholds import (
    HIGH_CONFIDENCE,
    MIN_EXAMPLE_COUNT,
    MIN_REASON_SCORE,
    MIN_SUPPORT,
    RARE_FRACTION,
)

# A name or an identifier that more resources share is a placeholder, such as "Untitled".
MAX_BLOCK_SIZE = 5
# A property identifies its subjects if at least this many have it, and nearly all values differ.
MIN_IDENTIFIER_COUNT = 30
MIN_DISTINCT_FRACTION = 0.98
# Shorter values, and measurements, coincide by chance.
MIN_IDENTIFIER_LENGTH = 8
# Siblings share rare links too, so a link weighs less than a literal.
LINK_WEIGHT = 0.35

_INVERSE_FUNCTIONAL = f"<{OWL}InverseFunctionalProperty>"
_DECLARED_KEYS_SQL = (
    f"SELECT s FROM triples WHERE p = $type AND o IN {build_ids_sql(_INVERSE_FUNCTIONAL)}"
)
_CANDIDATE_PAIRS_SQL = rf"""
    WITH names AS ({NAMES_SQL}), declared AS ({_DECLARED_KEYS_SQL}), identifying AS (
        SELECT p FROM triples ANTI JOIN (SELECT DISTINCT p FROM names) USING (p) GROUP BY p
        HAVING count(*) >= {MIN_IDENTIFIER_COUNT}
            AND count(DISTINCT o) >= {MIN_DISTINCT_FRACTION} * count(*)
    ), keys AS (
        SELECT s, hash(regexp_replace(lower(nfc_normalize(lex)), '[\s_.,-]+', '', 'g')) AS key,
            'name' AS key_type FROM names JOIN terms ON o = id
        UNION SELECT s, {ID_HASH_SQL}, 'declared' FROM triples WHERE p IN (FROM declared)
        UNION SELECT s, {ID_HASH_SQL}, 'identifier' FROM triples JOIN terms ON o = id
            WHERE p IN (FROM identifying) AND length(lex) >= {MIN_IDENTIFIER_LENGTH}
            AND moment IS NULL AND (number IS NULL OR number = round(number))
        UNION SELECT s, hash(signature), 'description' FROM ({DESCRIPTIONS_SQL})
    ), shared AS (
        FROM keys WHERE s IN (SELECT id FROM terms WHERE kind = 'iri')
        QUALIFY count(*) OVER (PARTITION BY key, key_type) BETWEEN 2 AND {MAX_BLOCK_SIZE}
    ), parts AS (
        SELECT p, o FROM triples WHERE p IN (FROM identifying) AND o IN (SELECT s FROM shared)
    ), candidates AS (
        SELECT x.s AS a, y.s AS b, key_type FROM shared x JOIN shared y USING (key, key_type)
        WHERE x.s < y.s
    )
    SELECT a, b, list(DISTINCT key_type) AS key_types FROM candidates
    -- Dependent nodes of different owners, such as time spans, may be equal.
    ANTI JOIN (
        SELECT a, b FROM candidates JOIN parts x ON x.o = a JOIN parts y ON y.o = b AND y.p = x.p
    ) USING (a, b)
    -- A link between the two, of any predicate, shows that its author knew of both.
    ANTI JOIN (SELECT least(s, o) AS a, greatest(s, o) AS b FROM triples) USING (a, b)
    GROUP BY a, b
"""
_COMPARISON_SQL = f"""
    WITH facts AS (
        SELECT s, p, o, ln($resources / count(*) OVER (PARTITION BY p, o)) AS weight
        FROM triples WHERE (p, o) IN (
            SELECT (p, o) FROM triples WHERE s IN (SELECT unnest([a, b]) FROM pairs)
        )
    ), sides AS (
        SELECT a, b, p, o, any_value(weight) AS weight,
            bool_or(s = a) AS in_a, bool_or(s = b) AS in_b
        FROM (SELECT a, b, unnest([a, b]) AS s FROM pairs) JOIN facts USING (s) GROUP BY a, b, p, o
    ), properties AS (
        SELECT a, b, p, p IN (SELECT p FROM ({NAMES_SQL})) AS is_name,
            bool_or(in_a) AND bool_or(in_b) AS in_both,
            if(bool_or(o IN (SELECT id FROM terms WHERE kind = 'literal')), 1, {LINK_WEIGHT})
                AS value_weight,
            count(*) FILTER (in_a AND in_b) AS shared,
            coalesce(sum(weight) FILTER (in_a AND in_b), 0) AS agreed,
            coalesce(sum(weight) FILTER (in_a), 0) AS of_a,
            coalesce(sum(weight) FILTER (in_b), 0) AS of_b
        FROM sides GROUP BY a, b, p
    )
    SELECT a, b, sum(shared)::INT AS shared,
        -- Labels repeat across languages, and further values of one property add little.
        coalesce(sum(least(agreed / $unique, 1) * value_weight) FILTER (NOT is_name), 0)
            AS evidence,
        coalesce(sum(agreed) FILTER (NOT is_name)
            / nullif(sum(greatest(of_a, of_b)) FILTER (in_both AND NOT is_name), 0), 0)
                AS agreement,
        count(*) FILTER (in_both AND shared = 0 AND NOT is_name) AS conflicts,
        bool_or(is_name AND in_both AND shared = 0) AS has_other_name,
        bool_or(p = $same AND shared > 0) AS is_linked
    FROM properties GROUP BY a, b
"""
# Duplicates that are more than rare in a class are a modelling convention.
_CLASS_FACTOR_SQL = f"""
    WITH classes AS (
        SELECT s, coalesce(o, -1) AS class FROM (SELECT DISTINCT s FROM triples)
        LEFT JOIN (SELECT s, o FROM triples WHERE p = $type) USING (s)
    ), rates AS (
        SELECT class, ({RARE_FRACTION}::DOUBLE * count(*) + {MIN_EXAMPLE_COUNT})
            / greatest(count(*) FILTER (s IN (SELECT b FROM pairs)), 1) AS factor
        FROM classes GROUP BY class
    )
    SELECT s, least(min(factor), 1) FROM classes JOIN rates USING (class)
    WHERE s IN (SELECT b FROM pairs) GROUP BY s
"""
# By the type of blocking key, the most convincing first.
_TEMPLATES = {
    "description": catalog.SAME_DESCRIPTION,
    "declared": catalog.SAME_DECLARED_KEY,
    "name": catalog.SAME_NAME,
    "identifier": catalog.SAME_IDENTIFIER,
}


def find_duplicates(graph: Graph, context: Context) -> Detection:
    """Return a reason for each resource that duplicates one with a lower term id."""
    type_id, same_as_id = graph.id_of(TYPE), graph.id_of(SAME_AS)
    pairs = graph.fetch_dataframe(_CANDIDATE_PAIRS_SQL, {"type": type_id})
    if pairs.empty:
        return Detection(build_reasons())
    # No value is rare in a tiny graph, so the resource count has a lower bound.
    resource_count = max(
        graph.fetch_scalar("SELECT count(DISTINCT s) FROM triples"), MIN_IDENTIFIER_COUNT
    )
    parameters = {
        "resources": resource_count,
        "unique": math.log(resource_count / 2),
        "same": same_as_id,
    }
    pairs = pairs.merge(graph.fetch_dataframe(_COMPARISON_SQL, parameters, pairs=pairs[["a", "b"]]))
    pairs["key_type"] = [
        next(key_type for key_type in _TEMPLATES if key_type in key_types)
        for key_types in pairs["key_types"]
    ]
    pairs = _score_pairs(pairs[~pairs["is_linked"]], 1)
    # Three copies need two links, not three.
    pairs = pairs.sort_values(["score", "a"], ascending=[False, True]).drop_duplicates("b")
    class_factors = dict(graph.fetch_rows(_CLASS_FACTOR_SQL, {"type": type_id}, pairs=pairs[["b"]]))
    pairs = _score_pairs(pairs, pairs["b"].map(class_factors)).assign(p=same_as_id)
    pairs["other"] = graph.get_display_names(pairs["a"])
    return Detection(build_reasons([_build_reason(pair) for pair in pairs.to_dict("records")]))


def _score_pairs(pairs: pd.DataFrame, class_factors: pd.Series[float] | float) -> pd.DataFrame:
    """Return those of `pairs` that score high enough for a reason, with their scores."""
    has_same_name, is_declared = (
        pd.Series([key in keys for keys in pairs["key_types"]], pairs.index, bool)
        for key in ("name", "declared")
    )
    # Evidence saturates at the equivalent of a few values that are unique to the pair.
    evidence = ((pairs["evidence"] + has_same_name) / MIN_SUPPORT).clip(upper=1)
    similarity = evidence**2 * pairs["agreement"]
    conflicts = pairs["conflicts"] + (pairs["has_other_name"] & ~has_same_name)
    # A declared identifier decides, unless the declaration or a value is wrong.
    is_inferred = ~is_declared
    return add_scores(
        pairs,
        "metrics.duplicate",
        similarity=logit(HIGH_CONFIDENCE * similarity.where(is_inferred, 1)),
        benign_conflicts=2 * conflicts * is_inferred,
        # Short descriptions of different things can be equal.
        benign_unnamed=[list(keys) == ["description"] for keys in pairs["key_types"]],
        benign_convention=-2 * np.log(class_factors) * is_inferred,
    ).query(f"score >= {MIN_REASON_SCORE}")


def _build_reason(pair: dict[Any, Any]) -> dict[str, Any]:
    statistics = {name: round(pair[name], 2) for name in ("shared", "conflicts", "agreement")}
    message = _TEMPLATES[pair["key_type"]](other=pair["other"], count=pair["shared"])
    if pair["conflicts"]:
        message = catalog.WITH_CONFLICTS(sentence=message, count=pair["conflicts"])
    return {
        "kind": MISSING,
        "s": pair["b"],
        "p": pair["p"],
        "o": pair["a"],
        "score": pair["score"],
        "features": pair["features"],
        "check": "duplicate",
        "message": message,
        "cluster": pair["key_type"],
        "figures": json.dumps(statistics),
    }
