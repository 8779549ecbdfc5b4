"""Time and memory of `detect` on legal graphs whose structure invites quadratic work.

    python -m benchmarks.degenerate_graphs [SHAPE...] [--scales 1 10]

Each shape is generated at each multiple of its base size, and examined by the whole command.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from detectors.graph.terms import RDF, RDFS

PREFIXES = f"@prefix : <http://example.org/> . @prefix rdf: <{RDF}> . @prefix rdfs: <{RDFS}> .\n"

# By name: the base number of items, and the Turtle of item `n`.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "sequence": (20_000, lambda n: f":list rdf:_{n + 1} :item{n} ."),
    "chain": (3_000, lambda n: f":C{n} rdfs:subClassOf :C{n + 1} . :item{n} a :C{n} ."),
    "described-chain": (
        3_000,
        lambda n: (
            f":C{n} rdfs:subClassOf :C{n + 1} . :a{n} a :C{n}; :code {n // 2}; :next :b{n} ."
            f":b{n} a :C{n}; :code {n // 2} ."
        ),
    ),
    "superclasses": (3_000, lambda n: f":C rdfs:subClassOf :C{n} . :item{n} a :C; :size {n} ."),
    "typed-sequence": (
        10_000,
        lambda n: f":item0 :slot{n} :item{n} . :item{n} a :Item; :next :item{n + 1} .",
    ),
}


def write_graph(path: Path, shape: str, scale: int) -> int:
    """Write `shape` at `scale` times its base size to `path`, and return the item count."""
    base_count, format_item = SHAPES[shape]
    item_count = base_count * scale
    path.write_text(PREFIXES + "\n".join(map(format_item, range(item_count))), encoding="utf-8")
    return item_count


def measure_detection(path: Path) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of `triplesift detect` on `path`."""
    command: list[str | Path] = [Path(sys.executable).with_name("triplesift"), "detect", path]
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"detect failed on {path.name} with status {os.waitstatus_to_exitcode(status)}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", choices=SHAPES)
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        for shape in arguments.shapes or SHAPES:
            for scale in arguments.scales:
                path = Path(directory, f"{shape}.ttl")
                item_count = write_graph(path, shape, scale)
                seconds, megabytes = measure_detection(path)
                result = f"{seconds:6.1f} s of CPU {megabytes:6,.0f} MB"
                print(f"{shape:<16}{item_count:>8,} items {result}", flush=True)


if __name__ == "__main__":
    main()
