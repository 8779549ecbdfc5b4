"""What each route does. Who may use it is in the table of all URLs."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DatabaseError
from django.test import Client
from ninja import Schema

from curation.models import Project
from detectors.pipeline.results import PUBLIC_FIELDS

pytestmark = pytest.mark.usefixtures("plain_detector")

PROJECT = "projects/sample"
ANN = {"subject": "<http://example.org/person9>", "predicate": "<http://example.org/phone>"}


@pytest.fixture
def api(create_api_client, admin):
    return create_api_client(admin)


def test_healthz_checks_the_database(client, db, monkeypatch):
    assert client.get("/healthz").status_code == 200

    def raise_database_error():
        raise DatabaseError

    monkeypatch.setattr(Project.objects, "exists", raise_database_error)
    assert client.get("/healthz").status_code == 503


def test_a_session_needs_its_csrf_token_and_a_bad_token_gets_401(project, admin):
    client = Client(enforce_csrf_checks=True)
    assert client.get("/api/me", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.post(f"/api/{PROJECT}/next").status_code == 401
    client.force_login(admin)
    assert client.get("/api/me").json() == {"name": "admin", "site_admin": False}
    assert client.post(f"/api/{PROJECT}/next").status_code == 403


def test_the_openapi_page_is_served_locally(client, db):
    page = client.get("/api/docs")
    assert "swagger-ui" in page.text
    assert 'src="http' not in page.text
    assert "/api/projects/{slug}/next" in client.get("/api/openapi.json").json()["paths"]


def test_only_the_openapi_page_may_have_inline_styles_and_none_inline_scripts(client, db):
    default_policy, docs = (
        client.get(path)["Content-Security-Policy"] for path in ("/", "/api/docs")
    )
    assert default_policy.startswith("default-src 'self';")
    assert "unsafe" not in default_policy
    assert docs == f"{default_policy}; style-src 'self' 'unsafe-inline'"


@pytest.mark.parametrize("path", ["", f"{PROJECT}/nxet"])
def test_a_misspelt_route_is_answered_in_json(api, path):
    reply = api.post(path)
    assert (reply.status_code, "/api/docs" in reply.json()["detail"]) == (404, True)


def test_a_wrong_method_is_answered_in_json(api):
    reply = api.get(f"{PROJECT}/next")
    assert (reply.status_code, reply["Allow"]) == (405, "POST")
    assert reply.json() == {"detail": "This route takes POST, not GET."}


def test_text_that_is_not_unicode_is_refused(api):
    assert api.put("me/password", {"old": "\ud800", "new": "x"}).status_code == 400


def test_no_two_schemas_share_a_name_and_so_a_description(client, db):
    assert client.get("/api/openapi.json").status_code == 200
    schemas = [
        item for item in Schema.__subclasses__() if item.__module__.startswith("curation.api")
    ]
    names = [schema.__name__ for schema in schemas]
    assert sorted(names) == sorted(set(names))


def test_the_loop_runs_over_http(api, people, work):
    assert api.post(f"{PROJECT}/next").status_code == 204
    turtle = "@prefix : <http://example.org/> . @prefix rdfs: <a:> .\nbroken .\n" + people
    file = SimpleUploadedFile("people.ttl", turtle.encode())
    job = api.client.post(f"/api/{PROJECT}/imports", {"files": [file]}).json()
    work()
    assert api.get(f"{PROJECT}/jobs/{job['id']}").json()["status"] == "done"
    assert api.get(f"{PROJECT}/snapshots/1/problems").json()["items"][0]["line"] == 2

    card = api.post(f"{PROJECT}/next?predicate=<http://example.org/age>").json()
    assert set(PUBLIC_FIELDS) <= set(card)
    answers = f"{PROJECT}/findings/{card['id']}/verdicts"
    assert api.post(answers, {"answer": "maybe"}).status_code == 422
    assert api.post(answers, {"answer": "accept", "replacement": "24"}).status_code == 400
    verdict = api.post(answers, {"answer": "accept", "replacement": '"24"'}).json()
    assert api.get(f"{PROJECT}/verdicts/recent").json() == [verdict]
    assert api.get(answers).json()["items"] == [verdict]
    assert api.get(f"{PROJECT}/fixes").json()["items"][0]["added"] == '"24"'

    group = {"predicate": "<http://example.org/phone>"}
    assert api.get(f"{PROJECT}/groups/sample?predicate={group['predicate']}").json()["open"] == 3
    assert api.post(f"{PROJECT}/groups/decisions", group | {"answer": "accept"}).json()["size"] == 3
    run = api.post(f"{PROJECT}/runs").json()
    assert run["status"] == "queued"
    work()
    assert api.get(f"{PROJECT}/runs/{run['id']}").json()["status"] == "done"
    assert api.get(f"{PROJECT}/overview").json()["runs"][0]["per_verdict"] == 2
    page = api.get(f"{PROJECT}/findings?status=accepted&limit=3").json()
    assert (page["count"], len(page["items"])) == (4, 3)
    assert api.post(f"{PROJECT}/verdicts/{verdict['id']}/undo").json()["answer"] == "undo"
    assert api.get(f"{PROJECT}/history?limit=1").json()[0]["finding"] == card["id"]


def test_anyone_can_find_a_resource_and_report_a_fault(load, people, create_api_client, rater):
    load(people, run=False)
    api = create_api_client(rater)
    assert api.get(f"{PROJECT}/resources?text=Person 9").json()[0]["term"] == ANN["subject"]
    assert api.post(f"{PROJECT}/findings", ANN | {"object": '"none"'}).status_code == 400
    report = ANN | {"object": '"555-0109"', "remove": True, "comment": "Disconnected"}
    finding = api.post(f"{PROJECT}/findings", report).json()
    assert (finding["status"], finding["detectors"]) == ("accepted", ["people"])
    assert api.get(f"{PROJECT}/resource?term={ANN['subject']}").json()["findings"] == [finding]
    [comment] = api.get(f"{PROJECT}/findings/{finding['id']}/comments").json()["items"]
    assert (comment["author"], comment["text"]) == ("rater", "Disconnected")


def test_settings_change_one_at_a_time_and_are_checked(api):
    api.patch(PROJECT, {"guidelines": "Be kind.", "category_properties": ["http://example.org/in"]})
    changed = api.patch(PROJECT, {"raters_per_finding": 3}).json()
    assert (changed["guidelines"], changed["raters_per_finding"]) == ("Be kind.", 3)
    assert changed["category_properties"] == ["<http://example.org/in>"]
    assert api.patch(PROJECT, {"raters_per_finding": 0}).status_code == 400


def test_deleting_a_project_takes_its_verdicts_and_files(reviewed, api):
    card = api.post(f"{PROJECT}/next").json()
    api.post(f"{PROJECT}/findings/{card['id']}/verdicts", {"answer": "accept"})
    assert api.delete(PROJECT).status_code == 204
    assert (Project.objects.exists(), reviewed.directory.exists()) == (False, False)


def test_an_invited_person_joins_and_is_promoted(api, create_api_client, non_member):
    token = api.post(f"{PROJECT}/invitations").json()["link"].rstrip("/").rpartition("/")[2]
    guest = create_api_client(non_member)
    assert guest.get("projects").json()["count"] == 1
    assert guest.post("me/memberships", {"token": token}).json() == {"project": "sample"}
    api.put(f"{PROJECT}/members/non_member", {"role": "curator"})
    roles = {item["name"]: item["role"] for item in api.get(f"{PROJECT}/members").json()["items"]}
    assert roles == {"admin": "admin", "non_member": "curator"}


def test_people_manage_their_own_password_and_tokens(api, admin, password):
    assert api.put("me/password", {"old": password, "new": "short"}).status_code == 400
    assert api.put("me/password", {"old": "a guess", "new": password * 2}).status_code == 400
    assert api.put("me/password", {"old": password, "new": password * 2}).status_code == 204
    [token] = api.get("me/tokens").json()["items"]
    api.delete(f"me/tokens/{token['id']}")
    assert api.get("me").status_code == 401


@pytest.mark.parametrize(
    "path", ["findings/%00", "findings?text=%00&rule=%00", f"runs/{10**30}", "members/%00"]
)
def test_malformed_urls_are_not_server_errors(api, path):
    assert api.get(f"{PROJECT}/{path}").status_code < 500
