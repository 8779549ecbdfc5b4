"""Find what the validator would skip in a shapes graph, and then report as conforming."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from detectors.errors import InputError
from detectors.graph.terms import TYPE, get_lexical_form, is_blank, is_literal
from detectors.rules.shape_nodes import SH, sh
from detectors.shacl import vocabulary
from detectors.shacl.owl_imports import find_unresolved_imports
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.sparql_rewriting import rewrite_query
from detectors.shacl.targets import find_active_shapes, find_components, is_deactivated
from detectors.shacl.validator import check_compilation
from detectors.shacl.xpath_regex import translate_pattern

MAX_LISTED_PROBLEMS = 10

# Also matches the usual mistakes in the namespace: https, no www, and "/" for "#".
_SHACL_TERM = re.compile(r"<https?://(?:www\.)?w3\.org/ns/shacl[#/]([^>]+)>")
_KNOWN_VALUES = {
    TYPE: vocabulary.CLASSES,
    sh("severity"): vocabulary.SEVERITIES,
    sh("nodeKind"): vocabulary.NODE_KINDS,
}
_IRI_TARGETS = (sh("targetClass"), sh("targetSubjectsOf"), sh("targetObjectsOf"))
# Terms of SHACL's drafts, or of its reports, that authors write on a shape.
_INTENDED_TERMS = {
    "predicate": "path",
    "shape": "node",
    "nodeShape": "node",
    "value": "hasValue",
    "select": "sparql",
}


@dataclass(frozen=True)
class ShapesProblem:
    """An error makes the shapes check less than they state. A warning does so by the standard."""

    message: str
    is_error: bool = True


def check_shapes(shapes: ShapesGraph, ignore_imports: bool = False) -> list[str]:
    """Raise InputError unless all of `shapes` will be evaluated. Return the warnings."""
    if not shapes.pairs_by_subject:
        raise InputError("The shapes file is empty, so nothing would be checked.")
    problems = inspect_shapes(shapes, ignore_imports)
    if errors := [problem.message for problem in problems if problem.is_error]:
        remainder = len(errors) - MAX_LISTED_PROBLEMS
        lines = errors[:MAX_LISTED_PROBLEMS] + [f"{remainder:,} more."] * (remainder > 0)
        separator = "\n  " if len(lines) > 1 else " "
        raise InputError(separator.join(["The shapes cannot be used:", *lines]))
    if not shapes.has_shacl():
        raise InputError("The shapes file holds no SHACL. Were the data and the shapes swapped?")
    check_compilation(shapes)
    return [problem.message for problem in problems]


def inspect_shapes(shapes: ShapesGraph, ignore_imports: bool) -> list[ShapesProblem]:
    """Return the problems of `shapes`. With `ignore_imports`, missing imports are warnings."""
    imports = find_unresolved_imports(shapes)
    advice = (
        "" if ignore_imports else " Supply that file too, or ignore imports (--ignore-imports)."
    )
    problems = [
        ShapesProblem(f"owl:imports {iri} was not followed.{advice}", not ignore_imports)
        for iri in imports
    ]
    problems += map(ShapesProblem, _inspect_entailment(shapes))
    roots, components = find_active_shapes(shapes), find_components(shapes)
    nodes = (s for s, p, _ in shapes.iter_triples() if p == TYPE or "w3.org/ns/shacl" in p)
    for node in dict.fromkeys([*nodes, *roots]):
        if is_deactivated(shapes, node):
            continue
        node_problems = [*_inspect_terms(shapes, node, node in roots)]
        node_problems += map(ShapesProblem, _inspect_expressions(shapes, node))
        if node in roots:
            node_problems += _inspect_references(shapes, node, has_missing_imports=bool(imports))
            node_problems += map(ShapesProblem, _inspect_parameters(shapes, node))
            node_problems += map(ShapesProblem, _inspect_extensions(shapes, node, components))
        problems += [
            ShapesProblem(f"{_format_node(shapes, node, roots)}: {p.message}", p.is_error)
            for p in node_problems
        ]
    return list(dict.fromkeys(problems))


def _inspect_entailment(shapes: ShapesGraph) -> Iterator[str]:
    """SHACL, section 1.5, requires a failure for an unsupported entailment regime."""
    regimes = shapes.get_all_objects(sh("entailment"))
    for regime in regimes:
        if regime not in vocabulary.ENTAILMENT_REGIMES:
            yield f"sh:entailment {regime} is not supported. RDFS and sh:Rules are."
    if vocabulary.RDFS_ENTAILMENT in regimes and shapes.get_all_objects(sh("rule")):
        yield "sh:entailment RDFS is not supported together with sh:rule."


def _inspect_terms(shapes: ShapesGraph, node: str, is_shape: bool) -> Iterator[ShapesProblem]:
    """Yield the terms in SHACL's namespace that mean nothing on `node`."""
    pairs = shapes.get_pairs(node)
    predicates = {predicate for predicate, _ in pairs if _SHACL_TERM.fullmatch(predicate)}
    expected = vocabulary.SHAPE_PREDICATES if is_shape else vocabulary.PREDICATES
    if predicates & vocabulary.QUERY_PREDICATES - expected and node in shapes.get_all_objects(
        sh("sparql")
    ):
        expected |= vocabulary.QUERY_PREDICATES
    for term in sorted(predicates - expected - vocabulary.UNSUPPORTED_PARAMETERS):
        # A stray term on a resource that is no shape is data, unless it is clearly a misspelling.
        is_error = is_shape or len(predicates) > 1 or bool(_find_nearest(term, expected, 0.8))
        yield ShapesProblem(_explain_term(term, expected), is_error)
    for predicate, value in pairs:
        known_values = _KNOWN_VALUES.get(predicate)
        if known_values and value not in known_values and _SHACL_TERM.fullmatch(value):
            yield ShapesProblem(_explain_term(value, known_values))


