import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.services import memberships
from curation.services.bulk import decisions
from curation.services.verdicts import submission

# Sign-in and the role check take up to four of each page's queries.
BUDGETS = {
    "GET ": 34,
    "GET review/": 5,
    "POST review/next/": 18,
    "GET review/narrow/": 12,
    "GET findings/?status=": 8,
    "GET findings/{finding}/": 12,
    "GET findings/groups/": 8,
    "GET resources/?term=<http://example.org/person0>": 8,
    "GET quality/": 10,
    "GET categories/": 14,
    "GET rules/": 17,
    "GET history/": 9,
    "GET data/": 14,
    "GET team/": 10,
    "GET export/": 5,
    "GET settings/": 6,
}


@pytest.fixture
def add_rows(reviewed, admin, member, make_finding):
    """Adds more of everything that a page lists."""
    first = reviewed.findings.order_by("-score").first()

    def add(names):
        for name in names:
            rater = member(name)
            submission.submit_verdict(first, rater, "accept", comment="A remark")
            submission.submit_verdict(make_finding(subject=first.subject), admin, "accept")
            decisions.decide_findings(
                reviewed, admin, [make_finding().key], "reject", title="A group"
            )
            memberships.create_invitation(reviewed, admin, "rater")
        return first.key

    return add


def count_queries(client, finding):
    counts = {}
    for request in BUDGETS:
        method, url = request.format(finding=finding).split(" ")
        # The first visit may derive what later ones reuse.
        client.generic(method, f"/p/sample/{url}")
        with CaptureQueriesContext(connection) as queries:
            assert client.generic(method, f"/p/sample/{url}").status_code == 200, request
        counts[request] = len(queries)
    return counts


def test_query_counts_do_not_grow_with_the_project(add_rows, admin, create_client):
    client = create_client(admin)
    small = count_queries(client, add_rows(["first"]))
    large = count_queries(client, add_rows(f"rater{n}" for n in range(8)))
    assert {page: count for page, count in large.items() if count > small[page]} == {}
    assert {page: count for page, count in large.items() if count > BUDGETS[page]} == {}
