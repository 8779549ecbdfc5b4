"""Find the shapes and targets of a shapes graph (SHACL, section 2.1)."""

from collections import defaultdict
from collections.abc import Iterable

from detectors.graph.terms import OWL, RDFS, SUBCLASS_OF, TYPE, get_lexical_form
from detectors.rules.shape_nodes import SH, sh
from detectors.shacl.shapes_graph import ShapesGraph, Triple
from detectors.shacl.vocabulary import (
    DASH,
    EVALUATED_PARAMETERS,
    SHAPE_CLASSES,
    SHAPE_LIST_PARAMETERS,
    SHAPE_VALUED_PARAMETERS,
    TARGET_PREDICATES,
    UNSUPPORTED_PARAMETERS,
    VALIDATOR_PREDICATES,
)

_DASH_SHAPE_CLASS = f"<{DASH}ShapeClass>"
_METACLASSES = (f"<{RDFS}Class>", f"<{OWL}Class>", sh("ShapeClass"), _DASH_SHAPE_CLASS)


def find_subclasses(shapes: ShapesGraph, classes: Iterable[str]) -> set[str]:
    """Return `classes` and their transitive subclasses in `shapes`."""
    children = defaultdict(list)
    for subclass, _, superclass in shapes.iter_triples_with({SUBCLASS_OF}):
        children[superclass].append(subclass)
    subclasses, stack = set(), list(classes)
    while stack:
        if (class_term := stack.pop()) not in subclasses:
            subclasses.add(class_term)
            stack += children[class_term]
    return subclasses


def find_declared_shapes(shapes: ShapesGraph) -> list[str]:
    """Return the subjects that are shapes by their type, or by a target or a parameter."""
    classes = find_subclasses(shapes, [*SHAPE_CLASSES, _DASH_SHAPE_CLASS])
    parameters = EVALUATED_PARAMETERS | UNSUPPORTED_PARAMETERS
    return list(
        dict.fromkeys(
            subject
            for subject, predicate, value in shapes.iter_triples_with(parameters | {TYPE})
            if predicate != TYPE or value in classes
        )
    )


def find_targets(shapes: ShapesGraph) -> list[Triple]:
    """Return (shape, target predicate, term), implicit class targets included (section 2.1.3)."""
    metaclasses = find_subclasses(shapes, _METACLASSES)
    classes = [s for s, _, value in shapes.iter_triples_with({TYPE}) if value in metaclasses]
    declared = set(find_declared_shapes(shapes) if classes else ())
    implicit_targets = [(shape, sh("targetClass"), shape) for shape in classes if shape in declared]
    return list(dict.fromkeys([*shapes.iter_triples_with(TARGET_PREDICATES), *implicit_targets]))


def find_active_targets(shapes: ShapesGraph) -> list[Triple]:
    return [target for target in find_targets(shapes) if not is_deactivated(shapes, target[0])]


def is_deactivated(shapes: ShapesGraph, node: str) -> bool:
    return "true" in map(get_lexical_form, shapes.get_objects(node, sh("deactivated")))


def find_active_shapes(shapes: ShapesGraph) -> dict[str, str]:
    """Map each shape to an outermost shape that refers to it, or to itself.

    Leaves out the deactivated shapes, and those that only they refer to.
    """
    declared = find_declared_shapes(shapes)
    referenced = {inner for shape in declared for inner in _get_inner_shapes(shapes, shape)}
    queue = [shape for shape, _, _ in find_targets(shapes)]
    queue += [shape for shape in declared if shape not in referenced]
    roots = {shape: shape for shape in queue}
    for shape in queue:
        if not is_deactivated(shapes, shape):
            inner_shapes = [
                inner for inner in _get_inner_shapes(shapes, shape) if inner not in roots
            ]
            roots |= dict.fromkeys(inner_shapes, roots[shape])
            queue += inner_shapes
    return {shape: root for shape, root in roots.items() if not is_deactivated(shapes, shape)}


def _get_inner_shapes(shapes: ShapesGraph, shape: str) -> list[str]:
    inner_shapes = []
    for predicate, value in shapes.get_pairs(shape):
        if predicate in SHAPE_VALUED_PARAMETERS:
            inner_shapes.append(value)
        elif predicate in SHAPE_LIST_PARAMETERS:
            inner_shapes += shapes.get_list_items(value)
    return inner_shapes


def find_components(shapes: ShapesGraph) -> dict[str, list[str]]:
    """Map each custom constraint component to its mandatory parameters (SHACL, section 6)."""
    return {
        component: [
            path
            for parameter in shapes.get_objects(component, sh("parameter"))
            if "true" not in map(get_lexical_form, shapes.get_objects(parameter, sh("optional")))
            for path in shapes.get_objects(parameter, sh("path"))
        ]
        for component in shapes.get_subjects(sh("parameter"))
        if not component.startswith(f"<{SH}")
        and any(
            predicate in VALIDATOR_PREDICATES or value == sh("ConstraintComponent")
            for predicate, value in shapes.get_pairs(component)
        )
    }
