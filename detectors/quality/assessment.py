"""The entry point that measures the quality of a graph."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from detectors.errors import InputError
from detectors.graph.store import Graph, ProgressCallback, ignore_progress
from detectors.graph.terms import build_terms_sql
from detectors.io import reader, snapshot_writer
from detectors.io.input_adapters import RdfSource, as_files
from detectors.io.loader import as_graph
from detectors.io.sources import DEFAULT_OPTIONS, ReadOptions
from detectors.metrics.streaming import Sampling
from detectors.quality import dereferenceability, exact
from detectors.quality.approximate.streaming import StreamingEstimator
from detectors.quality.definitions import METRICS
from detectors.quality.dereference_client import DereferenceClient, Dereferencing
from detectors.quality.populations import WEB_IRIS, UnitSample
from detectors.quality.report import Measure, QualityReport

# Each batch costs a few queries, independent of its size.
BATCH_ROWS = 60_000
BATCH_BYTES = 16 << 20


def assess(
    source: Graph | RdfSource,
    *,
    approximate: bool | Sampling = False,
    dereference: bool | Dereferencing = False,
    shapes: RdfSource | None = None,
    ignore_imports: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
) -> QualityReport:
    """Compute every metric of `source`, which is a graph or anything that `load` takes.

    Values are exact unless `approximate` is set, which streams files without making a snapshot.
    Only `dereference` uses the network. `shapes` is the SHACL to measure conformance to.
    """
    dereferencing = Dereferencing() if dereference is True else dereference or None
    if approximate and shapes is not None:
        raise InputError("Conformance to shapes needs the whole graph, so it cannot be estimated.")
    if approximate:
        sampling = Sampling() if approximate is True else approximate
        return _estimate_metrics(source, sampling, dereferencing, options, progress)
    graph = as_graph(source, options, progress)
    measures = exact.compute_exact_measures(graph, progress)
    if shapes is not None:
        from detectors.shacl.shapes_reader import read_shapes

        parsed_shapes = read_shapes(shapes, graph, ignore_imports)
        measures["conformance"] = exact.measure_conformance(
            graph, parsed_shapes.constraints, parsed_shapes.third_party_text
        )
    dead_iris: tuple[str, ...] = ()
    if dereferencing:
        measures["dereferenceability"], dead_iris = dereference_graph(
            graph, dereferencing, progress
        )
    return _build_report(
        graph.triple_count, measures, dead_iris, snapshot_writer.format_warnings(graph)
    )


def dereference_graph(
    graph: Graph, dereferencing: Dereferencing, progress: ProgressCallback = ignore_progress
) -> tuple[Measure, tuple[str, ...]]:
    """Return the dereferenceability of `graph`, and its dead IRIs."""
    return _dereference_iris(_sample_web_iris(graph, dereferencing), dereferencing, 0, progress)


def _estimate_metrics(
    source: Graph | RdfSource,
    sampling: Sampling,
    dereferencing: Dereferencing | None,
    options: ReadOptions,
    progress: ProgressCallback,
) -> QualityReport:
    warnings: list[str] = []
    batches: Iterator[pa.Table]
    if isinstance(source, Graph):
        batches = map(pa.table, source.iter_batches(build_terms_sql("triples"), BATCH_ROWS))
    else:
        batches = _iter_file_batches(source, options, progress, warnings)
    with tempfile.TemporaryDirectory(prefix="triplesift-") as temporary_directory:
        estimator = StreamingEstimator(
            Path(temporary_directory), sampling, web_iris=bool(dereferencing)
        )
        for batch in _merge_batches(batches):
            estimator.add(batch)
        measures = estimator.compute_measures(progress)
    dead_iris: tuple[str, ...] = ()
    if dereferencing:
        measures["dereferenceability"], dead_iris = _dereference_iris(
            estimator.get_web_iris(), dereferencing, sampling.seed, progress
        )
    return _build_report(estimator.descriptions.triple_count, measures, dead_iris, warnings)


def _merge_batches(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Concatenate small `batches`, such as those of a directory of small files."""
    buffered_batches, row_count, byte_count = [], 0, 0
    for batch in batches:
        buffered_batches.append(batch)
        row_count, byte_count = row_count + len(batch), byte_count + batch.nbytes
        if row_count >= BATCH_ROWS or byte_count >= BATCH_BYTES:
            yield pa.concat_tables(buffered_batches)
            buffered_batches, row_count, byte_count = [], 0, 0
    if row_count:
        yield pa.concat_tables(buffered_batches)


def _iter_file_batches(
    source: RdfSource, options: ReadOptions, progress: ProgressCallback, warnings: list[str]
) -> Iterator[pa.Table]:
    with as_files(source) as paths:
        yield from reader.stream_quads(paths, options, progress, warnings.append)


def _sample_web_iris(graph: Graph, dereferencing: Dereferencing) -> UnitSample:
    """Return all HTTP IRIs, or a random sample far larger than the number to be requested."""
    all_iris = exact.select_all_units(graph, WEB_IRIS.snapshot_sql)
    [(iri_count,)] = all_iris.fetch_rows("SELECT count(DISTINCT iri) FROM units")
    fraction = Sampling().reservoir / max(iri_count, 1)
    if dereferencing.everything or fraction >= 1:
        return all_iris
    query = f"FROM ({WEB_IRIS.snapshot_sql}) WHERE hash(iri) / pow(2, 64) < {fraction}"
    return replace(exact.select_all_units(graph, query), fraction=fraction)


def _dereference_iris(
    iris: UnitSample, dereferencing: Dereferencing, seed: int, progress: ProgressCallback
) -> tuple[Measure, tuple[str, ...]]:
    return dereferenceability.measure_dereferenceability(
        iris, dereferencing, DereferenceClient(dereferencing).dereference_iris, seed, progress
    )


def _build_report(
    triple_count: int, measures: dict[str, Measure], dead_iris: tuple[str, ...], warnings: list[str]
) -> QualityReport:
    measures = {
        "conformance": Measure.create_unmeasured("No rules were given."),
        "dereferenceability": Measure.create_unmeasured(
            "It uses the network, so only when asked for."
        ),
    } | measures
    return QualityReport(
        triple_count, {key: measures[key] for key in METRICS}, dead_iris, tuple(warnings)
    )
