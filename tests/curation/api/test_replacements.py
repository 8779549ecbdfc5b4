"""Every entry point refuses an invalid replacement, and stores nothing."""

import pytest

from curation.models import Verdict
from curation.services.findings import label_uploads
from curation.services.verdicts import submission
from detectors.graph.terms import XSD

SUBJECT, AREA = "<http://example.org/a>", "<http://example.org/area>"
UNIT = "<http://example.org/squareKilometre>"
CURRENT = f'"29"^^{UNIT}'


@pytest.mark.parametrize("invalid", [f'"1,82"^^<{XSD}decimal>', f'"about 290 km2"^^{UNIT}'])
def test_invalid_replacement_is_refused(load, make_finding, admin, create_api_client, invalid):
    project, api = load(f"{SUBJECT} {AREA} {CURRENT} .", run=False), create_api_client(admin)
    finding = make_finding(subject=SUBJECT, predicate=AREA, object=CURRENT)
    fact = {"subject": SUBJECT, "predicate": AREA}
    accept = {"answer": "accept"}
    for path, body in (
        (f"findings/{finding.key}/verdicts", accept | {"replacement": invalid}),
        ("findings", fact | {"object": CURRENT, "replacement": invalid}),
        ("findings", fact | {"object": invalid, "kind": "missing"}),
        ("groups/decisions", accept | fact | {"correction": "replace", "value": invalid}),
    ):
        assert "is not a valid value" in api.post(f"projects/sample/{path}", body).json()["detail"]
    assert list(project.findings.all()) == [finding]
    header = "subject\tpredicate\tobject\tlabel\treplacement\n"
    for cells in (f"{CURRENT}\twrong\t{invalid}", f"{invalid}\tmissing\t"):
        table = f"{header}{SUBJECT}\t{AREA}\t{cells}".encode()
        [(_, reason)] = label_uploads.import_label_table(project, admin, table).unused_rows
        assert "is not a valid value" in reason
    assert not Verdict.objects.exists()


def test_invalid_suggestion_of_a_stored_run_is_not_applied(make_finding, rater):
    invalid = f'"1,82"^^<{XSD}decimal>'
    for finding in (
        make_finding(replacement=invalid),
        make_finding(kind="missing", object=invalid),
    ):
        verdict = submission.submit_verdict(finding, rater, "accept")
        assert (verdict.removed, verdict.added) == (None, None)
