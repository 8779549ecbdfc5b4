"""Writing of a run's directory from its scored candidates."""

import json
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.base import (
    DECISION_THRESHOLD,
    FINDING_ID_SQL,
    MISSING,
    Label,
    build_values_sql,
)
from detectors.catalog import pipeline as templates
from detectors.graph.store import quote_sql_string, to_parquet_relation
from detectors.graph.term_ids import TermIds
from detectors.learning.active_learning.strategy_builder import score_with_query_strategy
from detectors.learning.ranking.candidates import KEY_COLUMNS, KEY_SQL
from detectors.learning.ranking.scoring import Scorer
from detectors.learning.repair.suggestions import suggest_repairs
from detectors.pipeline.results import FORMAT
from detectors.view.resource_view import ResourceView

# A reason after the first is shown only from this score up.
MIN_DISPLAYED_SCORE = 0.1
# A finding without a reason is credited to the ranker if its score exceeds its prior by this much.
MIN_LEARNT_INCREASE = 0.1
# DuckDB cannot spill the lists that a finding is built from, so only this many are built at once.
SLICE_ROWS = 250_000
# DuckDB's minimum. A page of search results reads the whole row group of each of its findings.
ROW_GROUP_SIZE = 2048

# The explanations of a finding that has no reason, by the SQL condition that selects each.
_IS_RAISED = f"(score >= {DECISION_THRESHOLD} OR score > prior + {MIN_LEARNT_INCREASE})"
_DEFAULT_MESSAGES = {
    f"{_IS_RAISED} AND kind = '{MISSING}'": templates.RESEMBLES_MISSING(),
    _IS_RAISED: templates.RESEMBLES_WRONG(),
    "accepted IS NOT NULL": templates.ONLY_VERDICT(),
    "true": templates.AUDIT_SAMPLE(),
}
_DEFAULT_MESSAGE_SQL = "CASE {} END".format(
    " ".join(
        f"WHEN {test} THEN [{quote_sql_string(message)}, {quote_sql_string(message.to_json())}]"
        for test, message in _DEFAULT_MESSAGES.items()
    )
)


def _build_identified_sql(view: ResourceView) -> str:
    """Return CTEs that give the rows of `requested` the terms and id of the snapshot's finding."""
    values = build_values_sql(
        "(SELECT source_s AS s, source_p AS p, o FROM located)", view.source_triples
    )
    return f"""
        dictionary AS NOT MATERIALIZED (SELECT id, term FROM terms UNION ALL FROM unknown_terms),
        located AS NOT MATERIALIZED {view.locate_in_snapshot("requested")},
        identified AS (
            SELECT *, {FINDING_ID_SQL} AS id FROM (
                SELECT located.*, subject, predicate, object,
                    if(o < 0, coalesce("values", []), []) AS "values"
                FROM located LEFT JOIN ({values}) AS current
                    ON (current.s, current.p) = (source_s, source_p)
                JOIN (SELECT id AS source_s, term AS subject FROM dictionary) USING (source_s)
                JOIN (SELECT id AS source_p, term AS predicate FROM dictionary) USING (source_p)
                LEFT JOIN (SELECT id AS o, term AS object FROM dictionary) USING (o)
            )
        )
    """


