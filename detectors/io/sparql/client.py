"""Run SELECT queries on an endpoint, with retries and detection of truncated responses."""

import json
import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.parse import urljoin, urlsplit

from detectors.errors import InputError
from detectors.graph.terms import make_literal
from detectors.io.parsers.batches import format_iri
from detectors.io.sparql.endpoint import Endpoint, strip_credentials
from detectors.io.sparql.transport import post_query
from detectors.io.url_validation import build_guarded_opener, parse_origin

# Public endpoints time out after one or two minutes themselves.
TIMEOUT_SECONDS = 180.0
# With delays of 1, 2, 4, 8 and 16 s, this outlasts a server's restart.
MAX_ATTEMPT_COUNT = 6
# For a longer Retry-After it is better to stop, and to resume later.
MAX_DELAY_SECONDS = 900
MAX_REDIRECT_COUNT = 5
MAX_RESPONSE_BYTES = 256 << 20
MAX_ERROR_BODY_BYTES = 16 << 10

_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
# The SPARQL 1.1 Protocol, section 2.1.7, uses status 500 for any failure.
_TRANSIENT_STATUSES = (429, 500, 502, 503)
_TIMEOUT_PATTERN = re.compile(r"(?i)time[ d]*out|S1T00|estimated execution time")
# The wordings of QLever, Java servers and Virtuoso.
_MEMORY_LIMIT_PATTERN = re.compile(r"(?i)tried to allocate|out ?of ?memory|memory (pool )?limit")
_NO_NAMED_GRAPHS_PATTERN = re.compile(r"QuadsOperationInTriplesModeException")

# A term for each bound variable, by its name without "?".
Solution = dict[str, str]


class TruncatedResponseError(Exception):
    """The response was incomplete. A query for fewer rows may succeed."""


class QueryRejectedError(InputError):
    """The endpoint does not support this query."""


