import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from detectors import patterns
from detectors.base import Context
from detectors.patterns.classes import read_class_membership
from detectors.patterns.extraction import extract_patterns

NO_LABELS = Context().labels
REVERSED = ":place3_0 :visits :walker5_0 ."


def build_walks():
    """Sample data: sixteen classes of walkers visit sixteen classes of places, which host them."""
    rng, lines = random.Random(0), []
    for class_index in range(16):
        for n in range(8):
            lines.append(
                f":walker{class_index}_{n} a :Walker{class_index} ."
                f":place{class_index}_{n} a :Place{class_index} ."
            )
            for _ in range(12):
                other = f"{rng.randrange(16)}_{rng.randrange(8)}"
                lines.append(
                    f":walker{class_index}_{n} :visits :place{other} ; :knows :walker{other} ."
                )
                lines.append(f":place{class_index}_{n} :hosts :walker{other} .")
    return "\n".join(lines)


def read_patterns(graph, labels=NO_LABELS):
    return extract_patterns(graph, read_class_membership(graph, labels), labels)


@pytest.fixture(scope="module")
def trained(load_graph, tmp_path_factory):
    graph, context = (
        load_graph(build_walks() + REVERSED),
        Context(model_directory=tmp_path_factory.mktemp("models")),
    )
    return graph, context, patterns.DETECTOR.run(graph, context)


def test_the_one_existing_link_with_a_false_pattern_is_flagged(trained):
    graph, _, detection = trained
    [reason] = detection.reasons.query("check == 'type-pattern'").itertuples()
    assert graph.get_display_names([reason.s, reason.o]) == ["place3 0", "walker5 0"]
    assert reason.message.startswith("No other Place3 has a Walker5 as its “visits”")


def test_stored_weights_give_the_same_evidence_without_training(trained, monkeypatch):
    graph, context, detection = trained
    monkeypatch.delattr("detectors.patterns.keras_models.KerasModel.fit")
    pd.testing.assert_frame_equal(
        patterns.DETECTOR.run(graph, context).evidence, detection.evidence
    )


def test_training_is_seeded_without_changing_global_generators(trained):
    graph, _, detection = trained
    numpy_state = np.random.get_state()[1].copy()
    second_detection = patterns.DETECTOR.run(graph, Context())
    pd.testing.assert_frame_equal(second_detection.evidence, detection.evidence)
    assert (np.random.get_state()[1] == numpy_state).all()


def test_the_lstm_classifier_also_ranks_the_false_pattern_first(trained):
    from detectors.patterns.training import predict_held_out_odds

    extracted = read_patterns(trained[0])
    top_links = extracted.occurrences[
        extracted.occurrences["pattern"] == predict_held_out_odds(extracted, None, "lstm").argmax()
    ]
    assert trained[0].get_display_names(top_links["s"]) == ["place3 0"]


def test_only_the_most_specific_types_make_patterns(load_graph):
    graph = load_graph(
        "".join(f":a{n} a :Thing, :Film ; :by :b{n} . :b{n} a :Thing, :Person ." for n in range(10))
    )
    extracted, classes = read_patterns(graph), read_class_membership(graph, NO_LABELS)
    [[subject, _, object_]] = extracted.tokens
    assert graph.get_display_names(classes.ids[[subject, object_]]) == ["Film", "Person"]
    assert extracted.support.tolist() == [10]


def test_verdicts_change_a_patterns_support(load_graph):
    graph = load_graph("".join(f":a{n} a :Film ; :by :a{n + 1} ." for n in range(11)))
    labelled = read_patterns(graph).occurrences[["s", "p", "o"]].head(3)
    labels = labelled.assign(kind="wrong", claim="", accepted=[True, True, False], weight=1.0)
    extracted = read_patterns(graph, labels)
    assert (extracted.support.tolist(), extracted.verified_counts.tolist()) == ([8], [1])


def test_a_small_graph_is_skipped_with_a_reason_and_without_keras(load_graph):
    graph = load_graph("".join(f":a{n} a :Film ; :by :a{n + 1} ." for n in range(11)))
    program = (
        "import sys; from detectors import patterns, base; from detectors.graph import store;"
        "print(patterns.DETECTOR.run(store.Graph(sys.argv[1]), base.Context()).notes);"
        "assert 'keras' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", program, graph.directory], text=True)
    assert "the graph has 1." in output
