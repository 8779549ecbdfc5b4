"""Exact metrics, from a snapshot."""

from collections.abc import Sequence
from dataclasses import replace

from detectors.graph.store import Graph, ProgressCallback
from detectors.quality import clustering, conciseness, domains
from detectors.quality.populations import TARGETS, UnitSample
from detectors.quality.ratio_metrics import AXIOMS, RATIO_METRICS
from detectors.quality.report import MAX_EXAMPLE_COUNT, Measure
from detectors.rules import Constraint

_SUBJECTS_SQL = """
    SELECT term AS s, weight FROM terms
    JOIN (SELECT s AS id, count(*) AS weight FROM triples GROUP BY s) USING (id)
"""


def _create_axioms_table(graph: Graph) -> None:
    graph.execute(f"CREATE TABLE axioms AS {AXIOMS.snapshot_sql}")


def select_all_units(graph: Graph, query: str) -> UnitSample:
    """Return all the units that `query` selects from `graph`."""
    graph.get_or_compute(_create_axioms_table)
    return UnitSample(graph.fetch_rows, f"units AS ({query})")


def compute_exact_measures(graph: Graph, progress: ProgressCallback) -> dict[str, Measure]:
    """Return every metric of `graph` except conformance and dereferenceability."""
    measures = {}
    for index, metric in enumerate(RATIO_METRICS):
        progress("Checking values, names and classes", index / len(RATIO_METRICS) / 2)
        measures[metric.key] = metric.measure(
            select_all_units(graph, metric.population.snapshot_sql)
        )
    progress("Comparing descriptions", 0.5)
    measures |= conciseness.measure_conciseness(graph)
    progress("Following links", 0.7)
    targets = select_all_units(graph, TARGETS.snapshot_sql)
    linked_domains = domains.get_pay_level_domains(
        targets.fetch_rows(f"SELECT DISTINCT {domains.build_authority_sql('o')} FROM units")
    )
    base_domain = domains.find_base_domain(select_all_units(graph, _SUBJECTS_SQL))
    measures["external_links"] = domains.measure_external_links(
        base_domain, targets, linked_domains, 1.0
    )
    measures["clustering_coefficient"] = clustering.measure_clustering(graph)
    return measures


def measure_conformance(
    graph: Graph, constraints: Sequence[Constraint], shapes: str = ""
) -> Measure:
    """Return the fraction of resources that violate neither `constraints` nor SHACL `shapes`."""
    if not constraints and not shapes:
        return Measure.create_unmeasured("There are no active rules.")
    import pandas as pd

    from detectors.rules import find_violations
    from detectors.shacl.result_conversion import find_violating_resources
    from detectors.shacl.shapes_graph import ShapesGraph

    frames = [
        find_violations(graph, constraints),
        pd.DataFrame(
            {
                "subject": find_violating_resources(graph, ShapesGraph.from_text(shapes))
                if shapes
                else []
            }
        ),
    ]
    violations = pd.concat([frame[["subject"]] for frame in frames]).astype("str")
    [(resource_count, violator_count, examples)] = graph.fetch_rows(
        f"""
        SELECT count(*), count(violation_count),
            arg_min(term, (-violation_count, term), {MAX_EXAMPLE_COUNT})
                FILTER (violation_count > 0)
        FROM terms LEFT JOIN (
            SELECT subject, count(*) AS violation_count FROM violation_subjects GROUP BY subject
        )
        ON term = subject WHERE id IN (SELECT s FROM triples)
        """,
        violation_subjects=violations,
    )
    if not resource_count:
        return Measure.create_unmeasured("The graph is empty.")
    return replace(
        Measure.from_exact(1 - violator_count / resource_count),
        note=f"{violator_count:,} of {resource_count:,} break a rule.",
        examples=tuple((term,) for term in examples or ()),
    )
