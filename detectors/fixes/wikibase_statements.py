"""Keeps a Wikibase direct value (wdt:) and its statement (p:, ps:, psv:) consistent under fixes.

Wikibase derives the direct values of a property from its statements of the best rank, so a fix to
only one of the two would leave the graph contradicting itself.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from detectors.fixes.decisions import Decision, Fix
from detectors.fixes.edits import NO_EDITS, Edits, Quad, Triple
from detectors.fixes.source import fetch_source_quads, find_source_terms
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.view.wikibase import WIKIBASE

_VALUE_PREDICATE = re.compile(r"<(.*)/prop/(?:direct|statement)/(P\d+)>")
_RANK = f"<{WIKIBASE}rank>"
_NORMAL, _PREFERRED = f"<{WIKIBASE}NormalRank>", f"<{WIKIBASE}PreferredRank>"
# Parts of a value node that describe the old value, and cannot be computed for the new one.
_DERIVED_PARTS = {
    f"<{WIKIBASE}quantity{name}>" for name in ("UpperBound", "LowerBound", "Normalized")
}


class _Property(NamedTuple):
    base: str
    id: str

    def get_predicate(self, form: str = "") -> str:
        """Return the predicate of a `form` such as "direct/", by default the link to statements."""
        return f"<{self.base}/prop/{form}{self.id}>"


@dataclass(frozen=True)
class _Statement:
    """A statement in the source: the `link` from its owner, and its own `quads`."""

    link: Quad
    quads: list[Quad]
    value: Quad
    rank: str


def has_statements(graph: Graph, predicate: str) -> bool:
    """Return whether a fix to a value of `predicate` also changes a statement or a direct value."""
    property_ = _parse_property(predicate)
    return property_ is not None and graph.id_of(property_.get_predicate()) is not None


def find_equivalent_decisions(graph: Graph, decisions: Sequence[Decision]) -> dict[int, Decision]:
    """Restate, by index, those `decisions` that remove the other copy of a value added earlier.

    A corrected direct value may be corrected again on its statement, or the reverse.
    """
    fixes = {
        index: (fix, property_)
        for index, decision in enumerate(decisions)
        for fix in decision.fixes[:1]
        if (property_ := _parse_property(decision.claim.predicate))
    }
    subjects = {decisions[index].claim.subject for index in fixes}
    predicates = {property_.get_predicate() for _, property_ in fixes.values()}
    owners = {q.object: q.subject for q in fetch_source_quads(graph, "o", subjects, predicates)}
    additions: dict[tuple[str, _Property, str], Triple] = {}
    equivalents = {}
    for index, ((removed, added), property_) in fixes.items():
        subject = decisions[index].claim.subject
        owner = owners.get(subject, subject)
        origin = additions.get((owner, property_, removed.object)) if removed else None
        if origin and origin != removed:
            added = added and origin._replace(object=added.object)
            equivalents[index] = replace(decisions[index], fixes=(Fix(origin, added),))
        if added:
            additions[owner, property_, added.object] = added
            owners[_build_statement_iri(property_, added)] = owner
    return equivalents


def derive_statement_edits(
    graph: Graph, edits: Edits, replacements: Mapping[Triple, Triple]
) -> Edits:
    """Return the further edits to the source of `graph` that keep it consistent with `edits`.

    `replacements` maps a removed triple to the added one that replaces it. A replaced value keeps
    its statement's qualifiers and references, and a removed one also deletes its statement.
    """
    keys = {
        (quad.subject, property_)
        for quad in edits.removed | edits.added
        if (property_ := _parse_property(quad.predicate))
    }
    if not keys:
        return NO_EDITS
    editor = _StatementEditor(graph, keys, edits, replacements)
    removed: set[Quad] = set()
    added: set[Quad] = set()
    for (owner, property_), statements in editor.statements.items():
        for quad, is_added in editor.iter_edits(owner, property_, statements):
            (added if is_added else removed).add(quad)
    return Edits(frozenset(removed - added), frozenset(added - removed))


class _StatementEditor:
    """Loads the statements and direct values around `keys`, which are subjects with properties."""

    def __init__(
        self,
        graph: Graph,
        keys: set[tuple[str, _Property]],
        edits: Edits,
        replacements: Mapping[Triple, Triple],
    ) -> None:
        self._removed = {quad.triple for quad in edits.removed}
        self._replacements = replacements
        self._added = _group_by_subject(edits.added)
        properties = {property_.get_predicate(): property_ for _, property_ in keys}
        subjects = {subject for subject, _ in keys}
        keys = keys | {
            (link.subject, properties[link.predicate])
            for link in fetch_source_quads(graph, "o", subjects, properties)
        }
        owners = {owner for owner, _ in keys}
        links = fetch_source_quads(graph, "s", owners, properties)
        quads = _group_by_subject(fetch_source_quads(graph, "s", {q.object for q in links}))
        self.statements: dict[tuple[str, _Property], list[_Statement]] = {key: [] for key in keys}
        value_nodes = set()
        for link in links:
            property_, own_quads = properties[link.predicate], quads[link.object]
            by_predicate = {quad.predicate: quad for quad in own_quads}
            value = by_predicate.get(property_.get_predicate("statement/"))
            if value and (link.subject, property_) in keys:
                rank = by_predicate[_RANK].object if _RANK in by_predicate else _NORMAL
                statement = _Statement(link, own_quads, value, rank)
                self.statements[link.subject, property_].append(statement)
                if node := by_predicate.get(property_.get_predicate("statement/value/")):
                    value_nodes.add(node.object)
        self._value_nodes = _group_by_subject(fetch_source_quads(graph, "s", value_nodes))
        direct_predicates = {
            property_.get_predicate(form)
            for property_ in properties.values()
            for form in ("direct/", "direct-normalized/")
        }
        self._direct_quads_by_subject = _group_by_subject(
            fetch_source_quads(graph, "s", owners, direct_predicates)
        )
        # A dump of direct values alone gets no statements.
        self._link_predicates = find_source_terms(graph, properties)

    def iter_edits(
        self, owner: str, property_: _Property, statements: list[_Statement]
    ) -> Iterator[tuple[Quad, bool]]:
        """Yield each quad to edit for one property of `owner`, and whether it is added."""
        direct_predicate = property_.get_predicate("direct/")
        direct = {
            q.object: q
            for q in self._direct_quads_by_subject[owner]
            if q.predicate == direct_predicate
        }
        best_rank = _PREFERRED if any(item.rank == _PREFERRED for item in statements) else _NORMAL
        old_values, new_values = set(), set()
        for statement in statements:
            is_best, old_value = statement.rank == best_rank, statement.value.object
            copy = direct.get(old_value) if is_best else None
            new_value = self._find_new_value(statement.value, copy)
            if new_value != old_value:
                yield from self._iter_statement_edits(property_, statement, new_value)
                if copy and new_value and new_value not in direct:
                    yield copy._replace(object=new_value), True
            if is_best:
                old_values.add(old_value)
                new_values.add(new_value)
        yield from ((direct[value], False) for value in (old_values - new_values) & direct.keys())
        for quad in (
            self._added[owner] if property_.get_predicate() in self._link_predicates else ()
        ):
            if quad.predicate == direct_predicate and quad.object not in new_values:
                yield from ((q, True) for q in _build_statement(property_, quad, best_rank))

    def _find_new_value(self, value: Quad, direct_value: Quad | None) -> str | None:
        """Return the value after a fix to the statement's `value`, or else to its direct value."""
        for quad in filter(None, (value, direct_value)):
            if quad.triple in self._removed:
                replacement = self._replacements.get(quad.triple)
                return replacement.object if replacement else None
        return value.object

    def _iter_statement_edits(
        self, property_: _Property, statement: _Statement, new_value: str | None
    ) -> Iterator[tuple[Quad, bool]]:
        value_link, normalized_link = (
            property_.get_predicate(f"statement/{form}/") for form in ("value", "value-normalized")
        )
        normalized = {quad.object for quad in statement.quads if quad.predicate == normalized_link}
        for quad in self._direct_quads_by_subject[statement.link.subject]:
            is_normalized = quad.predicate == property_.get_predicate("direct-normalized/")
            if is_normalized and quad.object in normalized:
                yield quad, False
        if new_value is None:
            yield from ((quad, False) for quad in (statement.link, *statement.quads))
            return
        yield from ((statement.value, False), (statement.value._replace(object=new_value), True))
        for quad in statement.quads:
            if quad.predicate in (value_link, normalized_link):
                yield quad, False
            if quad.predicate == value_link:
                copies = self._copy_value_node(property_, quad, statement.value.object, new_value)
                yield from ((copy, True) for copy in copies)

    def _copy_value_node(
        self, property_: _Property, link: Quad, old_value: str, new_value: str
    ) -> list[Quad]:
        """Return a value node for `new_value` with the unit and precision of the one at `link`.

        Statements share value nodes, so the old one stays. There is no copy of one that does not
        hold `old_value` itself, such as a pair of coordinates.
        """
        parts = [q for q in self._value_nodes[link.object] if q.predicate not in _DERIVED_PARTS]
        if all(quad.object != old_value for quad in parts):
            return []
        node = f"<{property_.base}/value/{_hash_terms(link.object, new_value).hex}>"
        return [
            link._replace(object=node),
            *(Quad(node, p, new_value if o == old_value else o, g) for _, p, o, g in parts),
        ]


