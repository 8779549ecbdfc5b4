"""Selections from the labels of a detector's `Context`."""

import pandas as pd

from detectors.base import NO_OBJECT, WRONG


def get_labelled_facts(labels: pd.DataFrame) -> pd.DataFrame:
    """Return the last of `labels` for each asserted fact. `accepted` means that it is wrong."""
    fact_labels = labels[(labels["kind"] == WRONG) & (labels["o"] != NO_OBJECT)]
    return fact_labels.drop_duplicates(["s", "p", "o"], keep="last")


def get_confirmed_errors(labels: pd.DataFrame) -> pd.DataFrame:
    """Return the facts (s, p, o) that `labels` confirm to be wrong."""
    return labels.loc[(labels["kind"] == WRONG) & labels["accepted"], ["s", "p", "o"]]
