"""Every count of findings is a link to a list of that length."""

import re

import pytest

from curation.services.bulk import decisions
from curation.services.findings import queries
from curation.services.verdicts import submission
from tests.curation.finding_lists import get_only_finding, list_findings
from tests.curation.views.count_links import ROOT, follow_count_links

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
DATE_COUNT = 20_100


def build_dates(numbers, day_and_month="31-12"):
    return "".join(
        f':item{n} :date{n % 2} "{1900 + n % 100}-{day_and_month}"^^xsd:date .\n' for n in numbers
    )


@pytest.fixture
def reimported(load, people, admin, rater, member):
    """Snapshot 2 fixes 25 accepted errors, keeps 6, and has 2 new findings."""
    project = load(people + build_dates(range(DATE_COUNT)))
    keys = [finding.key for finding in list_findings(project, text="1907-31-12")]
    accepted = queries.get_findings(project, keys[:30])
    decisions.decide_findings(project, admin, keys[:30], "accept", title="Dates")
    first, second, third = list_findings(project, predicate=EX("phone"), min_score=0.5)
    for finding, user, answer in [
        (first, rater, "accept"),
        (second, rater, "reject"),
        (third, rater, "unsure"),
        (third, member("second"), "unsure"),
    ]:
        submission.submit_verdict(queries.get_finding(project, finding.key), user, answer)
    fixed = {int(re.search(r"\d+", finding.subject)[0]) for finding in accepted[:25]}
    faulty = sorted(set(range(DATE_COUNT + 2)) - fixed)
    return load(people + build_dates(faulty) + build_dates(fixed, "12-31"))


def test_every_count_opens_that_many_findings(reimported, admin, rater, create_client):
    client, open_count = create_client(admin), DATE_COUNT - 30 + 2 + 1
    assert reimported.findings.count() < DATE_COUNT / 2
    overview = follow_count_links(client, "")
    assert {
        "status=open": open_count,
        "status=accepted": 31,
        "status=rejected": 1,
        "status=disputed": 1,
        "status=accepted&settled_in_run=1": 31,
        "individually_reviewed=1&detector=outliers": 2,
    }.items() <= overview.items()
    assert overview["found_in_latest_run=1"] > open_count
    assert follow_count_links(create_client(rater), "")["pending=1"] == open_count
    by_predicate = follow_count_links(client, "findings/groups/?by=predicate")
    assert sum(by_predicate.values()) == open_count
    rule_key = get_only_finding(reimported, status="disputed").rule.key
    assert follow_count_links(client, "rules/")[f"rule={rule_key}"] == 3
    assert follow_count_links(client, f"rules/{rule_key}/") == {
        "": 2,
        f"rule={rule_key}": 3,
        f"rule={rule_key}&status=accepted": 1,
        f"rule={rule_key}&status=rejected": 1,
    }
    assert follow_count_links(client, "data/") == {
        "change=new&snapshot=2": 2,
        "change=fixed&snapshot=2": 25,
        "change=remaining&snapshot=2": 6,
    }
    assert follow_count_links(client, "findings/?status=open&change=fixed") == {
        "status=&change=fixed": 25
    }
    last_page = client.get(ROOT + "findings/", {"page": 10**6}).context["page"]
    assert (last_page.end_index(), len(last_page)) == (open_count, open_count % 30)


def test_groups_by_rule_count_their_open_findings(reviewed, curator, create_client):
    assert list(follow_count_links(create_client(curator), "findings/groups/").values()) == [3]


def test_deciding_a_list_as_a_group_keeps_its_filters(load, admin, create_client):
    load(build_dates(range(300)) + ':other :date0 240; rdfs:label "December 1907" .')
    client = create_client(admin)
    filters = {"q": "31 December 1907", "status": "open", "kind": "wrong", "detector": "outliers"}
    page = client.get(ROOT + "findings/", filters)
    group_page = client.get(f"{ROOT}findings/groups/sample/?{page.context['group_query']}")
    assert "Only those that mention “31 December 1907”" in group_page.text
    assert page.context["page"].paginator.count == group_page.context["size"] == 3
