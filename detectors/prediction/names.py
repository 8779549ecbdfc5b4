"""Prediction of a number, or of a linked resource's number, from the words of a name."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.catalog import prediction as templates
from detectors.graph.store import Graph
from detectors.numerics.arrays import Floats
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.facts import Facts
from detectors.prediction.numeric import (
    NORMAL_RANGE,
    add_predicted_range,
    build_spread_sql,
    get_error_features,
)
from detectors.prediction.surprises import (
    FACT_COLUMNS,
    MAX_TAIL,
    MIN_PREDICTION_COUNT,
    RESOLUTION,
    Surprises,
    compute_tails,
)
from detectors.prediction.word_model import TRAINING_SIZE, compute_held_out_errors, estimate_error

# Later words of a long name, such as a title, say little about the resource's values.
MAX_WORD_COUNT = 12
# A model is used if its error is below this fraction of that of a constant prediction.
MAX_RELATIVE_ERROR = 0.7
# A frequent word, such as "per", may invert the words after it. This many are tried.
PIVOT_COUNT = 2
# A link is predicted through this many numeric properties of its object.
MAX_ATTRIBUTE_COUNT = 10

# `number_o` is the number: the object itself, with `r` equal to `p`, or the object's value of `r`.
_NUMBERS_SQL = f"""
    WITH direct AS MATERIALIZED (
        SELECT s, p, o, position, is_logarithmic, is_numeric, value_count
        FROM facts JOIN entries USING (p, o)
        WHERE is_single AND is_numeric AND position IS NOT NULL
    ), linked AS (
        SELECT link.s, link.p, link.o, direct.p AS r, direct.o AS number_o, position,
            is_logarithmic, is_numeric, count(*) OVER (PARTITION BY link.p, r) AS size
        FROM facts AS link JOIN direct ON link.o = direct.s WHERE is_single AND link.p <> direct.p
        QUALIFY size >= {MIN_PREDICTION_COUNT}
    ), numbers AS (
        SELECT s, p, o, p AS r, o AS number_o, position, is_logarithmic, is_numeric
        FROM direct WHERE value_count >= {MIN_PREDICTION_COUNT}
        UNION ALL
        SELECT * EXCLUDE (size) FROM linked
        QUALIFY dense_rank() OVER (PARTITION BY p ORDER BY size DESC, r) <= {MAX_ATTRIBUTE_COUNT}
    )
    SELECT *, row_number() OVER (PARTITION BY p, r ORDER BY hash(s), s) AS rank
    FROM ({build_spread_sql("numbers", "p, r")})
"""
# The `source` of a name is 0 for the end of the IRI, and 1 for the label.
_WORDS_SQL = rf"""
    WITH names AS (
        SELECT id AS s, 0 AS source, regexp_extract(lex, '[^/#]*$') AS name FROM terms
        WHERE kind = 'iri' AND id IN (SELECT s FROM numbers)
        UNION ALL
        SELECT s, 1, arg_min(lex, (coalesce(lang, ''), p, o)) FROM triples JOIN terms ON o = id
        WHERE list_contains(?, p) AND kind = 'literal' AND s IN (SELECT s FROM numbers) GROUP BY s
    ), split AS (
        SELECT s, source, regexp_extract_all(
            lower(regexp_replace(name, '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g')), '[\pL\pN]+'
        )[:{MAX_WORD_COUNT}] AS words
        FROM names
    )
    SELECT s, source, generate_subscripts(words, 1) AS word_index, unnest(words) AS word FROM split
"""
# Only names that are often made of recurring words can predict anything.
_SAMPLES_SQL = f"""
    WITH sample AS MATERIALIZED (
        SELECT *, count(*) OVER (PARTITION BY p, r, source, word) AS frequency
        FROM numbers JOIN words USING (s) WHERE rank <= {TRAINING_SIZE}
    ), usable AS (
        SELECT p, r, source FROM (
            SELECT p, r, source, min(frequency) > 1 AS is_known FROM sample GROUP BY p, r, source, s
        ) GROUP BY ALL HAVING count_if(is_known) >= greatest({MIN_PREDICTION_COUNT}, count(*) / 4)
    )
    FROM sample SEMI JOIN usable USING (p, r, source) ORDER BY p, r, source, rank, word_index
