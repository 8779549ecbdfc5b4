"""Scores each link by how much it resembles a negative sample, given the rest of the graph."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from detectors.base import Context
from detectors.graph.store import Graph
from detectors.links.features.table import compute_features
from detectors.links.label_features import compute_label_features, get_signed_verdicts
from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.links.model import ASSERTED, KindClassifier
from detectors.links.negative_sampling import CORRUPTION_KIND_COUNT, sample_negative_links
from detectors.links.noise_model import NoiseModel, compute_relative_rates, fit_noise_model
from detectors.numerics.arrays import Floats, Ints
from detectors.numerics.sparse_rows import sample_at_most
from detectors.thresholds import MIN_EXAMPLE_COUNT, MIN_SUPPORT, RARE_FRACTION

# With fewer links, or fewer negative samples, no model is trained.
MIN_LINK_COUNT = 300
# The limit on negative samples, and half that on the asserted links that the model trains on.
MAX_SAMPLE_COUNT = 150_000
# The class of the links that people confirmed as wrong. It follows those of the negative samples.
CONFIRMED = CORRUPTION_KIND_COUNT + 1
# The epochs before and after the suspected errors leave the training set.
EPOCH_COUNTS = (2, 7)
# The log odds that a link loses if all its siblings are errors, as fitted on injected links.
SIBLING_WEIGHT = 3


@dataclass(frozen=True)
class LinkScores:
    """The graph's `noise`, and each target link's `evidence`, `log_ratio` and `score`."""

    evidence: pd.DataFrame
    log_ratio: Floats
    score: Floats
    noise: NoiseModel


def score_links(graph: Graph, link_graph: LinkGraph, context: Context) -> LinkScores | None:
    """Return None if `link_graph` is too small, or too dense, to give enough negative samples."""
    targets, rng = link_graph.targets, np.random.default_rng(0)
    count = len(targets)
    negatives, kinds = sample_negative_links(link_graph, min(2 * count, MAX_SAMPLE_COUNT), rng)
    if min(count, len(negatives)) < MIN_LINK_COUNT:
        return None

    context.progress("Gathering evidence on links", None)
    verdicts = get_signed_verdicts(link_graph, context.labels)
    links = LinkBatch.concatenate(link_graph.links[link_graph.is_target], negatives)
    table = compute_features(graph, link_graph, links, verdicts > 0, rng)
    context.progress("Learning what wrong links look like", None)
    verdicts = verdicts[link_graph.is_target]
    ratios = _predict_ratios(table, links.p, kinds, verdicts, rng)

    noise = fit_noise_model(ratios[:, :-1], links.p, kinds)
    mixed = ratios[:, :-1] @ noise.weights
    relative_rates = compute_relative_rates(
        mixed >= noise.threshold,
        links.p,
        noise.weights[kinds] / np.bincount(kinds)[kinds],
        MIN_EXAMPLE_COUNT,
    )[:count]
    log_ratio, evidence = np.log(mixed[:count]), table[:count]
    if verdicts.any():
        # Confirmed errors take up to half of the mixture, as their number grows.
        error_count = np.count_nonzero(verdicts > 0)
        confirmed = ratios[:count, -1] * (error_count / (error_count + MIN_EXAMPLE_COUNT))
        log_ratio = np.log(mixed[:count] + confirmed)
        evidence = evidence.assign(
            confirmed_ratio=np.log1p(confirmed), **compute_label_features(targets, verdicts, rng)
        )
    adjusted = log_ratio + np.log(relative_rates)
    adjusted -= SIBLING_WEIGHT * _compute_sibling_error_odds(
        targets, noise.compute_posterior(adjusted)
    )
    link_counts = targets.predicate_counts[targets.p]
    # An unusual link of a rare predicate is as likely to be new as wrong.
    reliability = link_counts / (link_counts + MIN_EXAMPLE_COUNT)
    score = noise.precision * reliability * noise.compute_posterior(adjusted)
    return LinkScores(evidence, log_ratio, score, noise)


def _predict_ratios(
    table: pd.DataFrame, predicates: Ints, kinds: Ints, verdicts: Floats, rng: np.random.Generator
) -> Floats:
    """Return each row's likelihood ratio for each kind of negative sample, and for CONFIRMED.

    `table` has the target links, one for each of `verdicts`, and then one row for each of `kinds`.
    The graph's own errors are among the asserted links, so after the first epochs, training
    continues without the most suspect links.
    """
    classes = np.append(np.where(verdicts > 0, CONFIRMED, ASSERTED), kinds + 1)
    classifier = KindClassifier(table, predicates, classes, CONFIRMED + 1, rng)
    unlabelled = sample_at_most(rng, np.flatnonzero(verdicts == 0), 2 * MAX_SAMPLE_COUNT)
    weights = np.append(MIN_SUPPORT * np.abs(verdicts), np.ones(len(kinds)))
    weights[unlabelled] = 1
    classifier.fit(weights, np.ones(len(weights)), EPOCH_COUNTS[0])

    rows = np.flatnonzero(weights)
    ratios = np.zeros((len(classes), CONFIRMED), np.float32)
    ratios[rows] = classifier.predict_ratios(rows)
    noise = fit_noise_model(ratios[rows, :-1], predicates[rows], kinds)
    mixed = ratios[:, :-1] @ noise.weights
    suspects = np.argsort(-mixed[unlabelled])[: int(noise.rate * len(unlabelled))]
    weights[unlabelled[suspects]] = 0
    # Rows that are classified correctly with a wide margin contribute little, and are subsampled.
    total = ratios.mean(axis=1)
    errors = np.where(classes == ASSERTED, total, 1) / (1 + total)
    classifier.fit(weights, np.minimum(1, np.sqrt(2 * errors + RARE_FRACTION)), EPOCH_COUNTS[1])
    return classifier.predict_ratios(np.arange(len(classes)))


def _compute_sibling_error_odds(targets: LinkGraph, posterior: Floats) -> Floats:
    """Return the mean `posterior` of the other links with the same predicate and one endpoint.

    Where two values of a property both look wrong because of each other, only one usually is.
    """
    means = np.zeros(len(targets))
    for nodes in (targets.s, targets.o):
        groups = pd.factorize(targets.encode_pair(targets.p, nodes))[0]
        means += (np.bincount(groups, posterior)[groups] - posterior) / np.bincount(groups)[groups]
    return means
