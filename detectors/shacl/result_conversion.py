"""Convert the results of third-party shapes to findings for the queue."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from detectors.graph.term_lookup import build_namer
from detectors.graph.terms import (
    LEXICAL_SPACES,
    STRING,
    TYPE,
    XSD,
    build_term_table_sql,
    is_literal,
    make_literal,
    split_literal,
)
from detectors.rules.shape_nodes import sh
from detectors.shacl.blame import blame_results
from detectors.shacl.messages import create_describer, get_parameter_name
from detectors.shacl.results import ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph, Triple
from detectors.shacl.validator import run_validator
from detectors.shacl.vocabulary import TARGET_PREDICATES

if TYPE_CHECKING:
    import pandas as pd

    from detectors.graph.store import Graph

COLUMNS = [
    *("kind", "subject", "predicate", "object", "claim"),
    *("score", "message", "check", "replacement"),
]
# A person wrote the shape, so its violations are likely to be accepted. Verdicts refine this.
VIOLATION_SCORE, WARNING_SCORE, INFO_SCORE = 0.85, 0.6, 0.3

# Between these, a change of datatype loses no unit or language, and its result can be checked.
_INTERCHANGEABLE_DATATYPES = {STRING, *(f"<{XSD}{name}>" for name in LEXICAL_SPACES)}
_PROPERTY_PARAMETERS = {sh(name) for name in ("property", "closed", "ignoredProperties")}


def find_shape_violations(
    graph: Graph, shapes: ShapesGraph, warn: Callable[[str], None] = lambda message: None
) -> pd.DataFrame:
    """Return a row for each fact of `graph` that violates `shapes`.

    Calls `warn` for the results that no row expresses. Raises InputError if validation fails.
    """
    import pandas as pd

    shapes = ShapesGraph(_expand_node_constraints(shapes))
    output = run_validator(graph, shapes)
    get_name = build_namer(graph, (term for triple in shapes.iter_triples() for term in triple))
    describe = create_describer(shapes, get_name)
    replacements = _suggest_datatype_replacements(graph, output.results, shapes)
    rows = []
    unexpressed_counts: Counter[str] = Counter()
    for result, facts in blame_results(graph, shapes, output.results):
        if not facts:
            unexpressed_counts[str(describe(result))] += 1
        for fact in facts:
            # Past the first step of a path, the card is about another resource than the focus.
            is_moved = result.path and result.focus not in (fact.subject, fact.object)
            displayed_result = replace(result, path=fact.predicate) if is_moved else result
            message = describe(displayed_result)
            check = f"{get_parameter_name(result)} {get_name(fact.predicate)}"
            replacement = replacements.get(result) if fact.object == result.value else None
            rows.append((*fact, _get_score(result), message, check, replacement))
    for warning in output.warnings:
        warn(warning)
    for text, count in unexpressed_counts.most_common():
        warn(f"Results that name no fact, which only validate lists ({count:,}): {text}")
    return drop_duplicate_rows(pd.DataFrame(rows, columns=COLUMNS))


def drop_duplicate_rows(table: pd.DataFrame) -> pd.DataFrame:
    is_duplicate = table.assign(message=table["message"].map(str)).duplicated()
    return table[~is_duplicate.to_numpy()].reset_index(drop=True)


def find_violating_resources(graph: Graph, shapes: ShapesGraph) -> list[str]:
    """Return the subject of each fact that violates `shapes`, or else the result's focus node."""
    blamed_results = blame_results(graph, shapes, run_validator(graph, shapes).results)
    return [
        subject
        for result, facts in blamed_results
        for subject in [fact.subject for fact in facts] or [result.focus]
    ]


def _get_score(result: ValidationResult) -> float:
    if result.is_violation:
        return VIOLATION_SCORE
    return WARNING_SCORE if result.severity == "Warning" else INFO_SCORE


def _expand_node_constraints(shapes: ShapesGraph) -> Iterator[Triple]:
    """Yield equivalent shapes in which `sh:node` reports the properties that fail.

    Otherwise a bad postcode is reported as a bad link to the address. The referenced shape is
    split in two: its property shapes go under `sh:property`, whose results the validator reports,
    and its other constraints stay under `sh:node`. A constraint with its own message or severity,
    which the nested results would not have, is left alone.
    """
    split_shapes = {
        shape: (f"_:properties{index}", f"_:others{index}")
        for index, shape in enumerate(shapes.get_all_objects(sh("node")))
        if not shapes.get_objects(shape, sh("path"))
    }
    for subject, predicate, value in shapes.iter_triples():
        property_part, other_part = split_shapes.get(subject, (None, None))
        if predicate == sh("node") and value in split_shapes:
            inner_properties, inner_others = split_shapes[value]
            severities = set(shapes.get_objects(subject, sh("severity"))) - {sh("Violation")}
            if severities or shapes.get_objects(subject, sh("message")):
                yield subject, predicate, value
            else:
                yield subject, sh("property"), inner_properties
                yield subject, predicate, inner_others
            if property_part and other_part:
                yield property_part, sh("property"), inner_properties
                yield other_part, predicate, inner_others
            continue
        yield subject, predicate, value
        if property_part and other_part and predicate not in {*TARGET_PREDICATES, sh("rule"), TYPE}:
            if predicate not in _PROPERTY_PARAMETERS:
                yield other_part, predicate, value
            if predicate in _PROPERTY_PARAMETERS or predicate == sh("deactivated"):
                yield property_part, predicate, value


def _suggest_datatype_replacements(
    graph: Graph, results: Sequence[ValidationResult], shapes: ShapesGraph
) -> dict[ValidationResult, str]:
    """Map the `results` in which only the datatype is wrong to the same text with the right one."""
    import pyarrow as pa

    candidates = {}
    for result in results:
        if get_parameter_name(result) == "datatype" and result.value and is_literal(result.value):
            text, actual, _ = split_literal(result.value)
            for expected in shapes.get_objects(result.shape, sh("datatype")):
                if {actual, expected} <= _INTERCHANGEABLE_DATATYPES:
                    candidates[result] = make_literal(text, expected)
    if not candidates:
        return {}
    table = pa.table({"id": range(len(candidates)), "term": list(candidates.values())})
    sql = f"SELECT term FROM ({build_term_table_sql('candidates')}) WHERE valid"
    valid_terms = {term for (term,) in graph.fetch_rows(sql, candidates=table)}
    return {result: term for result, term in candidates.items() if term in valid_terms}
