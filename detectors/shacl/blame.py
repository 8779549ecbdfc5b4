"""Decide which facts a validation result is about. Accepting a finding may delete its fact."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from detectors.graph.term_lookup import get_values
from detectors.graph.terms import TYPE, get_lexical_form, is_iri, is_literal
from detectors.rules.base import TOO_FEW, TOO_MANY
from detectors.rules.shape_nodes import sh
from detectors.shacl.messages import get_parameter_name
from detectors.shacl.property_paths import (
    PathEnd,
    PredicatePath,
    PropertyPath,
    RepeatedPath,
    follow_path,
    get_first_predicate,
    parse_path,
)
from detectors.shacl.results import ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph

if TYPE_CHECKING:
    from detectors.graph.store import Graph

SINGLE_IRI = re.compile("<[^>]*>")
LOWER_BOUNDS = ("minCount", "qualifiedMinCount", "hasValue")
_UPPER_BOUNDS = ("maxCount", "qualifiedMaxCount")


class BlamedFact(NamedTuple):
    kind: str
    subject: str
    predicate: str
    object: str | None
    claim: str = ""


def blame_results(
    graph: Graph, shapes: ShapesGraph, results: Sequence[ValidationResult]
) -> Iterator[tuple[ValidationResult, list[BlamedFact]]]:
    """Yield each result with its facts, which are none if no finding can express it."""
    groups = defaultdict(list)
    for result in results:
        groups[result.shape, result.path, get_parameter_name(result)].append(result)
    for (shape, path_text, parameter), group in groups.items():
        if not path_text:
            yield from _blame_focus_nodes(graph, shapes, group)
            continue
        # A closed shape or a SPARQL constraint reports a predicate other than its own path.
        is_predicate = SINGLE_IRI.fullmatch(path_text)
        term = path_text if is_predicate else shapes.get_objects(shape, sh("path"))[0]
        blame = _blame_missing_values if parameter in LOWER_BOUNDS else _blame_last_triples
        yield from blame(graph, shapes, group, parse_path(shapes.build_value(term)))


def _blame_last_triples(
    graph: Graph, shapes: ShapesGraph, results: list[ValidationResult], path: PropertyPath
) -> Iterator[tuple[ValidationResult, list[BlamedFact]]]:
    """Blame the triples at the end of `path`. The links that lead there are not in question."""
    ends_by_focus, triples_by_value = defaultdict(list), defaultdict(list)
    for end in sorted(follow_path(graph, path, _get_starts(results)), key=str):
        if end.triple:
            ends_by_focus[end.focus].append(end.triple)
            triples_by_value[end.focus, end.node].append(end.triple)
    parameter, predicate = get_parameter_name(results[0]), str(results[0].path)
    is_predicate = path == (PredicatePath(predicate),)
    is_forward = not get_first_predicate(path[-1]).is_inverse
    limits = (
        shapes.get_objects(results[0].shape, sh(parameter)) if parameter in _UPPER_BOUNDS else []
    )
    limit = min((int(get_lexical_form(term)) for term in limits), default=1)
    # A SPARQL constraint may bind any term to ?value, and is then about the property as a whole.
    is_about_value = (
        bool(shapes.get_objects(results[0].shape, sh(parameter))) or parameter == "closed"
    )
    for result in results:
        focus, triples = result.focus, ends_by_focus[result.focus]
        if value_triples := triples_by_value.get((focus, result.value or "")):
            facts = [BlamedFact("wrong", *triple) for triple in value_triples]
        elif result.value and is_about_value:
            # Unless sh:equals asks for it, the value is inferred or is the focus node itself.
            is_missing = parameter == "equals" and is_predicate
            facts = [BlamedFact("missing", focus, predicate, result.value)] * is_missing
        elif triples:
            value_counts = Counter(triple[:2] for triple in triples if is_forward)
            facts = [
                BlamedFact("wrong", *pair, None, TOO_MANY)
                for pair, count in value_counts.items()
                if count > limit
            ] or [BlamedFact("wrong", *triple) for triple in triples]
        else:
            facts = _build_missing_facts(focus, predicate) if is_predicate and not limits else []
        yield result, facts


def _blame_missing_values(
    graph: Graph, shapes: ShapesGraph, results: list[ValidationResult], path: PropertyPath
) -> Iterator[tuple[ValidationResult, list[BlamedFact]]]:
    """Blame the resources where `path` breaks off, or those that lack its last step."""
    while len(path) > 1 and isinstance(path[-1], RepeatedPath) and path[-1].is_optional:
        path = path[:-1]
    gaps: dict[str, tuple[int, set[str]]] = {}
    ends = _get_starts(results)
    for index, step in enumerate(path):
        owners = defaultdict(set)
        for end in ends:
            if not is_literal(end.node):
                owners[end.focus].add(end.node)
        gaps |= {focus: (index, nodes) for focus, nodes in owners.items()}
        if index < len(path) - 1:
            ends = follow_path(graph, (step,), ends)
    required_values = []
    if get_parameter_name(results[0]) == "hasValue":
        required_values = shapes.get_objects(results[0].shape, sh("hasValue"))
    present = follow_path(graph, path[-1:], ends) if len(required_values) > 1 else set()
    present_values = {(end.focus, end.node) for end in present}
    for result in results:
        index, nodes = gaps.get(result.focus, (0, set()))
        step = get_first_predicate(path[index])
        values = [v for v in required_values if (result.focus, v) not in present_values]
        if values and index == len(path) - 1:
            pairs = [(v, node) if step.is_inverse else (node, v) for node in nodes for v in values]
            facts = [
                BlamedFact("missing", s, step.predicate, o) for s, o in pairs if not is_literal(s)
            ]
        else:
            # The subject of a missing inverse link is unknown.
            subjects = () if step.is_inverse else nodes
            facts = [fact for s in subjects for fact in _build_missing_facts(s, step.predicate)]
        yield result, sorted(facts)


def _blame_focus_nodes(
    graph: Graph, shapes: ShapesGraph, results: list[ValidationResult]
) -> Iterator[tuple[ValidationResult, list[BlamedFact]]]:
    """Blame results without a path, all from one constraint of one shape."""
    shape, focus_nodes = results[0].shape, [result.focus for result in results]
    incoming = shapes.get_objects(results[0].root, sh("targetObjectsOf"))
    subjects = get_values(graph, ((node, p) for node in focus_nodes for p in incoming), True)
    named_terms = (
        term
        for parameter in ("path", "targetSubjectsOf")
        for node in shapes.collect_nested_nodes([shape])
        for term in shapes.get_objects(node, sh(parameter))
    )
    predicate = next(filter(is_iri, named_terms), TYPE)
    values = get_values(graph, ((node, predicate) for node in focus_nodes))
    classes = [term for term in shapes.get_objects(shape, sh("class")) if is_iri(term)]
    for result in results:
        focus, focus_values = result.focus, values[result.focus, predicate]
        facts = [BlamedFact("wrong", s, p, focus) for p in incoming for s in subjects[focus, p]]
        if facts or is_literal(focus):
            yield result, facts
        elif get_parameter_name(result) == "class" and len(classes) == 1:
            yield result, [BlamedFact("missing", focus, TYPE, classes[0])]
        elif len(focus_values) > 1:
            yield result, [BlamedFact("wrong", focus, predicate, None, TOO_MANY)]
        else:
            facts = [BlamedFact("wrong", focus, predicate, value) for value in focus_values]
            yield result, facts or _build_missing_facts(focus, predicate)


def _get_starts(results: list[ValidationResult]) -> set[PathEnd]:
    return {PathEnd(result.focus, result.focus) for result in results}


def _build_missing_facts(subject: str, predicate: str) -> list[BlamedFact]:
    return [] if is_literal(subject) else [BlamedFact("missing", subject, predicate, None, TOO_FEW)]
