"""The only module that calls the `shacl` validator."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import shacl

from detectors.errors import InputError
from detectors.graph.terms import get_lexical_form, is_blank
from detectors.rules.base import TS_NAMESPACE
from detectors.rules.records import is_valid_term
from detectors.rules.shape_nodes import SH, sh
from detectors.shacl.direct_input import RdfText
from detectors.shacl.languages import MessageSelector
from detectors.shacl.probes import Probes, ResultsByShape
from detectors.shacl.results import NON_FAILING_SEVERITY_NAMES, ValidationResult
from detectors.shacl.rewriting import rewrite_shapes
from detectors.shacl.shapes_graph import ShapesGraph, Triple
from detectors.shacl.sparql_rewriting import DERIVED_DATATYPES, has_datatype_call
from detectors.shacl.substitutes import (
    find_long_decimals,
    find_substitutes,
    find_unchecked_datatypes,
)
from detectors.shacl.targets import find_targets
from detectors.shacl.vocabulary import INTERNAL_PREFIX, QUERY_PREDICATES, RDFS_ENTAILMENT

if TYPE_CHECKING:
    from detectors.graph.store import Graph


@dataclass(frozen=True)
class ValidatorOutput:
    """The results, and the number of focus nodes in total and for each shape with a target."""

    results: list[ValidationResult]
    focus_count: int
    focus_counts_by_shape: dict[str, int]
    warnings: list[str]
    _report: shacl.Report
    _originals: dict[str, str]

    def iter_report_triples(self) -> Iterator[Triple]:
        """Yield the `sh:ValidationReport`. An invalid term keeps its substitute, to be parsable."""
        report = ShapesGraph.from_text(self._report.serialize("ntriples"))
        probe_results = {s for s, _, o in report.iter_triples() if o.startswith(INTERNAL_PREFIX)}
        for s, p, o in report.iter_triples():
            if s not in probe_results and o not in probe_results:
                original = self._originals.get(o)
                is_restored = original and (is_blank(original) or is_valid_term(original))
                yield s, p, original if original and is_restored else o


def check_compilation(shapes: ShapesGraph) -> None:
    """Raise InputError if the validator finds `shapes` ill-formed."""
    triples = list(rewrite_shapes(shapes, (), {}))
    # The validator drops a target whose query has a syntax error, but refuses such a constraint.
    for predicate in (sh("target"), sh("targetNode")):
        for target in shapes.get_all_objects(predicate):
            if shapes.get_objects(target, sh("select")):
                triples.append((f"{INTERNAL_PREFIX}>", sh("sparql"), target))
                triples.append((f"{INTERNAL_PREFIX}>", sh("targetNode"), f"{INTERNAL_PREFIX}>"))
    _compile_shapes(triples, {})


def needs_snapshot(text: RdfText, shapes: ShapesGraph) -> bool:
    """Return whether `text` may hold terms that need a substitute or a datatype look-up."""
    datatypes = find_unchecked_datatypes(shapes) | _get_datatypes_to_index(shapes)
    names = "|".join(get_lexical_form(datatype).rpartition("#")[2] for datatype in datatypes)
    has_datatype = names and re.search(rf"\^\^\s*\S{{0,200}}(?:{names})\b", text.content)
    return bool(has_datatype or find_long_decimals(shapes))


def run_validator(data: Graph | RdfText, shapes: ShapesGraph) -> ValidatorOutput:
    """Validate `data` against `shapes`. Raises InputError if either cannot be used."""
    probes = Probes(shapes)
    substitutes, datatypes = _skolemize_shapes(shapes), []
    with tempfile.TemporaryDirectory(prefix="triplesift-") as directory:
        path = Path(directory, "data.nt")
        term_substitutes = {}
        if not isinstance(data, RdfText):
            from detectors.shacl.validator_input import write_validator_input

            term_substitutes = find_substitutes(data, shapes)
            datatypes = write_validator_input(
                data, shapes, term_substitutes, _get_datatypes_to_index(shapes), path
            )
        substitutes |= term_substitutes
        triples = [*rewrite_shapes(shapes, datatypes, term_substitutes), *probes.iter_triples()]
        compiled, inference = _compile_shapes(triples, substitutes), _get_inference_mode(shapes)
        try:
            if isinstance(data, RdfText):
                report = compiled.validate_text(data.content, data.format, data.base, inference)
            else:
                report = compiled.validate_file(str(path), inference)
        except ValueError as error:
            raise InputError(f"The validation failed: {error}") from error
    raw_results: ResultsByShape = defaultdict(list)
    for raw_result in report.results:
        raw_results[raw_result.source_shape].append(raw_result)
    originals = {new: term for term, new in substitutes.items()}
    originals |= probes.get_blank_labels(raw_results)
    results = sorted(
        _convert_results(raw_results, shapes, originals),
        key=lambda r: (r.root, r.focus, r.path or "", r.component, r.value or "", r.shape),
    )
    warnings = probes.format_warnings(raw_results)
    return ValidatorOutput(
        results, *probes.count_focus_nodes(raw_results), warnings, report, originals
    )


def _compile_shapes(triples: Iterable[Triple], substitutes: Mapping[str, str]) -> shacl.Shapes:
    text = "".join(
        f"{substitutes.get(s, s)} {p} {substitutes.get(o, o)} .\n" for s, p, o in triples
    )
    try:
        return shacl.Shapes.from_text(text, "ntriples")
    except ValueError as error:
        raise InputError(f"The shapes cannot be used: {error}") from error


def _get_inference_mode(shapes: ShapesGraph) -> str:
    if RDFS_ENTAILMENT in shapes.get_all_objects(sh("entailment")):
        return "rdfs"
    return "rules" if shapes.get_all_objects(sh("rule")) else "none"


def _get_datatypes_to_index(shapes: ShapesGraph) -> frozenset[str]:
    queries = (query for _, _, query in shapes.iter_triples_with(QUERY_PREDICATES))
    has_call = any(has_datatype_call(get_lexical_form(query)) for query in queries)
    return DERIVED_DATATYPES if has_call else frozenset()


def _convert_results(
    raw_results: ResultsByShape, shapes: ShapesGraph, originals: Mapping[str, str]
) -> Iterator[ValidationResult]:
    """Yield the results in the terms of the input, leaving out those that involve a probe."""
    roots, selector = _find_root_shapes(shapes), MessageSelector(shapes)
    for source_shape, group in raw_results.items():
        shape = originals.get(source_shape or "", source_shape or "")
        for raw in () if shape.startswith(INTERNAL_PREFIX) else group:
            focus, path, value = raw.focus_node, raw.path, raw.value
            if focus.startswith(INTERNAL_PREFIX) or (value or "").startswith(INTERNAL_PREFIX):
                continue
            yield ValidationResult(
                focus=originals.get(focus, focus),
                path=path and originals.get(path, path),
                value=value and originals.get(value, value),
                severity=_get_severity_name(raw),
                component=raw.component,
                shape=shape,
                root=roots.get(shape, shape),
                message=selector.select(*raw.messages),
            )


def _get_severity_name(result: shacl.Result) -> str:
    """Return the local name, or the IRI of a custom severity that is named like a standard one."""
    is_ambiguous = result.severity in NON_FAILING_SEVERITY_NAMES and SH not in result.severity_iri
    return result.severity_iri if is_ambiguous else result.severity


def _skolemize_shapes(shapes: ShapesGraph) -> dict[str, str]:
    """Assign IRIs to the blank shapes that can be a result's source, which would be relabelled."""
    sources = [*shapes.get_subjects(sh("path")), *(shape for shape, _, _ in find_targets(shapes))]
    sources += shapes.get_all_objects(sh("property"))
    return {shape: f"<{TS_NAMESPACE}shape:{shape[2:]}>" for shape in sources if is_blank(shape)}


def _find_root_shapes(shapes: ShapesGraph) -> dict[str, str]:
    """Map each shape to the nearest one with a target that reaches it through `sh:property`."""
    roots = {shape: shape for shape, _, _ in find_targets(shapes)}
    queue = list(roots)
    for shape in queue:
        for inner_shape in shapes.get_objects(shape, sh("property")):
            if inner_shape not in roots:
                roots[inner_shape] = roots[shape]
                queue.append(inner_shape)
    return roots
