"""Add the file and line to validation results."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from detectors.graph.store import Graph
from detectors.io.locations.lookup import Fact, locate_facts
from detectors.io.locations.source_files import SourceFiles
from detectors.rules.shape_nodes import sh
from detectors.shacl.blame import LOWER_BOUNDS, SINGLE_IRI, blame_results
from detectors.shacl.messages import get_parameter_name
from detectors.shacl.results import ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph


def locate_results(
    results: Sequence[ValidationResult],
    shapes: ShapesGraph,
    source_files: SourceFiles,
    get_graph: Callable[[], Graph],
) -> list[ValidationResult]:
    """Return `results` with the location of the fact at fault, or of the resource that lacks one.

    `get_graph` is called only if that fact has to be found by following a path.
    """
    facts = {result: _get_direct_fact(result, shapes) for result in results}
    if indirect_results := [result for result, fact in facts.items() if not fact]:
        for result, blamed_facts in blame_results(get_graph(), shapes, indirect_results):
            for kind, subject, predicate, value, _ in blamed_facts[:1]:
                facts[result] = (
                    Fact(subject, predicate, value) if kind == "wrong" else Fact(subject)
                )
    requests = [facts[result] or Fact(result.focus) for result in results]
    locations = locate_facts(source_files, requests)
    return [
        replace(result, file=location.file, line=location.line) if location else result
        for result, location in zip(results, map(locations.get, requests), strict=True)
    ]


def _get_direct_fact(result: ValidationResult, shapes: ShapesGraph) -> Fact | None:
    if not result.path:
        is_object = shapes.get_objects(result.root, sh("targetObjectsOf"))
        return None if is_object else Fact(result.focus)
    if not SINGLE_IRI.fullmatch(result.path):
        return None
    is_missing = get_parameter_name(result) in LOWER_BOUNDS
    return Fact(result.focus) if is_missing else Fact(result.focus, result.path, result.value)
