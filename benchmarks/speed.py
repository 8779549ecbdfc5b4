"""Time each feature through each interface, beside the baselines, with peak memory and growth.

    python -m benchmarks.speed [--triples 10000 1000000] [--shape narrow wide] [--graphs DIRECTORY]
                               [--parts peers cli project python rules server demo]

The baselines (`peers`) need the `benchmarks` extra, and run on generated graphs only.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from http.cookiejar import CookieJar
from multiprocessing import get_context
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.baselines import SHAPES
from benchmarks.local_server import COMMAND, PROJECT, LocalServer
from benchmarks.synthetic_universities import TRIPLES_PER_GRADUATE, write_universities
from benchmarks.synthetic_wide_graph import write_wide
from benchmarks.timing import Timer
from detectors.registry import list_detectors

PAGES = ("", "review/", "findings/", "rules/", "categories/", "quality/", "data/", "team/")
EXPORTS = ("shapes", "findings", "graph")
VERDICT_COUNT = 20
# Creates the project into which the timed upload is imported.
FIXTURE = Path(__file__).parent.parent / "fixtures" / "cars.ttl"
_BASELINE_COMMAND = [sys.executable, "-m", "benchmarks.baselines"]
_SESSION_SCRIPT = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.get(username="admin"))
print(client.cookies.output(attrs=[], header="", sep=";").strip())
"""


def time_baselines(timer: Timer, data: Path, work_directory: Path) -> None:
    for baseline in ("bulk-load", "shexer", "pyshacl"):
        timer.time_process(baseline, [*_BASELINE_COMMAND, baseline, data, work_directory])


def time_file_commands(timer: Timer, data: Path, work_directory: Path) -> None:
    timer.time_process("CLI: --help", [*COMMAND, "--help"])
    detect = [*COMMAND, "detect", data, "--format", "jsonl"]
    timer.time_process("CLI: detect --only outliers", [*detect, "--only", "outliers"], "shexer")
    for only in (["--only", "outliers,values"], []):
        timer.time_process(" ".join(["CLI: detect", *only]), [*detect, *only], "shexer", "pyshacl")
    timer.time_process("CLI: assess", [*COMMAND, "assess", data])


def time_project_commands(timer: Timer, data: Path, work_directory: Path) -> None:
    timer.time_process("CLI: adduser, in a new home", [*COMMAND, "adduser", "admin", "--token"])
    timer.time_process("CLI: import", [*COMMAND, "import", PROJECT, data], "bulk-load")
    timer.time_process("CLI: run", [*COMMAND, "run", PROJECT])
    timer.time_process("CLI: export findings", [*COMMAND, "export", PROJECT, "findings"])


def time_python_api(timer: Timer, data: Path, work_directory: Path) -> None:
    import detectors

    start_time = time.perf_counter()
    graph = detectors.load(data)
    timer.report("Python: load", time.perf_counter() - start_time, "bulk-load")
    for name in (detector.name for detector in list_detectors()):
        timer.time_call(f"Python: detect, {name}", partial(detectors.detect, graph, [name]))
    timer.time_call("Python: assess", partial(detectors.assess, graph))


def time_rules(timer: Timer, data: Path, work_directory: Path) -> None:
    import detectors
    from benchmarks.rules import build_core_rules, build_remaining_rules
    from detectors.graph.store import Graph
    from detectors.rules import Constraint, find_violations, preview_rule
    from detectors.shacl.export import write_shapes

    graph, constraints = detectors.load(data), [*map(Constraint, build_core_rules())]
    (work_directory / SHAPES).write_text(write_shapes(graph, constraints).turtle, encoding="utf-8")
    for baseline in ("shacl", "pyshacl"):
        timer.time_process(
            f"{baseline}, 25 rules", [*_BASELINE_COMMAND, baseline, data, work_directory]
        )
    find_violations(graph, constraints)  # Loads pandas, as in a running worker.
    start_time = time.perf_counter()
    find_violations(Graph(graph.directory), constraints)
    seconds = time.perf_counter() - start_time
    for baseline in ("shacl", "pyshacl"):
        timer.report("Python: 25 rules on a snapshot", seconds, f"{baseline}, 25 rules")
    validate = [*COMMAND, "validate", data, "--shapes", work_directory / SHAPES]
    timer.time_process("CLI: validate, 25 rules", validate, "pyshacl, 25 rules", max_status=1)
    for rule in {
        type(rule): rule for rule in [*build_core_rules(), *build_remaining_rules()]
    }.values():
        timer.time_call(
            f"Python: preview {rule.type_name}", partial(preview_rule, graph, Constraint(rule))
        )


