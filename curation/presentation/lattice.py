"""Draw a concept lattice as a line diagram with reduced labelling, and describe its concepts."""

import html
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from django.utils.text import Truncator

from curation.presentation.term_display import DisplayTerm, display_ids, get_cached_term_ids
from detectors.completion.fca.lattice import Concept, compute_intent
from detectors.completion.messages import RuleDescriber
from detectors.graph.store import Graph
from detectors.graph.term_lookup import build_namer
from detectors.rules import Condition, HasValue

MAX_EXAMPLE_COUNT = 8
MAX_SHARED_ATTRIBUTES = 10
LABEL_WIDTH = 22
MAX_LABEL_LINES = 4
# Holds `LABEL_WIDTH` characters.
COLUMN_WIDTH_PIXELS = 150
MEMBER_COLOR, SUGGESTED_COLOR, MIXED_COLOR = "var(--accent)", "var(--warn)", "var(--edge)"


@dataclass(frozen=True)
class LatticeNode:
    """`above` and `below` are its labels. `shared_attributes` includes those not drawn."""

    concept: Concept
    title: str
    above: list[str]
    below: str
    shared_attributes: list[str]
    examples: list[DisplayTerm]
    suggested: list[DisplayTerm]
    color: str

    @property
    def size(self) -> int:
        return len(self.concept.extent)

    @property
    def has_more(self) -> bool:
        return self.size > len(self.examples) + len(self.suggested)


def build_lattice_nodes(
    graph: Graph, concepts: Sequence[Concept], category: HasValue, suggested: Collection[str]
) -> list[LatticeNode]:
    suggested_ids = set(get_cached_term_ids(graph, suggested).values())
    intents = [
        [*concept.intent, *compute_intent(graph, concept.extent.tolist())] for concept in concepts
    ]
    get_name = build_namer(
        graph,
        (term for intent in intents for condition in intent for term in condition.iter_terms()),
    )
    describer = RuleDescriber(get_name, {category.predicate})
    example_ids = [
        [
            *concept.own_resources[:1].tolist(),
            *concept.extent[:MAX_EXAMPLE_COUNT].tolist(),
        ]
        for concept in concepts
    ]
    terms_by_id = display_ids(graph, suggested_ids.union(*example_ids))

    def build_node(concept: Concept, intent: list[Condition]) -> LatticeNode:
        own_ids = concept.own_resources.tolist()
        count_suffix = f" +{len(own_ids) - 1:,}" * (len(own_ids) > 1)
        distinctive = [
            condition for condition in concept.intent if condition not in concepts[0].intent
        ]
        non_member_color = SUGGESTED_COLOR if suggested_ids.intersection(own_ids) else MIXED_COLOR
        return LatticeNode(
            concept,
            ", ".join(map(describer.format_label, distinctive)) or "everything",
            [describer.format_label(condition) for condition in concept.own_attributes],
            Truncator(terms_by_id[own_ids[0]].text).chars(LABEL_WIDTH - len(count_suffix))
            + count_suffix
            if own_ids
            else "",
            list(dict.fromkeys(map(describer.format_label, intent)))[:MAX_SHARED_ATTRIBUTES],
            [
                terms_by_id[id_]
                for id_ in concept.extent[:MAX_EXAMPLE_COUNT].tolist()
                if id_ not in suggested_ids
            ],
            [terms_by_id[id_] for id_ in concept.extent.tolist() if id_ in suggested_ids],
            MEMBER_COLOR if category in concept.intent else non_member_color,
        )

    return [build_node(concept, intent) for concept, intent in zip(concepts, intents, strict=True)]


def _compute_positions(nodes: Sequence[LatticeNode]) -> list[tuple[float, int]]:
    """Return (x, y) for each node: one level below its lowest parent, and near its parents."""
    depths: list[int] = []
    levels = defaultdict(list)
    for index, node in enumerate(nodes):
        depths.append(1 + max((depths[parent] for parent in node.concept.parents), default=-1))
        levels[depths[-1]].append(index)
    x_by_index: dict[int, float] = {}
    for depth in sorted(levels):
        row = levels[depth]
        row.sort(
            key=lambda i: mean([x_by_index[parent] for parent in nodes[i].concept.parents] or [0])
        )
        x_by_index |= {index: (column + 0.5) / len(row) for column, index in enumerate(row)}
    return [(x_by_index[index], -depth) for index, depth in enumerate(depths)]


def _build_annotation(lines: Sequence[str], x: float, y: int, above: bool) -> dict[str, Any]:
    return {
        "x": x,
        "y": y,
        # Plotly reads tags in text.
        "text": "<br>".join(html.escape(line, quote=False) for line in lines),
        "showarrow": False,
        "yanchor": "bottom" if above else "top",
        "yshift": 13 if above else -13,
        "bgcolor": "var(--sunken)" if above else "var(--surface)",
        "borderpad": 2,
        "font": {"color": "var(--ink)" if above else "var(--muted)", "size": 11},
    }


def build_lattice_figure(nodes: Sequence[LatticeNode]) -> dict[str, Any]:
    positions = _compute_positions(nodes)
    edges = [
        point
        for node, position in zip(nodes, positions, strict=True)
        for parent in node.concept.parents
        for point in (position, positions[parent], (None, None))
    ]
    row_sizes = Counter(y for _, y in positions)
    column_count = max(2, *row_sizes.values())
    labels = []
    for node, (x, y) in zip(nodes, positions, strict=True):
        if node.above:
            text, width = " · ".join(node.above), LABEL_WIDTH * (column_count // row_sizes[y])
            lines = textwrap.wrap(text, width, max_lines=MAX_LABEL_LINES, placeholder="…")
            labels.append(_build_annotation(lines, x, y, above=True))
        if node.below:
            labels.append(_build_annotation([node.below], x, y, above=False))
    depth = -min(y for _, y in positions)
    lines_trace = {
        "x": [x for x, _ in edges],
        "y": [y for _, y in edges],
        "mode": "lines",
        "line": {"color": "var(--bar)", "width": 1.2},
        "hoverinfo": "skip",
    }
    layout = {
        "showlegend": False,
        "hovermode": "closest",
        "height": 120 * depth + 145,
        "annotations": labels,
        "xaxis": {"visible": False, "range": [0, 1]},
        "yaxis": {"visible": False, "range": [-depth - 0.45, 0.65]},
    }
    data = [lines_trace, _build_marker_trace(nodes, positions)]
    # On a narrower screen, the diagram scrolls. Its labels would be clipped or overlap.
    return {"data": data, "layout": layout, "minWidth": column_count * COLUMN_WIDTH_PIXELS}


def _build_marker_trace(
    nodes: Sequence[LatticeNode], positions: Sequence[tuple[float, int]]
) -> dict[str, Any]:
    return {
        "x": [x for x, _ in positions],
        "y": [y for _, y in positions],
        "mode": "markers",
        "customdata": list(range(len(nodes))),
        "hovertext": [f"{node.size:,} in this group" for node in nodes],
        "hoverinfo": "text",
        "marker": {
            "size": [13 + 11 * (node.size / nodes[0].size) ** 0.5 for node in nodes],
            "color": [node.color for node in nodes],
            "opacity": 1,
            "line": {"color": "var(--surface)", "width": 2},
        },
        "selected": {"marker": {"size": 28}},
        "unselected": {"marker": {"opacity": 1}},
    }
