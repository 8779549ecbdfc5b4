"""Rewrite a shapes graph into one that the validator evaluates as the standard specifies."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from detectors.graph.terms import TYPE, get_lexical_form, make_literal
from detectors.rules.shape_nodes import sh
from detectors.shacl.shapes_graph import ShapesGraph, Triple
from detectors.shacl.sparql_rewriting import rewrite_query
from detectors.shacl.targets import find_components, find_targets, is_deactivated
from detectors.shacl.vocabulary import DASH_EQUIVALENTS, QUERY_PREDICATES
from detectors.shacl.xpath_regex import translate_pattern

_PATTERN, _SPARQL = sh("pattern"), sh("sparql")
_PATTERN_PARAMETERS = {_PATTERN, sh("flags")}


def rewrite_shapes(
    shapes: ShapesGraph, derived_datatypes: Collection[str], substitutes: Mapping[str, str]
) -> Iterator[Triple]:
    """Yield the triples to compile. `rewrite_query` describes the other parameters.

    An expression that cannot be translated stays unchanged: `inspect_shapes` reports it.
    """
    targets = find_targets(shapes)
    # The validator misses implicit targets through a metaclass, and shapes that lack a type.
    yield from targets
    for shape, predicate, term in targets:
        typed_shapes = (shape, term) if predicate == sh("targetWhere") else (shape,)
        yield from ((typed_shape, TYPE, sh("NodeShape")) for typed_shape in typed_shapes)
    custom_parameters = {path for paths in find_components(shapes).values() for path in paths}
    translations = _translate_patterns(shapes)
    for subject, predicate, value in shapes.iter_triples():
        if predicate in QUERY_PREDICATES:
            query = get_lexical_form(value)
            with suppress(ValueError):
                query = rewrite_query(query, derived_datatypes, substitutes)
            yield subject, predicate, make_literal(query)
        elif predicate in _PATTERN_PARAMETERS and subject in translations:
            yield from ((subject, _PATTERN, pattern) for pattern in translations[subject])
        elif predicate != _SPARQL or not is_deactivated(shapes, value):
            yield subject, predicate, value
        if predicate in DASH_EQUIVALENTS and predicate not in custom_parameters:
            yield subject, DASH_EQUIVALENTS[predicate], value


def _translate_patterns(shapes: ShapesGraph) -> dict[str, list[str]]:
    """Map each shape whose patterns can be translated to those, with its flags applied."""
    translations = {}
    for shape in shapes.get_subjects(_PATTERN):
        flags = "".join(map(get_lexical_form, shapes.get_objects(shape, sh("flags"))))
        patterns = map(get_lexical_form, shapes.get_objects(shape, _PATTERN))
        with suppress(ValueError):
            translations[shape] = [make_literal(translate_pattern(p, flags)) for p in patterns]
    return translations
