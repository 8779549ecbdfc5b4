from dataclasses import replace

import pytest

from curation.services.rules import constraints, editing, lifecycle
from curation.services.verdicts import submission
from detectors import rules as library
from tests.curation.finding_lists import list_findings

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
PEOPLE = library.InstancesOf(EX("Person"))


def test_an_edit_is_previewed_with_the_exemptions_that_it_gets(reviewed, curator):
    row = reviewed.rules.get()
    rejected, imported, _ = list_findings(reviewed, rule=row.key)
    submission.submit_verdict(rejected, curator, "reject")
    row.imported = {"exceptions": [[imported.subject, imported.values]], "severity": "warning"}
    row.save()
    edit = replace(row.rule, minimum=1)
    effect = editing.preview_rule(reviewed, edit, row)
    saved = editing.save_rule(reviewed, curator, edit, row)
    assert effect.preview.flagged == 1
    assert effect.constraint.exceptions == constraints.get_rule_constraint(saved).exceptions


def test_an_edited_example_reaches_the_sentence(project, curator):
    rule = library.Pattern(PEOPLE, EX("phone"), "^[0-9-]+$", "555-0100")
    row = editing.save_rule(project, curator, rule)
    edited = editing.save_rule(project, curator, replace(rule, example="555-0199"), row)
    assert (edited, edited.state) == (row, "approved")
    assert "555-0199" in edited.sentence


def test_the_latest_edit_is_found_through_chains_and_cycles(project, curator):
    rules = [library.Count(PEOPLE, EX("phone"), maximum=count) for count in (1, 2, 3)]
    first = row = editing.save_rule(project, curator, rules[0])
    for rule in rules[1:]:
        row = editing.save_rule(project, curator, rule, row)
    assert lifecycle.find_latest_edits(project) == {rules[0].id: row, rules[1].id: row}
    editing.save_rule(project, curator, rules[0], row)
    assert lifecycle.find_latest_edits(project) == {rules[1].id: first, rules[2].id: first}
