"""Leave-one-set-out evaluation: each set is scored with coefficients fitted on the others."""

import pandas as pd

from benchmarks.priors.datasets import DATASETS, GeneratedSet, LabelledSet
from benchmarks.priors.fitting import fit_table, predict_scores
from detectors.base import DECISION_THRESHOLD

# Score bins, of which three are centred on 0.6, 0.8 and 0.95.
CALIBRATION_EDGES = (0, 0.2, 0.5, 0.7, 0.9, 1.001)
# The sets in which every finding in scope has a label.
COMPLETE_SETS = [
    dataset.name
    for dataset in DATASETS
    if isinstance(dataset, LabelledSet)
    and dataset.is_complete
    and (dataset.is_closed or dataset.key == "cell")
]


def exclude_dataset(examples: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return `examples` without the dataset `name` or any other from its source."""
    names = [other for other in examples["dataset"].unique() if name in other or other in name]
    return examples[~examples["dataset"].isin(names)]


def predict_held_out(examples: pd.DataFrame) -> pd.DataFrame:
    """Return the `examples` of the real datasets, each scored by a table that never saw it."""
    generated = [dataset.name for dataset in DATASETS if isinstance(dataset, GeneratedSet)]
    tables = [
        rows.assign(score=predict_scores(fit_table(exclude_dataset(examples, str(name))), rows))
        for name, rows in examples.groupby("dataset")
        if name not in generated
    ]
    return pd.concat(tables) if tables else examples.iloc[:0]


def summarize_calibration(findings: pd.DataFrame) -> pd.DataFrame:
    """Return the number, mean score and precision of the `findings` in each score bin."""
    bins = pd.cut(findings["score"], CALIBRATION_EDGES, right=False).rename("bin")
    return findings.groupby(bins).agg(
        count=("score", "size"), score=("score", "mean"), precision=("is_error", "mean")
    )


def measure_findings(findings: pd.DataFrame, error_count: int) -> dict[str, float]:
    """Return F1 at the decision threshold and R-precision, for one row per labelled unit."""
    flagged = findings.loc[findings["score"] >= DECISION_THRESHOLD, "is_error"]
    top = findings.nlargest(error_count, "score")["is_error"]
    return {
        "f1": 2 * flagged.sum() / (len(flagged) + error_count),
        "r_precision": top.sum() / error_count,
    }
