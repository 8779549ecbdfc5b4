"""A seeded graph that is wide: thousands of classes and properties, hubs and long texts."""

import random
from collections.abc import Iterator
from pathlib import Path

from detectors.graph.terms import LABEL, TYPE, XSD

CLASSES, PROPERTIES_A_CLASS, SHARED_PROPERTIES = 2000, 8, 3000
HUBS = 20
TRIPLES_A_RESOURCE = PROPERTIES_A_CLASS + 3
_WORDS = ["river", "north", "stone", "market", "green", "old", "tower", "field", "lake", "mill"]


def _build_iri(name: str) -> str:
    return f"<http://example.org/wide/{name}>"


def _iter_lines(resources: int, rng: random.Random) -> Iterator[str]:
    for number in range(resources):
        # A few classes are large and most are small, as in real graphs.
        class_ = int(CLASSES ** rng.random())
        values = {
            TYPE: _build_iri(f"Class{class_}"),
            LABEL: f'"{" ".join(rng.sample(_WORDS, 2))} {number}"@en',
            _build_iri("near"): _build_iri(f"r{rng.randrange(HUBS)}"),
        }
        for slot in range(PROPERTIES_A_CLASS):
            property_ = (class_ * PROPERTIES_A_CLASS + slot) % SHARED_PROPERTIES
            values[_build_iri(f"p{property_}")] = _generate_value(slot, resources, rng)
        for predicate, value in values.items():
            yield f"{_build_iri(f'r{number}')} {predicate} {value} .\n"


def _generate_value(slot: int, resources: int, rng: random.Random) -> str:
    if slot < 3:
        return _build_iri(f"r{rng.randrange(resources)}")
    if slot < 5:
        return f'"{rng.lognormvariate(5, slot - 2):.2f}"^^<{XSD}decimal>'
    if slot == 5:
        return f'"{rng.randint(1900, 2020)}-0{rng.randint(1, 9)}-15"^^<{XSD}date>'
    return f'"{" ".join(rng.choices(_WORDS, k=1 if slot == 6 else rng.randint(20, 120)))}"'


def write_wide(path: Path, triples: int, seed: int = 0) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(_iter_lines(triples // TRIPLES_A_RESOURCE, random.Random(seed)))
