"""Prediction of a value from the paths of two steps that usually reach it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from detectors.base import encode_dependencies
from detectors.catalog import prediction as templates
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.facts import Facts
from detectors.prediction.surprises import MIN_PREDICTION_COUNT, Surprises

# Paths are discovered on this many facts of each property.
SAMPLE_SIZE = 200
# A step that leads to more resources than this predicts none of them.
MAX_FANOUT = 20
MAX_PATH_COUNT = 4
# A path that misses more often than this is no regularity.
MAX_ERROR_RATE = 0.3

# The first step goes from `s` to `middle`, along `q` or against it.
_STEPS_SQL = f"""
    FROM (
        SELECT s, p AS q, false AS is_inverse, o AS middle FROM context_triples
        UNION ALL SELECT o, p, true, s FROM context_triples
    ) WHERE s IN (SELECT s FROM facts) AND middle IN (SELECT s FROM context_triples) AND s <> middle
    QUALIFY count(*) OVER (PARTITION BY s, q, is_inverse) <= {MAX_FANOUT}
"""
# The second step goes from `middle` to its only value of `r`.
_ENDS_SQL = """
    SELECT s AS middle, p AS r, min(o) AS predicted FROM context_triples
    GROUP BY ALL HAVING count(*) = 1
"""
_PATHS_SQL = f"""
    WITH sample AS (
        SELECT p, unnest(min_by(struct_pack(s, o), hash(s, o), {SAMPLE_SIZE}), recursive := true)
        FROM facts WHERE is_single GROUP BY p
    )
    SELECT p, q, is_inverse, r, (row_number() OVER (ORDER BY p, q, is_inverse, r))::INT AS path
    FROM (
        SELECT p, q, is_inverse, r, count(DISTINCT s) AS hit_count
        FROM sample JOIN steps USING (s)
        JOIN ends ON (ends.middle, ends.predicted) = (steps.middle, sample.o)
        GROUP BY ALL HAVING count(DISTINCT o) > 2 AND 2 * hit_count >= {MIN_PREDICTION_COUNT}
    )
    QUALIFY row_number() OVER (PARTITION BY p ORDER BY hit_count DESC, q, is_inverse, r)
        <= {MAX_PATH_COUNT}
"""
_PREDICTIONS_SQL = f"""
    WITH reached AS MATERIALIZED (
        SELECT *, count(*) OVER (PARTITION BY path, middle, o) - 1 AS same_count,
            count(*) FILTER (o = predicted) OVER (PARTITION BY path, middle) AS sibling_count
        FROM (SELECT s, p, o FROM facts WHERE is_single) JOIN paths USING (p)
        JOIN steps USING (s, q, is_inverse) JOIN ends USING (middle, r)
    ), votes AS (
        SELECT path, s, p, o, q, is_inverse, r, predicted, count(*) AS vote_count,
            max(same_count) AS same_count, max(sibling_count) AS sibling_count,
            arg_max(middle, (reached.sibling_count, middle)) AS middle
        FROM reached GROUP BY ALL
    ), predictions AS (
        SELECT *, sum(vote_count) OVER w::INT AS total_votes,
            coalesce(sum(vote_count) FILTER (o = predicted) OVER w, 0)::INT AS own_votes
        FROM votes WINDOW w AS (PARTITION BY path, s)
        QUALIFY row_number() OVER (w ORDER BY vote_count DESC, o <> predicted, predicted) = 1
    )
    SELECT *, count(*) OVER w::INT AS total_count,
        count(*) FILTER (o = predicted) OVER w::INT AS majority_count,
        1 - majority_count / total_count AS tail
    FROM predictions WINDOW w AS (PARTITION BY path)
    QUALIFY total_count >= {MIN_PREDICTION_COUNT} AND tail < {MAX_ERROR_RATE}
"""


def find_path_surprises(facts: Facts) -> Iterator[Surprises]:
    """Yield the single values that differ from what a reliable path reaches."""
    graph = facts.graph
    tables = {"facts": facts.facts, "steps": graph.fetch_arrow(_STEPS_SQL, facts=facts.facts)}
    tables["ends"] = graph.fetch_arrow(_ENDS_SQL)
    tables["paths"] = graph.fetch_arrow(_PATHS_SQL, **tables)
    predictions = graph.fetch_arrow(_PREDICTIONS_SQL, **tables)
    rows = graph.fetch_dataframe(
        "FROM predictions WHERE o <> predicted ORDER BY p, s, path", predictions=predictions
    )
    # The fault may as well be at the other end of the path. Other resources tell which end it is.
    features = {
        "votes": np.log(rows["vote_count"] / (1 + rows["own_votes"])),
        "siblings": np.log(rows["sibling_count"].clip(0, MAX_FANOUT) + 1) / 2,
        "benign_siblings": np.log1p(rows["same_count"]),
        "benign_other_end": True,
    }
    confirmed = graph.fetch_dataframe(
        "SELECT s, p, o FROM predictions WHERE o = predicted", predictions=predictions
    )
    yield Surprises("path", rows, features, partial(_explain_surprises, facts), confirmed)


def _explain_surprises(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    graph = facts.graph
    named = rows.assign(
        **{f"{key}_name": graph.get_property_names(rows[key]) for key in ("p", "q", "r")},
        **{f"{key}_name": graph.get_display_names(rows[key]) for key in ("middle", "predicted")},
    )
    messages = [
        (templates.INVERSE_PATH if row.is_inverse else templates.PATH)(
            property=row.p_name,
            link=row.q_name,
            other=row.middle_name,
            other_property=row.r_name,
            predicted=row.predicted_name,
            majority_count=row.majority_count,
            total_count=row.total_count,
        )
        for row in iter_records(named)
    ]
    dependencies = [
        encode_dependencies((middle, q, s) if is_inverse else (s, q, middle), (middle, r, value))
        for s, q, is_inverse, middle, r, value in rows[
            ["s", "q", "is_inverse", "middle", "r", "predicted"]
        ].itertuples(index=False)
    ]
    return add_columns(
        rows,
        message=messages,
        replacement=graph.get_terms(rows["predicted"]),
        depends_on=dependencies,
        cluster=rows["path"],
    )
