"""A mock endpoint on loopback, into which tests inject the faults of real ones."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from detectors.io.loader import as_graph
from detectors.io.sparql import Endpoint, client, download_graph

DEFAULT_DATA = "".join(
    f'<a:s{n}> <a:p> {n}, "text" ; <a:q> [ <a:v> {n} ] . <a:hub> <a:has> <a:s{n}> .\n'
    for n in range(15)
)


@dataclass
class Response:
    rows: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    delay_seconds: float = 0

    def serialize_rows(self):
        return json.dumps({"head": {}, "results": {"bindings": self.rows}}).encode()

    def update(self, **fields):
        vars(self).update(fields)


class QueryHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        [query] = form["query"]
        self.server.requests.append(SimpleNamespace(query=query, headers=self.headers))
        solutions = self.server.store.query(query, **self.server.query_options)
        results = json.loads(solutions.serialize(format=QueryResultsFormat.JSON))
        response = Response(results["results"]["bindings"])
        # Blank node labels are valid for one response only.
        labels = {}
        terms = [term for row in response.rows for term in row.values()]
        for term in terms:
            if term["type"] == "triple":
                terms += term["value"].values()
            elif term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"nodeID://{len(labels)}")
        self.server.inject_fault(response, query)
        self.send_response(response.status)
        for header in response.headers.items():
            self.send_header(*header)
        self.end_headers()
        time.sleep(response.delay_seconds)
        self.wfile.write(response.serialize_rows() if response.body is None else response.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_endpoint():
    servers = []

    def start(inject_fault=lambda response, query: None, trig=DEFAULT_DATA, **query_options):
        server = ThreadingHTTPServer(("127.0.0.1", 0), QueryHandler)
        server.url = f"http://127.0.0.1:{server.server_port}/sparql"
        server.store, server.requests = Store(), []
        server.store.load(trig, RdfFormat.TRIG, lenient=True)
        server.inject_fault, server.query_options = inject_fault, query_options
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def retry_delays(monkeypatch):
    """The delays before the client's retries, which are recorded instead of slept."""
    delays = []
    clock = SimpleNamespace(sleep=delays.append, monotonic=time.monotonic, time=lambda: 0)
    monkeypatch.setattr(client, "time", clock)
    return delays


@pytest.fixture
def fetch_graph(tmp_path, retry_delays):
    def fetch(url, **fields):
        return as_graph(download_graph(Endpoint(url, allow_private=True, **fields), tmp_path))

    return fetch
