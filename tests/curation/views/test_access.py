"""Request every URL as every kind of visitor."""

import json
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from curation.api.urls import api
from curation.models import Role, ShapesFile
from curation.services import accounts, memberships
from curation.services.bulk import decisions
from curation.services.tasks import quality
from curation.services.verdicts import submission
from detectors.rules import Count, SubjectsOf

# The least that a visitor needs. OWNER rows name a row of the rater's own.
ANYONE, SIGNED_IN, OWNER, SITE_ADMIN = "anyone", "signed in", "owner", "site admin"
RATER, CURATOR, ADMIN = Role.RATER, Role.CURATOR, Role.ADMIN
ALLOWED_VISITORS = {
    ANYONE: {"anonymous", "non_member", "rater", "curator", "admin"},
    SIGNED_IN: {"non_member", "rater", "curator", "admin"},
    RATER: {"rater", "curator", "admin"},
    CURATOR: {"curator", "admin"},
    ADMIN: {"admin"},
    OWNER: {"rater"},
    SITE_ADMIN: set(),
}

PERSON, AGE = "<http://example.org/person0>", "<http://example.org/age>"
CATEGORY = {
    "predicate": "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>",
    "term": "<http://example.org/Person>",
}
FACT = urlencode({"subject": PERSON, "predicate": AGE})
GROUP = urlencode({"predicate": "<http://example.org/phone>"})
ACCEPT = {"answer": "accept"}
RULE = {"definition": json.loads(Count(SubjectsOf(AGE), AGE, maximum=1).to_json())}
FILE = object()
P, A = "/p/sample", "/api/projects/sample"

