"""Run Triplesift in subprocesses on loopback, for benchmarks and integration tests."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

COMMAND = [sys.executable, "-m", "curation"]
PROJECT = "sample"
TIMEOUT_SECONDS = 1800

_ADD_USERS_SCRIPT = """
import json
from curation.services import accounts, memberships, projects
project, tokens = projects.get_project_by_slug({project!r}), {{}}
for name, role in {roles!r}.items():
    memberships.set_role(project, accounts.get_or_create_user(name), role)
    tokens[name] = accounts.create_api_token(accounts.get_or_create_user(name))[1]
print(json.dumps(tokens))
"""


def wait_until[T](condition: Callable[[], T | None], timeout_seconds: float = TIMEOUT_SECONDS) -> T:
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} was still false after {timeout_seconds} s")
        time.sleep(0.1)
    return result


class ResponseError(Exception):
    def __init__(self, status: int, text: bytes) -> None:
        super().__init__(f"{status}: {text[:500]!r}")
        self.status, self.text = status, text.decode()


class LocalServer:
    """A home and its processes. As a context manager, it kills those that it started."""

    def __init__(self, home: Path, **environment: str) -> None:
        self.home, self.port = home, 0
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DATABASE_URL", "REDIS_URL")
        }
        self.environment = inherited | {"TRIPLESIFT_HOME": str(home)} | environment
        self.tokens: dict[str, str] = {}
        self._processes: list[subprocess.Popen[str]] = []

    def __enter__(self) -> LocalServer:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            process.kill()
            process.communicate()

    def run_command(self, *arguments: object) -> str:
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, encoding="utf-8")

    def run_python(self, code: str) -> str:
        return self.run_command("shell", "--no-imports", "--verbosity", 0, "--command", code)

    def add_users(self, raters: int) -> None:
        """Add `admin`, and `raters` users named `rater0` onwards, each with an API token."""
        roles = {"admin": "admin"} | {f"rater{number}": "rater" for number in range(raters)}
        self.tokens = json.loads(
            self.run_python(_ADD_USERS_SCRIPT.format(project=PROJECT, roles=roles))
        )

    def start_process(self, *arguments: object) -> subprocess.Popen[str]:
        command = [*COMMAND, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        self._processes.append(process)
        return process

    def serve(self, workers: int = 0) -> subprocess.Popen[str]:
        server = self.start_process("serve", "--port", 0, "--workers", workers)
        assert server.stdout
        self.port = urlsplit(server.stdout.readline().split()[-1]).port or 0
        return server

    def request(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        if response.status >= 300:
            raise ResponseError(response.status, content)
        return content

    def call_api(
        self, method: str, path: str = "", body: object = None, user: str = "admin"
    ) -> Any:
        """Send `body` as JSON to `path`, under the project's API URL, and parse the response."""
        content = json.dumps(body or {}).encode() if method != "GET" else None
        return self._send_authorized_request(method, path, content, "application/json", user)

    def upload_files(self, *paths: Path) -> Any:
        """Start an import of the files at `paths`, and return its job."""
        header = b'--part\r\nContent-Disposition: form-data; name="files"; filename="%s"\r\n\r\n'
        parts = [header % path.name.encode() + path.read_bytes() + b"\r\n" for path in paths]
        body = b"".join([*parts, b"--part--\r\n"])
        return self._send_authorized_request(
            "POST", "imports", body, "multipart/form-data; boundary=part", "admin"
        )

    def wait_for_job(self, path: str) -> Any:
        """Return the job or run at `path`, once it is done or has failed."""
        wait_until(lambda: self.call_api("GET", path)["status"] in ("done", "failed"))
        return self.call_api("GET", path)

    def run_detectors(self) -> Any:
        """Start a run, and return it once it has finished."""
        return self.wait_for_job(f"runs/{self.call_api('POST', 'runs')['id']}")

    def _send_authorized_request(
        self, method: str, path: str, body: bytes | None, content_type: str, user: str
    ) -> Any:
        headers = {"Authorization": f"Bearer {self.tokens[user]}", "Content-Type": content_type}
        url = f"/api/projects/{PROJECT}/{path}".rstrip("/")
        return json.loads(self.request(method, url, body, headers) or "null")
