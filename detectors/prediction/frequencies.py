"""Prediction of a number's frequency from that of the numbers next to it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from detectors.catalog import prediction as templates
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.contexts import MIN_PEER_COUNT
from detectors.prediction.facts import Facts
from detectors.prediction.surprises import MAX_TAIL, MIN_PREDICTION_COUNT, Surprises, compute_tails

# A round number is frequent for a good reason, so a surprise also needs more digits than the
# property's other numbers have.
_FREQUENCIES_SQL = rf"""
    WITH numbers AS (
        SELECT p, o, n, number,
            length(trim(regexp_replace(printf('%.4e', number), 'e.*|\D', '', 'g'), '0'))
                AS digit_count
        FROM entries WHERE number IS NOT NULL AND value_count >= {MIN_PREDICTION_COUNT}
    )
    SELECT p, o, n, median(n) OVER w AS expected_count,
        cume_dist() OVER (PARTITION BY p ORDER BY digit_count DESC) AS precision_tail
    FROM numbers WINDOW w AS (
        PARTITION BY p ORDER BY number, o
        ROWS BETWEEN {MIN_PEER_COUNT} PRECEDING AND {MIN_PEER_COUNT} FOLLOWING EXCLUDE CURRENT ROW
    ) QUALIFY expected_count IS NOT NULL
"""


def find_frequency_surprises(facts: Facts) -> Iterator[Surprises]:
    """Yield the facts whose number is far more frequent than its neighbours, as a default is."""
    graph = facts.graph
    numbers = graph.fetch_dataframe(_FREQUENCIES_SQL, entries=facts.entries)
    # The excess in standard deviations of a Poisson count, squared to match other error ratios.
    excess = (numbers["n"] - numbers["expected_count"]) / np.sqrt(numbers["expected_count"])
    numbers["ratio"] = excess.clip(0) ** 2 / MIN_PEER_COUNT
    tails = compute_tails(numbers["p"], numbers["ratio"].to_numpy())
    numbers["tail"] = np.maximum(tails, numbers["precision_tail"])
    rows = graph.fetch_dataframe(
        "FROM facts JOIN spikes USING (p, o) ORDER BY p, s, o",
        facts=facts.facts,
        spikes=numbers[(numbers["tail"] < MAX_TAIL) & (numbers["n"] >= MIN_PEER_COUNT)],
    )
    features = {"excess": np.log(rows["ratio"] / MIN_PEER_COUNT)}
    yield Surprises("frequency", rows, features, partial(_explain_surprises, facts))


def _explain_surprises(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    names = facts.graph.get_property_names(rows["p"])
    messages = [
        templates.FREQUENT_NUMBER(property=name, use_count=row.n, expected_count=row.expected_count)
        for row, name in zip(iter_records(rows), names, strict=True)
    ]
    return add_columns(rows, message=messages, cluster=rows["o"])