TABLE = [
    (ANYONE, "GET /healthz"),
    (ANYONE, "GET /sign-in/"),
    (ANYONE, "GET /welcome/{sign_in_token}/"),
    (ANYONE, "GET /join/{invitation_token}/"),
    (ANYONE, "GET /password/{reset_token}/"),
    (ANYONE, "GET /api/docs"),
    (ANYONE, "GET /api/openapi.json"),
    (SIGNED_IN, "GET /"),
    (SIGNED_IN, "POST /sign-out/"),
    (SIGNED_IN, "GET /account/"),
    (OWNER, "POST /account/tokens/{token}/revoke/"),
    (SIGNED_IN, "GET /projects/"),
    (SITE_ADMIN, "POST /projects/", {"name": "Another"}),
    (RATER, f"GET {P}/"),
    (RATER, f"GET {P}/jobs/"),
    (ADMIN, f"POST {P}/jobs/{{job}}/cancel/"),
    (CURATOR, f"POST {P}/runs/"),
    (RATER, f"GET {P}/review/"),
    (RATER, f"POST {P}/review/next/"),
    (RATER, f"GET {P}/review/narrow/"),
    (RATER, f"POST {P}/review/spare/"),
    (RATER, f"POST {P}/review/answers/{{finding}}/undo/"),
    (RATER, f"POST {P}/review/answers/{{finding}}/", ACCEPT),
    (OWNER, f"POST {P}/review/verdicts/{{verdict}}/reopen/"),
    (RATER, f"GET {P}/findings/"),
    (RATER, f"GET {P}/findings/{{finding}}/"),
    (RATER, f"POST {P}/findings/{{finding}}/", ACCEPT),
    (RATER, f"POST {P}/findings/{{finding}}/comments/", {"text": "A remark"}),
    (OWNER, f"POST {P}/findings/verdicts/{{verdict}}/undo/"),
    (RATER, f"GET {P}/findings/groups/"),
    (CURATOR, f"GET {P}/findings/groups/decided/"),
    (CURATOR, f"GET {P}/findings/groups/sample/?{GROUP}"),
    (CURATOR, f"POST {P}/findings/groups/sample/?{GROUP}", ACCEPT),
    (CURATOR, f"POST {P}/findings/groups/{{decision}}/undo/"),
    (RATER, f"GET {P}/resources/?term={PERSON}"),
    (RATER, f"POST {P}/resources/report/?{FACT}"),
    (RATER, f"GET {P}/options/values/?{FACT}&text=24"),
    (RATER, f"GET {P}/options/properties/?{FACT}"),
    (RATER, f"GET {P}/quality/"),
    (CURATOR, f"POST {P}/quality/measure/"),
    (CURATOR, f"GET {P}/categories/"),
    (CURATOR, f"GET {P}/categories/category/?{urlencode(CATEGORY)}"),
    (CURATOR, f"POST {P}/categories/category/?{urlencode(CATEGORY)}"),
    (CURATOR, f"GET {P}/categories/category/lattice/?{urlencode(CATEGORY)}"),
    (CURATOR, f"GET {P}/rules/"),
    (CURATOR, f"POST {P}/rules/new/"),
    (CURATOR, f"GET {P}/rules/{{rule}}/"),
    (CURATOR, f"GET {P}/rules/{{rule}}/shape/"),
    (CURATOR, f"GET {P}/rules/{{rule}}/violations/"),
    (CURATOR, f"POST {P}/rules/{{rule}}/edit/"),
    (CURATOR, f"POST {P}/rules/{{rule}}/decide/", {"action": "approve"}),
    (CURATOR, f"GET {P}/history/"),
    (ADMIN, f"GET {P}/data/"),
    (ADMIN, f"POST {P}/data/", {"files": FILE}),
    (ADMIN, f"GET {P}/data/problems/"),
    (ADMIN, f"GET {P}/data/pending/"),
    (ADMIN, f"GET {P}/data/waiting/"),
    (ADMIN, f"GET {P}/data/snapshots/1/"),
    (ADMIN, f"POST {P}/data/fixes/"),
    (ADMIN, f"POST {P}/data/snapshots/1/prune/"),
    (ADMIN, f"POST {P}/data/shapes/", {"file": FILE}),
    (ADMIN, f"POST {P}/data/shapes/{{shapes}}/remove/"),
    (ADMIN, f"POST {P}/data/labels/", {"file": FILE}),
    (ADMIN, f"GET {P}/data/labels/{{upload}}/"),
    (ADMIN, f"POST {P}/data/labels/{{upload}}/undo/"),
    (ADMIN, f"GET {P}/team/"),
    (ADMIN, f"POST {P}/team/", {"role": "rater", "days": 7}),
    (ADMIN, f"POST {P}/team/members/{{rater}}/", {"action": "reset"}),
    (ADMIN, f"POST {P}/team/invitations/{{invitation}}/revoke/"),
    (ADMIN, f"GET {P}/export/"),
    (ADMIN, f"GET {P}/export/findings/"),
    (ADMIN, f"GET {P}/settings/"),
    (ADMIN, f"POST {P}/settings/delete/"),
    (SIGNED_IN, "GET /api/me"),
    (SIGNED_IN, "PUT /api/me/password", {"old": "a", "new": "b"}),
    (SIGNED_IN, "GET /api/me/tokens"),
    (SIGNED_IN, "POST /api/me/tokens"),
    (OWNER, "DELETE /api/me/tokens/{token}"),
    (SIGNED_IN, "POST /api/me/memberships", {"token": "{invitation_token}"}),
    (SIGNED_IN, "GET /api/projects"),
    (SITE_ADMIN, "POST /api/projects", {"name": "Another"}),
    (RATER, f"GET {A}"),
    (ADMIN, f"PATCH {A}", {"name": "Renamed"}),
    (RATER, f"GET {A}/overview"),
    (RATER, f"POST {A}/next"),
    (RATER, f"GET {A}/progress"),
    (RATER, f"GET {A}/findings"),
    (RATER, f"POST {A}/findings", {"subject": PERSON, "predicate": AGE}),
    (RATER, f"GET {A}/findings/{{finding}}"),
    (RATER, f"GET {A}/findings/{{finding}}/verdicts"),
    (RATER, f"POST {A}/findings/{{finding}}/verdicts", ACCEPT),
    (CURATOR, f"POST {A}/findings/{{finding}}/verdicts", ACCEPT | {"overrule": True}),
    (RATER, f"GET {A}/findings/{{finding}}/comments"),
    (RATER, f"POST {A}/findings/{{finding}}/comments", {"text": "A remark"}),
    (RATER, f"GET {A}/verdicts/recent"),
    (OWNER, f"POST {A}/verdicts/{{verdict}}/undo"),
    (RATER, f"GET {A}/groups"),
    (CURATOR, f"GET {A}/groups/sample?{GROUP}"),
    (CURATOR, f"GET {A}/groups/decisions"),
    (CURATOR, f"POST {A}/groups/decisions", ACCEPT | {"predicate": AGE}),
    (CURATOR, f"POST {A}/groups/decisions/{{decision}}/undo"),
    (RATER, f"GET {A}/resources?text=person"),
    (RATER, f"GET {A}/resource?term={PERSON}"),
    (RATER, f"GET {A}/runs"),
    (RATER, f"GET {A}/runs/{{run}}"),
    (CURATOR, f"POST {A}/runs"),
    (CURATOR, f"GET {A}/jobs"),
    (CURATOR, f"GET {A}/jobs/{{job}}"),
    (ADMIN, f"POST {A}/jobs/{{job}}/cancel"),
    (RATER, f"GET {A}/quality"),
    (RATER, f"GET {A}/quality/trend"),
    (CURATOR, f"POST {A}/quality"),
    (CURATOR, f"GET {A}/categories"),
    (CURATOR, f"GET {A}/categories/definitions"),
    (CURATOR, f"GET {A}/categories/category?{urlencode(CATEGORY)}"),
    (CURATOR, f"POST {A}/categories/members", CATEGORY | ACCEPT),
    (CURATOR, f"POST {A}/categories/rules", CATEGORY | {"key": "{rule}", "action": "approve"}),
    (CURATOR, f"GET {A}/rules"),
    (CURATOR, f"POST {A}/rules", RULE),
    (CURATOR, f"POST {A}/rules/preview", RULE),
    (CURATOR, f"GET {A}/rules/conflicts"),
    (CURATOR, f"GET {A}/rules/{{rule}}"),
    (CURATOR, f"PUT {A}/rules/{{rule}}", RULE),
    (CURATOR, f"GET {A}/rules/{{rule}}/preview"),
    (CURATOR, f"GET {A}/rules/{{rule}}/verdicts"),
    (CURATOR, f"GET {A}/rules/{{rule}}/exceptions"),
    (CURATOR, f"POST {A}/rules/{{rule}}/approve"),
    (CURATOR, f"GET {A}/history"),
    (ADMIN, f"POST {A}/imports", {"files": FILE}),
    (ADMIN, f"POST {A}/imports/endpoint", {"url": ""}),
    (ADMIN, f"GET {A}/snapshots"),
    (ADMIN, f"GET {A}/snapshots/1/problems"),
    (ADMIN, f"DELETE {A}/snapshots/1"),
    (ADMIN, f"GET {A}/shapes"),
    (ADMIN, f"POST {A}/shapes", {"file": FILE}),
    (ADMIN, f"DELETE {A}/shapes/{{shapes}}"),
    (ADMIN, f"POST {A}/labels", {"file": FILE}),
    (ADMIN, f"POST {A}/labels/{{upload}}/undo"),
    (ADMIN, f"GET {A}/fixes"),
    (ADMIN, f"POST {A}/fixes/apply"),
    (ADMIN, f"GET {A}/exports"),
    (ADMIN, f"GET {A}/exports/findings"),
    (ADMIN, f"GET {A}/members"),
    (ADMIN, f"PUT {A}/members/rater", {"role": "curator"}),
    (ADMIN, f"DELETE {A}/members/rater"),
    (ADMIN, f"POST {A}/members/rater/password-link"),
    (ADMIN, f"GET {A}/invitations"),
    (ADMIN, f"POST {A}/invitations"),
    (ADMIN, f"DELETE {A}/invitations/{{invitation}}"),
    # Last, because no rollback brings the project's folder back.
    (ADMIN, f"DELETE {A}"),
]


