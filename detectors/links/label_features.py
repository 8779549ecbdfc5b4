"""Verdicts on links, as training labels and as features of the adjacent links."""

import numpy as np
import pandas as pd

from detectors.label_filters import get_labelled_facts
from detectors.links.link_graph import LinkGraph
from detectors.numerics.arrays import Floats
from detectors.numerics.sparse_rows import Columns, KeyCounter

# Excluding only a link's own verdict would leak it through the sums, so a random batch of verdicts
# is excluded with it.
BATCH_COUNT = 20


def get_signed_verdicts(link_graph: LinkGraph, labels: pd.DataFrame) -> Floats:
    """Return each link's verdict weight: positive if it is wrong, negative if it is correct."""
    labelled = get_labelled_facts(labels)
    signed = labelled.assign(weight=labelled["weight"] * np.where(labelled["accepted"], 1, -1))
    return link_graph.to_triples().merge(signed, how="left")["weight"].fillna(0).to_numpy(float)


def compute_label_features(
    link_graph: LinkGraph, verdicts: Floats, rng: np.random.Generator
) -> Columns:
    """Sum the `verdicts` of the other links that share an endpoint with each link."""
    batch = rng.integers(BATCH_COUNT, size=len(link_graph))
    groupings = {
        "subject": link_graph.s,
        "object": link_graph.o,
        "subject_role": link_graph.encode_pair(link_graph.p, link_graph.s),
        "object_role": link_graph.encode_pair(link_graph.p, link_graph.o),
    }
    columns: Columns = {}
    for name, keys in groupings.items():
        batch_keys = keys * BATCH_COUNT + batch
        wrong_weight, correct_weight = (
            KeyCounter(keys, weights)[keys] - KeyCounter(batch_keys, weights)[batch_keys]
            for weights in (np.maximum(verdicts, 0), np.maximum(-verdicts, 0))
        )
        columns[f"{name}_wrong_weight"], columns[f"{name}_correct_weight"] = (
            wrong_weight,
            correct_weight,
        )
        columns[f"{name}_verdict_odds"] = np.log((wrong_weight + 1) / (correct_weight + 1))
    return {name: values.astype(np.float32) for name, values in columns.items()}
