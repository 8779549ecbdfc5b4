"""Prediction of a number or date from the median of its group."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.catalog import prediction as templates
from detectors.graph.terms import is_literal
from detectors.numerics.arrays import Floats, Ints
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.contexts import MIN_PEER_COUNT, describe_groups, encode_context_facts
from detectors.prediction.facts import Facts
from detectors.prediction.repairs import repair_number
from detectors.prediction.surprises import (
    MAX_TAIL,
    MIN_PREDICTION_COUNT,
    RESOLUTION,
    Surprises,
    compute_tails,
)

# The normal range reaches this many median absolute errors from the prediction.
NORMAL_RANGE = 4


def build_spread_sql(relation: str, keys: str) -> str:
    """Return a query for `relation` with the `center` and `spread` of `position` by `keys`."""
    return f"""
        SELECT *, coalesce(nullif(median(deviation) OVER w, 0), avg(deviation) OVER w) AS spread
        FROM (
            SELECT *, median(position) OVER (PARTITION BY {keys}) AS center,
                abs(position - center) AS deviation
            FROM {relation}
        ) WINDOW w AS (PARTITION BY {keys}) QUALIFY spread > 0
    """


_MEMBERS_SQL = f"""
    WITH numbers AS (
        SELECT s, p, o, position, is_numeric, is_logarithmic FROM facts JOIN entries USING (p, o)
        WHERE is_single AND position IS NOT NULL AND p IN (SELECT p FROM pairs)
    )
    SELECT s, p, o, q, context_o, is_bin, position, spread, is_numeric, is_logarithmic,
        hash(p, q) AS model, count(*) OVER (PARTITION BY p, q, key)::INT - 1 AS peer_count,
        row_number() OVER (PARTITION BY p, q, key ORDER BY position, s)::INT - 1 AS rank
    FROM ({build_spread_sql("numbers", "p")}) JOIN pairs USING (p) JOIN contexts USING (s, q)
    QUALIFY peer_count >= {MIN_PEER_COUNT} ORDER BY p, q, key, rank
"""


def _compute_held_out_medians(positions: Floats, ranks: Ints, peer_counts: Ints) -> Floats:
    """Return the median of each row's peers. Groups are contiguous, and sorted by `positions`."""
    starts = np.arange(len(ranks)) - ranks
    middles = (peer_counts - 1) // 2, peer_counts // 2
    low, high = (positions[starts + middle + (middle >= ranks)] for middle in middles)
    return np.asarray((low + high) / 2)


def find_numeric_surprises(facts: Facts, contexts: dict[str, pa.Table]) -> Iterator[Surprises]:
    """Yield the numbers and dates that are far from the others of their group."""
    rows = facts.graph.fetch_dataframe(_MEMBERS_SQL, **facts.tables, **contexts)
    positions, ranks = rows["position"].to_numpy(), rows["rank"].to_numpy()
    rows["predicted"] = _compute_held_out_medians(positions, ranks, rows["peer_count"].to_numpy())
    errors = (rows["position"] - rows["predicted"]).abs()
    by_model = errors.groupby(rows["model"])
    model_error = np.maximum(by_model.transform("median"), RESOLUTION * rows["spread"])
    group_error = errors.groupby(np.cumsum(ranks == 0)).transform("median")
    rows["scale"] = np.maximum(model_error, group_error)
    rows["ratio"] = errors / rows["scale"]
    rows["distance"] = errors / rows["spread"]
    rows["tail"] = compute_tails(rows["model"], rows["ratio"].to_numpy())
    is_informative = model_error < rows["spread"] / 2
    has_enough = by_model.transform("size") >= MIN_PREDICTION_COUNT
    rows = rows[is_informative & has_enough]
    # A value is explained if the group that predicts it most narrowly finds it normal.
    by_scale = rows.sort_values("scale", kind="stable").groupby(["s", "p"])
    rows = rows.assign(is_explained=by_scale["ratio"].transform("first") < NORMAL_RANGE)
    rows = rows[rows["tail"] < MAX_TAIL]
    features = get_error_features(rows) | {
        "benign_explained": rows["is_explained"],
        "benign_other_end": rows["is_bin"],
        "benign_few_peers": MIN_PEER_COUNT / rows["peer_count"],
    }
    yield Surprises("numeric.group", rows, features, partial(_explain_surprises, facts))


def get_error_features(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the features of a numeric error, from its `ratio` and `distance` in `rows`."""
    return {
        "ratio": np.log(rows["ratio"].clip(1, 1 / RESOLUTION) / MIN_PREDICTION_COUNT) / 2,
        "benign_small": -np.log(rows["distance"].clip(RESOLUTION, 1)) / 2,
    }


def add_predicted_range(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with the `expected` number, and a `replacement` in the normal range."""
    margin = NORMAL_RANGE * rows["scale"]
    with np.errstate(over="ignore"):
        low, expected, high = (
            np.where(rows["is_logarithmic"], np.exp(position), position)
            for position in (rows["predicted"] + offset for offset in (-margin, 0, margin))
        )
    terms = facts.graph.get_terms(rows["o"])
    replacements = [
        repair_number(term, *bounds) if is_numeric and is_literal(term) else None
        for term, is_numeric, *bounds in zip(terms, rows["is_numeric"], low, high, strict=True)
    ]
    return add_columns(rows, expected=expected, replacement=replacements)


def _explain_surprises(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    graph, rows = facts.graph, add_predicted_range(facts, rows)
    messages = [
        (templates.GROUP_NUMBER if row.is_numeric else templates.GROUP_DATE)(
            group=group, property=name, expected=row.expected, peer_count=row.peer_count
        )
        for row, group, name in zip(
            iter_records(rows),
            describe_groups(graph, rows),
            graph.get_property_names(rows["p"]),
            strict=True,
        )
    ]
    return add_columns(
        rows, message=messages, depends_on=encode_context_facts(rows), cluster=rows["q"]
    )