@pytest.fixture
def rows(reviewed, admin, curator, rater, member, work):
    """One of everything that an address can name."""
    quality.start_assessment(reviewed, admin)
    work()
    first, second = reviewed.findings.order_by("-score")[:2]
    invitation, invitation_token = memberships.create_invitation(reviewed, admin, Role.RATER)
    return {
        "finding": first.key,
        "verdict": submission.submit_verdict(first, rater, "accept").pk,
        "decision": decisions.decide_findings(
            reviewed, curator, [second.key], "accept", title="A group"
        ).pk,
        "rule": reviewed.rules.first().key,
        "run": reviewed.run.pk,
        "job": reviewed.run.job_id,
        "shapes": ShapesFile.objects.create(project=reviewed, name="a.ttl", content=b"").pk,
        "upload": reviewed.label_uploads.create(user=admin, verdict_count=0).pk,
        "rater": rater.pk,
        "token": accounts.create_api_token(rater)[0].pk,
        "invitation": invitation.pk,
        "invitation_token": invitation_token,
        "sign_in_token": accounts.create_sign_in_token(rater),
        "reset_token": accounts.create_reset_token(admin, member("forgetful")),
    }


def send_request(user, method, url, body):
    client = Client()
    if user and url.startswith("/api/"):
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {accounts.create_api_token(user)[1]}"
    elif user:
        client.force_login(user)
    upload = SimpleUploadedFile("a.ttl", b"<urn:a> <urn:b> <urn:c> .")
    with CaptureQueriesContext(connection) as queries:
        if FILE in body.values() or (method == "POST" and not url.startswith("/api/")):
            response = client.post(url, {k: upload if v is FILE else v for k, v in body.items()})
        else:
            response = client.generic(method, url, json.dumps(body), "application/json")
    writes = (
        query["sql"] for query in queries if not query["sql"].startswith(("SELECT", "SAVE", "RE"))
    )
    return response, [sql for sql in writes if "last_used_at" not in sql]