"""
_MODEL_SQL = """
    FROM numbers JOIN words USING (s) WHERE (p, r, source) = (?, ?, ?) ORDER BY rank, word_index
"""


def find_name_surprises(facts: Facts) -> Iterator[Surprises]:
    """Yield the numbers and links that do not fit the words of their subject's name."""
    graph = facts.graph
    numbers = graph.fetch_arrow(_NUMBERS_SQL, **facts.tables)
    words = graph.fetch_arrow(_WORDS_SQL, [list(graph.label_properties)], numbers=numbers)
    tables = list(_iter_predictions(graph, {"numbers": numbers, "words": words}))
    if tables:
        # Of the IRI and the label, the one with the narrower prediction counts.
        rows = (
            pd.concat(tables).sort_values("scale", kind="stable").drop_duplicates(["s", "p", "r"])
        )
        # A link has one test for each number of its object, so its worst one is compared.
        rows = rows.sort_values("ratio", kind="stable").drop_duplicates(["s", "p"], keep="last")
        rows["tail"] = compute_tails(rows["p"], rows["ratio"].to_numpy())
        is_precise = (rows["ratio"] < NORMAL_RANGE) & (rows["uncertainty"] < NORMAL_RANGE)
        confirmed = rows.loc[is_precise & (rows["r"] == rows["p"]), FACT_COLUMNS]
        rows = rows[rows["tail"] < MAX_TAIL].reset_index(drop=True)
        features = get_error_features(rows) | {
            "benign_uncertain": np.log(rows["uncertainty"]),
            # Names that only roughly predict a number do not contradict an unusual one.
            "benign_inexact": np.log(rows["min_scale"] / RESOLUTION),
        }
        yield Surprises(
            "numeric.name", rows, features, partial(_explain_surprises, facts), confirmed
        )


def _iter_predictions(graph: Graph, tables: dict[str, pa.Table]) -> Iterator[pd.DataFrame]:
    """Yield the facts of each model that is accurate enough, with their predictions."""
    for _, sample in graph.fetch_dataframe(_SAMPLES_SQL, **tables).groupby(["p", "r", "source"]):
        inner_words = sample.loc[sample["word_index"] > 1, "word"]
        targets = _get_targets(sample)
        error, pivot = min(
            (estimate_error(sample, pivot, targets), pivot)
            for pivot in ["", *inner_words.value_counts().index[:PIVOT_COUNT]]
        )
        if error < MAX_RELATIVE_ERROR:
            words = graph.fetch_dataframe(
                _MODEL_SQL, sample[["p", "r", "source"]].iloc[0].tolist(), **tables
            )
            residuals, scales = compute_held_out_errors(words, pivot, _get_targets(words))
            rows, ratios = words.drop_duplicates("s"), np.abs(residuals) / scales
            yield rows.assign(
                predicted=rows["position"] - rows["spread"] * residuals,
                scale=rows["spread"] * scales,
                uncertainty=scales / scales.min(),
                min_scale=scales.min(),
                ratio=ratios,
                distance=np.abs(residuals),
            )


def _get_targets(words: pd.DataFrame) -> Floats:
    """Return each subject's number, centred and in units of the property's spread."""
    rows = words.drop_duplicates("s")
    return ((rows["position"] - rows["center"]) / rows["spread"]).to_numpy(float)


def _explain_surprises(facts: Facts, rows: pd.DataFrame) -> pd.DataFrame:
    graph, rows = facts.graph, add_predicted_range(facts, rows)
    messages = [
        templates.NAME_NUMBER(property=name, expected=row.expected)
        if row.r == row.p
        else templates.NAME_LINK(
            property=name, attribute=attribute, expected=row.expected, actual=actual
        )
        for row, name, attribute, actual in zip(
            iter_records(rows),
            graph.get_property_names(rows["p"]),
            graph.get_property_names(rows["r"]),
            graph.get_display_names(rows["number_o"]),
            strict=True,
        )
    ]
    # Each name is a case of its own, so one verdict settles no other.
    return add_columns(rows, message=messages, cluster=rows["s"])
