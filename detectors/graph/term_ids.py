"""Ids for terms from outside a snapshot, such as those of verdicts and rules."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from detectors.graph.store import Graph

_POSITIONS = {"s": "subject", "p": "predicate", "o": "object"}


def get_term_ids(graph: Graph, terms: Iterable[str]) -> dict[str, int]:
    """Return the id of each of `terms` that is in `graph`."""
    requested = list(set(terms))
    if not requested:
        return {}
    # One JSON text binds as fast as a few parameters, and far faster than many.
    sql = """
        SELECT term, id FROM terms WHERE term IN (SELECT unnest(from_json(?, '["VARCHAR"]')))
    """
    return dict(graph.fetch_rows(sql, [json.dumps(requested, ensure_ascii=False)]))


class TermIds:
    """Assigns ids above the graph's own to terms that it lacks. `unknown_terms` lists them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.first_unknown_id = graph.id_limit
        self._unknown_ids: dict[str, int] = {}

    def get_or_assign_id(self, term: str) -> int:
        """Return the id of `term`, which is not in the graph, assigning one on first use."""
        return self._unknown_ids.setdefault(term, self.first_unknown_id + len(self._unknown_ids))

    @property
    def unknown_terms(self) -> pd.DataFrame:
        import pandas as pd

        columns = {"id": list(self._unknown_ids.values()), "term": list(self._unknown_ids)}
        return pd.DataFrame(columns).astype({"id": "int32", "term": "str"})

    def add_id_columns(self, facts: pd.DataFrame) -> pd.DataFrame:
        """Return `facts` with the ids s, p and o of its terms. An absent object is -1."""
        terms = {
            id_column: facts[term_column].astype("str")
            for id_column, term_column in _POSITIONS.items()
        }
        requested = {
            term for column in terms.values() for term in column.dropna().unique().tolist()
        }
        ids = get_term_ids(self.graph, requested)
        ids |= {term: self.get_or_assign_id(term) for term in sorted(requested - ids.keys())}
        return facts.assign(
            **{
                id_column: column.map(ids).fillna(-1).astype("int32")
                for id_column, column in terms.items()
            }
        )
