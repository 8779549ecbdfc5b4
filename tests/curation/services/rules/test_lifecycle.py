"""The five steps from a verdict to a constraint, a rule, an exception and the next run."""

import pytest

from curation.services.common import storage
from curation.services.review import queue
from curation.services.rules import constraints, lifecycle
from curation.services.runs import scheduling
from curation.services.verdicts import submission
from detectors.graph.property_paths import Step, encode_path
from detectors.rules import BannedValue, Count, Exemption, InstancesOf, Resource
from tests.curation.finding_lists import list_findings

pytestmark = pytest.mark.usefixtures("plain_detector")

PHONE = "<http://example.org/phone>"
ONE_PHONE = Count(InstancesOf("<http://example.org/Person>"), PHONE, maximum=1)


def list_likely_findings(project, predicate=PHONE):
    return list_findings(project, status="open", predicate=predicate, min_score=0.5)


def get_rule_state(row):
    lifecycle.refresh_rule_states(row.project)
    row.refresh_from_db()
    return row.state


@pytest.fixture
def phones(reviewed):
    found = list_likely_findings(reviewed)
    assert len(found) == 3
    return found


def test_an_accepted_finding_is_a_resource_constraint_until_it_is_undone(reviewed, phones, rater):
    [age] = list_likely_findings(reviewed, "<http://example.org/age>")
    verdict = submission.submit_verdict(age, rater, "accept")
    submission.submit_verdict(phones[0], rater, "accept")
    assert {constraint.rule for constraint in constraints.list_resource_constraints(reviewed)} == {
        BannedValue(Resource(age.subject), age.predicate, age.object),
        Count(Resource(phones[0].subject), PHONE, maximum=1),
    }
    submission.undo_verdict(verdict, rater)
    assert len(constraints.list_enforced_constraints(reviewed)) == 1


def test_a_rule_is_a_warning_once_all_its_violations_are_accepted(reviewed, phones, rater, curator):
    row = phones[0].rule
    verdicts = [submission.submit_verdict(finding, rater, "accept") for finding in phones[:2]]
    assert get_rule_state(row) == "proposed"
    verdicts.append(submission.submit_verdict(phones[2], rater, "accept"))
    assert [(item, c.severity) for item, c in constraints.list_general_constraints(reviewed)] == [
        (row, "warning")
    ]
    assert set(lifecycle.get_supporting_verdicts(row)) == set(verdicts)
    submission.undo_verdict(verdicts[0], rater)
    assert get_rule_state(row) == "proposed"
    lifecycle.record_rule_decision(row, curator, "approve")
    assert constraints.get_rule_constraint(row).severity == "violation"


def test_a_reimported_error_is_reported_as_a_violation(load, people, phones, rater):
    for finding in phones:
        submission.submit_verdict(finding, rater, "accept")
    project = load(people + ':person9 :phone "555-0209" .')
    [new] = list_likely_findings(project)
    assert (new.subject, "rules" in new.detectors) == ("<http://example.org/person9>", True)
    assert get_rule_state(new.rule) == "active"


def test_a_rejected_finding_is_an_exception_for_those_values_only(
    load, people, reviewed, phones, rater, curator
):
    fine = phones[0]
    submission.submit_verdict(fine, rater, "reject")
    row = lifecycle.create_approved_rule(reviewed, curator, ONE_PHONE)
    assert constraints.get_rule_constraint(row).exceptions == (
        Exemption(fine.subject, tuple(fine.values)),
    )
    scheduling.run_synchronously(reviewed)
    [reported] = storage.get_project_results(reviewed).iter_rows(ids=[fine.key])
    assert "rules" in reported["detectors"], "the ranker learns from the rejected violation"
    assert fine.subject not in {item.subject for item in list_likely_findings(reviewed)}
    project = load(people + f'{fine.subject} :phone "555-0399" .')
    assert fine.subject in {item.subject for item in list_likely_findings(project)}


def test_rejections_retire_a_rule_and_its_findings_never_return(reviewed, phones, rater, member):
    for finding in phones:
        submission.submit_verdict(finding, rater, "reject")
    assert get_rule_state(phones[0].rule) == "retired"
    scheduling.run_synchronously(reviewed)
    assert queue.reserve_next_finding(reviewed, member("other"), predicate=PHONE) is None


def test_an_edit_retires_the_old_rule_and_reopening_leaves_it_to_the_verdicts(phones, curator):
    old = phones[0].rule
    new = lifecycle.create_approved_rule(
        old.project, curator, Count(ONE_PHONE.target, PHONE, maximum=2), old
    )
    old.refresh_from_db()
    assert (old.state, new.state, new.violation_count, new.replaces) == (
        "retired",
        "approved",
        0,
        old,
    )
    lifecycle.record_rule_decision(old, curator, "reopen")
    assert old.state == "proposed"


def test_random_samples_activate_a_rule_with_unreviewed_violations(load, rater):
    described = [f':p{n} a :Person; :phone "555-1{n:03}" .' for n in range(400)]
    project = load("\n".join(described + [f':p{n} :phone "555-2{n:03}" .' for n in range(16)]))
    for finding in list_likely_findings(project)[:4]:
        submission.submit_verdict(finding, rater, "accept")
    row = finding.rule
    assert get_rule_state(row) == "proposed"
    for _ in range(queue.CARDS_PER_RULE_SAMPLE + 1):
        card = queue.reserve_next_finding(project, rater)
        submission.submit_verdict(card, rater, "accept" if card.rule == row else "reject")
    assert (get_rule_state(row), row.sampled_count) == ("active", 2)
    assert list_likely_findings(project)


def test_a_rejected_finding_on_a_dependent_node_exempts_its_owner_from_a_path_rule():
    path = encode_path([Step("<a:size>"), Step("<a:value>")])
    rule = Count(InstancesOf("<a:Vase>"), path, 1, 1)
    too_many = constraints.build_exemption(rule, "_:n", "<a:value>", None, ['"1"', '"2"'], "<a:v>")
    assert too_many == Exemption("<a:v>", ('"1"', '"2"'))
    no_node = constraints.build_exemption(rule, "<a:v>", "<a:size>", None, ["_:other"], None)
    assert no_node == Exemption("<a:v>")
