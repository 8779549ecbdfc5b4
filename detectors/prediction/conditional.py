"""Prediction of a value's sign or shape from the resources that share another value.

The value itself is predicted from such groups by the dependency check of `values`.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.catalog import prediction as templates
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.contexts import MIN_PEER_COUNT, describe_groups, encode_context_facts
from detectors.prediction.facts import Facts
from detectors.prediction.surprises import MAX_TAIL, MIN_PREDICTION_COUNT, Surprises

# A group predicts a category if this fraction of its other members has it.
MIN_PURITY = 0.8

# By aspect: the category of a row of `entries`, and the sentence.
ASPECTS = {
    "sign": ("nullif(sign(number), 0)", templates.GROUP_SIGN),
    "shape": ("if(contains(shape, '9'), shape, NULL)", templates.GROUP_FORM),
}


def _build_minority_sql(category: str) -> str:
    """Return a query for the facts whose `category` differs from that of their group's others."""
    return f"""
        WITH categorized AS MATERIALIZED (
            SELECT p, o, n, hash({category}) AS category FROM entries WHERE {category} IS NOT NULL
        ), baselines AS (
            SELECT p, 1 - max(n) / sum(n) AS baseline_error
            FROM (SELECT p, sum(n) AS n FROM categorized GROUP BY p, category) GROUP BY p
            HAVING baseline_error > 0
        ), members AS MATERIALIZED (
            SELECT s, p, o, category, q, key, context_o, is_bin
            FROM facts JOIN categorized USING (p, o) SEMI JOIN baselines USING (p)
            JOIN pairs USING (p) JOIN contexts USING (s, q) WHERE is_single
        ), groups AS MATERIALIZED (
            SELECT p, q, key, sum(n)::INT - 1 AS peer_count, max(n)::INT AS majority_count,
                arg_max(category, (n, category)) AS majority_category,
                arg_max(example, (n, category)) AS example_o,
                majority_count >= {MIN_PURITY} * peer_count AS is_pure,
                peer_count + 1 - majority_count AS minority_count
            FROM (
                SELECT p, q, key, category, count(*) AS n, min(o) AS example
                FROM members GROUP BY ALL
            ) GROUP BY p, q, key HAVING peer_count >= {MIN_PEER_COUNT}
        ), models AS (
            SELECT p, q, sum(minority_count) / sum(peer_count + 1) AS error_rate,
                sum(peer_count + 1) FILTER (is_pure) AS prediction_count,
                sum(minority_count) FILTER (is_pure) / prediction_count AS pure_error_rate
            FROM groups GROUP BY p, q
        )
        SELECT *, greatest(pure_error_rate, (minority_count - 1) / peer_count) AS tail
        FROM members JOIN groups USING (p, q, key) JOIN models USING (p, q) JOIN baselines USING (p)
        WHERE is_pure AND category <> majority_category AND error_rate < baseline_error / 2
            AND prediction_count >= {MIN_PREDICTION_COUNT} AND tail < {MAX_TAIL}
        ORDER BY p, s, q
    """


def find_conditional_surprises(facts: Facts, contexts: dict[str, pa.Table]) -> Iterator[Surprises]:
    """Yield the surprises of each of `ASPECTS`, given the tables from `build_contexts`."""
    for name, (category, _) in ASPECTS.items():
        rows = facts.graph.fetch_dataframe(
            _build_minority_sql(category), **facts.tables, **contexts
        )
        features = {
            "peers": np.log1p(np.log(rows["majority_count"])) - 1,
            # A context whose other groups are mixed is only a tendency.
            "benign_tendency": np.log(rows["error_rate"] / rows["pure_error_rate"]).clip(0),
            "benign_bin": rows["is_bin"],
        }
        yield Surprises(
            f"conditional.{name}", rows, features, partial(_explain_surprises, facts, name)
        )


def _explain_surprises(facts: Facts, aspect: str, rows: pd.DataFrame) -> pd.DataFrame:
    graph, template = facts.graph, ASPECTS[aspect][1]
    messages = [
        template(
            group=group,
            property=name,
            example=example,
            majority_count=row.majority_count,
            peer_count=row.peer_count,
        )
        for row, group, name, example in zip(
            iter_records(rows),
            describe_groups(graph, rows),
            graph.get_property_names(rows["p"]),
            graph.get_display_names(rows["example_o"]),
            strict=True,
        )
    ]
    # A negated number is offered by the numeric model, which knows whether it would fit.
    return add_columns(
        rows,
        message=messages,
        depends_on=encode_context_facts(rows),
        cluster=rows["q"],
    )
