"""Everything that the ranker may score, one row a finding.

A candidate has the columns kind, s, p, o, claim, flagged, prior, detector, check, cluster and
is_category. They may not fit in memory, so reasons, evidence and candidates are SQL relations.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from detectors.base import ANY_PROPERTY, WRONG
from detectors.graph.store import Graph, format_id_list, quote_sql_string

KEY_COLUMNS = ["kind", "s", "p", "o", "claim"]
KEY_SQL = ", ".join(KEY_COLUMNS)
# Identifies a family: the candidates that one answer would probably settle together.
FAMILY_SQL = f"""hash(detector, "check", if(cluster ^@ '{ANY_PROPERTY}', -1, p), cluster)"""
# Evidence is stored in this order too, so a chunk of candidates reads one contiguous range of it.
ORDER_BY_KEY_SQL = "ORDER BY p, s, o, kind, claim"
# The check of a reason that only repeats an accepted finding.
CONFIRMED_CHECK = "confirmed"
# The probability that a fact is wrong although no detector flags or scores it.
UNFLAGGED_PRIOR = 0.01
# Detectors read the same data, so a second one's agreement is only partly independent evidence.
AGREEMENT_WEIGHT = 0.5
# Evidence scores raise a weaker reason at most to this, so a retired rule's findings stay low.
MAX_UNFLAGGED_PRIOR = 0.2
CHUNK_ROW_COUNT = 100_000

_UNFLAGGED_COLUMNS_SQL = f"""false AS flagged, coalesce(score, {UNFLAGGED_PRIOR})::DOUBLE AS prior,
    coalesce(scorer, '') AS detector, '' AS "check", '' AS cluster, false AS is_category"""
_MAX_SCORE_COLUMNS_SQL = (
    "s, p, o, max(score) AS score, arg_max(detector, (score, detector)) AS scorer"
)


class Candidates:
    """The candidates of one run. `flagged` is the relation of those that have a reason."""

    def __init__(
        self,
        graph: Graph,
        reasons: str,
        evidence: Mapping[str, str],
        labels: pd.DataFrame,
        temporary_directory: Path,
    ) -> None:
        self.graph, self._scores = graph, _build_evidence_scores_sql(graph, evidence)
        self.flagged = graph.write_parquet(
            temporary_directory / "flagged.parquet",
            _build_flagged_sql(reasons, self._scores),
            labels=labels,
        )

    def fetch_by_keys(self, keys: pd.DataFrame) -> pd.DataFrame:
        """Return the candidates that have the `keys`, flagged or not."""
        return self.graph.fetch_dataframe(
            f"""
            FROM (
                FROM {self.flagged} SEMI JOIN keys USING ({KEY_SQL})
                UNION ALL
                SELECT {KEY_SQL}, {_UNFLAGGED_COLUMNS_SQL}
                FROM (SELECT DISTINCT {KEY_SQL} FROM keys)
                ANTI JOIN {self.flagged} USING ({KEY_SQL}) LEFT JOIN (
                    SELECT {_MAX_SCORE_COLUMNS_SQL} FROM {self._scores}
                    SEMI JOIN keys USING (s, p, o) GROUP BY ALL
                ) USING (s, p, o)
            ) {ORDER_BY_KEY_SQL}
            """,
            keys=keys[KEY_COLUMNS],
        )

    def sample_flagged(self, count: int) -> pd.DataFrame:
        return self.graph.fetch_dataframe(
            f"FROM {self.flagged} ORDER BY hash({KEY_SQL}) LIMIT {count}"
        )

    def iter_flagged(self) -> Iterator[pd.DataFrame]:
        return self._iter_chunks(f"FROM {self.flagged}")

    def iter_unflagged(self, predicates: set[int], min_prior: float) -> Iterator[pd.DataFrame]:
        """Yield the unflagged facts of `predicates`, and others whose prior reaches `min_prior`."""
        is_selected = f"p IN {format_id_list(predicates)}" if predicates else "false"
        return self._iter_chunks(f"""
            SELECT '{WRONG}' AS kind, s, p, o, '' AS claim, {_UNFLAGGED_COLUMNS_SQL}
            FROM (FROM triples WHERE {is_selected}) FULL JOIN (
                SELECT {_MAX_SCORE_COLUMNS_SQL} FROM {self._scores}
                WHERE {is_selected} OR score >= {min_prior} GROUP BY ALL
            ) USING (s, p, o) ANTI JOIN {self.flagged} USING (s, p, o) {ORDER_BY_KEY_SQL}
        """)

    def _iter_chunks(self, sql: str) -> Iterator[pd.DataFrame]:
        return (batch.to_pandas() for batch in self.graph.iter_batches(sql, CHUNK_ROW_COUNT))


def _build_evidence_scores_sql(graph: Graph, evidence: Mapping[str, str]) -> str:
    """Return a relation with each `score` that a `detector`'s `evidence` gives a fact."""
    queries = [
        f"SELECT s, p, o, score, {quote_sql_string(name)} AS detector FROM {source}"
        for name, source in evidence.items()
        if "score" in graph.fetch_arrow(f"FROM {source} LIMIT 0").column_names
    ]
    empty_query = "SELECT s, p, o, 0.0 AS score, '' AS detector FROM triples WHERE false"
    return (
        f"(FROM ({' UNION ALL '.join([empty_query, *queries])}) WHERE isfinite(score) AND o >= 0)"
    )


