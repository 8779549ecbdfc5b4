from detectors.fixes.decisions import deduplicate_decisions
from tests.detectors.fixes.helpers import build_decision

FIRST = build_decision("<a:s>", "<a:p>", '"24"', '"42"')


def test_a_confirmation_keeps_a_decision_before_its_later_correction():
    correction = build_decision("<a:s>", "<a:p>", '"42"', '"43"')
    assert deduplicate_decisions([FIRST, correction, FIRST]) == [FIRST, correction]


def test_a_repetition_after_a_reversal_is_the_latest_decision():
    reversal = build_decision("<a:s>", "<a:p>", '"42"', '"24"')
    assert deduplicate_decisions([FIRST, reversal, FIRST]) == [reversal, FIRST]