def classify_response(response, writes):
    if response.status_code == 401 or response.get("Location", "").startswith("/sign-in/?next="):
        refusal = "sign in"
    elif response.status_code in (403, 404):
        refusal = {403: "forbidden", 404: "not found"}[response.status_code]
    else:
        return "let in" if response.status_code != 405 else "wrong method"
    return f"{refusal}, but changed something" if writes else refusal


def get_expected_access(minimum_role, visitor):
    if visitor in ALLOWED_VISITORS[minimum_role]:
        return "let in"
    if visitor == "anonymous":
        return "sign in"
    hidden = minimum_role == OWNER or (visitor == "non_member" and minimum_role != SITE_ADMIN)
    return "not found" if hidden else "forbidden"


def test_each_visitor_gets_what_their_role_allows(rows, admin, curator, rater, non_member):
    visitors = {"anonymous": None} | {u.username: u for u in (non_member, rater, curator, admin)}
    mismatches = []
    for minimum_role, request, *optional_body in TABLE:
        method, url = request.format(**rows).split()
        fields = optional_body[0] if optional_body else {}
        body = {k: v.format(**rows) if isinstance(v, str) else v for k, v in fields.items()}
        for visitor, user in visitors.items():
            with transaction.atomic():
                actual = classify_response(*send_request(user, method, url, body))
                transaction.set_rollback(True)
            if actual != get_expected_access(minimum_role, visitor):
                mismatches.append(f"{request} as {visitor}: {actual}")
    assert not mismatches, "\n".join(mismatches)


def iter_routes(patterns, prefix=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from iter_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def test_the_table_has_every_url_and_api_method():
    class Ones(dict):
        def __missing__(self, key):
            return 1

    requests = (request.format_map(Ones()).split() for _, request, *_ in TABLE)
    covered = {(method, resolve(url.partition("?")[0]).route) for method, url in requests}
    # These only say that there is no such route.
    assert set(iter_routes(get_resolver().url_patterns)) - {route for _, route in covered} == {
        "api/",
        "api/<path:rest>",
    }
    operations = {
        (method.upper(), path[1:].replace("{", "<").replace("}", ">"))
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert operations - covered == set()