def _explain_term(term: str, expected: Collection[str]) -> str:
    if not term.startswith(f"<{SH}"):
        return f"{term} is not in SHACL's namespace, which is {SH}."
    is_known = term in vocabulary.PREDICATES
    cause = "has no effect on a shape" if is_known else "is not a SHACL term"
    name = _INTENDED_TERMS.get(get_lexical_form(term).removeprefix(SH)) or _find_nearest(
        term, expected, 0.8 if is_known else 0.5
    )
    return f"{_abbreviate(term)} {cause}." + (f" Did you mean sh:{name}?" if name else "")


def _find_nearest(term: str, candidates: Collection[str], min_similarity: float) -> str | None:
    """Return the local name of the candidate that is most similar to `term`, ignoring case."""
    names = {
        name.lower(): name for name in (get_lexical_form(c).removeprefix(SH) for c in candidates)
    }
    local_name = re.split("[#/]", get_lexical_form(term))[-1].lower()
    matches = difflib.get_close_matches(local_name, names, 1, min_similarity)
    return names[matches[0]] if matches else None


def _inspect_expressions(shapes: ShapesGraph, node: str) -> Iterator[str]:
    """Yield the errors in the regular expressions of `node`, those in SPARQL included."""
    flags = "".join(map(get_lexical_form, shapes.get_objects(node, sh("flags"))))
    for predicate, value in shapes.get_pairs(node):
        try:
            if predicate == sh("pattern"):
                translate_pattern(get_lexical_form(value), flags)
            elif predicate in vocabulary.QUERY_PREDICATES:
                rewrite_query(get_lexical_form(value), (), {})
        except ValueError as error:
            is_pattern = predicate == sh("pattern")
            source = (
                f'sh:pattern "{get_lexical_form(value)}"' if is_pattern else _abbreviate(predicate)
            )
            yield f"{source} cannot be used: {error}."
    predicates = [p for p, _ in shapes.get_pairs(node) if p in vocabulary.SINGLE_VALUED_PARAMETERS]
    for predicate in dict.fromkeys(predicates):
        if (count := predicates.count(predicate)) > 1:
            yield f"{_abbreviate(predicate)} takes one value, got {count}."


