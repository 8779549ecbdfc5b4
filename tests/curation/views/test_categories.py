import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from curation.services.categories import members
from curation.services.rules import editing
from curation.services.snapshots import fixes
from curation.services.tasks import quality
from detectors import registry
from detectors.rules import SubjectsOf

CATEGORY = "https://example.org/cars/category/"
LAMBORGHINI = members.Category(
    "<http://purl.org/dc/terms/subject>", f"<{CATEGORY}Lamborghini_vehicles>"
)
CARS = members.Category(
    "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", "<https://example.org/cars/Car>"
)
LIST = "/p/sample/categories/"
HTMX = {"HX-Request": "true"}


def build_url(category, tail=""):
    return f"{LIST}category/{tail}?{urlencode(category._asdict())}"


@pytest.fixture(autouse=True)
def completion_only(monkeypatch):
    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", registry.select_detectors(["completion"]))
    monkeypatch.setattr(quality, "record_assessment", lambda snapshot, progress: None)


@pytest.fixture
def cars(load, settings):
    return load((settings.FIXTURES / "cars.ttl").read_text(encoding="utf-8"))


def test_the_page_explains_itself_before_there_is_data(curator, create_client):
    assert "There is no data yet" in create_client(curator).get(LIST).text
    assert create_client(curator).get(build_url(CARS)).status_code == 404


def test_only_curators_see_and_decide(cars, rater, non_member, create_client, create_api_client):
    body = LAMBORGHINI._asdict() | {"answer": "accept", "key": "", "action": "approve"}
    for user, status in ((rater, 403), (non_member, 404)):
        client, api = create_client(user), create_api_client(user)
        replies = [client.get(url) for url in (LIST, build_url(CARS), build_url(CARS, "lattice/"))]
        replies.append(client.post(build_url(LAMBORGHINI), {"add": "shown"}))
        replies += [api.get(f"projects/sample/categories{end}") for end in ("", "/definitions")]
        replies += [
            api.post(f"projects/sample/categories/{item}", body) for item in ("members", "rules")
        ]
        assert {reply.status_code for reply in replies} == {status}
    assert not cars.verdicts.exists()


def test_the_lists_show_suggestions_definitions_and_kinds(cars, curator, create_client):
    client = create_client(curator)
    listed = client.get(LIST).text
    assert "“Lamborghini vehicles” are the cars with manufacturer “Lamborghini”. 9 of 12" in listed
    assert "Volvo vehicles" not in listed
    found = client.get(LIST, {"tab": "definitions", "q": "VOLVO"})
    assert [row["name"] for row in found.context["rows"]] == ["Volvo vehicles"]
    assert client.get(LIST, {"tab": "kinds"}).context["rows"][0]["name"] == "Car"


def test_approved_members_are_fixes_until_the_decision_is_undone(cars, curator, create_client):
    client, url = create_client(curator), build_url(LAMBORGHINI)
    first, second, third = members.list_suggestions(cars, LAMBORGHINI)
    client.post(url, {"skip": third.key})
    reply = client.post(url, {"add": "ticked", "ticked": [first.key, second.key]}, headers=HTMX)
    assert "All done here" in reply.text
    added = {(fix.subject, fix.predicate, fix.added) for fix in fixes.list_effective_changes(cars)}
    assert added == {(item.subject, *LAMBORGHINI) for item in (first, second)}
    client.post(url, {"undo": cars.group_decisions.first().pk})
    assert not fixes.list_effective_changes(cars)
    assert {item.key for item in members.list_suggestions(cars, LAMBORGHINI)} == {
        first.key,
        second.key,
    }


def test_one_button_adds_only_the_likely_members(cars, curator, create_client, monkeypatch):
    client, url = create_client(curator), build_url(LAMBORGHINI)
    *likely, last = members.list_suggestions(cars, LAMBORGHINI)
    scored = [*(replace(item, score=0.9) for item in likely), replace(last, score=0.3)]
    monkeypatch.setattr(members, "list_suggestions", lambda project, category: scored)
    page = client.get(url).text
    assert "Add the first 2" in page
    client.post(url, {"add": "likely", "likely": re.findall(r'name="likely" value="(\w+)"', page)})
    assert {fix.subject for fix in fixes.list_effective_changes(cars)} == {
        item.subject for item in likely
    }