def _build_flagged_sql(reasons: str, scores: str) -> str:
    """Return a query for the findings in `reasons`, each described by its strongest reason.

    A rule describes only those that no detector found, so that verdicts on the detectors'
    findings do not transfer to everything else that the rule flags.
    """
    return f"""
        WITH own_confirmations AS (
            -- A reason that repeats a verdict would leak the label into that finding's prior.
            SELECT {KEY_SQL}, '{CONFIRMED_CHECK}' AS "check" FROM labels
        ), strongest AS (
            SELECT {KEY_SQL}, detector, score, "check", cluster, is_category
            FROM {reasons} ANTI JOIN own_confirmations USING ({KEY_SQL}, "check")
            QUALIFY row_number() OVER (
                PARTITION BY {KEY_SQL}, detector ORDER BY score DESC, "check", cluster
            ) = 1
        )
        SELECT {KEY_SQL}, true AS flagged,
            greatest(
                score + {AGREEMENT_WEIGHT} * score * (1 - score) * lead(score, 1, 0) OVER w,
                max(score) OVER (PARTITION BY {KEY_SQL}), evidence_score
            ) AS prior,
            detector, "check", cluster, coalesce(is_category, false) AS is_category
        FROM strongest LEFT JOIN (
            SELECT s, p, o, least(max(score), {MAX_UNFLAGGED_PRIOR}) AS evidence_score
            FROM {scores} SEMI JOIN {reasons} USING (s, p, o) GROUP BY ALL
        ) USING (s, p, o)
        WINDOW w AS (PARTITION BY {KEY_SQL} ORDER BY detector = 'rules', score DESC, detector)
        QUALIFY row_number() OVER w = 1 {ORDER_BY_KEY_SQL}
    """


def sample_facts(graph: Graph, count: int) -> pd.DataFrame:
    """Return the keys of the first `count` facts in a fixed pseudorandom order of `graph`."""
    return graph.fetch_dataframe(f"""
        SELECT '{WRONG}' AS kind, s, p, o, '' AS claim FROM triples
        ORDER BY hash(hash(s::BIGINT << 32 | o) // 2 + p), p, s, o LIMIT {count}
    """)


def sample_property_facts(
    graph: Graph, predicates: Iterable[int], count: int, flagged: str, labels: pd.DataFrame
) -> pd.DataFrame:
    """Return the keys of `count` pseudorandom facts of each of `predicates`.

    The facts in the relation `flagged` and in `labels` are left out.
    """
    return graph.fetch_dataframe(
        f"""
        SELECT '{WRONG}' AS kind, '' AS claim, p,
            unnest(arg_min({{'s': s, 'o': o}}, hash(s, o), {count}), recursive := true)
        FROM triples ANTI JOIN {flagged} USING (s, p, o) ANTI JOIN labels USING (s, p, o)
        WHERE p IN {format_id_list(predicates)} GROUP BY p
        """,
        labels=labels[["s", "p", "o"]],
    ).sort_values(["p", "s", "o"], ignore_index=True)
