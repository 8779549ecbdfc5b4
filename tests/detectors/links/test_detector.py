import random

import pandas as pd
import pytest

from detectors import links
from detectors.base import Context
from detectors.links.link_graph import read_link_graph

rng = random.Random(1)
WRONG_FRIENDS = [
    f"person{source}_{rng.randrange(20)} friend person{target}_{rng.randrange(20)}"
    for source, target in (rng.sample(range(12), 2) for _ in range(40))
]
MISTYPED = "person3_9 employer town7"


@pytest.fixture(scope="module")
def noisy(load_graph, towns):
    injected = "".join(":{} :{} :{} .".format(*fact.split()) for fact in [*WRONG_FRIENDS, MISTYPED])
    graph = load_graph(towns + injected)
    return graph, links.DETECTOR.run(graph, Context())


def test_a_clean_graph_has_no_likely_findings(find_likely, towns):
    assert find_likely(towns).empty


def test_injected_links_rank_first_and_only_they_are_likely(noisy, index_by_fact):
    graph, detection = noisy
    scores, injected = index_by_fact(graph, detection.evidence)["score"], {*WRONG_FRIENDS, MISTYPED}
    assert scores.index[: len(injected)].isin(injected).mean() >= 0.9
    assert scores.index[scores >= 0.5].isin(injected).all()
    assert (scores >= 0.5).sum() >= len(injected) / 3


def test_reasons_name_the_evidence(noisy, index_by_fact):
    graph, detection = noisy
    messages = index_by_fact(graph, detection.reasons.query("check == 'unsupported'"))["message"]
    assert "Of the 12 towns, none but town7 is the “employer” of anything." in messages[MISTYPED]
    assert messages.str.contains("have nothing in common").sum() >= 20


def test_every_link_has_evidence_and_the_top_has_few_ties(noisy):
    graph, detection = noisy
    assert len(detection.evidence) == len(read_link_graph(graph))
    assert detection.evidence.notna().all(axis=None)
    assert detection.evidence["score"].nlargest(200).nunique() >= 190


def test_two_runs_agree(noisy):
    graph, detection = noisy
    pd.testing.assert_frame_equal(links.DETECTOR.run(graph, Context()).evidence, detection.evidence)


def test_verdicts_raise_the_links_that_resemble_those_wrong_weight(noisy):
    graph, detection = noisy
    seats = detection.evidence[detection.evidence["p"] == graph.id_of("<http://example.org/seat>")]
    labelled, unlabelled = seats[["s", "p", "o"]][::2], seats.index[1::2]
    labels = labelled.assign(kind="wrong", claim="", accepted=True, weight=1.0)
    retrained = links.DETECTOR.run(graph, Context(labels)).evidence.loc[unlabelled]
    assert retrained["log_ratio"].median() > seats.loc[unlabelled, "log_ratio"].median() + 2
    assert retrained["object_role_wrong_weight"].mean() >= 1


@pytest.mark.parametrize(
    "turtle",
    [
        "".join(f":hub :has :n{n} ." for n in range(400)),
        "".join(f":n{n} :is :n{n} ." for n in range(400)),
        "".join(f":n{n // 30} :knows :n{n % 30} ." for n in range(900)),
        "".join(f":a{n} :p{n} [] ." for n in range(400)),
    ],
    ids=["star", "only loops", "complete", "a predicate each"],
)
def test_degenerate_graphs_have_no_likely_findings(find_likely, turtle):
    assert find_likely(turtle).empty


@pytest.mark.parametrize("turtle", [':a :name "A" .', ":a :knows :b ."])
def test_a_graph_too_small_to_train_on_gets_a_note(load_graph, turtle):
    detection = links.DETECTOR.run(load_graph(turtle), Context())
    assert detection.reasons.empty
    assert "links" in detection.notes[0]
