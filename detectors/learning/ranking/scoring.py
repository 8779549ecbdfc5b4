"""Score a whole snapshot: fit the ranker on the labels, then score the candidates in chunks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from detectors.graph.store import Graph, to_parquet_relation
from detectors.learning.ranking.candidates import (
    KEY_COLUMNS,
    Candidates,
    sample_facts,
    sample_property_facts,
)
from detectors.learning.ranking.error_patterns import find_error_patterns
from detectors.learning.ranking.features import FeatureExtractor
from detectors.learning.ranking.ranker import JointPosterior, Ranker

# Inference is cubic in the number of verdicts, and the thousandth of a kind adds little.
MAX_TRAINING_LABEL_COUNT = 4000
# A decision on a whole group is based on one sample, so it counts as a few low-weight verdicts.
MAX_GROUP_LABEL_COUNT, MIN_INDIVIDUAL_WEIGHT = 150, 0.45
# The size of the sample from which the numeric features are standardized.
RANDOM_FACT_COUNT = 2000

_SCORED_SCHEMA = pa.schema(
    dict.fromkeys(["kind", "claim", "detector", "check", "cluster", "replacement"], pa.string())
    | dict.fromkeys("spo", pa.int32())
    | dict.fromkeys(["prior", "score"], pa.float64())
    | dict.fromkeys(["flagged", "accepted", "is_category"], pa.bool_())
)


@dataclass
class Scorer:
    """Scores one run. `reasons` and each detector's `evidence` are SQL relations."""

    graph: Graph
    reasons: str
    evidence: Mapping[str, str]
    labels: pd.DataFrame
    temporary_directory: Path

    def __post_init__(self) -> None:
        self.candidates = Candidates(
            self.graph, self.reasons, self.evidence, self.labels, self.temporary_directory
        )

    def score_findings(self, min_score: float, *required: pd.DataFrame) -> str:
        """Return a relation of the scored candidates.

        It has those with a reason or a verdict, those whose keys are in a table of `required`, and
        all others that score `min_score` or more.
        """
        path = self.temporary_directory / "scored.parquet"
        outcomes = self.labels[[*KEY_COLUMNS, "accepted", "replacement"]].astype(
            {"accepted": "boolean"}
        )
        required_keys = pd.concat([table[KEY_COLUMNS] for table in (self.labels, *required)])
        with pq.ParquetWriter(path, _SCORED_SCHEMA) as writer:
            for rows in self._iter_scored_chunks(min_score, required_keys):
                with_outcomes = rows.merge(outcomes, on=KEY_COLUMNS, how="left")
                writer.write_table(
                    pa.Table.from_pandas(with_outcomes, _SCORED_SCHEMA, preserve_index=False)
                )
        return to_parquet_relation(path)

    def _iter_scored_chunks(
        self, min_score: float, required_keys: pd.DataFrame
    ) -> Iterator[pd.DataFrame]:
        yield from map(self._score_rows, self.candidates.iter_flagged())
        required = self.candidates.fetch_by_keys(required_keys)
        required = required[~required["flagged"]]
        yield self._score_rows(required)
        # Only where an error was confirmed can the verdicts raise the score of unflagged facts.
        relevant_labels = self.labels[self.labels["accepted"] | (min_score == 0)]
        for chunk in self.candidates.iter_unflagged(set(relevant_labels["p"]), min_score):
            scored = self._score_rows(
                chunk.merge(required[KEY_COLUMNS], on=KEY_COLUMNS, how="left_anti")
            )
            yield scored[scored["score"] >= min_score]

    def compute_joint_posterior(self, findings: pd.DataFrame) -> JointPosterior:
        return self.ranker.compute_joint_posterior(findings, self.extract_features(findings))

    @cached_property
    def extract_features(self) -> FeatureExtractor:
        return FeatureExtractor(self.graph, self.evidence, self.candidates.flagged)

    @cached_property
    def ranker(self) -> Ranker:
        random_facts = self.candidates.fetch_by_keys(sample_facts(self.graph, RANDOM_FACT_COUNT))
        sample = pd.concat(
            [
                random_facts[~random_facts["flagged"]],
                self.candidates.sample_flagged(RANDOM_FACT_COUNT),
            ]
        )
        ranker = Ranker(self.extract_features(sample))
        if len(self.labels):
            training_labels = _select_training_labels(self.labels)
            labelled = self.candidates.fetch_by_keys(training_labels).merge(
                training_labels, on=KEY_COLUMNS
            )
            features = self.extract_features(labelled)
            find_patterns = partial(
                find_error_patterns, self.graph, labelled, features.numeric, self._sample_unlabelled
            )
            ranker.fit(labelled, features, find_patterns)
        return ranker

    def _sample_unlabelled(
        self, predicates: list[int], count: int
    ) -> tuple[pd.DataFrame, NDArray[np.float32]]:
        keys = sample_property_facts(
            self.graph, predicates, count, self.candidates.flagged, self.labels
        )
        candidates = self.candidates.fetch_by_keys(keys)
        return candidates, self.extract_features.fetch_numeric(candidates)

    def _score_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.labels.empty or rows.empty:
            return rows.assign(score=rows["prior"])
        return rows.assign(score=self.ranker.score(rows, self.extract_features(rows)))


def _select_training_labels(labels: pd.DataFrame) -> pd.DataFrame:
    """Return a bounded sample of `labels`, with few of those from group decisions."""
    shuffled = labels.sample(frac=1, random_state=0)
    is_individual = shuffled["weight"] >= MIN_INDIVIDUAL_WEIGHT
    grouped = shuffled[~is_individual]
    # Round-robin over the properties, so that one large group does not displace the small ones.
    order = np.argsort(grouped.groupby(["p", "accepted"]).cumcount().to_numpy(), kind="stable")
    grouped = grouped.iloc[order[:MAX_GROUP_LABEL_COUNT]].assign(weight=MIN_INDIVIDUAL_WEIGHT)
    return pd.concat([shuffled[is_individual].head(MAX_TRAINING_LABEL_COUNT), grouped])
