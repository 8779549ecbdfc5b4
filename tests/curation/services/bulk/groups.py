"""The group of swapped dates in the fixture `dates_project`."""

from curation.services.bulk import preview
from curation.services.bulk.selection import FindingSelection

BORN = "<http://example.org/born>"
DATES = FindingSelection(predicate=BORN)
GROUP_SIZE = 34


def list_group_keys(project, group=DATES):
    return [change.finding.key for change in preview.build_preview(project, group).changes]
