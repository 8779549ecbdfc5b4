"""The description of an import from a SPARQL endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from detectors.io.url_validation import parse_origin


@dataclass(frozen=True)
class Endpoint:
    """What to import from `url`: everything, the instances of `classes`, or what `select` finds.

    `graph` restricts each of these to one named graph, or to "default". A queued import stores
    the field names, so they must not change.
    """

    url: str = field(repr=False)
    graph: str | None = None
    classes: Sequence[str] = ()
    select: str | None = None
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    allow_private: bool = False

    @property
    def public_url(self) -> str:
        """The URL without credentials, and without its query string, which may contain a key."""
        parse_origin(self.url)
        return strip_credentials(self.url).partition("?")[0]

    @property
    def credentials(self) -> tuple[str, str] | None:
        parts = urlsplit(self.url)
        user = self.user or unquote(parts.username or "")
        password = self.password or unquote(parts.password or "")
        return (user, password) if user or password else None


def strip_credentials(url: str) -> str:
    """Remove the user, password and fragment from `url`, and percent-encode the remainder."""
    parts = urlsplit(url.strip())
    path, query = (quote(part, safe="%/:=&?+,;@") for part in (parts.path, parts.query))
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=path, query=query, fragment="").geturl()
