import io

import pytest

import detectors
from curation.services.common import decisions, storage
from curation.services.findings import labels, queries
from curation.services.rules import constraints
from curation.services.snapshots import fixes, versions
from curation.services.verdicts import submission
from detectors.graph.term_lookup import get_values
from tests.curation.exported_text import export_text

A, V = "<http://example.org/a>", "<http://example.org/v>"
LINK = "<http://example.org/b>"


@pytest.fixture
def decide(project, admin, work, monkeypatch):
    """Return a function that reports a change of a value of `:a :v`, and applies the fixes."""
    monkeypatch.setattr("curation.services.runs.scheduling.start_run", lambda *_, **__: None)

    def report_and_apply(removed=None, added=None):
        if removed:
            queries.report_finding(project, admin, A, V, removed, replacement=added)
        elif added:
            queries.report_finding(project, admin, A, V, added, kind="missing")
        versions.start_apply(project, admin)
        work()
        return get_values(storage.get_project_graph(project), [(A, V)])[A, V]

    return report_and_apply


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([('"24"', '"42"'), ('"42"', '"24"')], ['"24"', LINK]),
        ([(None, '"7"'), ('"7"', '"8"')], ['"24"', '"8"', LINK]),
        ([(LINK, None), (None, LINK)], ['"24"', LINK]),
    ],
)
def test_snapshot_export_and_shapes_follow_the_latest_decision(load, decide, changes, expected):
    project = load(':a :v "24", :b .', run=False)
    assert [decide(*change) for change in changes][-1] == expected
    assert not decisions.build_cleaned_graph(project).pending_edits
    assert [label.object for label in labels.list_labels(project)] == [changes[1][0] or LINK]
    graph, shapes = (export_text(project, name) for name in ("graph", "shapes"))
    assert [line.split()[2] for line in graph.splitlines()] == expected
    assert detectors.validate(io.StringIO(graph), io.StringIO(shapes)).conforms


def test_undoing_a_fix_to_an_existing_value_restores_both_values(load, decide, admin):
    project = load(':a :v "1", "2" .', run=False)
    assert decide('"1"', '"2"') == ['"2"']
    submission.undo_verdict(project.verdicts.get(), admin)
    [inverse] = fixes.list_inverse_changes(project, decisions.build_cleaned_graph(project))
    assert (inverse.removed, inverse.added) == (None, '"1"')
    assert decide() == ['"1"', '"2"']
    assert project.snapshot.description == "1 fix taken back"
    assert fixes.list_inverse_changes(project, decisions.build_cleaned_graph(project)) == []


def test_a_picked_value_resolves_another_finding_and_raises_no_new_one(load, admin):
    project = load(':a :v "1", "2" .', run=False)
    awaiting = queries.report_finding(project, admin, A, V, '"1"')
    too_many = queries.report_finding(project, admin, A, V)
    assert set(fixes.filter_awaiting_replacement(project)) == {awaiting, too_many}
    submission.submit_verdict(too_many, admin, "accept", value='"1"')
    assert not fixes.filter_awaiting_replacement(project).exists()
    submission.submit_verdict(too_many, admin, "accept", value='"2"')
    assert [item.rule.value for item in constraints.list_run_constraints(project)] == ['"1"']
