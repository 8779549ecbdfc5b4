"""Follow SHACL property paths (section 2.3.1), to find the triple at the end of one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from detectors.graph.term_lookup import get_values
from detectors.rules.shape_nodes import Value, sh
from detectors.shacl.shapes_graph import Triple

if TYPE_CHECKING:
    from detectors.graph.store import Graph


@dataclass(frozen=True)
class PredicatePath:
    predicate: str
    is_inverse: bool = False


@dataclass(frozen=True)
class AlternativePath:
    alternatives: tuple[PropertyPath, ...]


@dataclass(frozen=True)
class RepeatedPath:
    path: PropertyPath
    is_optional: bool
    is_unbounded: bool


type PathStep = PredicatePath | AlternativePath | RepeatedPath
# A sequence. Nested sequences are flattened, and only predicates are inverted.
type PropertyPath = tuple[PathStep, ...]


class PathEnd(NamedTuple):
    """A `node` reached from `focus` through the last `triple`, or through none."""

    focus: str
    node: str
    triple: Triple | None = None


_REPETITIONS = {
    sh("zeroOrMorePath"): (True, True),
    sh("oneOrMorePath"): (False, True),
    sh("zeroOrOnePath"): (True, False),
}


def parse_path(value: Value, is_inverse: bool = False) -> PropertyPath:
    """Convert `value`, an object of `sh:path` that the validator has accepted."""
    if isinstance(value, str):
        return (PredicatePath(value, is_inverse),)
    if isinstance(value, list):
        items = value[::-1] if is_inverse else value
        return tuple(step for item in items for step in parse_path(item, is_inverse))
    for predicate, inner in value.pairs:
        if predicate == sh("inversePath"):
            return parse_path(inner, not is_inverse)
        if predicate == sh("alternativePath") and isinstance(inner, list):
            return (AlternativePath(tuple(parse_path(item, is_inverse) for item in inner)),)
        if predicate in _REPETITIONS:
            return (RepeatedPath(parse_path(inner, is_inverse), *_REPETITIONS[predicate]),)
    raise ValueError(f"{value} is not a property path")


def follow_path(graph: Graph, path: PropertyPath, ends: set[PathEnd]) -> set[PathEnd]:
    """Extend all `ends` by `path`, with one query for each predicate and repetition."""
    for step in path:
        ends = _follow_step(graph, step, ends)
    return ends


def _follow_step(graph: Graph, step: PathStep, starts: set[PathEnd]) -> set[PathEnd]:
    if not starts:
        return set()
    match step:
        case PredicatePath(predicate, is_inverse):
            values = get_values(graph, ((end.node, predicate) for end in starts), is_inverse)
            return {
                PathEnd(
                    focus,
                    value,
                    (value, predicate, node) if is_inverse else (node, predicate, value),
                )
                for focus, node, _ in starts
                for value in values[node, predicate]
            }
        case AlternativePath(alternatives):
            return {end for path in alternatives for end in follow_path(graph, path, starts)}
    ends = set(starts) if step.is_optional else set()
    frontier = starts
    while frontier := follow_path(graph, step.path, frontier) - ends:
        ends |= frontier
        if not step.is_unbounded:
            break
    return ends


def get_first_predicate(step: PathStep) -> PredicatePath:
    """Return the first predicate of `step`. Among alternatives, a forward one is preferred."""
    if isinstance(step, PredicatePath):
        return step
    paths = step.alternatives if isinstance(step, AlternativePath) else (step.path,)
    return min((get_first_predicate(path[0]) for path in paths), key=lambda p: p.is_inverse)
