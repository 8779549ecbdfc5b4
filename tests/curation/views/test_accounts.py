import re
from html import unescape

import pytest
from django.contrib.auth import get_user
from django.test import Client

from curation.forms.accounts import JoinForm
from curation.models import Invitation, Token
from curation.services import accounts, memberships

NEW = {"new_password1": "another long one", "new_password2": "another long one"}


def extract_secret(response):
    return unescape(re.search(r'id="secret" value="([^"]+)"', response.text)[1])


@pytest.mark.parametrize(
    ("next_url", "expected_location"),
    [("/account/", "/account/"), ("https://example.org/", "/"), ("//example.org/", "/")],
)
def test_signing_in_redirects_only_within_the_site(
    client, rater, password, next_url, expected_location
):
    response = client.post(
        f"/sign-in/?next={next_url}", {"username": "rater", "password": password}
    )
    assert response["Location"] == expected_location


def test_a_wrong_password_is_explained_and_not_sent_back(client, rater):
    response = client.post("/sign-in/", {"username": "rater", "password": "my wrong guess"})
    assert "do not match" in response.text
    assert "my wrong guess" not in response.text


def test_one_link_takes_a_newcomer_to_the_queue_until_it_is_withdrawn(client, admin, create_client):
    manager = create_client(admin)
    link = extract_secret(
        manager.post("/p/sample/team/", {"role": "rater", "days": 7}, follow=True)
    )
    form = {"username": "newcomer", "password1": "a long new one", "password2": "a long new one"}
    assert client.post(link, form)["Location"] == "/p/sample/review/"
    membership = get_user(client).memberships.get()
    assert membership.role == "rater"
    manager.post(f"/p/sample/team/invitations/{membership.project.invitations.get().pk}/revoke/")
    assert "no longer works" in client.get(link).text


def test_a_newcomer_cannot_join_under_a_name_that_is_taken(client, admin, create_client):
    link = extract_secret(
        create_client(admin).post("/p/sample/team/", {"role": "rater", "days": 1}, follow=True)
    )
    form = {"username": "Admin", "password1": "a long new one", "password2": "a long new one"}
    assert "already exists" in client.post(link, form).text
    assert get_user(client).is_anonymous


def test_an_admins_link_sets_a_password_once(client, admin, rater, create_client):
    page = create_client(admin).post(
        f"/p/sample/team/members/{rater.pk}/", {"action": "reset"}, follow=True
    )
    client.post(extract_secret(page), NEW)
    assert get_user(client).check_password(NEW["new_password1"])
    assert client.get(extract_secret(page)).status_code == 404


def test_changing_a_password_takes_the_old_one_and_keeps_the_session(
    rater, create_client, password
):
    client = create_client(rater)
    refused = client.post("/account/", NEW | {"old_password": "wrong"}).text
    assert "do not match" in refused and "The same password again" in refused
    client.post("/account/", NEW | {"old_password": password})
    assert get_user(client).check_password(NEW["new_password1"])


def test_guesses_at_the_old_password_are_throttled(rater, create_client, password):
    client = create_client(rater)
    for _ in range(accounts.MAX_FAILURES_PER_NAME_AND_ADDRESS):
        client.post("/account/", NEW | {"old_password": "wrong"})
    assert "Too many" in client.post("/account/", NEW | {"old_password": password}).text
    assert get_user(client).check_password(password)


def test_a_token_is_shown_once_and_can_be_revoked(rater, create_client):
    client = create_client(rater)
    secret = extract_secret(client.post("/account/", {"token": "A script"}, follow=True))
    assert accounts.get_user_by_api_token(secret) == rater
    assert secret not in client.get("/account/").text
    client.post(f"/account/tokens/{rater.tokens.get().pk}/revoke/")
    assert accounts.get_user_by_api_token(secret) is None


@pytest.mark.parametrize("name", ["ÉLODIE", "e\u0301lodie"])
def test_the_name_is_not_case_sensitive(client, member, password, name):
    user = member("Élodie")
    client.post("/sign-in/", {"username": name, "password": password})
    assert get_user(client) == user == accounts.get_or_create_user(name)


def test_accounts_that_differ_only_in_case_stay_distinct(member):
    users = [member("ann"), member("Ann")]
    assert [accounts.find_user(user.username) for user in users] == users


@pytest.mark.parametrize("is_concurrent", [False, True])
def test_joining_twice_creates_one_account(project, admin, is_concurrent):
    invitation, token = memberships.create_invitation(project, admin, "rater")
    form = {"username": "newcomer", "password1": "a long new one", "password2": "a long new one"}
    first, second = Client(), Client()

    def validate_after_first_request(join_form):
        monkeypatch.undo()
        is_valid = join_form.is_valid()
        first.post(f"/join/{token}/", form)
        return is_valid

    if is_concurrent:
        monkeypatch = pytest.MonkeyPatch()
        monkeypatch.setattr(JoinForm, "is_valid", validate_after_first_request)
    else:
        first.post(f"/join/{token}/", form)
    assert second.post(f"/join/{token}/", form)["Location"] == "/p/sample/review/"
    invitation.refresh_from_db()
    assert (get_user(first), invitation.uses) == (get_user(second), 1)


@pytest.mark.parametrize(
    ("url", "form", "model"),
    [
        ("/account/", {"token": "A script"}, Token),
        ("/p/sample/team/", {"role": "rater", "days": 7}, Invitation),
    ],
)
def test_a_reload_or_double_submission_creates_no_second_secret(
    admin, create_client, url, form, model
):
    client = create_client(admin)

    def read_key():
        return {"key": re.search(r'name="key" value="([^"]+)"', client.get(url).text)[1]}

    key = read_key()
    first, second = (client.post(url, form | key, follow=True) for _ in range(2))
    assert first.redirect_chain == [(url, 302)]
    assert extract_secret(first) == extract_secret(second)
    assert extract_secret(first) not in client.get(url).text
    assert model.objects.count() == 1
    assert extract_secret(client.post(url, form | read_key(), follow=True)) != extract_secret(first)
