"""Translation of labels and reasons between a snapshot and its resource view."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from detectors.base import TOO_FEW, Label
from detectors.graph.term_ids import TermIds
from detectors.learning.label_encoding import encode_labels
from detectors.view.resource_view import ResourceView


def move_labels_to_view(view: ResourceView, labels: Sequence[Label]) -> Sequence[Label]:
    """Return those of `labels` that apply to the snapshot, as labels on the facts of `view`."""
    if not view.is_rewritten or not labels:
        return labels
    rows = view.graph.fetch_rows(
        f"""
        SELECT "index", a.term, b.term, claim FROM {view.locate_in_view("encoded")}
        JOIN terms AS a ON a.id = s JOIN terms AS b ON b.id = p ORDER BY ALL
        """,
        encoded=encode_labels(labels, TermIds(view.snapshot), with_index=True),
    )
    # The id of a claim was checked against the snapshot's values, which differ from the view's.
    return [
        replace(labels[index], subject=subject, predicate=predicate, claim=claim, finding_id="")
        for index, subject, predicate, claim in rows
    ]


def keep_one_fact_per_finding(view: ResourceView, reasons: str, path: Path) -> str:
    """Return `reasons` with one fact of `view` for each finding, written to `path` if changed.

    All paths through a missing node come to the same finding, that the node is missing.
    """
    if not view.is_rewritten:
        return reasons
    return view.graph.write_parquet(
        path,
        f"""
        SELECT * EXCLUDE (source_s, source_p, source_o, best_score) FROM (
            SELECT * REPLACE (
                source_o AS o, if(source_o <> o, '{TOO_FEW}', claim) AS claim
            ), max(score) OVER (PARTITION BY kind, s, p, source_o) AS best_score
            FROM {view.locate_in_snapshot(reasons)}
        ) QUALIFY dense_rank() OVER (
            PARTITION BY kind, source_s, source_p, o, claim ORDER BY best_score DESC, s, p
        ) = 1
        """,
    )