def _inspect_references(
    shapes: ShapesGraph, shape: str, has_missing_imports: bool
) -> Iterator[ShapesProblem]:
    """Yield the shapes that are referred to, but lack a definition or a path."""
    if not is_blank(shape) and not shapes.get_pairs(shape):
        is_dash = shape.startswith(f"<{vocabulary.DASH}")
        yield ShapesProblem("this shape is not defined, so every value conforms to it.", is_dash)
    for inner in shapes.get_objects(shape, sh("property")):
        if not shapes.get_objects(inner, sh("path")) and not is_deactivated(shapes, inner):
            name = "a value of sh:property" if is_blank(inner) else f"sh:property {inner}"
            may_be_imported = has_missing_imports and not is_blank(inner)
            yield ShapesProblem(f"{name} has no sh:path.", not may_be_imported)
    has_shape = bool(shapes.get_objects(shape, sh("qualifiedValueShape")))
    counts = (shapes.get_objects(shape, sh(f"qualified{end}Count")) for end in ("Min", "Max"))
    if has_shape != any(counts):
        message = "sh:qualifiedValueShape and a qualified count have an effect only together."
        yield ShapesProblem(message, is_error=bool(shapes.get_objects(shape, sh("path"))))


def _inspect_parameters(shapes: ShapesGraph, shape: str) -> Iterator[str]:
    """Yield the parameters of `shape` that are ill-formed or that the validator ignores."""
    has_path = shapes.get_objects(shape, sh("path"))
    for predicate, value in shapes.get_pairs(shape):
        name = _abbreviate(predicate)
        if predicate in vocabulary.UNSUPPORTED_PARAMETERS and get_lexical_form(value) != "false":
            yield f"{name} is not supported."
        elif predicate in vocabulary.PROPERTY_SHAPE_PARAMETERS and not has_path:
            yield f"{name} needs a sh:path on the same shape."
        elif predicate in _IRI_TARGETS and (is_literal(value) or is_blank(value)):
            yield f"{name} must be an IRI, got {'a blank node' if is_blank(value) else value}."
        elif predicate in vocabulary.BOOLEAN_PARAMETERS and value != sh("ByTypes"):
            if get_lexical_form(value) not in ("true", "false", "1", "0"):
                yield f"{name} must be true or false, got {value}."
        elif predicate == sh("target") and not shapes.get_objects(value, sh("select")):
            kind = ", ".join(map(_abbreviate, shapes.get_objects(value, TYPE))) or value
            yield (
                f"sh:target {kind} is not supported. Only a sh:SPARQLTarget with its own sh:select "
                "is, not a sh:SPARQLTargetType."
            )


def _inspect_extensions(
    shapes: ShapesGraph, shape: str, components: dict[str, list[str]]
) -> Iterator[str]:
    """Yield the custom and DASH constraints of `shape` that the validator cannot evaluate."""
    predicates = {p for p, value in shapes.get_pairs(shape) if get_lexical_form(value) != "false"}
    defined = {path for paths in components.values() for path in paths}
    for predicate in sorted(predicates & vocabulary.DASH_PARAMETERS - defined):
        yield f"{_abbreviate(predicate)} is not supported without a component that defines it."
    kind = "propertyValidator" if sh("path") in predicates else "nodeValidator"
    for component, paths in components.items():
        if not paths or not predicates.issuperset(paths):
            continue
        validators = shapes.get_objects(component, sh(kind))
        validators = validators or shapes.get_objects(component, sh("validator"))
        if not any(
            p in vocabulary.QUERY_PREDICATES for v in validators for p, _ in shapes.get_pairs(v)
        ):
            yield f"the component {component} has no SPARQL sh:validator or sh:{kind}."
        for path in paths:
            if len(shapes.get_objects(shape, path)) > 1:
                yield f"several values of {path} are not supported. Use one shape for each."


def _format_node(shapes: ShapesGraph, node: str, roots: dict[str, str]) -> str:
    """Name `node` so that it can be found in the file, where a blank node has no label."""
    if not is_blank(node):
        return _abbreviate(node)
    pairs = [(p, value) for p, value in shapes.get_pairs(node) if not is_blank(value)]
    pairs.sort(
        key=lambda pair: (pair[0] != sh("path"), pair[0] not in vocabulary.TARGET_PREDICATES)
    )
    text = f"[ {' '.join(map(_abbreviate, pairs[0]))[:100]} ]" if pairs else "[]"
    root = roots.get(node, node)
    return text if is_blank(root) else f"{text} in {root}"


def _abbreviate(term: str) -> str:
    for prefix, namespace in (("sh", SH), ("dash", vocabulary.DASH)):
        if term.startswith(f"<{namespace}"):
            return f"{prefix}:{get_lexical_form(term).removeprefix(namespace)}"
    return term
