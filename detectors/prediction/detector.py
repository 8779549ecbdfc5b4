"""Conversion of all models' surprises into reasons, and into evidence for the ranker."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from detectors.base import Context, Detection, Graph, build_reasons
from detectors.prediction.conditional import find_conditional_surprises
from detectors.prediction.contexts import build_contexts
from detectors.prediction.durations import find_duration_surprises
from detectors.prediction.facts import Facts, load_facts
from detectors.prediction.frequencies import find_frequency_surprises
from detectors.prediction.marginal import find_marginal_surprises
from detectors.prediction.names import find_name_surprises
from detectors.prediction.numeric import find_numeric_surprises
from detectors.prediction.paths import find_path_surprises
from detectors.prediction.surprises import FACT_COLUMNS, NEUTRAL_ERROR_RATE, ODDITY_RATE, Surprises
from detectors.priors import add_scores


def iter_surprises(facts: Facts) -> Iterator[Surprises]:
    """Yield the surprises of each model."""
    yield from find_marginal_surprises(facts)
    yield from find_frequency_surprises(facts)
    contexts = build_contexts(facts)
    yield from find_conditional_surprises(facts, contexts)
    yield from find_numeric_surprises(facts, contexts)
    yield from find_duration_surprises(facts, contexts)
    yield from find_path_surprises(facts)
    yield from find_name_surprises(facts)


def _score_surprises(surprises: Surprises, confirmed: pd.MultiIndex) -> pd.DataFrame:
    """Return the highest-scoring row of `surprises` for each fact."""
    rows = surprises.rows
    scored = add_scores(
        rows,
        f"prediction.{surprises.name}",
        offset_regularity=np.log(NEUTRAL_ERROR_RATE / (rows["tail"] + ODDITY_RATE)),
        benign_confirmed=pd.MultiIndex.from_frame(rows[FACT_COLUMNS]).isin(confirmed),
        **surprises.features,
    )
    return scored.sort_values("score", ascending=False, kind="stable").drop_duplicates(FACT_COLUMNS)


def find_surprising_values(graph: Graph, context: Context) -> Detection:
    """Return a reason for each likely error, and each family of models' surprise as evidence."""
    facts = load_facts(graph)
    if not len(facts.facts):
        return Detection(build_reasons())
    all_surprises = list(iter_surprises(facts))
    surprised = pd.concat([surprises.rows[FACT_COLUMNS] for surprises in all_surprises])
    if surprised.empty:
        return Detection(build_reasons())
    confirmations = pd.concat([surprises.confirmed for surprises in all_surprises])
    confirmed = pd.MultiIndex.from_frame(confirmations.merge(surprised.drop_duplicates()))
    reasons, scores = [], []
    for surprises in filter(lambda surprises: len(surprises.rows), all_surprises):
        rows = _score_surprises(surprises, confirmed)
        family = surprises.name.partition(".")[0]
        scores.append(rows[[*FACT_COLUMNS, "score"]].assign(family=f"{family}_surprise"))
        if len(likely := rows[rows["score"] >= context.min_score]):
            reasons.append(surprises.explain(likely).assign(check=surprises.name))
    evidence = pd.concat(scores).pivot_table("score", FACT_COLUMNS, "family", "max")
    evidence = evidence.assign(score=evidence.max(axis=1)).astype("float32")
    return Detection(build_reasons(*reasons), evidence.reset_index().rename_axis(columns=None))
