import pyshacl
import pytest
import rdflib

from curation.models import Project
from curation.services.findings import queries
from curation.services.rules import lifecycle
from curation.services.rules import shacl_import as shapes_files
from curation.services.snapshots import imports
from curation.services.verdicts import submission
from detectors import rules as library
from tests.curation.exported_text import export_text

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
ONE_PHONE = library.Count(library.InstancesOf(EX("Person")), EX("phone"), maximum=1)


def export_shapes(project):
    return export_text(project, "shapes").encode()


def list_focus_nodes(project, data):
    _, report, _ = pyshacl.validate(
        str(data), shacl_graph=export_shapes(project), shacl_graph_format="turtle", meta_shacl=True
    )
    focus = report.objects(None, rdflib.SH.focusNode)
    return sorted(node.removeprefix("http://example.org/") for node in focus)


def submit_answer(project, user, person, verdict):
    [finding] = queries.list_subject_findings(project, EX(person))
    submission.submit_verdict(finding, user, verdict)


def test_an_approved_rule_replaces_the_constraints_of_the_findings_it_flags(
    reviewed, curator, rater, tmp_path
):
    data = tmp_path / "graph.ttl"
    submit_answer(reviewed, rater, "person1", "accept")
    submit_answer(reviewed, rater, "person2", "reject")
    assert list_focus_nodes(reviewed, data) == ["person1"]
    row = lifecycle.create_approved_rule(reviewed, curator, ONE_PHONE)
    assert list_focus_nodes(reviewed, data) == ["person1", "person3"]
    assert b"sh:targetNode" not in export_shapes(reviewed)
    lifecycle.record_rule_decision(row, curator, "retire")
    assert list_focus_nodes(reviewed, data) == ["person1"]


def test_shapes_survive_export_and_import_byte_for_byte(reviewed, curator, rater, tmp_path):
    submit_answer(reviewed, rater, "person0", "accept")
    submit_answer(reviewed, rater, "person2", "reject")
    lifecycle.create_approved_rule(reviewed, curator, ONE_PHONE)
    first = export_shapes(reviewed)
    assert first == export_shapes(reviewed)
    assert b'rdfs:label "curator"' in first
    assert b'rdfs:label "rater"' in first

    copy = Project.objects.create(slug="copy", name="Copy")
    imports.import_files(copy, [tmp_path / "graph.ttl"])
    copy.refresh_from_db()
    assert shapes_files.add_shapes_file(copy, "shapes.ttl", first) is None
    assert export_shapes(copy) == first
