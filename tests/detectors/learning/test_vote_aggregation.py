import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.votes import compute_accuracies
from detectors.learning.vote_aggregation import PRIOR_RELIABILITY, aggregate_votes

VOTES = st.lists(st.tuples(st.integers(0, 8), st.sampled_from("abcd"), st.booleans()))


def simulate_votes(hit_rates, item_count=300):
    generator = random.Random(0)
    truth = {item: generator.random() < 0.4 for item in range(item_count)}
    votes = [
        (item, rater, answer == (generator.random() < rate))
        for item, answer in truth.items()
        for rater, rate in hit_rates.items()
    ]
    return truth, votes


def test_a_new_raters_single_vote_decides_and_says_nothing_of_the_rater():
    consensus = aggregate_votes([(item, "ann", item > 0) for item in range(200)])
    assert not consensus.is_accepted(0)
    assert consensus.get_confidence(0) == pytest.approx(PRIOR_RELIABILITY)
    assert consensus.reliability["ann"] == pytest.approx(PRIOR_RELIABILITY)


def test_two_new_raters_who_disagree_leave_the_item_undecided():
    consensus = aggregate_votes([(1, "ann", True), (1, "bob", False)])
    assert consensus.probability[1] == pytest.approx(0.5)


def test_test_questions_decide_between_two_raters():
    known = {item: item % 2 == 0 for item in range(10)}
    votes = [(item, "ann", answer) for item, answer in known.items()]
    votes += [(item, "bob", True) for item in known]
    consensus = aggregate_votes([*votes, ("new", "ann", False), ("new", "bob", True)], known)
    assert not consensus.is_accepted("new")
    assert consensus.reliability["ann"] > 0.9 > 0.7 > consensus.reliability["bob"]


def test_two_careful_raters_outweigh_three_who_guess():
    truth, votes = simulate_votes({"a": 0.97, "b": 0.95, "x": 0.5, "y": 0.5, "z": 0.55})
    consensus = aggregate_votes(votes)
    assert sum(consensus.is_accepted(item) == truth[item] for item in truth) > 0.93 * len(truth)
    assert consensus.reliability["x"] == pytest.approx(0.5, abs=0.08)


@given(VOTES)
def test_a_unanimous_answer_wins(votes):
    consensus = aggregate_votes(votes)
    latest_votes = {(item, rater): vote for item, rater, vote in votes}
    for item in consensus.probability:
        cast = {vote for (other, _), vote in latest_votes.items() if other == item}
        assert consensus.is_accepted(item) in cast


@given(VOTES)
def test_neither_answer_is_favoured(votes):
    mirrored = aggregate_votes([(item, rater, not vote) for item, rater, vote in votes])
    for item, probability in aggregate_votes(votes).probability.items():
        assert mirrored.probability[item] == pytest.approx(1 - probability, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "minimum"), [("rte", 0.925), ("bluebird", 0.88), ("product", 0.935), ("dbpedia", 0)]
)
def test_real_votes_are_weighed_better_than_by_majority(data, name, minimum):
    majority, weighted = compute_accuracies(data / "votes" / name)
    assert weighted >= max(majority, minimum)
