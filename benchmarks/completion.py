"""Speed of the concept miner beside `concepts`, and of the completion detector at scale.

python -m benchmarks.completion lattice [--objects 2000 --attributes 200]
python -m benchmarks.completion scale [--resources 100000 --categories 10000]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import concepts
import numpy as np
from scipy import sparse

from detectors.base import DECISION_THRESHOLD, Context
from detectors.completion import DETECTOR
from detectors.completion.fca import mining
from detectors.graph.store import Graph
from detectors.graph.terms import DCT, TYPE
from detectors.io.snapshot_writer import write_snapshot

DENSITY = 0.02
HIDDEN_FRACTION = 0.03
COUNTRIES, YEARS, TOPICS = 100, 100, 800
BASE_IRI = "http://example.org/"


def compare_lattice_miners(objects: int, attributes: int) -> None:
    incidence = np.random.default_rng(0).random((objects, attributes)) < DENSITY
    start = time.process_time()
    mined_concepts = mining.mine_concepts(sparse.csr_array(incidence.astype(np.int32)))
    middle = time.process_time()
    names = [f"g{i}" for i in range(objects)], [f"m{i}" for i in range(attributes)]
    reference_count = len(concepts.Context(*names, incidence.tolist()).lattice)
    own_seconds, reference_seconds = middle - start, time.process_time() - middle
    print(f"triplesift: {len(mined_concepts):,} concepts in {own_seconds:.2f} s of CPU")
    print(
        f"concepts:   {reference_count:,} concepts in {reference_seconds:.2f} s of CPU, "
        f"{reference_seconds / own_seconds:.0f} times as long"
    )


def write_works(directory: Path, resources: int, categories: int) -> None:
    """Write a snapshot of works, each in three categories that its facts define and two random."""
    rng = np.random.default_rng(0)
    limits = [categories - COUNTRIES - YEARS - TOPICS, COUNTRIES, YEARS, TOPICS, TOPICS]
    draws = rng.integers(limits, size=(resources, 5)).tolist()
    is_visible = (rng.random((resources, 5)) >= HIDDEN_FRACTION).tolist()
    with (directory / "works.nt").open("w") as graph, (directory / "hidden.nt").open("w") as hidden:
        for i, (author, country, year, *topics) in enumerate(draws):
            work = f"<{BASE_IRI}work{i}>"
            graph.write(
                f"{work} {TYPE} <{BASE_IRI}Kind{i % 20}> .\n"
                f"{work} <{BASE_IRI}author> <{BASE_IRI}Author_a{author}> .\n"
                f"{work} <{BASE_IRI}country> <{BASE_IRI}Land_c{country}> .\n"
                f'{work} <{BASE_IRI}year> "{1900 + year}" .\n'
            )
            names = [f"Works_by_Author_a{author}", f"Works_of_Land_c{country}"]
            names += [f"{1900 + year}_works", *(f"Topic_t{topic}" for topic in topics)]
            for index, name in enumerate(names):
                output_file = graph if is_visible[i][index] or index > 2 else hidden
                output_file.write(f"{work} <{DCT}subject> <{BASE_IRI}{name}> .\n")
    write_snapshot([directory / "works.nt"], directory / "snapshot")


def measure_scaling(resources: int, categories: int) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        # In a process of its own, so that the peak memory is the detector's.
        writer = multiprocessing.Process(
            target=write_works, args=(directory, resources, categories)
        )
        writer.start()
        writer.join()
        graph = Graph(directory / "snapshot")
        wall, cpu = time.perf_counter(), time.process_time()
        graph.load_into_memory()
        reasons = DETECTOR.run(graph, Context()).reasons
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        likely = reasons[reasons["score"] >= DECISION_THRESHOLD]
        facts = zip(*(graph.get_terms(likely[column]) for column in "spo"), strict=True)
        hidden = set((directory / "hidden.nt").read_text().splitlines())
        correct_count = sum(f"{' '.join(fact)} ." in hidden for fact in facts)
    print(
        f"{graph.triple_count:,} triples: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:,.0f} MB at most"
    )
    print(
        f"{len(likely):,} likely suggestions, "
        f"{correct_count:,} of them among {len(hidden):,} hidden"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=("lattice", "scale"))
    parser.add_argument("--objects", type=int, default=2_000)
    parser.add_argument("--attributes", type=int, default=200)
    parser.add_argument("--resources", type=int, default=100_000)
    parser.add_argument("--categories", type=int, default=10_000)
    arguments = parser.parse_args()
    if arguments.benchmark == "lattice":
        compare_lattice_miners(arguments.objects, arguments.attributes)
    else:
        measure_scaling(arguments.resources, arguments.categories)


if __name__ == "__main__":
    main()
