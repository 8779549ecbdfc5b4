"""False patterns, and classifiers that score only the patterns that they did not train on."""

import hashlib
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np

from detectors.filesystem import write_atomically
from detectors.numerics.arrays import Floats, Ints
from detectors.patterns import keras_models
from detectors.patterns.extraction import PATTERN_LENGTH, TypePatterns
from detectors.thresholds import MIN_EXAMPLE_COUNT

# The more accurate of the two in cross-validation (benchmarks/patterns.py), and the faster.
DEFAULT_CLASSIFIER = "convnet"
FOLD_COUNT = 2
# True patterns in a training sample. There are about as many false ones.
MAX_EXAMPLE_COUNT = 24_000
DRAWS_PER_PATTERN = 4
GENERATOR_EPOCH_COUNT = 3
# At a low temperature, the generator mostly produces patterns that are true but absent.
TEMPERATURE = 3.0


def sample_patterns(patterns: TypePatterns, count: int, rng: np.random.Generator) -> Ints:
    """Sample `count` pattern indices by support, so that one wrong link has little weight."""
    link_counts = patterns.support + MIN_EXAMPLE_COUNT * patterns.verified_counts
    weights = np.minimum(link_counts, np.sqrt(link_counts * MIN_EXAMPLE_COUNT))
    return np.asarray(rng.choice(len(weights), count, p=weights / weights.sum()))


def generate_false_patterns(
    patterns: TypePatterns,
    examples: Ints,
    count: int,
    rng: np.random.Generator,
    temperature: float = TEMPERATURE,
) -> Ints:
    """Generate `count` patterns with an LSTM, and return those not in the graph (section 4.2)."""
    model = keras_models.build_generator(patterns.vocabulary_size)
    model.fit(examples[:, :2], examples[:, 1:], GENERATOR_EPOCH_COUNT, rng)
    generated = np.zeros((count, PATTERN_LENGTH), np.int32)
    generated[:, 0] = rng.choice(examples[:, 0], count)
    token_ranges = (slice(patterns.class_count, None), slice(0, patterns.class_count))
    for start in range(0, count, keras_models.PREDICTION_BATCH_SIZE):
        batch = generated[start : start + keras_models.PREDICTION_BATCH_SIZE]
        for step, tokens in enumerate(token_ranges):
            logits = model.predict_logits(batch[:, :2])[:, step, tokens] / temperature
            odds = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
            thresholds = odds[:, -1:] * rng.random((len(batch), 1))
            batch[:, step + 1] = tokens.start + (odds < thresholds).sum(axis=1)
    return np.asarray(generated[patterns.is_unseen(generated)])


def corrupt_patterns(examples: Ints, rng: np.random.Generator) -> Ints:
    """Return `examples`, each with one token replaced by that of another."""
    generated, token_index = examples.copy(), rng.integers(PATTERN_LENGTH, size=len(examples))
    generated[np.arange(len(generated)), token_index] = examples[
        rng.permutation(len(generated)), token_index
    ]
    return generated


def predict_held_out_odds(
    patterns: TypePatterns, directory: Path | None, name: str = DEFAULT_CLASSIFIER
) -> Floats:
    """Return the log odds that each pattern is false, reusing valid weights in `directory`."""
    rng = np.random.default_rng(0)
    fold = rng.integers(FOLD_COUNT, size=len(patterns.tokens))
    model = keras_models.build_classifier(name, patterns.vocabulary_size)
    paths = _get_weight_paths(patterns, directory, name)
    is_cached = bool(paths) and all(path.exists() for path in paths)
    training_sets = _iter_training_sets(patterns, fold, rng)
    odds = np.zeros(len(fold), np.float32)
    for fold_index in range(FOLD_COUNT):
        if is_cached:
            model.model.load_weights(paths[fold_index])
        else:
            model.fit(*next(training_sets), keras_models.EPOCH_COUNT, rng)
            if paths:
                with write_atomically(paths[fold_index]) as temporary_path:
                    model.model.save_weights(temporary_path)
        odds[fold == fold_index] = model.predict_logits(patterns.tokens[fold == fold_index])[:, 0]
    return odds


def _iter_training_sets(
    patterns: TypePatterns, fold: Ints, rng: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Yield each fold's training patterns, true and false, with a label of 1 for the false."""
    sampled = sample_patterns(patterns, min(MAX_EXAMPLE_COUNT, DRAWS_PER_PATTERN * len(fold)), rng)
    generated = generate_false_patterns(
        patterns, patterns.tokens[sampled], len(sampled) // DRAWS_PER_PATTERN, rng
    )
    for fold_index in range(FOLD_COUNT):
        positive = patterns.tokens[sampled[fold[sampled] != fold_index]]
        corrupted = corrupt_patterns(positive, rng)
        refuted = patterns.tokens[(patterns.support == 0) & (fold != fold_index)]
        # A token that occurs only in false patterns would make every pattern with it look false.
        is_in_vocabulary = np.isin(generated, positive).all(axis=1)
        negative = np.vstack(
            [generated[is_in_vocabulary], corrupted[patterns.is_unseen(corrupted)], refuted]
        )
        yield np.vstack([positive, negative]), np.repeat([0, 1], [len(positive), len(negative)])


def _get_weight_paths(patterns: TypePatterns, directory: Path | None, name: str) -> list[Path]:
    """Return a path for each fold, named by a hash of all the inputs of training."""
    digest = hashlib.sha256(f"{patterns.vocabulary_size} {version('keras')}".encode())
    for batch in (patterns.tokens, patterns.support, patterns.verified_counts):
        digest.update(batch.tobytes())
    stem = f"{name}-{digest.hexdigest()[:16]}"
    return (
        [directory / f"{stem}-{fold_index}.weights.h5" for fold_index in range(FOLD_COUNT)]
        if directory
        else []
    )
