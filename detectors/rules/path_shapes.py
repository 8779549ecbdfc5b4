"""Express a rule's predicate, which may be a property path, in SHACL and SPARQL.

A SHACL path cannot qualify a step, so such a path becomes nested shapes. Each function that returns
a node returns a property shape.
"""

from collections.abc import Sequence

from detectors.graph.property_paths import Step, decode_path
from detectors.rules.shape_nodes import Node, Value, build_disjunction, build_node


def is_qualified(predicate: str) -> bool:
    return any(step.qualifier for step in decode_path(predicate))


def build_sequence_path(steps: Sequence[Value]) -> Value:
    """Return the path of `steps`. A sequence needs two or more (SHACL, section 2.3.1.2)."""
    return steps[0] if len(steps) == 1 else list(steps)


def build_path(predicate: str) -> Node:
    """Return the `sh:path` of `predicate`, without its qualifiers."""
    return _build_path(decode_path(predicate))


def build_all_values_shape(predicate: str, constraints: Node) -> Node:
    """Return a shape that applies `constraints` to each value of `predicate`."""
    return _build_all_values_shape(decode_path(predicate), constraints)


def build_some_value_shape(predicate: str, value_shape: Node) -> Node:
    """Return a shape that requires a value of `predicate` that conforms to `value_shape`."""
    return _build_some_value_shape(decode_path(predicate), value_shape)


def format_path_pattern(predicate: str, value: str) -> str:
    """Return the SPARQL that follows a subject to match `value` at the end of `predicate`."""
    *steps, last = decode_path(predicate)
    text = f"{last.predicate} {value}"
    for step in reversed(steps):
        qualifier = f"{step.qualifier} {step.qualifier_value} ; " if step.qualifier else ""
        text = f"{step.predicate} [ {qualifier}{text} ]"
    return text


def _build_path(steps: Sequence[Step]) -> Node:
    return build_node(path=build_sequence_path([step.predicate for step in steps]))


def _split_at_qualifier(steps: list[Step]) -> tuple[Node, Node | None, list[Step]]:
    """Return the path to the first qualified step, its qualifier's shape, and the other steps."""
    for index, (_, qualifier, value) in enumerate(steps, 1):
        if qualifier:
            condition = build_node(path=qualifier, hasValue=value)
            return _build_path(steps[:index]), condition, steps[index:]
    return _build_path(steps), None, []


def _build_all_values_shape(steps: list[Step], constraints: Node) -> Node:
    path, condition, remaining_steps = _split_at_qualifier(steps)
    if not condition:
        return path + constraints
    inner_shape = _build_all_values_shape(remaining_steps, constraints)
    return path + build_disjunction(build_node(not_=condition), inner_shape)


def _build_some_value_shape(steps: list[Step], value_shape: Node) -> Node:
    path, condition, remaining_steps = _split_at_qualifier(steps)
    if condition:
        value_shape = build_node(
            and_=[condition, _build_some_value_shape(remaining_steps, value_shape)]
        )
    return path + build_node(qualifiedValueShape=value_shape, qualifiedMinCount=1)
