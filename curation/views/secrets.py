"""Show a new link or token once, after a redirect, so that a reload creates no second one."""

from django.http import HttpRequest

_SESSION_KEY = "new_secret"


def store_secret(request: HttpRequest, label: str, secret: str) -> None:
    """Keep `secret` in the session until the next call of `pop_secret`."""
    request.session[_SESSION_KEY] = {"label": label, "secret": secret}


def pop_secret(request: HttpRequest) -> dict[str, str]:
    """Remove the stored secret from the session, and return the context of parts/secret.html."""
    return dict(request.session.pop(_SESSION_KEY, {}))
