"""The type patterns' networks on a labelled set.

    python -m benchmarks.patterns SET

SET is a directory with graph.nt.gz and gold.tsv. The first figures follow Elbattah and Ryan: the
graph's unique patterns are true, an LSTM generates the false ones, and each classifier is
cross-validated in three folds. The last say what each finds of the set's wrong links.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import detectors
from benchmarks.links import compute_precision, read_wrong_links
from detectors.base import Context
from detectors.patterns import keras_models, training
from detectors.patterns.classes import read_class_membership
from detectors.patterns.extraction import TypePatterns, extract_patterns
from detectors.patterns.pattern_scoring import score_pattern_links

# The paper had 124,000 true patterns and 98,000 false ones.
MAX_TRUE_COUNT, FALSE_PER_TRUE = 124_000, 0.8


def evaluate_classifiers(patterns: TypePatterns, temperature: float) -> dict[str, float]:
    rng = np.random.default_rng(0)
    true_patterns = rng.permutation(patterns.tokens)[:MAX_TRUE_COUNT]
    generated = training.generate_false_patterns(
        patterns, true_patterns, 2 * len(true_patterns), rng, temperature
    )
    false_patterns = rng.permutation(np.unique(generated, axis=0))[
        : int(FALSE_PER_TRUE * len(true_patterns))
    ]
    tokens, is_false = (
        np.vstack([true_patterns, false_patterns]),
        np.repeat([0, 1], [len(true_patterns), len(false_patterns)]),
    )
    results: dict[str, float] = {"true": len(true_patterns), "false": len(false_patterns)}
    for name in keras_models.CLASSIFIERS:
        model, auc_scores = keras_models.build_classifier(name, patterns.vocabulary_size), []
        for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(tokens, is_false):
            model.fit(tokens[train], is_false[train], keras_models.EPOCH_COUNT, rng)
            auc_scores.append(
                roc_auc_score(is_false[test], model.predict_logits(tokens[test])[:, 0])
            )
        results[f"{name}_auc"] = round(float(np.mean(auc_scores)), 3)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--temperature", type=float, default=training.TEMPERATURE)
    parser.add_argument(
        "--with-noise", action="store_true", help="count the wrong links' patterns as true too"
    )
    arguments = parser.parse_args()
    graph = detectors.load(arguments.set / "graph.nt.gz")
    wrong, unlabelled = read_wrong_links(graph, arguments.set), Context().labels
    classes = read_class_membership(graph, unlabelled)
    patterns = extract_patterns(graph, classes, unlabelled)

    occurrences = patterns.occurrences.merge(wrong.assign(wrong=True), how="left")
    pattern_indices = (
        occurrences["pattern"]
        if arguments.with_noise
        else occurrences.loc[occurrences["wrong"].isna(), "pattern"]
    )
    true_patterns = replace(patterns, tokens=patterns.tokens[np.unique(pattern_indices)])
    print(json.dumps(evaluate_classifiers(true_patterns, arguments.temperature)), flush=True)
    for name in keras_models.CLASSIFIERS:
        scored = score_pattern_links(
            graph, patterns, training.predict_held_out_odds(patterns, None, name)
        )
        print(json.dumps({"classifier": name} | compute_precision(scored, wrong)), flush=True)


if __name__ == "__main__":
    main()
