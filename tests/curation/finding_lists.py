"""Look up findings in tests."""

from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import FindingList


def list_findings(project, **filters):
    return list(FindingList(project, FindingFilter(**filters)))


def get_only_finding(project, **filters):
    [finding] = list_findings(project, **filters)
    return finding