def _build_statement(property_: _Property, direct_value: Quad, rank: str) -> list[Quad]:
    owner, _, value, graph_name = direct_value
    node = _build_statement_iri(property_, direct_value.triple)
    pairs = [
        (TYPE, f"<{WIKIBASE}Statement>"),
        (TYPE, f"<{WIKIBASE}BestRank>"),
        (_RANK, rank),
        (property_.get_predicate("statement/"), value),
    ]
    link = Quad(owner, property_.get_predicate(), node, graph_name)
    return [link, *(Quad(node, *pair, graph_name) for pair in pairs)]


def _build_statement_iri(property_: _Property, direct_value: Triple) -> str:
    entity_id = re.sub(r"\W", "", direct_value.subject.rpartition("/")[2])
    return f"<{property_.base}/entity/statement/{entity_id}-{_hash_terms(*direct_value)}>"


def _parse_property(predicate: str) -> _Property | None:
    match = _VALUE_PREDICATE.fullmatch(predicate)
    return _Property(*match.groups()) if match else None


def _hash_terms(*terms: str) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(terms))


def _group_by_subject(quads: Iterable[Quad]) -> dict[str, list[Quad]]:
    groups = defaultdict(list)
    for quad in quads:
        groups[quad.subject].append(quad)
    return groups