def time_server(timer: Timer, data: Path, work_directory: Path) -> None:
    with LocalServer(work_directory / "served") as site:
        site.run_command("import", PROJECT, FIXTURE)
        site.add_users(raters=0)
        site.serve(workers=1)
        timer.time_call(
            "API: upload and import",
            lambda: site.wait_for_job(f"jobs/{site.upload_files(data)['id']}"),
        )
        timer.time_call("API: first run", site.run_detectors)
        start_time = time.perf_counter()
        verdict_count = sum(_submit_next_verdict(site) for _ in range(VERDICT_COUNT))
        timer.report(
            "API: card and verdict", (time.perf_counter() - start_time) / (verdict_count or 1)
        )
        timer.time_call("API: run after those verdicts", site.run_detectors)
        cookie = {"Cookie": site.run_python(_SESSION_SCRIPT).strip()}
        for page in PAGES:
            fetch = partial(site.request, "GET", f"/p/{PROJECT}/{page}", None, cookie)
            fetch()
            timer.time_call(f"Page: /{page}", fetch)
        for name in EXPORTS:
            url = f"/p/{PROJECT}/export/{name}/"
            timer.time_call(f"Page: export {name}", partial(site.request, "GET", url, None, cookie))


def _submit_next_verdict(site: LocalServer) -> bool:
    if finding := site.call_api("POST", "next"):
        answer = "accept" if finding["score"] >= 0.5 else "reject"
        site.call_api("POST", f"findings/{finding['id']}/verdicts", {"answer": answer})
    return bool(finding)


def fetch_first_demo_card(home: Path) -> None:
    """Start the demo in `home`, and fetch the rater's first card."""
    cookies = CookieJar()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
    with LocalServer(home) as site:
        output = site.start_process("demo", "--port", 0).stdout
        link = next(line.split()[-1] for line in output or () if re.match(r"\s*rater\s", line))
        page = browser.open(link).url
        token = next(cookie.value or "" for cookie in cookies if "csrf" in cookie.name)
        card = browser.open(Request(f"{page}next/", b"", {"X-CSRFToken": token})).read()
        if b"review/answers" not in card:
            raise SystemExit("The demo showed no card.")


PARTS = {
    "peers": time_baselines,
    "cli": time_file_commands,
    "project": time_project_commands,
    "python": time_python_api,
    "rules": time_rules,
    "server": time_server,
}


def _run_part(part: str, timer: Timer, data: Path, work_directory: Path) -> Timer:
    PARTS[part](timer, data, work_directory)
    return timer


def measure(data: Path, parts: list[str]) -> dict[str, float]:
    print(data.name, flush=True)
    with tempfile.TemporaryDirectory() as directory:
        timer = Timer(Path(directory, "home"))
        for part in (part for part in PARTS if part in parts):
            # A separate process, since a child's peak memory starts at its parent's.
            with ProcessPoolExecutor(1, get_context("spawn")) as executor:
                timer = executor.submit(_run_part, part, timer, data, Path(directory)).result()
    return timer.seconds


def _generate_graphs(shape: str, sizes: list[int], directory: Path) -> Iterator[tuple[int, Path]]:
    for triples in sizes:
        path = directory / f"{shape}-{triples}.nt"
        if shape == "wide":
            write_wide(path, triples)
        else:
            write_universities(path, triples // TRIPLES_PER_GRADUATE)
        yield triples, path
        path.unlink()


def _print_growth(times: dict[int, dict[str, float]]) -> None:
    (small_size, small_times), (large_size, large_times) = list(times.items())[-2:]
    print(f"Growth, for {large_size / small_size:g} times the triples")
    for title in (title for title in large_times if title in small_times):
        print(f"  {title:<44}{large_times[title] / small_times[title]:8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shapes, parts = ["narrow", "wide"], [*PARTS, "demo"]
    parser.add_argument("--triples", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--shape", nargs="+", choices=shapes, default=shapes)
    parser.add_argument("--graphs", type=Path, help="a directory of RDF files to use instead")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if "demo" in args.parts:
            Timer(directory).time_call(
                "Demo: the first card", partial(fetch_first_demo_card, directory / "demo")
            )
        for data in sorted(args.graphs.iterdir()) if args.graphs else ():
            measure(data, [part for part in args.parts if part not in ("peers", "rules")])
        for shape in () if args.graphs else args.shape:
            # The rules are about the narrow graph's classes.
            selected_parts = [part for part in args.parts if part != "rules" or shape == "narrow"]
            times = {}
            for triples, data in _generate_graphs(shape, args.triples, directory):
                times[triples] = measure(data, selected_parts)
                if len(times) > 1:
                    _print_growth(times)


if __name__ == "__main__":
    main()
