import pytest

from curation.services.rules import shacl_import
from curation.services.runs import scheduling
from detectors.errors import InputError
from detectors.shacl import validator_input
from tests.curation.finding_lists import get_only_finding, list_findings

pytestmark = pytest.mark.usefixtures("plain_detector")

PREFIXES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
LIBRARY = PREFIXES + ":Email sh:path :email; sh:minCount 1 ."
MAIN = PREFIXES + "[] owl:imports <{}> . :S sh:targetNode :person7; sh:property :Email ."


def test_an_upload_opens_no_file_but_the_command_line_does(project, tmp_path):
    library, main = tmp_path / "library.ttl", tmp_path / "main.ttl"
    library.write_text(LIBRARY)
    main.write_text(MAIN.format(library.as_uri()))
    with pytest.raises(InputError, match="was not followed"):
        shacl_import.add_shapes_file(project, "main.ttl", main.read_bytes())
    assert not project.shapes_files.exists()
    ignored = shacl_import.add_shapes_file(project, "main.ttl", main.read_bytes(), True)
    assert b"minCount" not in bytes(ignored.content)
    assert shacl_import.add_local_shapes(project, [main], ignore_imports=False) == []
    assert b"minCount" in bytes(project.shapes_files.get().content)


def test_an_upload_may_import_a_stored_file(reviewed):
    shacl_import.add_shapes_file(reviewed, "library.ttl", LIBRARY.encode())
    shacl_import.add_shapes_file(reviewed, "main.ttl", MAIN.format("library.ttl").encode())
    scheduling.run_synchronously(reviewed)
    finding = get_only_finding(reviewed, detector="shapes")
    assert finding.predicate == "<http://example.org/email>"


def test_stored_shapes_never_fail_a_run(reviewed, monkeypatch):
    monkeypatch.setattr(validator_input, "MAX_TRIPLES", 100)
    texts = {
        "old.ttl": f"{MAIN.format('urn:gone')} {LIBRARY} :Email sh:maxcount 1 .",
        "closed.ttl": PREFIXES + ":T sh:targetNode :person7; sh:closed true .",
    }
    for name, text in texts.items():
        reviewed.shapes_files.create(name=name, content=text.encode())
    scheduling.run_synchronously(reviewed)
    reviewed.refresh_from_db()
    notes = " ".join(reviewed.run.summary["notes"]["shapes"])
    assert "old.ttl: owl:imports <urn:gone>" in notes
    assert "sh:maxcount" in notes
    assert reviewed.run.summary["failures"]["shapes"].startswith("closed.ttl: The shapes apply to")
    assert len(list_findings(reviewed, detector="shapes")) == 1
