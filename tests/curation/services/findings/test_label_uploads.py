import pytest

from curation.models import Project
from curation.services import history
from curation.services.findings import label_uploads, queries
from curation.services.snapshots import fixes, imports
from curation.services.verdicts import submission
from detectors.errors import InputError
from tests.curation.exported_text import export_text
from tests.curation.finding_lists import list_findings

EX = "<http://example.org/{}>".format
GRAPH = """
    :ann :age 240 ; :phone "1", "2" ; :note "x" ; :knows :bob .
    :bob :age 31 ; :capital :a, :b, :c ; :home [ :town "Pairs" ], [ :town "Rome" ] .
"""
TABLE = (
    "\ufeffSubject;Predicate;Object;Label;Replacement;Rater;Time\r\n"
    "http://example.org/ann;http://example.org/age;240;Wrong;24;=Ann;2020-01-02T03:04:05Z\r\n"
    "http://example.org/ann;http://example.org/phone;;right;;;\r\n"
    "http://example.org/bob;http://example.org/age;31;wrong;;;2999-01-01T00:00:00Z\r\n"
    "http://example.org/bob;http://example.org/email;;missing;;;\r\n"
).encode()


@pytest.fixture
def imported(load):
    return load(GRAPH, run=False)


def list_added_values(project):
    return [change.added.split('"')[1] for change in fixes.list_effective_changes(project)]


def test_a_spreadsheet_of_labels_settles_findings(imported, admin):
    upload = label_uploads.import_label_table(imported, admin, TABLE)
    assert (upload.verdict_count, upload.unused_rows) == (4, [])
    statuses = imported.findings.values_list("status", flat=True)
    assert sorted(statuses) == ["accepted"] * 3 + ["rejected"]
    assert list_added_values(imported) == ["24"]
    assert imported.verdicts.latest("created_at").created_at == upload.created_at
    assert "\t'=Ann\t2020-01-02T03:04:05" in export_text(imported, "verdicts")


def test_a_table_does_not_overturn_what_people_settled_here(imported, admin, rater):
    finding = queries.report_finding(imported, rater, EX("ann"), EX("phone"))
    upload = label_uploads.import_label_table(imported, admin, TABLE)
    assert upload.unused_rows == [[3, "People have already settled this finding in the project."]]
    assert queries.get_finding(imported, finding.key).status == "accepted"


def test_a_malformed_table_stores_nothing(imported, admin):
    with pytest.raises(InputError, match="line 3"):
        label_uploads.import_label_table(imported, admin, TABLE.replace(b"right", b"maybe"))
    assert not (imported.verdicts.exists() or imported.label_uploads.exists())


def test_taking_an_upload_back_restores_what_it_replaced(imported, admin):
    first = label_uploads.import_label_table(imported, admin, TABLE)
    second = label_uploads.import_label_table(imported, admin, TABLE.replace(b";24;", b";42;"))
    assert list_added_values(imported) == ["42"]
    label_uploads.undo_upload(second, admin)
    assert list_added_values(imported) == ["24"]
    with pytest.raises(InputError, match="already taken back"):
        label_uploads.undo_upload(second, admin)

    third = label_uploads.import_label_table(imported, admin, TABLE)
    for upload in (first, third):
        label_uploads.undo_upload(upload, admin)
    assert list_findings(imported) == []
    assert history.list_events(imported)[0].description == "took back a table of 4 labels"


@pytest.mark.parametrize("format", ["tsv", "csv"])
def test_exported_verdicts_give_another_project_the_same_fixes(imported, admin, tmp_path, format):
    def report(subject, predicate, *value, **choices):
        return queries.report_finding(imported, admin, subject, EX(predicate), *value, **choices)

    report(EX("ann"), "note", '"x"', remove=True)
    report(EX("ann"), "knows", EX("bob"))
    report(EX("ann"), "email", kind="missing", replacement='"a@b"')
    submission.submit_verdict(report(EX("bob"), "capital"), admin, "accept", value=EX("b"))
    phones = report(EX("ann"), "phone")
    submission.submit_verdict(phones, admin, "accept", value='"2"', replacement='"3"')
    [node] = [
        line.split()[0] for line in export_text(imported, "graph").splitlines() if "Pairs" in line
    ]
    report(node, "town", '"Pairs"', replacement='"Paris"')
    table = export_text(imported, "verdicts", format)

    copy = Project.objects.create(slug="copy", name="Copy")
    imports.import_files(copy, [tmp_path / "graph.ttl"])
    assert label_uploads.import_label_table(copy, admin, table.encode()).unused_rows == []
    for name in ("graph", "fixes"):
        assert export_text(copy, name) == export_text(imported, name)
    assert export_text(copy, "verdicts", format) == table
