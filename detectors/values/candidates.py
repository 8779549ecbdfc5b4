"""The candidates that checks return, and their conversion to the detector's reasons."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.base import ANY_PROPERTY, DECISION_THRESHOLD, WRONG, encode_dependencies
from detectors.graph.store import Graph
from detectors.messages import Message
from detectors.priors import add_scores
from detectors.rules import Rule
from detectors.values.fields import Field

EVERY_SUBJECT = -1
# Rows take several times more memory as Python objects, so they are converted in batches.
BATCH_SIZE = 10_000


class Candidate(NamedTuple):
    """A suspected error in the value `o` of `field`: on every subject, or only on `s`.

    `features` are the inputs of the prior model `values.<model>`.
    `depends_on` lists the other values (field, o) of `s` that are assumed to be correct.
    `is_cross_property` marks a cluster whose verdict, if it is likely, holds for any property.
    """

    field: int
    o: int
    model: str
    features: Mapping[str, Any]
    message: Message
    cluster: str = ""
    rule: Rule | None = None
    replacement: str | None = None
    figures: Mapping[str, Any] | None = None
    s: int = EVERY_SUBJECT
    kind: str = WRONG
    depends_on: Sequence[tuple[int, int]] = ()
    is_cross_property: bool = False


_TEXT_COLUMNS = (
    *("kind", "check", "message", "message_data", "replacement"),
    *("rule", "cluster", "features", "figures", "depends_on"),
)
_CANDIDATE_SCHEMA = pa.schema(
    dict.fromkeys(("field", "s", "p", "o"), pa.int32())
    | {"score": pa.float64()}
    # pandas stores text as large_string, so this type avoids a copy.
    | dict.fromkeys(_TEXT_COLUMNS, pa.large_string())
)


def build_candidate_table(
    check: str, candidates: Iterable[Candidate], fields: Sequence[Field], min_score: float
) -> pa.Table:
    """Return the `candidates` of `check` that reach `min_score`, as a table with their scores."""
    encode_rule = lru_cache(BATCH_SIZE)(Rule.to_json)
    batches = []
    for batch in batched(candidates, BATCH_SIZE, strict=False):
        rows = [
            _build_row(check, candidate, score, fields, encode_rule) | {"features": features}
            for candidate, score, features in _score_candidates(batch)
            if score >= min_score
        ]
        batches.append(pa.RecordBatch.from_pylist(rows, _CANDIDATE_SCHEMA))
    return pa.Table.from_batches(batches, _CANDIDATE_SCHEMA)


def _score_candidates(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, float, str]]:
    """Yield each of `candidates` with its score and the JSON of its features."""
    for model in sorted({candidate.model for candidate in candidates}):
        group = [candidate for candidate in candidates if candidate.model == model]
        features = pd.DataFrame(
            [dict(candidate.features) for candidate in group], range(len(group))
        )
        scored = add_scores(
            features, f"values.{model}", **{name: features[name] for name in features.columns}
        )
        yield from zip(group, scored["score"], scored["features"], strict=True)


def _build_row(
    check: str,
    candidate: Candidate,
    score: float,
    fields: Sequence[Field],
    encode_rule: Callable[[Rule], str],
) -> dict[str, Any]:
    p = fields[candidate.field].p
    premises = [(candidate.s, fields[field].p, o) for field, o in candidate.depends_on]
    scope = ANY_PROPERTY if candidate.is_cross_property and score >= DECISION_THRESHOLD else p
    return candidate._asdict() | {
        "p": p,
        "score": score,
        "check": check,
        "message": str(candidate.message),
        "message_data": candidate.message.to_json(),
        "cluster": f"{scope} {check} {candidate.cluster}".strip(),
        "rule": candidate.rule and encode_rule(candidate.rule),
        "figures": json.dumps(candidate.figures) if candidate.figures else None,
        "depends_on": encode_dependencies(*premises) if premises else None,
    }


def select_strongest_reasons(graph: Graph, candidates: pa.Table, facts: pa.Table) -> pd.DataFrame:
    """Return the highest-scoring of `candidates` for each check and each of `facts`."""
    # Only row numbers are sorted, because DuckDB would hold several copies of all the text.
    selected = graph.fetch_arrow(
        f"""
        SELECT row, s FROM (
            SELECT candidates.* REPLACE (facts.s AS s) FROM candidates JOIN facts USING (field, o)
            WHERE candidates.s = {EVERY_SUBJECT}
            UNION ALL FROM candidates WHERE s <> {EVERY_SUBJECT}
        )
        QUALIFY row_number() OVER (
            PARTITION BY kind, s, p, o, "check" ORDER BY score DESC, message, cluster
        ) = 1
        ORDER BY score DESC, s, p, o, "check"
        """,
        candidates=candidates.append_column("row", pa.array(np.arange(len(candidates)))),
        facts=facts,
    )
    reasons: pd.DataFrame = candidates.take(selected["row"]).to_pandas()
    return reasons.assign(s=selected["s"].to_numpy())
