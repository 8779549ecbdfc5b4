"""Detection of five kinds of error that no check, case or training scenario describes.

    python -m benchmarks.unseen_errors [--seed N]

Each kind is planted in 1% of the rows of a generated table, and detected with default settings.
"""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import detectors
from detectors.graph.terms import TYPE, XSD, make_literal

BASE = "http://example.org/fleet/"
ROW_COUNT, ERROR_COUNT = 1000, 10
DEPOT_COUNT, REGION_COUNT = 40, 8
CARGO_WEIGHTS = {"feathers": 12, "timber": 600, "gravel": 1700, "steel": 7800}
VEHICLE_VOLUMES = {"cart": 0.5, "van": 6, "lorry": 40, "barge": 900}

type Row = dict[str, str]
type Mutation = Callable[[Row, list[Row], random.Random], tuple[str, str]]


def make_decimal(number: float) -> str:
    return make_literal(f"{number:.2f}", f"<{XSD}decimal>")


def get_number(row: Row, column: str) -> float:
    return float(row[column].split('"')[1])


def generate_row(index: int, rng: random.Random) -> Row:
    depot, distance = rng.randrange(DEPOT_COUNT), rng.uniform(20, 900)
    cargo, vehicle = rng.choice(list(CARGO_WEIGHTS)), rng.choice(list(VEHICLE_VOLUMES))
    weight = CARGO_WEIGHTS[cargo] * VEHICLE_VOLUMES[vehicle] * rng.uniform(0.9, 1.1)
    return {
        "name": make_literal(f"{vehicle} of {cargo}"),
        "depot": f"<{BASE}depot/{depot}>",
        "region": f"<{BASE}region/{depot % REGION_COUNT}>",
        "ticket": make_literal(f"T{depot % REGION_COUNT}-{50_000 + 7 * index}"),
        "distance": make_decimal(distance),
        "hours": make_decimal(2 + distance**0.8 / 20 * rng.uniform(0.95, 1.05)),
        "weight": make_decimal(weight),
        "temperature": make_decimal(rng.gauss(8 * (depot % REGION_COUNT) - 20, 1.5)),
        "payment": make_literal(rng.choice(["cash", "card", "invoice"])),
        "status": make_literal(rng.choice(["planned", "under way", "delivered"])),
    }


def copy_from_another_row(column: str) -> Mutation:
    def mutate(row: Row, rows: list[Row], rng: random.Random) -> tuple[str, str]:
        return column, rng.choice([other for other in rows if other[column] != row[column]])[column]

    return mutate


MUTATIONS: dict[str, Mutation] = {
    "Fahrenheit among Celsius": lambda row, *_: (
        "temperature",
        make_decimal(get_number(row, "temperature") * 1.8 + 32),
    ),
    "A value of the next column": lambda row, *_: ("payment", row["status"]),
    "Another row's weight": copy_from_another_row("weight"),
    "Another row's hours, off a curve": copy_from_another_row("hours"),
    "A code written backwards": lambda row, *_: ("ticket", make_literal(row["ticket"][-2:0:-1])),
}


def measure_mutation(mutate: Mutation, seed: int, path: Path) -> dict[str, float]:
    """Return the precision and recall at 0.5, and the R-precision, on one planted kind."""
    rng = random.Random(seed)
    rows = [generate_row(index, rng) for index in range(ROW_COUNT)]
    expected = set()
    for index in rng.sample(range(ROW_COUNT), ERROR_COUNT):
        column, rows[index][column] = mutate(rows[index], rows, rng)
        expected.add((f"<{BASE}trip/{index}>", f"<{BASE}{column}>"))
    with path.open("w", encoding="utf-8") as file:
        for index, row in enumerate(rows):
            subject = f"<{BASE}trip/{index}>"
            file.write(f"{subject} {TYPE} <{BASE}Trip> .\n")
            file.writelines(f"{subject} <{BASE}{name}> {term} .\n" for name, term in row.items())
    findings = detectors.detect(path, min_score=0.05).to_pandas()
    findings = findings.drop_duplicates(["subject", "predicate"])
    hits = findings.set_index(["subject", "predicate"]).index.isin(expected)
    likely_hits = hits[findings["score"].to_numpy() >= 0.5]
    return {
        "precision": likely_hits.sum() / max(len(likely_hits), 1),
        "recall": likely_hits.sum() / ERROR_COUNT,
        "R-precision": hits[:ERROR_COUNT].sum() / ERROR_COUNT,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as directory:
        for name, mutate in MUTATIONS.items():
            metrics = measure_mutation(mutate, seed, Path(directory, "graph.nt"))
            print(f"{name}:", *(f"{metric} {value:.2f}" for metric, value in metrics.items()))


if __name__ == "__main__":
    main()