class _TransientError(Exception):
    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class SparqlClient:
    def __init__(self, endpoint: Endpoint, on_retry: Callable[[str], None]) -> None:
        self.endpoint, self.on_retry = endpoint, on_retry
        self.name = endpoint.public_url
        # The maximum number of rows in a response, once the endpoint has announced it.
        self.row_cap: int | None = None
        self._url = strip_credentials(endpoint.url)
        self._opener = build_guarded_opener(endpoint.allow_private)

    def select(self, query: str) -> list[Solution]:
        """Return the solutions of `query`. A row cap may truncate them, so check their count."""
        for attempt in range(MAX_ATTEMPT_COUNT):
            try:
                return self._parse_solutions(self._fetch_body(query))
            except _TransientError as error:
                cause = str(error)
                delay = 2**attempt if error.retry_after is None else error.retry_after
            if delay > MAX_DELAY_SECONDS:
                cause += f", with a Retry-After of {delay / 60:,.0f} minutes"
                break
            if attempt + 1 < MAX_ATTEMPT_COUNT:
                self.on_retry(f"Retrying in {delay:.0f} s: {cause}")
                time.sleep(delay)
        raise InputError(f"A query to {self.name} failed: {cause}. Import again to resume.")

    def _fetch_body(self, query: str) -> bytes:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        for _ in range(MAX_REDIRECT_COUNT + 1):
            is_same_origin = parse_origin(self._url) == parse_origin(self.endpoint.url)
            credentials = self.endpoint.credentials if is_same_origin else None
            try:
                response = post_query(self._url, query, credentials, self._opener, TIMEOUT_SECONDS)
                with response:
                    if response.status < HTTPStatus.MULTIPLE_CHOICES:
                        return self._read_body(response, deadline)
                    location = response.headers["Location"]
                    if response.status not in _REDIRECT_STATUSES or not location:
                        raise self._classify_error(response)
                    self._url = strip_credentials(urljoin(self._url, location))
            except TimeoutError:
                raise TruncatedResponseError("the request timed out") from None
            except (OSError, HTTPException, UnicodeError) as error:
                raise _TransientError(str(getattr(error, "reason", error))) from None
        raise InputError(f"{self.name} redirects more than {MAX_REDIRECT_COUNT} times.")

    def _read_body(self, response: HTTPResponse, deadline: float) -> bytes:
        is_partial = response.status == HTTPStatus.PARTIAL_CONTENT
        if is_partial or response.headers["X-SQL-State"] == "S1TAT":
            raise TruncatedResponseError("the query timed out")
        if (row_cap := response.headers.get("X-SPARQL-MaxRows", "")).isdecimal():
            self.row_cap = int(row_cap)
        body = bytearray()
        while chunk := response.read1(1 << 20):
            body += chunk
            if time.monotonic() > deadline or len(body) > MAX_RESPONSE_BYTES:
                raise TruncatedResponseError("the response was too slow or too large")
        return bytes(body)

    def _classify_error(self, response: HTTPResponse) -> Exception:
        status = response.status
        body = response.read(MAX_ERROR_BODY_BYTES).decode(errors="replace")
        if status in (401, 403):
            return InputError(
                f"{self.name} denied access (status {status}). Check the user and the password."
            )
        is_transient = status in _TRANSIENT_STATUSES
        is_too_large = _MEMORY_LIMIT_PATTERN.search(body) or (
            is_transient and _TIMEOUT_PATTERN.search(body)
        )
        if status in (408, 413, 504) or (is_too_large and "Retry-After" not in response.headers):
            return TruncatedResponseError(f"the query exceeded a limit (status {status})")
        cause = f"status {status}"
        # An error page may echo the request, secrets included.
        if not (self.endpoint.credentials or urlsplit(self._url).query or body.lstrip()[:1] == "<"):
            cause = " ".join([f"{cause}:", *body.split()])[:300].rstrip(":.")
        if status in (400, 501) or _NO_NAMED_GRAPHS_PATTERN.search(body):
            return QueryRejectedError(f"{self.name} rejected a query with {cause}.")
        if is_transient:
            return _TransientError(
                cause, _parse_retry_after(response.headers.get("Retry-After", ""))
            )
        return InputError(f"{self.name} responded with {cause}.")

    def _parse_solutions(self, body: bytes) -> list[Solution]:
        if body.strip() and not body.lstrip().startswith(b"{"):
            raise InputError(f"{self.name} does not respond with SPARQL JSON. Is it an endpoint?")
        labels: dict[str, str] = {}
        try:
            return [
                {name: _parse_term(value, labels) for name, value in solution.items()}
                for solution in json.loads(body)["results"]["bindings"]
            ]
        except ValueError:
            raise TruncatedResponseError("the response was truncated") from None
        except KeyError, TypeError, AttributeError, RecursionError:
            raise InputError(
                f"{self.name} responds with JSON that is not a SPARQL result."
            ) from None


def _parse_term(binding: dict[str, Any], labels: dict[str, str]) -> str:
    """Convert `binding` (SPARQL 1.2 JSON Results, section 3.2.2) to N-Triples syntax.

    `labels` maps the endpoint's blank node labels to valid ones, and is extended.
    """
    value = binding["value"]
    match binding["type"]:
        case "uri":
            return format_iri(value)
        case "bnode":
            return labels.setdefault(value, f"_:n{len(labels)}")
        case "triple":
            terms = (_parse_term(value[key], labels) for key in ("subject", "predicate", "object"))
            return f"<<( {' '.join(terms)} )>>"
        case "literal" | "typed-literal":
            datatype = format_iri(binding["datatype"]) if "datatype" in binding else None
            tag = "--".join(filter(None, (binding.get("xml:lang"), binding.get("its:dir"))))
            return make_literal(str(value), datatype, re.sub(r"\W", "-", tag))
    raise KeyError(binding["type"])


def _parse_retry_after(header: str) -> float | None:
    """Convert `header`, seconds or a date (RFC 9110, section 10.2.3), to a delay in seconds."""
    if header.strip().isdecimal():
        return int(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    except ValueError:
        return None
