"""Extra trees that learn how the numeric evidence interacts, given hundreds of verdicts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from detectors.learning.ranking.expectation_propagation import Floats
from detectors.learning.ranking.features import Features

# Fewer verdicts than this, or of either answer, are better served by the linear model alone.
MIN_VERDICT_COUNT, MIN_CLASS_COUNT = 150, 20
# The trees score only the strata of findings in which they had this many verdicts.
MIN_STRATUM_COUNT = 3
_STRATUM_COLUMNS = ["kind", "p", "flagged"]
# The linear model always keeps some weight, since only it has the categorical features.
_MIXTURE_WEIGHTS = np.linspace(0, 0.7, 5)


@dataclass(frozen=True)
class TreeEnsemble:
    trees: Any
    mixture_weight: float
    strata: pd.MultiIndex

    @classmethod
    def fit(
        cls, labelled: pd.DataFrame, features: Features, linear_scores: Floats
    ) -> TreeEnsemble | None:
        """Fit the trees on `labelled`, or return None if they do not improve on `linear_scores`.

        `linear_scores` are leave-one-out predictions. The trees get the mixture weight that
        minimizes the out-of-bag squared error.
        """
        accepted = labelled["accepted"].to_numpy(bool)
        if (
            len(accepted) < MIN_VERDICT_COUNT
            or min(accepted.sum(), (~accepted).sum()) < MIN_CLASS_COUNT
        ):
            return None
        from sklearn.ensemble import ExtraTreesClassifier

        trees = ExtraTreesClassifier(
            150,
            min_samples_leaf=5,
            max_features=0.2,
            bootstrap=True,
            oob_score=True,
            random_state=0,
        )
        trees.fit(_build_inputs(features), accepted, sample_weight=labelled["weight"])
        out_of_bag = trees.oob_decision_function_[:, 1]
        errors = [
            np.mean((linear_scores + s * (out_of_bag - linear_scores) - accepted) ** 2)
            for s in _MIXTURE_WEIGHTS
        ]
        counts = labelled.groupby(_STRATUM_COLUMNS).size()
        strata = pd.MultiIndex.from_frame(
            counts[counts >= MIN_STRATUM_COUNT].reset_index()[_STRATUM_COLUMNS]
        )
        mixture_weight = float(_MIXTURE_WEIGHTS[np.argmin(errors)])
        return cls(trees, mixture_weight, strata) if mixture_weight else None

    def refine(self, candidates: pd.DataFrame, features: Features, scores: Floats) -> Floats:
        is_covered = pd.MultiIndex.from_frame(candidates[_STRATUM_COLUMNS]).isin(self.strata)
        if is_covered.any():
            tree_scores = self.trees.predict_proba(_build_inputs(features)[is_covered])[:, 1]
            scores[is_covered] += self.mixture_weight * (tree_scores - scores[is_covered])
        return scores


def _build_inputs(features: Features) -> Floats:
    """Return the trees' inputs. Leave-one-out scores are omitted, as they leak the label."""
    # Extra trees cut at random within a feature's range, so heavy tails must be compressed.
    return np.asarray(np.nan_to_num(np.arcsinh(features.numeric), nan=-1))
