"""Edits as text to apply to the source: SPARQL Update and RDF Patch."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

from detectors.fixes.blank_node_patterns import BlankNodeLocator, Match
from detectors.fixes.edits import Edits, Quad, sort_quads
from detectors.fixes.graph_patterns import GraphPattern, format_quad
from detectors.fixes.quad_index import fetch_blank_node_quads
from detectors.graph.store import Graph
from detectors.graph.terms import is_blank, is_iri
from detectors.io.parsers.batches import is_writable

# Virtuoso refuses an operation with some thousands of triples.
TRIPLES_PER_OPERATION = 500
_ESCAPED_IN_IRI = re.compile(r"[ {}|^`]")


def iter_rdf_patch(edits: Edits) -> Iterator[str]:
    """Yield `edits` as one transaction of https://afs.github.io/rdf-delta/rdf-patch.html."""
    if any(map(_has_blank_node, edits.removed | edits.added)):
        yield "# Blank nodes have the labels of the exported graph. For any other copy of it,\n"
        yield "# use the SPARQL Update, which finds them by their facts.\n"
    yield "TX .\n"
    for action, quads in (("D", edits.removed), ("A", edits.added)):
        for quad in sort_quads(quads):
            yield f"{action} {' '.join(map(_escape_iri, filter(None, quad)))} .\n"
    yield "TC .\n"


def iter_sparql_update(graph: Graph, edits: Edits) -> Iterator[str]:
    """Yield one request that applies `edits` to the source of the snapshot `graph`.

    Edits that no pattern can express are listed in comments.
    """
    ground = Edits(*(frozenset(filter(_is_ground, q)) for q in (edits.removed, edits.added)))
    others = Edits(edits.removed - ground.removed, edits.added - ground.added)
    yield f"# Removes {len(edits.removed):,} and adds {len(edits.added):,} triples.\n"
    separator = ""
    # A pattern may depend on a triple that a ground removal deletes, so patterns come first.
    for text in (*_iter_pattern_operations(graph, others), *_iter_data_operations(ground)):
        if text.startswith("#"):
            yield text
        else:
            yield separator + text
            separator = ";\n"


def _iter_data_operations(edits: Edits) -> Iterator[str]:
    for keyword, quads in (("DELETE DATA", edits.removed), ("INSERT DATA", edits.added)):
        for batch in batched(sort_quads(quads), TRIPLES_PER_OPERATION, strict=False):
            yield _format_block(keyword, list(map(format_quad, batch)))


def _iter_pattern_operations(graph: Graph, edits: Edits) -> Iterator[str]:
    """Yield operations with patterns, each built for the state that the earlier ones leave."""
    if not edits:
        return
    locator = BlankNodeLocator(fetch_blank_node_quads(graph))
    steps = _split_into_steps(edits)
    remaining_steps = set(steps)
    for step in steps:
        if step not in remaining_steps:
            continue
        remaining_steps.remove(step)
        pattern = GraphPattern()
        removed, added = sort_quads(step.removed), sort_quads(step.added)
        for quad in removed:
            pattern.require_quad(quad)
        ends = (term for quad in removed + added for term in quad.triple)
        nodes = list(dict.fromkeys(filter(is_blank, ends)))
        matches = locator.extend_until_unique(pattern, nodes)
        graph_names = (quad.graph for quad in added if quad.graph and is_blank(quad.graph))
        if matches is None or not pattern.has_variables(graph_names):
            yield "# No pattern matches only this resource. Make these changes by hand:\n"
            yield from (f"#   remove {format_quad(quad)}\n" for quad in removed)
            yield from (f"#   add {format_quad(quad)}\n" for quad in added)
            continue
        merged_steps = _select_identical_steps(locator, step, nodes, matches, remaining_steps)
        remaining_steps -= merged_steps
        yield _format_operation(pattern, removed, added, len(merged_steps) + 1 if matches else None)
        for applied_step in (step, *merged_steps):
            locator.apply_edits(applied_step)


def _split_into_steps(edits: Edits) -> list[Edits]:
    """Return the edits of each property, and of each link to a blank node by itself.

    Links are removed last, because the other patterns reach their nodes through them.
    """
    steps: dict[tuple[bool, str, str, str], tuple[set[Quad], set[Quad]]]
    steps = defaultdict(lambda: (set(), set()))
    for is_addition, quads in enumerate((edits.removed, edits.added)):
        for quad in quads:
            node = quad.object if is_blank(quad.object) else ""
            is_detachment = bool(node) and not is_addition
            steps[is_detachment, quad.subject, quad.predicate, node][is_addition].add(quad)
    return [Edits(*map(frozenset, steps[key])) for key in sorted(steps)]


def _select_identical_steps(
    locator: BlankNodeLocator,
    step: Edits,
    nodes: list[str],
    matches: list[Match],
    remaining_steps: set[Edits],
) -> set[Edits]:
    """Return those of `remaining_steps` that repeat `step` on nodes identical to its own `nodes`.

    One operation can make them all if it does not matter which of the `matches` it changes.
    Otherwise each of n identical nodes would be compared with all the others.
    """
    images = {_map_edits(step, match) for match in matches} - {step}
    pairs = {(node, match[node]) for match in matches for node in nodes if node != match[node]}
    is_interchangeable = len(nodes) == 1 and all(locator.has_same_neighbors(*p) for p in pairs)
    return images & remaining_steps if is_interchangeable or images <= remaining_steps else set()


def _map_edits(edits: Edits, match: Match) -> Edits:
    removed, added = (
        frozenset(Quad._make(term and match.get(term, term) for term in quad) for quad in quads)
        for quads in (edits.removed, edits.added)
    )
    return Edits(removed, added)


def _format_operation(
    pattern: GraphPattern, removed: list[Quad], added: list[Quad], limit: int | None
) -> str:
    """Return a DELETE/INSERT operation that changes `limit` matches of `pattern`, or all."""
    bound_terms = set(pattern.variables)
    deleted, inserted = (list(map(pattern.format_quad, quads)) for quads in (removed, added))
    where = pattern.get_lines()
    for term, variable in pattern.variables.items():
        if term not in bound_terms:
            # An IRI that is not valid RDF cannot be written, so it is looked up in the store.
            uses = f"{{ {variable} ?p ?o }} UNION {{ ?s ?p {variable} }}"
            anywhere = f"{{ {uses} }} UNION {{ GRAPH ?g {{ {uses} }} }}"
            where.append(f"{{ SELECT DISTINCT {variable} WHERE {{ {anywhere} }} }}")
    if limit:
        # The matches are isomorphic, so changing any of them gives the same graph.
        terms = {term for quad in removed + added for term in quad}
        variables = " ".join(name for term, name in pattern.variables.items() if term in terms)
        lines = [f"  {line}" for line in where]
        where = [f"SELECT DISTINCT {variables} WHERE {{", *lines, f"}} LIMIT {limit}"]
    clauses = (("DELETE", deleted), ("INSERT", inserted), ("WHERE", where))
    return "".join(_format_block(keyword, lines) for keyword, lines in clauses if lines)


def _has_blank_node(quad: Quad) -> bool:
    return any(map(is_blank, filter(None, quad)))


def _is_ground(quad: Quad) -> bool:
    return not _has_blank_node(quad) and is_writable(*filter(None, quad))


def _format_block(keyword: str, lines: list[str]) -> str:
    return f"{keyword} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _escape_iri(term: str) -> str:
    """Escape the characters of an invalid IRI that would end the token `term` early."""
    if not is_iri(term):
        return term
    return _ESCAPED_IN_IRI.sub(lambda match: f"\\u{ord(match[0]):04X}", term)
