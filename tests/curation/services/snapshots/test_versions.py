import pytest
from pyoxigraph import RdfFormat, Store

from curation.services.common import decisions, storage
from curation.services.findings import queries
from curation.services.runs import scheduling
from curation.services.snapshots import fixes, imports, versions
from curation.services.verdicts import submission
from detectors.errors import InputError
from detectors.io.reader import PARTIAL_TERMS_FILE
from tests.curation.exported_text import export_text

EX = "http://example.org/"
ANN, AGE = f"<{EX}ann>", f"<{EX}age>"
FAULTY = ':ann :age "240" ; :home [ :town "Pairs" ], [ :town "Rome" ] . :bob :age "31" .'

pytestmark = pytest.mark.usefixtures("plain_detector")


def find_subject(project, value):
    graph = storage.get_project_graph(project)
    return graph.get_terms(
        [graph.fetch_scalar("SELECT s FROM triples WHERE o = ?", [graph.id_of(value)])]
    )[0]


@pytest.fixture
def correct_value(project, admin):
    def correct_value(predicate, value, replacement):
        subject = find_subject(project, value)
        finding = queries.report_finding(
            project, admin, subject, predicate, value, replacement=replacement
        )
        return submission.submit_verdict(finding, admin, "accept", replacement=replacement)

    return correct_value


@pytest.fixture
def corrected(load, correct_value):
    project = load(FAULTY, run=False)
    correct_value(AGE, '"240"', '"24"')
    correct_value(f"<{EX}town>", '"Pairs"', '"Paris"')
    return project


@pytest.fixture
def apply(project, admin, work):
    def apply():
        job = versions.start_apply(project, admin)
        work()
        return job

    return apply


def test_applying_fixes_makes_the_next_snapshot_once(corrected, apply):
    node = find_subject(corrected, '"Pairs"')
    job = apply()
    versions.apply(job, print)
    snapshot = corrected.snapshots.first()
    assert (snapshot.number, snapshot.description) == (2, "2 fixes applied")
    assert find_subject(corrected, '"Paris"') == node
    assert (snapshot.changes["facts"], snapshot.changes["fixed"]) == ({"added": 2, "removed": 2}, 2)
    with pytest.raises(InputError, match="no fixes to apply"):
        apply()


def test_a_reimport_shows_what_is_fixed_and_what_came_back(corrected, load, apply):
    apply()
    changes = load(FAULTY.replace("240", "24") + ' :cy :age "9" .').snapshot.changes
    assert (changes["fixed"], changes["returned"], changes["remaining"]) == (0, 1, 0)
    assert changes["facts"]["added"] - changes["facts"]["removed"] == 1


def test_a_reimport_counts_the_new_findings(reviewed, load, people):
    assert load(people).snapshot.changes["new"] == 0
    assert load(people.replace(":age 27;", ":age 240;", 1)).snapshot.changes["new"] >= 1


def test_a_verdict_on_a_blank_node_carries_over(corrected, load):
    changes = load(FAULTY.replace("Rome", "Oslo").replace("240", "24")).snapshot.changes
    assert (changes["fixed"], changes["remaining"]) == (1, 1)
    pending = fixes.list_pending_changes(decisions.build_cleaned_graph(corrected))
    assert [change.added for change in pending] == ['"Paris"']


def test_pruning_loses_no_verdict_and_changes_no_export(corrected, correct_value, apply):
    first = corrected.snapshot
    with pytest.raises(InputError, match="current snapshot"):
        versions.prune_snapshot(first)
    apply()
    correct_value(AGE, '"24"', '"42"')
    apply()
    before = [export_text(corrected, name) for name in ("fixes", "graph", "verdicts")]
    versions.prune_snapshot(first)
    assert not first.directory.exists()
    assert [export_text(corrected, name) for name in ("fixes", "graph", "verdicts")] == before


def test_after_applying_the_exports_still_fit_the_source(corrected, correct_value, apply):
    apply()
    correct_value(AGE, '"24"', '"42"')
    source, cleaned = Store(), Store()
    source.load(f"@prefix : <{EX}> . {FAULTY}", RdfFormat.TURTLE)
    source.update(export_text(corrected, "fixes"))
    cleaned.load(export_text(corrected, "graph", "turtle"), RdfFormat.TURTLE)
    for store in (source, cleaned):
        values = sorted(quad.object.value for quad in store if str(quad.object)[0] == '"')
        assert values == ["31", "42", "Paris", "Rome"]


def test_the_command_refuses_a_partly_read_graph_without_partial(load, cli):
    load(':ann :age "24" ; :name unknown:prefix .', run=False)
    refused = cli("export", "sample", "graph")
    assert (refused.status, refused.out) == (2, "")
    assert "patch" in refused.err
    assert '"24"' in cli("export", "sample", "graph", "--partial").out


def test_a_file_with_identical_blank_nodes_does_not_differ_from_itself(load):
    siblings = ":a :part [ :size 1 ], [ :size 1 ] ."
    load(siblings)
    assert load(siblings).snapshot.changes["facts"] == {"added": 0, "removed": 0}
    third = load(siblings + " :a :part [ :size 1 ] .")
    assert third.snapshot.changes["facts"] == {"added": 2, "removed": 0}


def test_an_import_of_one_class_reports_no_error_of_another_as_fixed(corrected, load, tmp_path):
    (tmp_path / "page.nt").write_text(f'<{EX}bob> {AGE} "31" .\n')
    (tmp_path / PARTIAL_TERMS_FILE).write_text("")
    imports.import_files(corrected, [tmp_path / "page.nt", tmp_path / PARTIAL_TERMS_FILE])
    scheduling.run_synchronously(corrected)
    corrected.refresh_from_db()
    assert corrected.snapshot.changes["fixed"] == 0
    changes = load(FAULTY).snapshot.changes
    assert (changes["returned"], changes["remaining"]) == (0, 2)
