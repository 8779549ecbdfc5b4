"""Authenticate users by password, sign-in link, reset link or API token."""

import secrets
from datetime import timedelta

from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from curation.models import FailedSignIn, Role, Token
from curation.models.accounts import compute_digest
from detectors.errors import InputError

THROTTLE_WINDOW = timedelta(minutes=15)
# The first limit stops guessing. The others are higher, so that a client at another address cannot
# easily lock a user out, nor one user everybody who shares an address.
MAX_FAILURES_PER_NAME_AND_ADDRESS = 5
MAX_FAILURES_PER_NAME = 50
MAX_FAILURES_PER_ADDRESS = 100
SIGN_IN_LINK_TTL = timedelta(hours=24)
# Recording each use of a token would turn every read into a write.
TOKEN_USE_RESOLUTION = timedelta(minutes=5)
TOKEN_PREFIX = "tsift_"


def find_user(name: str) -> User | None:
    """Return the user called `name`, preferring an exact match to one that differs in case."""
    if "\0" in name:
        return None
    if user := User.objects.filter(username=name).first():
        return user
    # SQLite's `iexact` folds only ASCII letters.
    folded_name = User.normalize_username(name).casefold()
    users = User.objects.order_by("pk").values_list("pk", "username")
    pks = [pk for pk, username in users if username.casefold() == folded_name]
    return User.objects.get(pk=pks[0]) if pks else None


def generate_secret(user: User, purpose: str, idempotency_key: str = "") -> str:
    """Return 192 unpredictable bits as hex digits: the same ones for a repeated `idempotency_key`.

    The result depends on the server's secret key, so the client's key does not reveal it.
    """
    seed = f"{user.pk} {idempotency_key or secrets.token_hex()}"
    return salted_hmac(purpose, seed, algorithm="sha256").hexdigest()[:48]


def get_or_create_user(name: str, *, admin: bool = False) -> User:
    """Return the user `name`. A new user has no password until they set one."""
    user = find_user(name) or User(username=name)
    if user.pk is None:
        user.set_unusable_password()
    user.is_superuser |= admin
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(f"{name!r} cannot be a name. {' '.join(error.messages)}") from error
    user.save()
    return user


def sign_in(request: HttpRequest, username: str, password: str) -> User:
    user = authenticate_user(request, username, password)
    auth.login(request, user)
    return user


def change_password(request: HttpRequest, user: User, old_password: str, new_password: str) -> None:
    authenticate_user(request, user.username, old_password)
    try:
        validate_password(new_password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    user.set_password(new_password)
    user.save(update_fields=["password"])


def authenticate_user(request: HttpRequest, username: str, password: str) -> User:
    """Return the user with these credentials. Raise `InputError` if wrong or throttled."""
    name_digest, address = compute_digest(username.casefold()), request.META.get("REMOTE_ADDR", "")
    failures = FailedSignIn.objects
    failures.filter(at__lt=timezone.now() - THROTTLE_WINDOW).delete()
    # Counted before the password is checked, or guesses sent at once would all get through.
    attempt = failures.create(name_digest=name_digest, address=address)
    client_failures = failures.filter(name_digest=name_digest, address=address)
    if (
        client_failures.count() > MAX_FAILURES_PER_NAME_AND_ADDRESS
        or failures.filter(name_digest=name_digest).count() > MAX_FAILURES_PER_NAME
        or failures.filter(address=address).count() > MAX_FAILURES_PER_ADDRESS
    ):
        attempt.delete()
        raise InputError("Too many failed attempts. Try again in 15 minutes.")
    # An unknown name is checked too, so that the response time does not reveal it.
    account = find_user(username)
    user = auth.authenticate(
        request, username=account.username if account else "", password=password
    )
    if not isinstance(user, User):
        raise InputError("That name and password do not match.")
    client_failures.delete()
    return user


def create_sign_in_token(user: User) -> str:
    """Return a token for a link on the operator's terminal. A new password invalidates it."""
    return signing.dumps([user.pk, user.get_session_auth_hash()[:16]], salt="sign-in")


def get_user_by_sign_in_token(token: str) -> User | None:
    try:
        pk, signature = signing.loads(token, salt="sign-in", max_age=SIGN_IN_LINK_TTL)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=pk, is_active=True).first()
    is_valid = user and constant_time_compare(user.get_session_auth_hash()[:16], signature)
    return user if is_valid else None


def create_reset_token(admin: User | None, user: User) -> str:
    """Return a token that sets the password of `user` once. `admin` is None for the operator.

    The token gives access to the whole account, so a project's admin gets none for a user with
    roles elsewhere.
    """
    if admin and not admin.is_superuser:
        administered_projects = admin.memberships.filter(role=Role.ADMIN).values("project")
        user_memberships = user.memberships
        if (
            user.is_superuser
            or not user_memberships.exists()
            or user_memberships.exclude(project__in=administered_projects).exists()
        ):
            raise InputError(
                f"{user.username} also works outside your projects, "
                "so only a site admin can reset their password."
            )
    return f"{user.pk}-{default_token_generator.make_token(user)}"


def get_user_by_reset_token(token: str) -> User | None:
    pk, _, signature = token.partition("-")
    user = User.objects.filter(pk=pk[:18], is_active=True).first() if pk.isdecimal() else None
    return user if default_token_generator.check_token(user, signature) else None


def create_api_token(user: User, name: str = "", idempotency_key: str = "") -> tuple[Token, str]:
    """Return a new token and its secret, of which only the digest is stored."""
    secret = TOKEN_PREFIX + generate_secret(user, "api-token", idempotency_key)
    token, _ = user.tokens.get_or_create(
        digest=compute_digest(secret),
        defaults={"name": name.replace("\0", "")[:100], "prefix": secret[:10]},
    )
    return token, secret


def revoke_api_token(token: Token) -> None:
    token.delete()


def get_user_by_api_token(secret: str) -> User | None:
    tokens = Token.objects.filter(digest=compute_digest(secret))
    token = tokens.select_related("user").filter(user__is_active=True).first()
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > TOKEN_USE_RESOLUTION:
        tokens.update(last_used_at=now)
    return token.user
