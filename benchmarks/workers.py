"""Time a snapshot's first run with one single-threaded worker and with two.

python -m benchmarks.workers GRAPH
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.local_server import PROJECT, LocalServer

SINGLE_THREAD_ENVIRONMENT = {
    "TRIPLESIFT_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
}


def time_first_run(graph: Path, worker_count: int) -> tuple[float, str]:
    """Return the seconds that a first run on `graph` takes, and its exported findings."""
    with (
        tempfile.TemporaryDirectory() as home,
        LocalServer(Path(home), **SINGLE_THREAD_ENVIRONMENT) as site,
    ):
        site.run_command("import", PROJECT, graph)
        site.add_users(raters=0)
        site.serve(worker_count)
        start = time.perf_counter()
        run = site.run_detectors()
        seconds = time.perf_counter() - start
        if run["status"] != "done" or run["summary"]["failures"]:
            raise SystemExit(f"The run failed: {run}")
        return seconds, site.run_command("export", PROJECT, "findings", "--min-score", 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    graph = parser.parse_args().graph
    serial_seconds, serial_findings = time_first_run(graph, 1)
    parallel_seconds, parallel_findings = time_first_run(graph, 2)
    speedup = serial_seconds / parallel_seconds
    print(f"One worker {serial_seconds:.1f} s, two {parallel_seconds:.1f} s: speedup {speedup:.2f}")
    print("The findings are", "identical" if serial_findings == parallel_findings else "DIFFERENT")


if __name__ == "__main__":
    main()
