import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from curation.models import FailedSignIn, Token
from curation.services import accounts, memberships
from detectors.errors import InputError


@pytest.fixture
def sign_in(rf):
    def try_sign_in(name, password, address="192.0.2.1"):
        request = rf.post("/", REMOTE_ADDR=address)
        request.session = SessionStore()
        return accounts.sign_in(request, name, password)

    return try_sign_in


def test_guessing_is_throttled_for_a_while_without_locking_the_owner_out(sign_in, rater, password):
    for _ in range(accounts.MAX_FAILURES_PER_NAME_AND_ADDRESS):
        with pytest.raises(InputError, match="do not match"):
            sign_in("rater", "a guess")
    with pytest.raises(InputError, match="Too many"):
        sign_in("rater", password)
    assert sign_in("rater", password, address="192.0.2.2") == rater
    FailedSignIn.objects.update(at=timezone.now() - accounts.THROTTLE_WINDOW)
    assert sign_in("rater", password) == rater


def test_a_new_user_has_no_password(db):
    assert not accounts.get_or_create_user("ann").has_usable_password()


def test_a_token_is_stored_hashed_and_can_be_revoked(rater):
    token, secret = accounts.create_api_token(rater)
    assert secret not in repr(Token.objects.values().get())
    assert accounts.get_user_by_api_token(secret) == rater
    accounts.revoke_api_token(token)
    assert accounts.get_user_by_api_token(secret) is None


def test_links_expire_when_the_password_changes(admin, rater):
    reset, welcome = accounts.create_reset_token(admin, rater), accounts.create_sign_in_token(rater)
    assert (
        accounts.get_user_by_reset_token(reset)
        == accounts.get_user_by_sign_in_token(welcome)
        == rater
    )
    assert (
        accounts.get_user_by_reset_token(welcome)
        is accounts.get_user_by_sign_in_token(reset)
        is None
    )
    assert accounts.get_user_by_reset_token("9" * 5000 + "-a") is None
    rater.set_password("another sample password")
    rater.save()
    assert (
        accounts.get_user_by_reset_token(reset)
        is accounts.get_user_by_sign_in_token(welcome)
        is None
    )


def test_an_admin_cannot_reset_someone_with_rights_elsewhere(project, admin, non_member):
    memberships.set_role(project, non_member, "rater")
    with pytest.raises(InputError, match="site admin"):
        accounts.create_reset_token(admin, non_member)
