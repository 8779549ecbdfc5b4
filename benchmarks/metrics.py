"""Accuracy, speed and memory of the quality metrics.

python -m benchmarks.metrics accuracy FILE... [--seeds 100] [--reservoir N] [--bloom-bits N]
python -m benchmarks.metrics scale TRIPLES [--exact]
python -m benchmarks.metrics clustering TRIPLES
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from detectors.graph.store import connect, quote_sql_string
from detectors.graph.terms import LABEL, TYPE, XSD
from detectors.io.loader import load
from detectors.metrics.streaming import Sampling
from detectors.quality import clustering
from detectors.quality.assessment import assess

TOLERANCE = 1e-12
HUB_DEGREE = 1_000_000


def measure_accuracy(files: list[Path], seeds: int, sampling: Sampling) -> None:
    """Print each metric's worst error, and the coverage of its intervals of nonzero width."""
    rows = []
    for path in files:
        graph = load(path)
        exact = assess(graph).to_pandas()["value"].dropna()
        for seed in range(seeds):
            estimates = assess(graph, approximate=replace(sampling, seed=seed)).to_pandas()
            rows.append(estimates.loc[exact.index].assign(exact=exact, file=path.name))
    runs = pd.concat(rows).reset_index()
    runs["error"] = (runs["value"] - runs["exact"]).abs()
    runs["covered"] = runs["exact"].between(runs["low"] - TOLERANCE, runs["high"] + TOLERANCE)
    # An interval around a share of 0 or 1 cannot miss, and would flatter the figure.
    has_width = (runs["low"] < runs["high"]) & ~runs["exact"].isin([0, 1])
    runs["coverage"] = runs["covered"].astype(float).where(has_width | ~runs["covered"])
    for key in ("metric", "file"):
        summary = runs.groupby(key).agg(
            worst_error=("error", "max"),
            intervals=("coverage", "count"),
            coverage=("coverage", "mean"),
        )
        print(summary.round(4).to_string(), end="\n\n")


@contextmanager
def generate_graph_file(triples: int) -> Iterator[Path]:
    """Yield a file with ten scattered triples a resource, triangles, hubs and many domains."""
    person_count = triples // 10

    def build_person_sql(index_sql: str) -> str:
        return f"'<http://example.org/person/' || (({index_sql}) % {person_count}) || '>'"

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "generated.nt")
        connect().execute(f"""
            COPY (
                SELECT {build_person_sql("n")}, CASE i // {person_count}
                    WHEN 0 THEN '{TYPE} <http://example.org/Class' || n % 5 || '>'
                    WHEN 1 THEN '{LABEL} "Person ' || hash(n) % {person_count} || '"@en'
                    WHEN 2 THEN '<http://example.org/age> "' || n % 90 || '"^^<{XSD}integer>'
                    WHEN 3 THEN '<http://example.org/born> "19' || 10 + n % 83 || '-02-'
                        || 10 + n % 21 || '"^^<{XSD}date>'
                    WHEN 4 THEN '<http://example.org/page> <http://site' || n % 5000 || '.example/'
                        || n || '>'
                    WHEN 5 THEN '<http://example.org/knows> ' || {build_person_sql("n + 1")}
                    WHEN 6 THEN '<http://example.org/knows> ' || {build_person_sql("n + 2")}
                    WHEN 7 THEN '<http://example.org/knows> ' || {build_person_sql("hash(n)")}
                    WHEN 8 THEN '<http://example.org/city> <http://example.org/city/'
                        || n // 200 || '>'
                    ELSE '<http://example.org/phone> "555-' || n || '"' END, '.'
                FROM (SELECT i, i % {person_count} AS n FROM range({person_count * 10})
                    AS numbers(i))
            ) TO {quote_sql_string(path)} (FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '',
                ESCAPE '')
        """)
        yield path


def measure_scaling(triples: int, exact: bool) -> None:
    """Time the `assess` command on `triples` generated triples, parsing included."""
    program = Path(sys.executable).with_name("triplesift")
    with generate_graph_file(triples) as path:
        start_time = time.perf_counter()
        child = subprocess.Popen([program, "assess", path, *["--approximate"] * (not exact)])
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start_time
    if status:
        sys.exit("The command failed.")
    print(f"{seconds:.1f} s, {triples / seconds:,.0f} triples/s")
    print(f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, peak {usage.ru_maxrss / 1024:.0f} MB")


def compare_with_networkx(triples: int) -> None:
    import networkx

    with generate_graph_file(triples) as path:
        graph = load(path)
    start_time = time.process_time()
    value = clustering.measure_clustering(graph).value
    print(f"ours: {value} in {time.process_time() - start_time:.2f} s of CPU", flush=True)
    rim_nodes = np.arange(1, HUB_DEGREE + 1)
    start_time = time.process_time()
    value = clustering.compute_average_coefficient(
        np.r_[rim_nodes * 0, rim_nodes], np.r_[rim_nodes, np.roll(rim_nodes, 1)]
    )
    print(
        f"a wheel of {HUB_DEGREE:,} spokes: {value} in {time.process_time() - start_time:.2f} s",
        flush=True,
    )
    links = "SELECT s, o FROM triples JOIN terms ON o = id WHERE kind <> 'literal' AND s <> o"
    reference_graph = networkx.Graph(graph.fetch_rows(links))
    start_time = time.process_time()
    value = networkx.average_clustering(reference_graph)
    print(f"networkx: {value} in {time.process_time() - start_time:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("topic", choices=["accuracy", "scale", "clustering"])
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--reservoir", type=int, default=Sampling.reservoir)
    parser.add_argument("--bloom-bits", type=int, default=Sampling.bloom_bits)
    parser.add_argument("--exact", action="store_true")
    options = parser.parse_args()
    if options.topic == "accuracy":
        sampling = Sampling(reservoir=options.reservoir, bloom_bits=options.bloom_bits)
        measure_accuracy(list(map(Path, options.inputs)), options.seeds, sampling)
    elif options.topic == "scale":
        measure_scaling(int(options.inputs[0]), options.exact)
    else:
        compare_with_networkx(int(options.inputs[0]))


if __name__ == "__main__":
    main()
