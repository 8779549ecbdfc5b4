"""Filter out the reasons that other reasons or the verdicts make redundant."""

from collections.abc import Mapping

from detectors.base import MISSING, TOO_MANY, WRONG
from detectors.graph.store import quote_sql_string
from detectors.learning.ranking.candidates import KEY_SQL

# A suggested value replaces the claim that some value is missing at this fraction of its score.
MIN_SUGGESTION_SCORE_RATIO = 0.8


def build_reason_filter_sql(sources: Mapping[str, str]) -> str:
    """Return a query for the retained reasons of `sources`, each with its `detector`.

    The query reads the table `labels`, as `encode_labels` returns it.

    What seems missing may be in the part of a resource that could not be read, and "has no
    country" need not be asked beside a likely "should have the country Germany". A reason is
    dropped when a confirmed error explains it, or a chosen replacement answers it. No detector may
    suggest a link from a resource to itself.
    """
    all_reasons = " UNION ALL BY NAME ".join(
        f"SELECT *, {quote_sql_string(name)} AS detector FROM {source}"
        for name, source in sources.items()
    )
    return f"""
        WITH reasons AS NOT MATERIALIZED (
            SELECT *, detector IN ('rules', 'shapes') AS enforced FROM ({all_reasons})
            WHERE enforced OR kind <> '{MISSING}' OR s <> o
        ), suggestions AS (
            SELECT s, p, max(score) AS best_suggestion_score FROM reasons
            ANTI JOIN (FROM labels WHERE NOT accepted) USING ({KEY_SQL})
            WHERE kind = '{MISSING}' AND o >= 0 GROUP BY ALL
        ), confirmed_errors AS (
            FROM labels WHERE accepted AND kind = '{WRONG}' AND o >= 0
        ), invalidated AS (
            SELECT depends_on FROM (
                SELECT depends_on, unnest(depends_on::INT[][]) AS fact FROM reasons
            ) SEMI JOIN confirmed_errors ON (fact[1], fact[2], fact[3]) = (s, p, o)
        ), answered AS (
            SELECT '{MISSING}' AS kind, s, p, id AS o, '' AS claim
            FROM confirmed_errors JOIN terms ON term = replacement::VARCHAR
            UNION SELECT kind, s, p, -1, '{TOO_MANY}' FROM confirmed_errors
        )
        SELECT reasons.* EXCLUDE (enforced, depends_on) FROM reasons
        LEFT JOIN suggestions USING (s, p)
        LEFT JOIN (SELECT *, true AS answered FROM answered) USING ({KEY_SQL})
        LEFT JOIN (SELECT {KEY_SQL}, true AS is_labelled FROM labels) USING ({KEY_SQL})
        WHERE (kind <> '{MISSING}' OR s NOT IN (FROM partial) AND (
            o >= 0 OR enforced
            OR coalesce(best_suggestion_score, 0) < {MIN_SUGGESTION_SCORE_RATIO} * score
        )) AND (
            is_labelled OR enforced
            OR answered IS NULL AND NOT coalesce(depends_on IN (FROM invalidated), false)
        )
    """
