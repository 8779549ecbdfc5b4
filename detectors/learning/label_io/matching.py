"""Matches the terms and the claims of a label table to a graph."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from detectors.base import MISSING
from detectors.fixes.blank_node_versions import compute_source_signatures
from detectors.fixes.edits import Triple, read_applied_edits
from detectors.fixes.source import fetch_source_triples
from detectors.graph.store import Graph
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import is_blank
from detectors.learning.label_io.cells import list_normalization_forms, parse_explicit_term
from detectors.learning.label_io.rows import LabelRow

# A term that a graph mentions, or a triple and whether the graph has it.
type _Condition = str | tuple[Triple, bool]


def find_normalization_forms(graph: Graph, texts: Collection[str]) -> dict[str, str]:
    """Map those `texts` that name a term of `graph` in another Unicode form to that form."""
    forms = {text: list_normalization_forms(text) for text in texts if not text.isascii()}
    terms = {form: parse_explicit_term(form) for variants in forms.values() for form in variants}
    known_terms = get_term_ids(graph, filter(None, terms.values()))
    return {
        text: next((form for form in variants if terms[form] in known_terms), text)
        for text, variants in forms.items()
    }


def match_blank_nodes(graph: Graph, signatures: Mapping[str, str]) -> dict[str, str | None]:
    """Map each blank node in `signatures` to a node of `graph` with that signature, or to None.

    An ID alone is not enough: in another project or version it can belong to other content.
    """
    own_signatures = compute_source_signatures(graph) if signatures else {}
    unchanged = {node for node in signatures if own_signatures.get(node) == signatures[node]}
    available = defaultdict(list)
    for node, signature in own_signatures.items():
        if node not in unchanged:
            available[signature].append(node)
    matches: dict[str, str | None] = {node: node for node in unchanged}
    for node in sorted(signatures.keys() - unchanged):
        candidates = available[signatures[node]]
        matches[node] = candidates.pop() if candidates else None
    return matches


def find_unmatched_rows(graph: Graph, rows: Sequence[LabelRow]) -> dict[int, str]:
    """Return, by line, why each of `rows` is about nothing in the snapshot `graph`.

    A row may describe the snapshot, its source, or the state after the fixes of other rows.
    """
    conditions = {row.line: dict(_iter_conditions(row)) for row in rows}
    satisfied = _find_satisfied_conditions(graph, {c for row in conditions.values() for c in row})
    blocked_rows = defaultdict(list)
    queue = list(rows)
    while queue:
        row = queue.pop()
        if unsatisfied := [item for item in conditions[row.line] if item not in satisfied]:
            blocked_rows[unsatisfied[0]].append(row)
            continue
        for effect in _iter_effects(row):
            satisfied.add(effect)
            queue += blocked_rows.pop(effect, ())
    return {
        row.line: conditions[row.line][condition]
        for condition, blocked in blocked_rows.items()
        for row in blocked
    }


def _iter_conditions(row: LabelRow) -> Iterator[tuple[_Condition, str]]:
    """Yield what must hold for `row` to be used, with the reason to give if it does not."""
    label = row.label
    subject, predicate = label.subject, label.predicate
    yield subject, f"The graph has no resource {subject:.200}."
    # A property that is new to the graph can be missing, but only if the row says so.
    if label.kind != MISSING or row.labels_empty_cell:
        yield predicate, f"The graph has no property {predicate:.200}."
    if row.added_value and is_blank(row.added_value):
        yield row.added_value, f"The graph has no blank node {row.added_value:.200}."
    if label.object and label.kind == MISSING:
        reason = f"The graph already has the value {label.object:.200}."
        yield (Triple(subject, predicate, label.object), False), reason
        return
    # A fix needs only the value that it removes. Any other label needs all that were seen.
    values = [row.wrong_value or label.object] if label.object or row.has_fix else row.values
    for value in filter(None, values):
        reason = f"The resource does not have the value {value:.200}."
        yield (Triple(subject, predicate, value), True), reason


def _iter_effects(row: LabelRow) -> Iterator[_Condition]:
    subject, predicate = row.label.subject, row.label.predicate
    if row.wrong_value:
        yield Triple(subject, predicate, row.wrong_value), False
    if row.added_value:
        yield from (predicate, row.added_value)
        yield Triple(subject, predicate, row.added_value), True


def _find_satisfied_conditions(graph: Graph, conditions: set[_Condition]) -> set[_Condition]:
    """Return those of `conditions` that hold in the snapshot `graph` or in its source."""
    terms = {condition for condition in conditions if isinstance(condition, str)}
    triples = {condition[0] for condition in conditions if not isinstance(condition, str)}
    known_terms = get_term_ids(graph, terms).keys()
    applied, in_source = read_applied_edits(graph), fetch_source_triples(graph, triples)
    return {
        *known_terms,
        *(term for quad in applied.removed for term in quad.triple),
        *((triple, triple in in_source) for triple in triples),
        *((quad.triple, True) for quad in applied.added),
        *((quad.triple, False) for quad in applied.removed),
    }
