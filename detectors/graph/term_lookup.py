"""Look-ups of names and values for many terms in one query."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from detectors.graph.term_ids import get_term_ids

if TYPE_CHECKING:
    from detectors.graph.store import Graph


type NameLookup = Callable[[str], str]


def build_namer(graph: Graph, terms: Iterable[str]) -> NameLookup:
    """Return a function from a term to its name. Only the labels of `terms` are loaded."""
    ids = get_term_ids(graph, terms)
    names = dict(zip(ids, graph.get_display_names(ids.values()), strict=True))
    return lambda term: names.get(term) or graph.derive_name(term)


def get_values(
    graph: Graph, pairs: Iterable[tuple[str, str]], inverse: bool = False
) -> dict[tuple[str, str], list[str]]:
    """Return the values of each (resource, property) of `pairs`, or its subjects if `inverse`."""
    start, end = ("o", "s") if inverse else ("s", "o")
    rows = graph.fetch_rows(
        f"""
        SELECT a.term, b.term, list(c.term ORDER BY c.term)
        FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS pair)
        JOIN terms a ON a.term = pair[1] JOIN terms b ON b.term = pair[2]
        JOIN triples ON {start} = a.id AND p = b.id JOIN terms c ON c.id = {end} GROUP BY ALL
        """,
        [json.dumps(list(set(pairs)), ensure_ascii=False)],
    )
    return defaultdict(
        list, {(resource, predicate): values for resource, predicate, values in rows}
    )
