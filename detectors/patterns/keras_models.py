"""The networks of Elbattah and Ryan (5.3 and 5.4). Importing this module imports Keras."""

import os
from collections.abc import Callable

os.environ.setdefault("KERAS_BACKEND", "jax")

import keras
import numpy as np
from keras import layers

from detectors.numerics.arrays import Floats, Ints
from detectors.patterns.extraction import PATTERN_LENGTH

EMBEDDING_SIZE, FILTER_COUNT, LSTM_UNIT_COUNT = 32, 16, 100
EPOCH_COUNT, BATCH_SIZE = 10, 128
LEARNING_RATE = 0.005
PREDICTION_BATCH_SIZE = 8192


def _create_initializer(seed: int) -> keras.initializers.Initializer:
    # Keras's own seeding would also reseed Python's and NumPy's generators for the whole process.
    return keras.initializers.GlorotUniform(seed)


def _build_lstm_layer(return_sequences: bool) -> layers.Layer:
    recurrent = keras.initializers.Orthogonal(seed=2)
    return layers.LSTM(
        LSTM_UNIT_COUNT,
        kernel_initializer=_create_initializer(1),
        recurrent_initializer=recurrent,
        return_sequences=return_sequences,
        unroll=True,
    )


def _build_convolution_layers() -> list[layers.Layer]:
    return [
        layers.Conv1D(
            FILTER_COUNT,
            PATTERN_LENGTH,
            padding="same",
            activation="relu",
            kernel_initializer=_create_initializer(1),
        ),
        layers.Flatten(),
    ]


CLASSIFIERS: dict[str, Callable[[], list[layers.Layer]]] = {
    "convnet": _build_convolution_layers,
    "lstm": lambda: [_build_lstm_layer(return_sequences=False)],
}


class KerasModel:
    """A model that is compiled once. Each call of `fit` starts from the initial weights."""

    def __init__(
        self,
        vocabulary_size: int,
        sequence_length: int,
        hidden_layers: list[layers.Layer],
        output_count: int,
        loss: object,
    ) -> None:
        self.model = keras.Sequential(
            [
                keras.Input((sequence_length,), dtype="int32"),
                layers.Embedding(
                    vocabulary_size, EMBEDDING_SIZE, embeddings_initializer=_create_initializer(0)
                ),
                *hidden_layers,
                layers.Dense(output_count, kernel_initializer=_create_initializer(3)),
            ]
        )
        optimizer = keras.optimizers.Adam(LEARNING_RATE)
        self.model.compile(optimizer, loss)
        optimizer.build(self.model.trainable_variables)
        self._initial_values = [
            (variable_, variable_.numpy())
            for variable_ in (*self.model.variables, *optimizer.variables)
        ]

    def fit(self, inputs: Ints, targets: Ints, epochs: int, rng: np.random.Generator) -> None:
        for variable, value in self._initial_values:
            variable.assign(value)
        # All epochs as one pass of whole batches: each new shape would be compiled again.
        order = np.concatenate([rng.permutation(len(inputs)) for _ in range(epochs)])
        order = np.resize(order, -(-len(order) // BATCH_SIZE) * BATCH_SIZE)
        # JAX warns of 64-bit numbers, which it does not use.
        x, y = (array[order].astype(np.int32) for array in (inputs, targets))
        self.model.fit(x, y, BATCH_SIZE, shuffle=False, verbose=0)

    def predict_logits(self, inputs: Ints) -> Floats:
        padded = np.resize(
            inputs,
            (-(-len(inputs) // PREDICTION_BATCH_SIZE), PREDICTION_BATCH_SIZE, inputs.shape[1]),
        )
        return np.concatenate([self.model.predict_on_batch(batch) for batch in padded])[
            : len(inputs)
        ]


def build_classifier(name: str, vocabulary_size: int) -> KerasModel:
    """Return the model `name`, which predicts the log odds that a pattern is false."""
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    return KerasModel(vocabulary_size, PATTERN_LENGTH, CLASSIFIERS[name](), 1, loss)


def build_generator(vocabulary_size: int) -> KerasModel:
    """Return a model that predicts the logits of the second and the third token."""
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    return KerasModel(
        vocabulary_size, 2, [_build_lstm_layer(return_sequences=True)], vocabulary_size, loss
    )
