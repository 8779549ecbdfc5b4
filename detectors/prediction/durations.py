"""Prediction of the time between two dates of a resource."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.catalog import prediction as templates
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.contexts import encode_context_facts
from detectors.prediction.facts import Facts
from detectors.prediction.numeric import get_error_features
from detectors.prediction.surprises import (
    MAX_TAIL,
    MIN_PREDICTION_COUNT,
    RESOLUTION,
    Surprises,
    compute_tails,
)

# Two dates bound a duration if the second is later in this fraction of the resources.
MIN_ORDERED_FRACTION = 0.9

# A negative duration is a broken ordering, which `values` reports.
_DURATIONS_SQL = f"""
    WITH dates AS (SELECT p, o, moment FROM entries WHERE moment IS NOT NULL), durations AS (
        SELECT s, facts.p, facts.o, q, context_o, hash(facts.p, q) AS model,
            ends.moment - starts.moment AS duration
        FROM facts JOIN dates AS ends USING (p, o) JOIN pairs USING (p) JOIN contexts USING (s, q)
        JOIN dates AS starts ON (starts.p, starts.o) = (q, context_o) WHERE is_single
        QUALIFY count(*) OVER (PARTITION BY model) >= {MIN_PREDICTION_COUNT}
            AND avg((duration > 0)::INT) OVER (PARTITION BY model) >= {MIN_ORDERED_FRACTION}
    )
    SELECT *, median(duration) OVER w AS expected, mad(duration) OVER w AS spread
    FROM durations WHERE duration >= 0 WINDOW w AS (PARTITION BY model)
    QUALIFY spread > {RESOLUTION} * expected ORDER BY p, q, s
"""


def find_duration_surprises(facts: Facts, contexts: dict[str, pa.Table]) -> Iterator[Surprises]:
    """Yield the later date of each duration that is far longer or shorter than the others."""
    rows = facts.graph.fetch_dataframe(_DURATIONS_SQL, **facts.tables, **contexts)
    # Zero bounds the short side, so it is measured on a logarithmic scale.
    shortening = -np.log((rows["duration"] / rows["expected"]).clip(RESOLUTION**2))
    for name, ratios in (
        ("long", (rows["duration"] - rows["expected"]) / rows["spread"]),
        ("short", shortening / np.log1p(rows["spread"] / rows["expected"])),
    ):
        tails = compute_tails(rows["model"], ratios.to_numpy())
        extreme = rows.assign(ratio=ratios, distance=ratios, tail=tails)[tails < MAX_TAIL]
        features = get_error_features(extreme)
        yield Surprises(
            f"numeric.duration.{name}", extreme, features, partial(_explain_surprises, facts)
        )


def _explain_surprises(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    graph = facts.graph
    messages = []
    for row, start, start_date in zip(
        iter_records(rows),
        graph.get_property_names(rows["q"]),
        graph.get_display_names(rows["context_o"]),
        strict=True,
    ):
        template, unit = (
            (templates.DURATION_YEARS, 1) if row.expected >= 1 else (templates.DURATION_DAYS, 365)
        )
        duration, expected = round(row.duration * unit), round(row.expected * unit)
        messages.append(template(start=start, date=start_date, count=duration, expected=expected))
    return add_columns(rows, message=messages, depends_on=encode_context_facts(rows))
