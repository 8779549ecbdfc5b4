import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Publisher(BaseHTTPRequestHandler):
    """Answers by the first word of the path, as publishers of Linked Data do, well or badly."""

    def do_GET(self):
        self.server.asked.append((self.path, time.monotonic()))
        _, word, rest = self.path.split("/", 2)
        wants_rdf = self.headers["Accept"].startswith("text/turtle")
        if word == "drip":
            return self.drip()
        status, location = {
            "id": (303, f"/{'data' if wants_rdf else 'page'}/{rest}"),
            "moved": (301, f"/{rest}"),
            "away": (303, rest),
            "loop": (302, self.path),
            "data": (200, ""),
            "page": (200, ""),
        }.get(word) or (int(word), "")
        self.send_response(status)
        self.send_header("Location", location)
        self.send_header("Content-Type", "text/turtle; a=b" if word == "data" else "text/html")
        return self.end_headers()

    def drip(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"x")

    def log_message(self, *arguments):
        pass


@contextmanager
def publishing():
    """A server on loopback, which has its `url` and the paths that it was `asked` for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.asked, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
