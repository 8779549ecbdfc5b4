from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.learning.active_learning.query_strategy import AUDIT_INTERVAL, QueryStrategy


def build_strategy(families, mean=1.0, **overrides):
    """Return a strategy whose findings, such as "a0", are correlated within their letter."""
    count = len(families)
    codes = np.array([ord(family) for family in families])
    fields = {
        "pool_ids": np.array([f"{family}{index}" for index, family in enumerate(families)]),
        "mean": np.full(count, mean),
        "covariance": (2 * (codes[:, None] == codes) + np.eye(count)).astype(np.float32),
        "weights": np.ones(count),
        "families": codes,
        "family_verdict_counts": np.zeros(count, dtype=int),
        "predicates": codes,
        "predicate_verdict_counts": np.zeros(count, dtype=int),
        "resources": np.arange(count),
        "resource_verdict_counts": np.zeros(count, dtype=int),
        "is_category": np.zeros(count, dtype=bool),
        "audit_ids": np.array(["audit0", "audit1"]),
        "answered_audit_count": 0,
        "verdict_count": 0,
    }
    return QueryStrategy(**fields | overrides)


def test_the_question_that_informs_most_findings_comes_first():
    assert build_strategy("abbbbb").rank_questions({})[0].startswith("b")
    weighted = build_strategy("abbbbb", weights=np.array([100.0, 1, 1, 1, 1, 1]))
    assert weighted.rank_questions({})[0] == "a0"


def test_consecutive_questions_come_from_different_families():
    first, second, *_ = build_strategy("aaaabbbb").rank_questions({})
    assert first[0] != second[0]


def test_a_rejection_lowers_the_scores_of_its_family_only():
    strategy = build_strategy("aabb")
    before, _ = strategy.compute_gains({})
    after, _ = strategy.compute_gains({"a0": False})
    assert after[1] < before[1] - 0.15
    assert np.allclose(after[2:], before[2:])


def test_an_audit_fact_is_asked_once_in_each_interval():
    strategy = build_strategy("ab", answered_audit_count=1)
    first_questions = [
        replace(strategy, verdict_count=count).rank_questions({})[0]
        for count in range(AUDIT_INTERVAL)
    ]
    assert first_questions == ["a0"] * (AUDIT_INTERVAL - 1) + ["audit1"]


def test_a_property_that_the_rater_cannot_judge_loses_priority():
    strategy = build_strategy("aaabbbcc", predicates=np.array([0] * 6 + [1] * 2))
    assert strategy.rank_questions({}, skip=["a0", "a1"])[0] != "c6"
    assert strategy.rank_questions({}, unsure_ids=["a0", "a1"])[0] == "c6"


def test_a_resource_with_earlier_verdicts_comes_last():
    strategy = build_strategy("abc", resource_verdict_counts=np.array([2, 1, 0]))
    assert strategy.rank_questions({}) == ["c2", "b1", "a0"]


def test_review_stops_when_every_finding_is_improbable():
    assert build_strategy("aabb").should_continue({})
    assert not build_strategy("aabb", mean=-6.0).should_continue({})


@given(st.dictionaries(st.integers(0, 7), st.booleans()), st.sets(st.integers(0, 7)))
def test_every_open_finding_is_ranked_exactly_once(answers, skipped):
    strategy = build_strategy("aaabbbcd")
    ids = strategy.pool_ids.tolist()
    ranked = strategy.rank_questions(
        {ids[index]: answer for index, answer in answers.items()}, [ids[i] for i in skipped]
    )
    assert sorted(ranked) == [ids[i] for i in range(8) if i not in answers and i not in skipped]


def test_a_file_with_the_released_keys_loads_and_is_saved_again(tmp_path):
    np.savez(
        tmp_path / "released.npz",
        keys=np.array(["a0", "b1"]),
        mean=np.ones(2),
        covariance=np.eye(2, dtype=np.float32),
        weights=np.ones(2),
        families=np.arange(2),
        earlier=np.array([8, 0]),
        resources=np.arange(2),
        is_category=np.zeros(2, dtype=bool),
        spots=np.array(["audit0", "audit1"]),
        spots_done=1,
        taught=AUDIT_INTERVAL - 1,
    )
    QueryStrategy.load(tmp_path / "released.npz").save(tmp_path / "saved.npz")
    assert QueryStrategy.load(tmp_path / "saved.npz").rank_questions({}) == ["audit1", "b1", "a0"]
