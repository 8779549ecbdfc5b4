"""Extensional conciseness (Debattista et al., sections 4.0.3 and 5.2.1), and duplicates.

A description's signature is the sum of its triples' hashes, so it is independent of input order.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.numerics.hashes import Hashes
from detectors.quality.approximate.bloom_filter import BloomCounter
from detectors.quality.approximate.external_partition import ExternalPartitioner, find_run_starts
from detectors.quality.populations import IS_LABEL_SQL, NAMES_SQL
from detectors.quality.report import MAX_EXAMPLE_COUNT, Measure

# The two lowest bits of a triple's hash mark a label or a type.
_NAME_BIT, _CLASS_BIT = 1, 2
TRIPLE_HASH_SQL = f"""(hash(hash(p, o)) & ~3::UBIGINT)
    | (CASE WHEN {IS_LABEL_SQL} THEN {_NAME_BIT} WHEN p = '{TYPE}'
        THEN {_CLASS_BIT} ELSE 0 END)::UBIGINT"""

ID_HASH_SQL = "hash(p::BIGINT << 32 | o)"
DESCRIPTIONS_SQL = f"SELECT s, sum({ID_HASH_SQL}) AS signature FROM triples GROUP BY s"


def measure_conciseness(graph: Graph) -> dict[str, Measure]:
    """Return the exact `conciseness` and `duplicate_instances` of `graph`."""
    identities = f"""
        SELECT s, sum({ID_HASH_SQL}) AS signature FROM (
            SELECT *, true AS name FROM ({NAMES_SQL})
            UNION ALL SELECT *, false FROM triples WHERE p = {graph.id_of(TYPE)}
        ) GROUP BY s HAVING bool_or(name)
    """
    return _build_measures(
        _measure_distinct_fraction(graph, DESCRIPTIONS_SQL),
        _measure_distinct_fraction(graph, identities),
    )


def _measure_distinct_fraction(graph: Graph, signatures: str) -> Measure | None:
    [(distinct_count, resource_count, repeated_ids)] = graph.fetch_rows(f"""
        SELECT count(*), sum(copies), arg_min(s, (-copies, s), {MAX_EXAMPLE_COUNT})
            FILTER (copies > 1)
        FROM (SELECT min(s) AS s, count(*) AS copies FROM ({signatures}) GROUP BY signature)
    """)
    if not resource_count:
        return None
    examples = tuple((term,) for term in graph.get_terms(repeated_ids or ()))
    return replace(Measure.from_exact(distinct_count / resource_count), examples=examples)


def _build_measures(descriptions: Measure | None, identities: Measure | None) -> dict[str, Measure]:
    duplicates = Measure.create_unmeasured("No resource has a name.")
    match identities:
        case Measure(value=float(value), low=float(low), high=float(high)):
            duplicates = replace(identities, value=1 - value, low=1 - high, high=1 - low)
    return {
        "conciseness": descriptions or Measure.create_unmeasured("The graph is empty."),
        "duplicate_instances": duplicates,
    }


class DescriptionCounter:
    """Groups the triples of an unordered stream by subject, with 16 bytes of disk for each."""

    def __init__(
        self, directory: Path, descriptions: BloomCounter, identities: BloomCounter
    ) -> None:
        self._partitioner = ExternalPartitioner(directory)
        self._descriptions, self._identities = descriptions, identities
        # Set by `compute_measures`.
        self.triple_count = 0

    def add(self, subjects: Hashes, triple_hashes: Hashes) -> None:
        self._partitioner.add(subjects, triple_hashes)

    def compute_measures(self) -> dict[str, Measure]:
        for subjects, facts in self._partitioner.iter_partitions():
            starts, flag_bits = find_run_starts(subjects), facts & 3
            has_name = np.logical_or.reduceat(flag_bits == _NAME_BIT, starts)
            self._descriptions.add(np.add.reduceat(facts, starts))
            self._identities.add(np.add.reduceat(facts * (flag_bits > 0), starts)[has_name])
            self.triple_count += len(facts)
        return _build_measures(
            self._descriptions.estimate_distinct_fraction(),
            self._identities.estimate_distinct_fraction(),
        )
