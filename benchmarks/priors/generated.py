"""Generated datasets. Each function writes a graph, and returns its wrong (subject, predicate)s."""

import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.priors.scenarios import ERROR_SCENARIOS, VALID_SCENARIOS
from benchmarks.synthetic_tables import BASE, generate_tables
from benchmarks.synthetic_universities import (
    make_student_iri,
    make_vocabulary_iri,
    write_universities,
)
from detectors.graph.terms import TYPE

# Each scenario is generated once for each (row count, mutation count).
TABLE_SHAPES = ((50, 1), (100, 1), (240, 1), (150, 6))
# No benchmark or test uses this seed.
SEED = 7001

type Cell = tuple[str, str]


def write_scenarios(path: Path) -> set[Cell]:
    errors: set[Cell] = set()
    path.write_text("".join(_iter_scenario_lines(errors)), encoding="utf-8")
    return errors


def _iter_scenario_lines(errors: set[Cell]) -> Iterator[str]:
    """Yield the N-Triples of every scenario, and add the wrong cells to `errors`."""
    rng = random.Random(SEED)
    for name in ("Course", "Room", "other/Course"):
        yield from (f"<{BASE}{name}/{index}> {TYPE} <{BASE}{name}> .\n" for index in range(20))
    # Seminars and lectures have many classes in common.
    for name, index in product(("Seminar", "Lecture"), range(20)):
        classes = (name, *(f"Event{number}" for number in range(8)))
        yield from (f"<{BASE}{name}/{index}> {TYPE} <{BASE}{other}> .\n" for other in classes)
    for number, (make_row, mutate) in enumerate([*ERROR_SCENARIOS, *VALID_SCENARIOS]):
        for row_count, mutation_count in TABLE_SHAPES:
            namespace = f"{BASE}{number}/{row_count}/"
            for index in range(row_count):
                subject, row = f"<{namespace}{index}>", make_row(rng)
                changes = mutate(row, rng) if index < mutation_count else {}
                yield f"{subject} {TYPE} <{namespace}Row> .\n"
                for column, cell in (row | changes).items():
                    predicate = f"<{namespace}{column}>"
                    if cell != row.get(column) and number < len(ERROR_SCENARIOS):
                        errors.add((subject, predicate))
                    terms = [cell] if isinstance(cell, str) else cell
                    yield from (f"{subject} {predicate} {term} .\n" for term in terms)


def write_tables(path: Path) -> set[Cell]:
    return set(generate_tables(path, row_count=600, error_rate=0.02, seed=SEED))


def write_students(path: Path) -> set[Cell]:
    errors = write_universities(path, 600, SEED)
    numbers = {"telephone": errors.telephone, "takesCourse": errors.course, "age": errors.age}
    return {
        (make_student_iri(number), make_vocabulary_iri(name))
        for name in numbers
        for number in numbers[name]
    }


def write_reports(path: Path) -> set[Cell]:
    """Write the reports of 12 sources on 80 books. Four copy one list, and each omits values."""
    rng, errors, lines = random.Random(SEED), set(), []
    for book in range(80):
        truth = {"pages": 100 + 3 * book, "grams": 400 + 7 * book, "copies": 900 + 11 * book}
        copied = {name: value + 1000 * (rng.random() < 0.4) for name, value in truth.items()}
        for source in (source for source in range(12) if source < 4 or rng.random() < 0.7):
            subject = f"<{BASE}report/{book}-{source}>"
            lines += [f"{subject} <{BASE}book> <{BASE}book/{book}> .\n"]
            lines += [f"{subject} <{BASE}source> <{BASE}source/{source}> .\n"]
            for name, value in (copied if source < 4 else truth).items():
                value += rng.randint(1, 9) * (source >= 4 and rng.random() < 0.03 * (source - 4))
                is_omitted = source >= 4 and rng.random() < 0.05
                lines += [f'{subject} <{BASE}{name}> "{value}" .\n'] * (not is_omitted)
                if is_omitted or value != truth[name]:
                    errors.add((subject, f"<{BASE}{name}>"))
    path.write_text("".join(lines), encoding="utf-8")
    return errors
