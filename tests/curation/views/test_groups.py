from urllib.parse import urlencode

import pytest

from curation.models import GroupDecision, Verdict
from curation.services.rules import lifecycle
from curation.services.runs import scheduling
from detectors import rules as library
from detectors.rules.kinds.node_kind import LINK

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
GROUPS = "/p/sample/findings/groups/"
DATE = "<http://www.w3.org/2001/XMLSchema#date>"


def build_group_url(**query):
    return f"{GROUPS}sample/?{urlencode(query)}"


def accept_group(client, url, **fields):
    seen = client.get(url).context["preview"].digest
    return client.post(url, {"answer": "accept", "seen": seen} | fields, follow=True)


def get_stored_changes():
    return set(Verdict.objects.filter_effective().values_list("removed", "added"))


@pytest.fixture
def enforce(load, curator):
    def load_with_rule(turtle, rule):
        project = load(turtle, run=False)
        key = lifecycle.create_approved_rule(project, curator, rule).key
        scheduling.run_synchronously(project)
        return key

    return load_with_rule


@pytest.fixture
def dates(enforce):
    days = ["1950-31-12", "1951-31-12", "ca. 1840", "1910-05-06"]
    return enforce(
        "".join(f':w{n} a :Work; :end "{day}"^^xsd:date .' for n, day in enumerate(days)),
        library.Datatype(library.InstancesOf(EX("Work")), EX("end"), (DATE,)),
    )


def test_a_group_is_decided_as_it_was_seen_and_no_value_is_guessed(dates, curator, create_client):
    client, url = create_client(curator), build_group_url(rule=dates)
    assert client.get(url).context["preview"].effects == {"replace": 2, "keep": 1}
    other = client.get(build_group_url(rule=dates, correction="none")).context["preview"].digest
    assert "changed while you were looking" in accept_group(client, url, seen=other).text
    assert not get_stored_changes()
    decision = accept_group(client, url).context["decided"]
    assert get_stored_changes() == {
        (f'"1950-31-12"^^{DATE}', f'"1950-12-31"^^{DATE}'),
        (f'"1951-31-12"^^{DATE}', f'"1951-12-31"^^{DATE}'),
        (None, None),
    }
    assert list(client.get(f"{GROUPS}decided/").context["page"]) == [decision]
    client.post(f"{GROUPS}{decision.pk}/undo/")
    assert not get_stored_changes()
    assert not client.get(f"{GROUPS}decided/").context["page"]


def test_what_is_unticked_or_not_matched_stays_open_and_comes_next(dates, curator, create_client):
    client, url = create_client(curator), build_group_url(rule=dates, matching="-31-12")
    first, second = (step.finding.key for step in client.get(url).context["preview"].changes)
    remaining = accept_group(client, url, displayed=[first, second], ticked=[first]).context[
        "preview"
    ]
    assert [verdict.finding.key for verdict in Verdict.objects.all()] == [first]
    assert remaining.effects == {"replace": 1, "keep": 1}
    broken = client.get(build_group_url(rule=dates, matching="("), headers={"HX-Target": "preview"})
    assert "The pattern cannot be used" in broken.text
    assert "<html" not in broken.text


def test_a_search_for_a_value_can_be_decided_as_a_group(dates, curator, create_client):
    client = create_client(curator)
    query = client.get("/p/sample/findings/", {"q": "ca."}).context["group_query"]
    assert query == urlencode({"text": "ca.", "min_score": 0})
    assert client.get(f"{GROUPS}sample/?{query}").context["size"] == 1
    assert "group_query" not in client.get("/p/sample/findings/", {"q": "no such"}).context


@pytest.mark.parametrize(
    ("choice", "change"),
    [
        ({"correction": "replace", "replacement": "United States"}, ('"USA"', '"United States"')),
        ({"correction": "rewrite", "matching": "A$", "value": ""}, ('"USA"', '"US"')),
        ({"correction": "remove"}, ('"USA"', None)),
        ({"correction": "none"}, (None, None)),
    ],
)
def test_one_correction_is_applied_to_all(enforce, curator, create_client, choice, change):
    rule = enforce(
        ':a a :Person; :home "USA" . :b a :Person; :home "USA", "Peru" .',
        library.BannedValue(library.InstancesOf(EX("Person")), EX("home"), '"USA"'),
    )
    assert (
        accept_group(create_client(curator), build_group_url(rule=rule, **choice))
        .context["decided"]
        .size
        == 2
    )
    assert get_stored_changes() == {change}


def test_repeated_submission_stores_one_decision_and_shows_it(dates, curator, create_client):
    client, url = create_client(curator), build_group_url(rule=dates)
    data = {"answer": "accept", "seen": client.get(url).context["preview"].digest, "key": "one"}
    first, second = (client.post(url, data, follow=True).context["decided"] for _ in range(2))
    assert first == second == GroupDecision.objects.get()


def test_one_value_for_all_is_a_link_where_the_property_has_links(enforce, curator, create_client):
    turtle = "".join(f":region{n} a :Region; :seat :Perth ." for n in range(5))
    rule = enforce(
        f'{turtle} :stray a :Region; :seat "Perth" .',
        library.NodeKind(library.InstancesOf(EX("Region")), EX("seat"), LINK),
    )
    url = build_group_url(rule=rule, correction="replace", replacement="Perth")
    assert "Perth, stored as a link" in create_client(curator).get(url).text
    accept_group(create_client(curator), url)
    assert get_stored_changes() == {('"Perth"', EX("Perth"))}
