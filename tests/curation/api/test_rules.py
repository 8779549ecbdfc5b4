import pytest

from detectors import rules as library

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
ONE_PHONE = library.Count(library.InstancesOf(EX("Person")), EX("phone"), maximum=1).to_dict()
RULES = "projects/sample/rules"


def test_a_rule_is_previewed_written_edited_and_retired(load, people, curator, create_api_client):
    project, api = load(people, run=False), create_api_client(curator)
    preview = api.post(f"{RULES}/preview", {"definition": ONE_PHONE}).json()
    assert (preview["checked"], preview["flagged"]) == (60, 3)
    assert preview["examples"][0]["object"] is None
    assert not project.rules.exists()

    written = api.post(RULES, {"definition": ONE_PHONE}).json()
    assert (written["state"], written["definition"]) == ("approved", ONE_PHONE)
    opposite = ONE_PHONE | {"minimum": 2, "maximum": None}
    other = api.post(RULES, {"definition": opposite}).json()
    assert len(api.get(f"{RULES}/conflicts").json()) == 1
    assert api.get(f"{RULES}/{other['id']}/preview").json()["conflicts"][0]["id"] == written["id"]
    assert api.post(f"{RULES}/{other['id']}/retire").json()["state"] == "retired"

    edited = api.put(f"{RULES}/{written['id']}", {"definition": ONE_PHONE | {"maximum": 2}}).json()
    approved = api.get(f"{RULES}?state=approved").json()["items"]
    assert [rule["id"] for rule in approved] == [edited["id"]]


def test_a_rules_findings_are_accepted_together(reviewed, curator, create_api_client):
    api = create_api_client(curator)
    key = api.post(RULES, {"definition": ONE_PHONE}).json()["id"]
    rule, groups = f"{RULES}/{key}", "projects/sample/groups"
    plan = api.get(f"{groups}/sample?rule={key}").json()
    assert (plan["open"], plan["effects"], len(plan["sample"])) == (3, {"keep": 3}, 3)
    decision = {"rule": key, "answer": "accept", "seen": plan["digest"]}
    assert api.post(f"{groups}/decisions", decision | {"seen": "other"}).status_code == 400
    assert api.post(f"{groups}/decisions", decision).json()["size"] == 3
    assert api.get(f"{rule}/verdicts").json()["count"] == 3
    assert api.get(f"{rule}/exceptions").json()["count"] == 0


@pytest.mark.parametrize(
    "change",
    [
        {"type": "guess"},
        {"maximum": "many"},
        {"maximum": -1},
        {"maximum": 10**30},
        {"colour": "red"},
        {"predicate": "phone"},
        {"predicate": "<a:b> . <a:c> <a:d> <a:e>"},
        {"target": EX("Person")},
    ],
)
def test_what_is_not_a_rule_is_refused(project, curator, create_api_client, change):
    assert (
        create_api_client(curator).post(RULES, {"definition": ONE_PHONE | change}).status_code
        == 400
    )
    assert not project.rules.exists()


def test_raters_and_non_members_cannot_see_rules(project, rater, non_member, create_api_client):
    assert create_api_client(rater).get(RULES).status_code == 403
    assert create_api_client(non_member).post(RULES, {"definition": ONE_PHONE}).status_code == 404
