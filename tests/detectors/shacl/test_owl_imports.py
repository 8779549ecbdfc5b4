import pytest

import detectors
from detectors.errors import InputError

MAIN = ":Main sh:targetClass :Car; sh:class :Car ."
LIBRARY = "[] sh:targetClass :Car; sh:property [ sh:path :name; sh:minCount 1 ] ."
ONTOLOGY = "<https://example.org/ns/library>"


@pytest.fixture
def data_path(write_turtle):
    return write_turtle("data.ttl", ":a a :Car .")


@pytest.mark.parametrize("iri", ["<library.ttl>", "<nested/middle.ttl>", ONTOLOGY])
@pytest.mark.parametrize("is_supplied", [False, True])
def test_an_import_beside_the_shapes_is_read_once(write_turtle, data_path, iri, is_supplied):
    library = write_turtle("library.ttl", f"{ONTOLOGY} a owl:Ontology . {LIBRARY}")
    write_turtle("nested/middle.ttl", "<> owl:imports <../library.ttl>, <../main.ttl> .")
    main = write_turtle("main.ttl", f"<> owl:imports {iri} . {MAIN}")
    report = detectors.validate(data_path, [main, library] if is_supplied else main)
    assert (report.violations, report.warnings) == (1, [])


def test_the_files_of_a_directory_satisfy_each_other(write_turtle, data_path):
    write_turtle("shapes/library.ttl", LIBRARY)
    main = write_turtle("shapes/main.ttl", f"<> owl:imports <library.ttl> . {MAIN}")
    assert detectors.validate(data_path, main.parent).violations == 1


@pytest.mark.parametrize("iri", ["sh:", "<http://datashapes.org/dash>"])
def test_a_standard_vocabulary_needs_no_file(validate_turtle, iri):
    assert validate_turtle(":a a :Car .", f"<> owl:imports {iri} . {MAIN}").conforms


@pytest.mark.parametrize(
    "iri", ["<missing.ttl>", "<../library.ttl>", ONTOLOGY, "<https://example.org/other/main.ttl>"]
)
def test_any_other_import_is_refused_unless_ignored(write_turtle, data_path, iri):
    library = write_turtle("library.ttl", f"{ONTOLOGY} a owl:Ontology . {LIBRARY}")
    main = write_turtle("shapes/main.ttl", f"<> owl:imports {iri} . {iri} a owl:Ontology . {MAIN}")
    with pytest.raises(InputError, match="--ignore-imports"):
        detectors.validate(data_path, main)
    report = detectors.validate(data_path, main, ignore_imports=True)
    assert report.conforms
    assert "was not followed" in report.warnings[0]
    if "library" in iri:
        assert detectors.validate(data_path, [main, library]).violations == 1
