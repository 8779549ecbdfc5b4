import pytest

from curation.services.bulk import preview
from curation.services.bulk.selection import FindingSelection
from curation.services.snapshots import fixes
from detectors.errors import InputError
from tests.curation.services.bulk.groups import BORN, GROUP_SIZE, list_group_keys

pytestmark = pytest.mark.usefixtures("plain_detector")


def test_a_rewrite_covers_only_the_values_that_come_out_valid(dates_project, curator):
    group = FindingSelection(predicate=BORN, matching=r"^(19\d\d)-31-12")
    group_preview = preview.build_preview(dates_project, group, "rewrite", r"\1-02-29")
    assert (len(group_preview.changes), group_preview.unfit_count) == (8, GROUP_SIZE - 8), (
        "only leap years have that day"
    )
    preview.decide_preview(dates_project, curator, group_preview, "accept")
    date = '"{}"^^<http://www.w3.org/2001/XMLSchema#date>'.format
    assert {(fix.removed, fix.added) for fix in fixes.list_effective_changes(dates_project)} == {
        (date(f"{year}-31-12"), date(f"{year}-02-29")) for year in range(1904, 1933, 4)
    }
    assert (
        preview.build_preview(dates_project, FindingSelection(matching=".+"), "rewrite", "").changes
        == []
    )


def test_a_pattern_or_a_text_that_cannot_be_used_is_explained(load):
    project = load(':p :born "é1900-31-12"^^xsd:date .')
    for pattern, template, cause in (
        ("(", "", "pattern cannot be used: missing"),
        ("(?=19)", "", "pattern cannot be used"),
        (r"^\C", "", "part of a character"),
        ("19", r"\2", "only for brackets that the pattern has"),
        ("(19)", r"\g<1>", "text to put in cannot be used"),
        ("", "x", "first say what they match"),
        ("9" * 501, "", "at most 500"),
    ):
        with pytest.raises(InputError, match=cause):
            preview.build_preview(
                project, FindingSelection(predicate=BORN, matching=pattern), "rewrite", template
            )


def test_a_slow_pattern_times_out(dates_project, slow_patterns):
    with pytest.raises(InputError, match="takes too long"):
        list_group_keys(dates_project, FindingSelection(matching="19"))


def test_a_rewrite_keeps_control_characters_escaped_and_limits_the_length(load, curator):
    project = load(f':a :born "a\\u0000-31-12"@en . :b :born "{"a" * 100}-31-12" .')
    group_preview = preview.build_preview(
        project, FindingSelection(matching="a"), "rewrite", "b" * 200
    )
    preview.decide_preview(project, curator, group_preview, "accept")
    assert [fix.added for fix in fixes.list_effective_changes(project)] == [
        f'"{"b" * 200}\\u0000-31-12"@en'
    ]
    assert group_preview.unfit_count == 1
