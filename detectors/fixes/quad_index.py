"""An in-memory index of the source's quads that contain a blank node."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectors.fixes.edits import (
    Edits,
    Quad,
    build_edited_quads_sql,
    compute_pending_edits,
    sort_quads,
)
from detectors.graph.store import Graph
from detectors.graph.terms import is_blank
from detectors.io.blank_node_signatures import Indices

# Columns of a quad.
SUBJECT, OBJECT = 0, 2

# Ordered sets of quads, by predicate and by whether the other end is a blank node.
type _Buckets = dict[tuple[str, bool], dict[Quad, None]]


def fetch_blank_node_quads(graph: Graph, *, with_parallel_quads: bool = False) -> pa.Table:
    """Return the quads with a blank subject or object in the source of the snapshot `graph`.

    `with_parallel_quads` adds all quads of each predicate that leads to a blank node anywhere,
    which a property path to a blank node also follows.
    """
    first_blank = graph.fetch_scalar("SELECT count(*) FROM terms WHERE kind <> 'blank'")
    condition = f"t.s >= {first_blank} OR t.o >= {first_blank}"
    term_condition = "starts_with(s, '_:') OR starts_with(o, '_:')"
    if with_parallel_quads:
        term_condition = "true"
        condition += f""" OR t.p IN (
            SELECT p FROM triples WHERE o >= {first_blank}
            UNION SELECT id FROM terms JOIN added ON term = p WHERE starts_with(o, '_:')
        )"""
    return graph.fetch_arrow(
        f"FROM ({build_edited_quads_sql(graph, condition)}) WHERE {term_condition} ORDER BY ALL",
        **compute_pending_edits(graph).to_tables(),
    )


def encode_quads(quads: pa.Table) -> tuple[Indices, pa.Array]:
    """Return `quads` as indices into their sorted terms, in which blank nodes come last.

    The default graph has the index -1.
    """
    chunks = [chunk for column in quads.columns for chunk in column.chunks]
    cells = pa.chunked_array(chunks, pa.string())
    terms = pc.unique(cells).drop_null().sort()
    return pc.index_in(cells, terms).fill_null(-1).to_numpy().reshape(4, -1).T, terms


class QuadIndex:
    """Looks up `quads` by subject or object, and can be edited.

    Quads become Python objects only when they are looked up. Unlike an Oxigraph store, it
    keeps the lexical form of each literal.
    """

    def __init__(self, quads: pa.Table) -> None:
        self._codes, terms = encode_quads(quads)
        # The last entry is the name of the default graph, whose code is -1.
        self._terms = np.array([*terms.to_pylist(), None], object)
        self._term_codes = dict(zip(self._terms, range(len(terms)), strict=False))
        self._orders = {
            column: np.argsort(self._codes[:, column], kind="stable")
            for column in (SUBJECT, OBJECT)
        }
        self._keys = {column: self._codes[order, column] for column, order in self._orders.items()}
        self._loaded: dict[tuple[int, str], _Buckets] = {}

    def get_parallel_quads(self, column: int, quad: Quad) -> Collection[Quad]:
        """Return the quads that share the predicate of `quad` and its term in `column`.

        Their other end is a blank node if and only if that of `quad` is.
        """
        return self._get_bucket(column, quad).keys()

    def get_neighbors(self, column: int, term: str, predicate: str) -> set[str]:
        """Return the other ends of the quads with `predicate` that have `term` in `column`."""
        buckets = self._load(column, term)
        quads = (*buckets.get((predicate, False), ()), *buckets.get((predicate, True), ()))
        return {quad.triple[OBJECT - column] for quad in quads}

    def list_quads(self, column: int, term: str, *, to_blank: bool | None = None) -> list[Quad]:
        """Return the quads that have `term` in `column`, in a reproducible order.

        `to_blank` selects those whose other end is, or is not, a blank node.
        """
        return [
            quad
            for (_, leads_to_blank), quads in self._load(column, term).items()
            if to_blank in (None, leads_to_blank)
            for quad in quads
        ]

    def list_incident_quads(self, term: str, *, to_blank: bool | None = None) -> list[Quad]:
        outgoing = self.list_quads(SUBJECT, term, to_blank=to_blank)
        incoming = self.list_quads(OBJECT, term, to_blank=to_blank)
        return outgoing + [quad for quad in incoming if quad.subject != term]

    def apply_edits(self, edits: Edits) -> None:
        for column in (SUBJECT, OBJECT):
            for quad in edits.removed:
                self._get_bucket(column, quad).pop(quad, None)
            for quad in sort_quads(edits.added):
                self._get_bucket(column, quad)[quad] = None

    def _get_bucket(self, column: int, quad: Quad) -> dict[Quad, None]:
        return self._load(column, quad.triple[column])[_get_bucket_key(column, quad)]

    def _load(self, column: int, term: str) -> _Buckets:
        if (column, term) not in self._loaded:
            buckets = self._loaded[column, term] = defaultdict(dict)
            if (code := self._term_codes.get(term)) is not None:
                start, end = self._keys[column].searchsorted(np.array([code, code + 1], np.int32))
                codes = self._codes[self._orders[column][start:end]]
                for quad in map(Quad._make, self._terms[codes].tolist()):
                    buckets[_get_bucket_key(column, quad)][quad] = None
        return self._loaded[column, term]


def has_blank_end(quad: Quad) -> bool:
    return is_blank(quad.subject) or is_blank(quad.object)


def _get_bucket_key(column: int, quad: Quad) -> tuple[str, bool]:
    return quad.predicate, is_blank(quad.object if column == SUBJECT else quad.subject)
