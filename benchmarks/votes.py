"""Accuracy of vote aggregation, beside majority vote.

Usage: python -m benchmarks.votes DIRECTORY

Each subdirectory holds votes.tsv (item, rater, vote) and truth.tsv (item, label). Votes that are
neither of the two labels, such as "unsure", are left out. A tie counts as half right.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from detectors.learning.vote_aggregation import aggregate_votes


def compute_accuracy(probability: pd.Series, truth: pd.Series) -> float:
    prediction = (np.sign(probability.reindex(truth.index, fill_value=0.5) - 0.5) + 1) / 2
    return float(np.where(truth, prediction, 1 - prediction).mean())


def compute_accuracies(directory: Path) -> tuple[float, float]:
    """Return the accuracy of majority vote and of `aggregate_votes` on the set in `directory`."""
    votes = pd.read_csv(directory / "votes.tsv", sep="\t", dtype=str)
    labels = pd.read_csv(directory / "truth.tsv", sep="\t", dtype=str).set_index("item")["label"]
    votes = votes[votes["vote"].isin(labels)]
    accepts, truth = votes["vote"] == labels.max(), labels == labels.max()
    consensus = aggregate_votes(zip(votes["item"], votes["rater"], accepts, strict=True))
    majority = compute_accuracy(accepts.groupby(votes["item"]).mean(), truth)
    return majority, compute_accuracy(pd.Series(consensus.probability), truth)


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*/votes.tsv")):
        majority, weighted = compute_accuracies(path.parent)
        print(f"{path.parent.name:12} majority {majority:.3f}  by reliability {weighted:.3f}")
