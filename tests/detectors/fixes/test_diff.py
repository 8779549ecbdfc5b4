from detectors.fixes.diff import find_unverifiable_errors
from detectors.io.reader import PARTIAL_TERMS_FILE

GRAPH = '<a:chosen> <a:p> "new" .\n<a:neighbor> <a:p> <a:chosen> .\n'
ERRORS = [
    {"key": key, "kind": "wrong", "subject": subject, "predicate": "<a:p>", "object": value}
    for key, subject, value in [
        ("fixed", "<a:chosen>", '"old"'),
        ("present", "<a:neighbor>", "<a:chosen>"),
        ("partly fetched", "<a:neighbor>", '"old"'),
        ("not fetched", "<a:other>", '"old"'),
    ]
]


def test_an_import_of_selected_resources_cannot_verify_errors_of_the_others(read):
    selection = read({"page.nt": GRAPH, PARTIAL_TERMS_FILE: "<a:neighbor>"})
    assert find_unverifiable_errors(selection, ERRORS) == {"partly fetched", "not fetched"}
    assert find_unverifiable_errors(read(GRAPH, "g.nt"), ERRORS) == set()
