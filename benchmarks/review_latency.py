"""Measure verdicts, lists and search over HTTP, in a project with very many findings.

python -m benchmarks.review_latency [--findings 1000000] [--home DIRECTORY] [--only lists]
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import numpy as np

from benchmarks.local_server import PROJECT, LocalServer

RATER_COUNT = 20
PROPERTY_COUNT = 10
# The mean time that a fast rater takes for a card.
SECONDS_PER_CARD = 5
PAGES = (
    "",
    "review/",
    "review/narrow/",
    "findings/",
    "findings/?page=30000",
    "findings/?status=accepted",
    "findings/?pending=1",
    "findings/?rule={rule}",
    "findings/?q=item+7",
    "findings/?q=24+April+1842",
    "findings/?q=swapped",
    "findings/?q=absent&status=open",
    "findings/groups/",
    "findings/groups/?by=predicate",
    "resources/?q=item7",
    f"resources/?term={quote('<http://example.org/item7>')}",
    "rules/",
    "rules/{rule}/",
    "rules/{rule}/violations/",
    "categories/",
    "history/",
    "quality/",
    "data/",
    "team/",
    "export/",
)
CSRF_TOKEN = "a" * 32
_CREATE_SESSIONS_SCRIPT = """
from django.contrib.auth.models import User
from django.test import Client
for user in User.objects.all():
    client = Client()
    client.force_login(user)
    print(user.username, client.session.session_key)
"""

Step = Callable[[], object]


def write_graph(path: Path, finding_count: int) -> None:
    """Write `finding_count` triples, each a date with its day and month swapped."""
    generator = random.Random(0)
    with path.open("w") as output:
        for number in range(finding_count):
            item, property_number = divmod(number, PROPERTY_COUNT)
            year, day = generator.randint(1800, 2020), generator.randint(13, 28)
            date = f"{year}-{day}-{generator.randint(1, 12):02}"
            output.write(
                f"<http://example.org/item{item}> <http://example.org/date{property_number}> "
                f'"{date}"^^<http://www.w3.org/2001/XMLSchema#date> .\n'
            )


class Browser:
    """Send the requests of a signed-in user's browser."""

    def __init__(self, server: LocalServer, session_key: str) -> None:
        self.server = server
        self.headers = {
            "Cookie": f"triplesift={session_key}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        self.finding_key = ""

    def get(self, page: str) -> None:
        self.server.request("GET", f"/p/{PROJECT}/{page}", None, self.headers)

    def answer_and_get_next(self) -> None:
        if self.finding_key:
            self._post(f"review/answers/{self.finding_key}/", answer="accept")
        self.finding_key = re.findall(r"review/answers/(\w+)/", self._post("review/next/"))[0]

    def _post(self, page: str, **fields: str) -> str:
        body = urlencode(fields).encode()
        return self.server.request("POST", f"/p/{PROJECT}/{page}", body, self.headers).decode()


def build_api_step(server: LocalServer, user: str) -> Step:
    """Return a function that answers the reserved finding of `user`, and reserves the next."""
    reserved_keys: list[str] = []

    def answer_and_get_next() -> None:
        if reserved_keys:
            path = f"findings/{reserved_keys.pop()}/verdicts"
            server.call_api("POST", path, {"answer": "accept"}, user)
        reserved_keys.append(server.call_api("POST", "next", user=user)["id"])

    return answer_and_get_next


def measure_latencies(step: Step, count: int, mean_pause: float = 0) -> list[float]:
    """Return the milliseconds of `count` calls of `step`."""
    latencies = []
    for _ in range(count):
        time.sleep(random.uniform(0, 2 * mean_pause))
        start = time.perf_counter()
        step()
        latencies.append(1000 * (time.perf_counter() - start))
    return latencies


def read_cpu_milliseconds(pid: int) -> float:
    """Return the user and system time of the process `pid`, or NaN on systems without /proc."""
    path = Path(f"/proc/{pid}/stat")
    if not path.exists():
        return float("nan")
    # proc_pid_stat(5): utime and stime are fields 14 and 15, and field 2 ends with a parenthesis.
    fields = path.read_text(encoding="utf-8").rpartition(")")[2].split()
    return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_steps(title: str, pid: int, steps: list[Step], count: int, pause: float = 0) -> None:
    """Run `steps` concurrently, `count` times each after a warm-up, and print the statistics."""
    for step in steps:
        step()
    cpu_start = read_cpu_milliseconds(pid)
    with ThreadPoolExecutor(len(steps)) as pool:
        results = pool.map(partial(measure_latencies, count=count, mean_pause=pause), steps)
        latencies = np.concatenate(list(results))
    cpu = (read_cpu_milliseconds(pid) - cpu_start) / len(latencies)
    median, high = np.percentile(latencies, [50, 95])
    print(f"{title:<56} {median:7.0f} {high:7.0f} {cpu:7.0f}", flush=True)


def run_benchmark(server: LocalServer, card_count: int, parts: list[str]) -> None:
    server.add_users(RATER_COUNT)
    sessions = dict(
        line.split() for line in server.run_python(_CREATE_SESSIONS_SCRIPT).splitlines()
    )
    pid = server.serve(workers=int("team" in parts)).pid
    print(f"{server.call_api('GET', 'overview')['totals']['open']:,} open findings")
    print(f"{'Milliseconds':<56} {'median':>7} {'95th':>7} {'CPU':>7}")
    raters = [name for name in server.tokens if name != "admin"]
    steps_by_interface: dict[str, list[Step]] = {
        "API": [build_api_step(server, name) for name in raters],
        "page": [Browser(server, sessions[name]).answer_and_get_next for name in raters],
    }
    for interface, steps in steps_by_interface.items():
        title = f"Verdict and next card, {interface}"
        if "rater" in parts:
            measure_steps(f"{title}, one rater", pid, steps[:1], 10 * card_count)
        if "team" in parts:
            measure_steps(
                f"{title}, {RATER_COUNT} raters", pid, steps, card_count, SECONDS_PER_CARD
            )
    if "lists" in parts:
        admin = Browser(server, sessions["admin"])
        rule_key = server.call_api("GET", "rules")["items"][0]["id"]
        for page in PAGES:
            step = partial(admin.get, page.format(rule=rule_key))
            measure_steps(f"/{page}", pid, [step], card_count)


def main() -> None:
    parts = ["rater", "team", "lists"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=1_000_000)
    parser.add_argument("--cards", type=int, default=10, help="for each of the twenty raters")
    parser.add_argument("--home", type=Path, help="keep the project here, to measure it again")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as directory,
        LocalServer(arguments.home or Path(directory, "home")) as server,
    ):
        if not server.home.exists():
            write_graph(graph_path := Path(directory, "dates.nt"), arguments.findings)
            server.run_command("import", PROJECT, graph_path)
            server.run_command("run", PROJECT)
        run_benchmark(server, arguments.cards, arguments.only)


if __name__ == "__main__":
    main()
