"""A rate-limited client for IRIs, by section 4 of "Cool URIs for the Semantic Web"."""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import Request

from detectors.errors import InputError
from detectors.filesystem import write_atomically
from detectors.io.url_validation import build_guarded_opener, parse_origin

RDF_MEDIA_TYPES = (
    "text/turtle",
    "application/rdf+xml",
    "application/ld+json",
    "application/n-triples",
    "application/n-quads",
    "application/trig",
    "application/x-turtle",
    "text/n3",
    "text/rdf+n3",
)
# Other media types have the lowest priority, so that an existing page does not return 406.
HEADERS = {
    "Accept": ", ".join([*RDF_MEDIA_TYPES, "*/*;q=0.1"]),
    "User-Agent": "Triplesift (Linked Data quality check)",
}
MAX_REDIRECTS = 10
MAX_CONCURRENT_HOSTS = 8
# A host gets no more requests after this many consecutive failures.
MAX_FAILURES = 3
# Statuses change slowly, and hosts should not get the same requests every day.
CACHE_TTL_SECONDS = 7 * 24 * 3600


class DereferenceStatus(Enum):
    # RDF, by way of a 303 redirect or for a hash IRI.
    DATA = "gave data"
    NO_DATA = "gave something else"
    DEAD = "dead"
    UNREACHABLE = "did not answer"
    # The address is not allowed, the host returned 429 or 503, or the deadline passed.
    SKIPPED = "could not be asked"


@dataclass(frozen=True)
class Dereferencing:
    """Settings for dereferencing, with times in seconds. `everything` disables sampling."""

    everything: bool = False
    domains: int = 50
    resources: int = 400
    allow_private: bool = False
    cache: Path | None = None
    # Between two requests to one host.
    pause: float = 0.5
    timeout: float = 10.0
    deadline: float = 600.0


class HttpResponse(NamedTuple):
    status: int
    location: str
    media_type: str
    received_at: float


class DereferenceClient:
    """Sends one request at a time to each host, and requests each URL once."""

    def __init__(self, settings: Dereferencing) -> None:
        self._settings = settings
        self._opener = build_guarded_opener(settings.allow_private)
        self._deadline = time.monotonic() + settings.deadline
        self._responses = _read_cache(settings.cache)
        self._host_locks: dict[str, threading.Lock] = {}
        self._next_request_times: dict[str, float] = {}
        self._failure_counts: Counter[str] = Counter()
        self._throttled_hosts: set[str] = set()

    def dereference_iris(self, iris: Sequence[str]) -> Iterator[tuple[str, DereferenceStatus]]:
        """Yield each of the IRI terms `iris` with its status, in no fixed order."""
        queues: defaultdict[str, list[str]] = defaultdict(list)
        for iri in iris:
            queues[iri.split("/")[2]].append(iri)
        # Round-robin order keeps the threads from all blocking on one host's lock.
        ranked_iris = sorted(
            (rank, iri) for queue in queues.values() for rank, iri in enumerate(queue)
        )
        order = [iri for _, iri in ranked_iris]
        with ThreadPoolExecutor(MAX_CONCURRENT_HOSTS) as pool:
            yield from zip(order, pool.map(self._follow_redirects, order), strict=True)
        if self._settings.cache:
            with write_atomically(self._settings.cache) as temporary_path:
                temporary_path.write_text(json.dumps(self._responses), encoding="utf-8")

    def _follow_redirects(self, iri: str) -> DereferenceStatus:
        url, separator, _ = iri[1:-1].partition("#")
        is_indirect = bool(separator)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                response = self._get_response(quote(url, safe="%/:?=&@!$'()*+,;[]~"))
                if isinstance(response, DereferenceStatus):
                    return response
                if not (300 <= response.status < 400 and response.location):
                    return _classify_response(response, is_indirect)
                is_indirect = is_indirect or response.status == 303
                url = urljoin(url, response.location).partition("#")[0]
        except InputError, ValueError:
            pass  # The IRI, or a redirect target, is not an HTTP URL.
        return DereferenceStatus.NO_DATA

    def _get_response(self, url: str) -> HttpResponse | DereferenceStatus:
        host = "{1}:{2}".format(*parse_origin(url))
        with self._host_locks.setdefault(host, threading.Lock()):
            if url in self._responses:
                return self._responses[url]
            if self._failure_counts[host] >= MAX_FAILURES:
                return DereferenceStatus.UNREACHABLE
            if host in self._throttled_hosts or time.monotonic() > self._deadline:
                return DereferenceStatus.SKIPPED
            time.sleep(max(self._next_request_times.get(host, 0) - time.monotonic(), 0))
            try:
                return self._fetch_with_timeout(host, url)
            finally:
                self._next_request_times[host] = time.monotonic() + self._settings.pause

    def _fetch_with_timeout(self, host: str, url: str) -> HttpResponse | DereferenceStatus:
        # A socket's timeout restarts with every byte, so the timeout is applied to a thread.
        pending: Future[HttpResponse] = Future()
        threading.Thread(target=self._send_request, args=(url, pending), daemon=True).start()
        try:
            response = pending.result(self._settings.timeout)
        except InputError:
            return DereferenceStatus.SKIPPED
        except OSError, HTTPException:
            self._failure_counts[host] += 1
            return DereferenceStatus.UNREACHABLE
        self._failure_counts[host] = 0
        if response.status in (429, 503):
            self._throttled_hosts.add(host)
            return DereferenceStatus.SKIPPED
        if response.status < 500:
            self._responses[url] = response
        return response

    def _send_request(self, url: str, pending: Future[HttpResponse]) -> None:
        try:
            try:
                request = Request(_encode_host(url), headers=HEADERS)
                response = self._opener.open(request, timeout=self._settings.timeout)
            except HTTPError as http_error:
                response = http_error
            with response:
                headers = response.headers
                location = headers.get("Location", "").encode("latin-1").decode(errors="replace")
                result = HttpResponse(
                    response.status, location, headers.get_content_type(), time.time()
                )
            pending.set_result(result)
        except (InputError, OSError, HTTPException, ValueError) as error:
            pending.set_exception(error)


def _encode_host(url: str) -> str:
    """Encode the host of `url` by IDNA, not by percent signs (RFC 3987, section 3.1)."""
    parts = urlsplit(url)
    return parts._replace(netloc=unquote(parts.netloc).encode("idna").decode()).geturl()


def _classify_response(response: HttpResponse, is_indirect: bool) -> DereferenceStatus:
    if response.status in (404, 410):
        return DereferenceStatus.DEAD
    is_data = is_indirect and response.status == 200 and response.media_type in RDF_MEDIA_TYPES
    return DereferenceStatus.DATA if is_data else DereferenceStatus.NO_DATA


def _read_cache(path: Path | None) -> dict[str, HttpResponse]:
    entries: dict[str, list[Any]] = {}
    # A missing or truncated cache file is treated as empty.
    with suppress(FileNotFoundError, json.JSONDecodeError):
        entries = json.loads(path.read_bytes()) if path else {}
    responses = {url: HttpResponse(*fields) for url, fields in entries.items()}
    expiry_time = time.time() - CACHE_TTL_SECONDS
    return {
        url: response for url, response in responses.items() if response.received_at > expiry_time
    }
