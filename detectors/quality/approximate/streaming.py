"""Approximate metrics, from one pass over facts in any order, in bounded memory."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from detectors.graph.store import ProgressCallback, connect
from detectors.metrics.streaming import Sampling
from detectors.quality import domains
from detectors.quality.approximate.bloom_filter import BloomCounter
from detectors.quality.approximate.random_walk import WalkGraph
from detectors.quality.approximate.reservoir import Reservoir
from detectors.quality.conciseness import TRIPLE_HASH_SQL, DescriptionCounter
from detectors.quality.populations import FACTS, TARGETS, WEB_IRIS, UnitSample
from detectors.quality.ratio_metrics import AXIOMS, RATIO_METRICS
from detectors.quality.report import Measure

# The memory for samples and axioms while the stream is read. The excess spills to disk.
SAMPLE_MEMORY_LIMIT = "160MB"


class StreamingEstimator:
    """Estimates the metrics of the batches passed to `add`. It spills to `directory`."""

    def __init__(self, directory: Path, sampling: Sampling, web_iris: bool = False) -> None:
        self._sampling = sampling
        self._rng = np.random.default_rng(sampling.seed)
        self._database = connect()
        [(self._default_memory_limit,)] = self._database.sql(
            "SELECT current_setting('memory_limit')"
        ).fetchall()
        self._database.execute(f"SET memory_limit = '{SAMPLE_MEMORY_LIMIT}'")
        # Each thread would allocate its own buffers, and parsing occupies the other cores.
        self._database.execute("SET threads = 1")
        self._database.register("facts", pa.schema(dict.fromkeys("spo", pa.string())).empty_table())
        self._database.execute(f"CREATE TABLE axioms AS {AXIOMS.stream_sql}")
        populations = [
            TARGETS,
            *(metric.population for metric in RATIO_METRICS),
            *[WEB_IRIS] * web_iris,
        ]
        self._reservoirs = {
            population: Reservoir(
                self._database, population, sampling.reservoir, self._generate_salt()
            )
            for population in dict.fromkeys(populations)
        }
        self._domains = Reservoir(
            self._database, domains.DOMAINS, sampling.reservoir, self._generate_salt()
        )
        self.descriptions = DescriptionCounter(
            directory / "descriptions", self._create_bloom_counter(), self._create_bloom_counter()
        )
        self._walk_graph = WalkGraph(directory / "network")

    def _generate_salt(self) -> int:
        return int(self._rng.integers(2**63))

    def _create_bloom_counter(self) -> BloomCounter:
        return BloomCounter(self._sampling.bloom_bits, self._rng, self._sampling.balanced)

    def add(self, facts: pa.Table) -> None:
        """Add a batch of `facts` with the term columns s, p and o."""
        database = self._database
        database.register("facts", facts)
        database.execute(f"INSERT INTO axioms {AXIOMS.stream_sql}")
        for reservoir in self._reservoirs.values():
            reservoir.add()
        hashes = database.execute(f"""
            SELECT hash(s) AS subject, hash(o) AS object, {TRIPLE_HASH_SQL} AS fact,
                s <> o AND NOT prefix(o, '"') AS link
            FROM facts
        """).fetchnumpy()
        subject_hashes, object_hashes, triple_hashes, is_link = map(np.asarray, hashes.values())
        self.descriptions.add(subject_hashes, triple_hashes)
        self._walk_graph.add(subject_hashes[is_link], object_hashes[is_link])
        authorities = database.execute(
            f"SELECT DISTINCT {domains.build_authority_sql('o')} FROM ({TARGETS.stream_sql})"
        ).fetchall()
        linked_domains = pa.array(domains.get_pay_level_domains(authorities), pa.string())
        database.register("facts", pa.table({"o": linked_domains}))
        self._domains.add()

    def compute_measures(self, progress: ProgressCallback) -> dict[str, Measure]:
        progress("Checking the samples", None)
        units = {
            population: reservoir.get_sample() for population, reservoir in self._reservoirs.items()
        }
        # The closure of a class hierarchy needs proportional memory, and cannot spill.
        self._database.execute("SET memory_limit = ?", [self._default_memory_limit])
        measures = {
            metric.key: metric.measure(units[metric.population]) for metric in RATIO_METRICS
        }
        linked_domains = self._domains.get_sample()
        measures["external_links"] = domains.measure_external_links(
            domains.find_base_domain(units[FACTS]),
            units[TARGETS],
            {domain for (domain,) in linked_domains.fetch_rows("SELECT o FROM units")},
            linked_domains.fraction,
        )
        progress("Comparing descriptions", None)
        measures |= self.descriptions.compute_measures()
        progress("Walking the links", None)
        measures["clustering_coefficient"] = self._walk_graph.estimate_coefficient(
            self._rng, self._sampling.walkers, self._sampling.margin
        )
        return measures

    def get_web_iris(self) -> UnitSample:
        return self._reservoirs[WEB_IRIS].get_sample()