def test_a_stale_or_foreign_choice_is_explained_and_changes_nothing(cars, curator, create_client):
    client, key = create_client(curator), members.list_suggestions(cars, LAMBORGHINI)[0].key
    for form, problem in (
        ({"add": key}, "not suggested for this category"),
        ({"add": "ticked"}, "Choose at least one"),
        ({"add": "unknown\0"}, "still open"),
        ({"approve": "0123"}, "no longer suggests that"),
    ):
        assert problem in client.post(build_url(CARS), form, headers=HTMX).text
    assert not cars.verdicts.exists()
    assert not cars.rules.filter(state="approved").exists()


def test_a_rule_of_a_kinds_profile_can_be_approved_and_reopened(cars, curator, create_client):
    client = create_client(curator)
    profile = client.get(build_url(CARS)).context["profile"]
    [rule] = [item for item in profile if "car maker" in item.sentence]
    for action, state in (("approve", "approved"), ("reject", "retired"), ("reopen", "proposed")):
        client.post(build_url(CARS), {action: rule.key})
        assert cars.rules.get(key=rule.key).state == state


def test_the_lattice_shows_names_as_text(load, settings, curator, create_client):
    turtle = (settings.FIXTURES / "cars.ttl").read_text(encoding="utf-8")
    load(turtle.replace('"Lamborghini vehicles"', '"<a href=x>Lamborghini</a> vehicles"'))
    reply = create_client(curator).get(build_url(LAMBORGHINI, "lattice/"))
    labels = " ".join(label["text"] for label in reply.context["figure"]["layout"]["annotations"])
    assert "&lt;a href=x&gt;" in labels.replace("<br>", " ")
    assert "<a" not in labels
    assert "<a href=x" not in reply.text


def test_the_api_does_what_the_page_does(cars, curator, create_api_client):
    api, root, named = (
        create_api_client(curator),
        "projects/sample/categories",
        LAMBORGHINI._asdict(),
    )
    assert {item["term"]: item["open"] for item in api.get(root).json()["items"]}[
        LAMBORGHINI.term
    ] == 3
    assert api.get(f"{root}/definitions").json()["count"] > 10
    detail = api.get(f"{root}/category?{urlencode(named)}").json()
    assert (detail["members"], len(detail["suggestions"])) == (9, 3)
    approval = named | {"key": detail["definition"]["key"], "action": "approve"}
    assert api.post(f"{root}/rules", approval).json()["state"] == "approved"
    assert api.post(f"{root}/members", named | {"answer": "accept"}).json()["size"] == 3
    assert len(fixes.list_effective_changes(cars)) == 3
    assert api.post(f"{root}/members", named | {"answer": "accept"}).status_code == 400


def test_decided_members_are_named_and_leave_the_lattices_suggestions(cars, curator, create_client):
    client, url = create_client(curator), build_url(LAMBORGHINI)
    added, rejected, still_open = members.list_suggestions(cars, LAMBORGHINI)
    client.post(url, {"add": added.key})
    reply = client.post(url, {"skip": rejected.key}, headers=HTMX)
    assert "category-decided" in reply["HX-Trigger"]
    listed = [decision["members"] for decision in reply.context["decisions"]]
    assert [[name.term for _, name in row] for row in listed] == [
        [rejected.subject],
        [added.subject],
    ]
    accepted_list = client.get(reply.context["findings_url"] + "&status=accepted")
    assert [finding.key for finding in accepted_list.context["page"]] == [added.key]
    nodes = client.get(build_url(LAMBORGHINI, "lattice/")).context["nodes"]
    assert [term.term for term in nodes[0].suggested] == [still_open.subject]
    assert nodes[0].size == 9 + 2


def test_an_edited_definition_stands_on_its_category(cars, curator, create_client):
    client, url = create_client(curator), build_url(LAMBORGHINI)
    client.post(url, {"approve": client.get(url).context["definition"].key})
    row = cars.rules.get(state="approved")
    edit = replace(row.rule, target=SubjectsOf(row.rule.premise[0].predicate))
    edited = editing.save_rule(cars, curator, edit, row)
    page = client.get(url)
    definition = page.context["definition"]
    assert (definition.key, definition.state) == (edited.key, "approved")
    assert (definition.agree, definition.total, definition.members) == (9, 12, 9)
    assert "Rejected" not in page.text
    client.post(url, {"reject": edited.key})
    assert client.get(url).context["definition"].state == "retired"
