"""Send a query with SPARQLWrapper, through an opener that validates the connection."""

import base64
from contextvars import ContextVar
from http.client import HTTPResponse
from typing import Any
from urllib import request
from urllib.error import HTTPError

from SPARQLWrapper import JSON, POST, SPARQLWrapper

USER_AGENT = "Triplesift/0.1 (RDF data quality tool; imports a graph in pages)"

_current_transport: ContextVar[tuple[request.OpenerDirector, float]] = ContextVar("transport")


class _ContextOpener(request.OpenerDirector):
    """Route the request of `post_query` to its opener, and any other to urllib's default.

    SPARQLWrapper calls `urlopen`, whose only hook is the process-wide opener. The default opener
    follows any redirect, with the credentials and without the query.
    """

    def open(self, fullurl: Any, *arguments: Any, **keywords: Any) -> Any:
        if (transport := _current_transport.get(None)) is None:
            return request.build_opener().open(fullurl, *arguments, **keywords)
        opener, timeout_seconds = transport
        try:
            return opener.open(fullurl, timeout=timeout_seconds)
        except HTTPError as error:
            # Raised, it would lose its headers to SPARQLWrapper, which also reads it unbounded.
            return error


def post_query(
    url: str,
    query: str,
    credentials: tuple[str, str] | None,
    opener: request.OpenerDirector,
    timeout_seconds: float,
) -> HTTPResponse:
    """POST the SELECT `query` to `url` through `opener`, and return the response of any status."""
    wrapper = SPARQLWrapper(url, agent=USER_AGENT, returnFormat=JSON)
    wrapper.setOnlyConneg(True)
    wrapper.setMethod(POST)
    # `setQuery` would guess the query's type from its text, and mistake a comment for an update.
    wrapper.queryString = query
    if credentials:
        # `setCredentials` sends nothing if the password is empty, as it is beside an API key.
        token = base64.b64encode(":".join(credentials).encode()).decode()
        wrapper.addCustomHttpHeader("Authorization", f"Basic {token}")
    request.install_opener(_ContextOpener())
    with _current_transport.set((opener, timeout_seconds)):
        return wrapper.query().response