def _build_findings_sql(view: ResourceView, scored: str, reasons: str) -> str:
    """Return a query for the findings of the relation `scored`, explained by `reasons`.

    It also reads the table `repairs`, as `suggest_repairs` returns it.
    """
    # The label of a missing node applies to each path through it.
    deduplicate = "QUALIFY row_number() OVER (PARTITION BY id ORDER BY entries IS NULL, p) = 1"
    return f"""
        WITH requested AS NOT MATERIALIZED (FROM {scored}), {_build_identified_sql(view)},
        ranked AS (
            SELECT *, row_number() OVER w AS rank,
                rank = 1 OR score >= {MIN_DISPLAYED_SCORE} AS is_displayed
            FROM {reasons} SEMI JOIN requested USING ({KEY_SQL})
            WINDOW w AS (PARTITION BY {KEY_SQL} ORDER BY score DESC, detector, "check", message)
        ), explained AS (
            SELECT {KEY_SQL}, arg_min([message, message_data], rank) AS first_message,
                -- Where reasons offer different values, none is evident, and the rater chooses.
                if(min(replacement) FILTER (is_displayed) = max(replacement) FILTER (is_displayed),
                    min(replacement) FILTER (is_displayed), NULL) AS suggested,
                arg_min(rule, rank) AS rule, arg_min(rule_id, rank) AS rule_id,
                bool_or(is_category) AS category,
                list_sort(list_distinct(list(detector) FILTER (is_displayed))) AS detectors,
                list_sort(list((rank, json_object(
                    'detector', detector, 'check', "check", 'message', message,
                    'score', round(score, 4), 'replacement', replacement, 'figures', json(figures),
                    'message_data', json(message_data)
                )::VARCHAR)) FILTER (is_displayed)) AS entries
            FROM ranked GROUP BY ALL
        )
        SELECT id, kind, subject, predicate, object, claim, "values",
            coalesce(replacement, repaired, suggested) AS replacement, round(score, 9) AS score,
            CASE accepted WHEN true THEN 'accepted' WHEN false THEN 'rejected' ELSE 'open' END
                AS status,
            coalesce(detectors, if(
                detector = '' OR score > prior + {MIN_LEARNT_INCREASE}, ['learning'], [detector]
            )) AS detectors,
            explanation[1] AS message, explanation[2] AS message_data,
            '[' || concat_ws(',', array_to_string([entry[2] FOR entry IN entries], ','),
                if(repaired IS NULL, NULL, json_object(
                    'detector', 'learning', 'check', 'repair', 'message', repair_message,
                    'score', round(score, 4), 'replacement', repaired, 'figures', NULL,
                    'message_data', json(repair_message_data)
                )::VARCHAR)) || ']' AS reasons,
            rule, rule_id, coalesce(repair_id, cluster) AS cluster,
            coalesce(category, false) AS category, owner, path
        FROM (
            SELECT *, coalesce(first_message, {_DEFAULT_MESSAGE_SQL}) AS explanation
            FROM {view.add_owners("identified")} LEFT JOIN explained USING ({KEY_SQL})
            LEFT JOIN repairs USING ({KEY_SQL})
        ) {deduplicate * view.is_rewritten}
    """


def write_run(
    directory: Path,
    view: ResourceView,
    term_ids: TermIds,
    scorer: Scorer,
    labels: Sequence[Label],
    summary: dict[str, Any],
    min_score: float,
    with_query_strategy: bool,
) -> None:
    """Create `directory` with the findings, the `summary` and optionally the query strategy."""
    directory.mkdir()
    if with_query_strategy:
        compute_ids = partial(_compute_finding_ids, view, term_ids)
        scored, strategy = score_with_query_strategy(scorer, min_score, compute_ids)
        strategy.save(directory / "agenda.npz")
    else:
        scored = f"(FROM {scorer.score_findings(min_score)} WHERE score >= {min_score})"
    repairs = suggest_repairs(term_ids.graph, labels, scored, scorer.reasons)
    _write_findings(
        directory / "findings.parquet", view, term_ids, scored, scorer.reasons, repairs.table
    )
    repair_messages = {key: str(message) for key, message in repairs.messages.items()}
    summary_json = json.dumps({"format": FORMAT, **summary, "repairs": repair_messages})
    (directory / "summary.json").write_text(summary_json, encoding="utf-8")


def _write_findings(
    path: Path, view: ResourceView, term_ids: TermIds, scored: str, reasons: str, repairs: pa.Table
) -> None:
    graph = term_ids.graph
    slice_count = graph.fetch_scalar(f"SELECT count(*) FROM {scored}") // SLICE_ROWS + 1
    with tempfile.TemporaryDirectory(dir=path.parent) as temporary_directory:
        slice_paths = [Path(temporary_directory, str(index)) for index in range(slice_count)]
        for index, slice_path in enumerate(slice_paths):
            rows = f"(FROM {scored} WHERE hash(s) % {slice_count} = {index})"
            sql = _build_findings_sql(view, rows, reasons)
            graph.write_parquet(
                slice_path, sql, unknown_terms=term_ids.unknown_terms, repairs=repairs
            )
        graph.execute(f"""
            COPY (FROM {to_parquet_relation(*slice_paths)} ORDER BY score DESC, id)
            TO {quote_sql_string(path)} (FORMAT parquet, ROW_GROUP_SIZE {ROW_GROUP_SIZE})
        """)


def _compute_finding_ids(
    view: ResourceView, term_ids: TermIds, keys: pd.DataFrame
) -> np.typing.NDArray[np.str_]:
    columns = term_ids.graph.fetch_arrays(
        f"WITH {_build_identified_sql(view)} SELECT id FROM identified ORDER BY row_index",
        requested=keys[KEY_COLUMNS].assign(row_index=np.arange(len(keys))),
        unknown_terms=term_ids.unknown_terms,
    )
    return columns["id"].astype("U16")
