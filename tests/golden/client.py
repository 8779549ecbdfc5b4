"""Drive a `triplesift` executable through its released interfaces: the CLI and the HTTP API."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

TIMEOUT_SECONDS = 600


class Client:
    def __init__(self, command, home, token=None):
        self.command, self.home, self.token = command, home, token
        excluded = ("DATABASE_URL", "REDIS_URL")
        self.environment = {key: os.environ[key] for key in os.environ.keys() - excluded}
        self.environment["TRIPLESIFT_HOME"] = str(home)

    def run_command(self, *arguments, expected_status=0):
        command = [*self.command, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert result.returncode == expected_status, result.stderr
        return result.stdout

    @contextmanager
    def start_process(self, *arguments):
        command = [*self.command, *arguments]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def start_server(self):
        with self.start_process("serve", "--port", "0", "--workers", "0") as server:
            self.origin = server.stdout.readline().split()[-1].decode()
            yield self

    def send_request(self, method, path, body=None, content_type="application/json", token=None):
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": content_type}
        request = Request(f"{self.origin}api/{path}", body, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
            return response.read().decode()

    def get_json(self, path):
        return json.loads(self.send_request("GET", path))

    def get_items(self, path):
        return self.get_json(path)["items"]

    def post_json(self, path, token=None, **body):
        return json.loads(self.send_request("POST", path, json.dumps(body).encode(), token=token))

    def upload_files(self, path, field, contents_by_name):
        parts = [
            f'--part\r\nContent-Disposition: form-data; name="{field}"; filename="{name}"\r\n\r\n'
            f"{content}\r\n"
            for name, content in contents_by_name.items()
        ]
        body = "".join([*parts, "--part--\r\n"]).encode()
        response = self.send_request("POST", path, body, "multipart/form-data; boundary=part")
        return json.loads(response or "null")

    def run_queued_jobs(self, *slugs):
        """Run a worker until the projects `slugs` have no unfinished job, and return their jobs."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        with self.start_process("worker"):
            while time.monotonic() < deadline:
                jobs = [job for slug in slugs for job in self.get_items(f"projects/{slug}/jobs")]
                if all(job["status"] in ("done", "failed") for job in jobs):
                    return jobs
                time.sleep(0.5)
        raise TimeoutError(f"Jobs were unfinished after {TIMEOUT_SECONDS} s: {jobs}")


def select_fields(rows, field_names):
    """Reduce `rows` to the space-separated `field_names`, in an order independent of ranking."""
    selected = [{name: row[name] for name in field_names.split()} for row in rows]
    return sorted(selected, key=lambda row: json.dumps(row, sort_keys=True))


def read_project_state(client, slug):
    """Return what users stored in the project `slug`, without scores or generated sentences."""
    root = f"projects/{slug}"
    findings = [
        finding
        for status in ("accepted", "rejected")
        for finding in client.get_items(f"{root}/findings?status={status}")
    ]
    verdicts = [
        verdict
        for finding in findings
        for verdict in client.get_items(f"{root}/findings/{finding['id']}/verdicts")
    ]
    comments = [
        comment
        for finding in findings
        for comment in client.get_items(f"{root}/findings/{finding['id']}/comments")
    ]
    rules = client.get_items(f"{root}/rules?state=approved")
    exceptions = [
        exception | {"rule": rule["id"]}
        for rule in rules
        for exception in client.get_items(f"{root}/rules/{rule['id']}/exceptions")
    ]
    return {
        "findings": select_fields(findings, "id kind subject predicate object status"),
        "verdicts": select_fields(
            verdicts, "id finding rater answer source removed added supersedes created_at"
        ),
        "comments": select_fields(comments, "author text created_at"),
        "group_decisions": select_fields(
            client.get_items(f"{root}/groups/decisions"), "id curator answer size created_at"
        ),
        "rules": select_fields(rules, "id state origin definition"),
        "exceptions": select_fields(exceptions, "rule resource values"),
        "snapshots": select_fields(
            client.get_items(f"{root}/snapshots"), "number origin facts problems created_at"
        ),
        "graph": sorted(client.send_request("GET", f"{root}/exports/graph").splitlines()),
    }
