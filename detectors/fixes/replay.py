"""The cleaned graph: the source with the decisions applied in time order.

Snapshots made by fixes, patches, the exported graph and single-resource constraints all derive
from the result of `replay_decisions`, so they cannot disagree.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from detectors.fixes.decisions import Decision, Fix
from detectors.fixes.edits import Edits, Quad, Triple, compute_pending_edits
from detectors.fixes.source import GraphNames, SourceExcerpt, fetch_source_excerpt
from detectors.fixes.wikibase_statements import derive_statement_edits, find_equivalent_decisions
from detectors.graph.store import Graph
from detectors.graph.terms import is_blank


@dataclass(frozen=True)
class CleanedGraph:
    """The source of the snapshot `graph` after `decisions`, as `edits` against that source.

    `values` holds the cleaned graph's values by subject and predicate, and `resources` its terms,
    but only as far as the decisions refer to them.
    """

    graph: Graph
    decisions: Sequence[Decision]
    edits: Edits
    values: dict[tuple[str, str], set[str]]
    resources: set[str]

    @cached_property
    def pending_edits(self) -> Edits:
        """The edits from the snapshot to the cleaned graph."""
        return compute_pending_edits(self.graph, self.edits)

    def get_values(self, subject: str, predicate: str) -> set[str]:
        return self.values.get((subject, predicate), set())


def replay_decisions(graph: Graph, decisions: Sequence[Decision]) -> CleanedGraph:
    """Apply `decisions`, oldest first, to the source of the snapshot `graph`.

    A triple is removed from every named graph that has it, and its replacement goes to the same
    graphs. A fix has no effect if the triple that it removes, or the resource that it adds to, is
    neither in the source nor added by an earlier decision.
    """
    equivalents = find_equivalent_decisions(graph, decisions)
    source = fetch_source_excerpt(graph, [*decisions, *equivalents.values()])
    state = _ReplayState(source)
    for index, decision in enumerate(decisions):
        # A triple that only an earlier fix implies is edited through the triple that implies it.
        is_implied = index in equivalents and decision.fixes[0].removed not in state.graph_names
        state.apply_decision(equivalents[index] if is_implied else decision)
    before, after = _to_quads(source.graph_names), _to_quads(state.graph_names)
    edits = Edits(before - after, after - before)
    implied = derive_statement_edits(graph, edits, state.find_replacements())
    edits = Edits(edits.removed | implied.removed, edits.added | implied.added)
    values = defaultdict(set)
    for subject, predicate, value, _ in after - implied.removed | implied.added:
        values[subject, predicate].add(value)
    return CleanedGraph(graph, decisions, edits, dict(values), state.resources)


class _ReplayState:
    """The triples that the decisions refer to, with their graph names, after some decisions."""

    def __init__(self, source: SourceExcerpt) -> None:
        self._source = source
        self.graph_names = dict(source.graph_names)
        self.resources = set(source.resources)
        # For each removed triple: its graph names, and the new triple that replaced it.
        self._removals: dict[Triple, tuple[GraphNames, Triple | None]] = {}

    def apply_decision(self, decision: Decision) -> None:
        """Apply all removals of `decision` before its additions, so that their order is moot."""
        if self._is_outdated(decision):
            return
        fixes = [fix for fix in decision.fixes if self._can_add(fix)]
        additions = [(fix.added, self._select_graph_names(fix)) for fix in fixes]
        for fix in fixes:
            self._remove(fix)
        for triple, names in additions:
            if triple and names:
                self.graph_names[triple] = self.graph_names.get(triple, frozenset()) | names
                self.resources.update(triple)
                self._removals.pop(triple, None)

    def find_replacements(self) -> dict[Triple, Triple]:
        """Map each removed triple to the new one that stands in its place now, if there is one."""
        successors = {triple: self._find_successor(triple) for triple in self._removals}
        return {old: new for old, new in successors.items() if new and new in self.graph_names}

    def _find_successor(self, triple: Triple) -> Triple | None:
        successor: Triple | None = triple
        while successor in self._removals:
            successor = self._removals[successor][1]
        return successor

    def _is_outdated(self, decision: Decision) -> bool:
        """Return whether the source has gained a value since one was supplied for too few."""
        claim = decision.claim
        if claim.object or not claim.is_missing:
            return False
        return any(
            triple in self.graph_names and triple.object not in claim.values
            for triple in self._source.triples_by_property.get((claim.subject, claim.predicate), ())
        )

    def _can_add(self, fix: Fix) -> bool:
        if fix.added is None:
            return True
        subject, _, value = fix.added
        has_subject = subject in self.resources or (fix.removed and not is_blank(subject))
        return bool(has_subject) and (value in self.resources or not is_blank(value))

    def _select_graph_names(self, fix: Fix) -> GraphNames:
        """Return the graphs that the addition of `fix` goes to, or none if it has no effect."""
        triple = fix.removed or fix.added
        assert triple
        if triple in self.graph_names:
            return self.graph_names[triple]
        if triple in self._removals:
            return self._removals[triple][0]
        return frozenset(() if fix.removed else [self._source.select_graph_name(triple)])

    def _remove(self, fix: Fix) -> None:
        if fix.removed is None:
            return
        if fix.removed in self.graph_names:
            names = self.graph_names.pop(fix.removed)
        elif fix.added and fix.removed in self._removals:
            # Two findings can concern one triple. The later replacement displaces the earlier one.
            names = self._removals[fix.removed][0]
            if replacement := self._find_successor(fix.removed):
                self.graph_names.pop(replacement, None)
        else:
            return
        self._removals[fix.removed] = names, None if fix.added in self.graph_names else fix.added


def _to_quads(graph_names: dict[Triple, GraphNames]) -> frozenset[Quad]:
    return frozenset(Quad(*triple, name) for triple, names in graph_names.items() for name in names)
