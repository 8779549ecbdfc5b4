from curation.services import history
from curation.services.bulk import decisions
from curation.services.verdicts import submission


def test_the_history_lists_a_group_decision_once(project, make_finding, rater, curator):
    submission.undo_verdict(submission.submit_verdict(make_finding(), rater, "reject"), rater)
    keys = [make_finding().key for _ in range(3)]
    decisions.decide_findings(project, curator, keys, "accept", title="Ages")
    assert [(event.username, event.description) for event in history.list_events(project)] == [
        ("curator", "accepted a group of 3: Ages"),
        ("rater", "took back their answer on"),
        ("rater", "rejected"),
    ]
    [event] = history.list_events(project, limit=1, offset=2)
    assert event.description == "rejected"
