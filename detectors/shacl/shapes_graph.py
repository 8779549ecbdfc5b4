"""The triples of a shapes graph, which is small enough to traverse in Python."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from pyoxigraph import RdfFormat, parse

from detectors.errors import InputError
from detectors.graph.terms import FIRST, NIL, REST, is_blank
from detectors.rules.base import RULE_NAMESPACE
from detectors.rules.shape_nodes import SH, Node, Value
from detectors.shacl.direct_input import read_rdf_text

type Triple = tuple[str, str, str]


class ShapesGraph:
    """Triples in N-Triples syntax, indexed by subject, in their original order."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.pairs_by_subject: dict[str, list[tuple[str, str]]] = {}
        for subject, predicate, value in dict.fromkeys(triples):
            self.pairs_by_subject.setdefault(subject, []).append((predicate, value))

    @classmethod
    def from_text(cls, text: str, base: str | None = None) -> ShapesGraph:
        """Parse the Turtle `text`, keeping its blank node labels."""
        quads = parse(text, RdfFormat.TURTLE, base_iri=base)
        return cls((str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads)

    def iter_triples(self) -> Iterator[Triple]:
        return ((s, p, o) for s, pairs in self.pairs_by_subject.items() for p, o in pairs)

    def to_ntriples(self) -> str:
        return "".join(f"{s} {p} {o} .\n" for s, p, o in self.iter_triples())

    def has_shacl(self) -> bool:
        return any(predicate.startswith(f"<{SH}") for _, predicate, _ in self.iter_triples())

    def get_pairs(self, subject: str) -> Sequence[tuple[str, str]]:
        return self.pairs_by_subject.get(subject, ())

    def get_objects(self, subject: str, predicate: str) -> list[str]:
        return [value for key, value in self.get_pairs(subject) if key == predicate]

    @cached_property
    def _pairs_by_predicate(self) -> dict[str, list[tuple[str, str]]]:
        pairs = defaultdict(list)
        for subject, predicate, value in self.iter_triples():
            pairs[predicate].append((subject, value))
        return dict(pairs)

    def iter_triples_with(self, predicates: Container[str]) -> Iterator[Triple]:
        """Yield the triples that have one of `predicates`, grouped by predicate."""
        for predicate, pairs in self._pairs_by_predicate.items():
            if predicate in predicates:
                yield from ((subject, predicate, value) for subject, value in pairs)

    def get_all_objects(self, predicate: str) -> list[str]:
        """Return the distinct objects of `predicate`, on any subject."""
        return list(dict.fromkeys(o for _, o in self._pairs_by_predicate.get(predicate, ())))

    def get_subjects(self, predicate: str) -> list[str]:
        return list(dict.fromkeys(s for s, _ in self._pairs_by_predicate.get(predicate, ())))

    def collect_nested_nodes(self, subjects: Iterable[str]) -> list[str]:
        """Return `subjects` and the nodes nested in them, in breadth-first order."""
        visited = dict.fromkeys(subjects)
        queue = list(visited)
        for subject in queue:
            for _, value in self.get_pairs(subject):
                if _is_nested_node(value) and value not in visited:
                    visited[value] = None
                    queue.append(value)
        return queue

    def build_tree(self, subject: str) -> Node:
        """Return `subject` with its nested nodes. Raises RecursionError if they form a cycle."""
        return Node(tuple((key, self.build_value(value)) for key, value in self.get_pairs(subject)))

    def build_value(self, term: str) -> Value:
        """Return `term` as a list or a tree, or unchanged if it is neither."""
        if term == NIL or self.get_objects(term, FIRST):
            return [self.build_value(item) for item in self.get_list_items(term)]
        return self.build_tree(term) if _is_nested_node(term) and self.get_pairs(term) else term

    def get_list_items(self, head: str) -> list[str]:
        """Return the items of the RDF list `head`, up to its end or a cycle."""
        items_by_cell: dict[str, str] = {}
        while head not in items_by_cell and (items := self.get_objects(head, FIRST)):
            items_by_cell[head] = items[0]
            head = next(iter(self.get_objects(head, REST)), NIL)
        return list(items_by_cell.values())


def _is_nested_node(term: str) -> bool:
    return is_blank(term) or (term.startswith(f"<{RULE_NAMESPACE}") and term.endswith("-value>"))


def merge_graphs(graphs: Iterable[ShapesGraph]) -> ShapesGraph:
    """Return the RDF merge of `graphs`, with blank nodes numbered in order of appearance.

    Parsers generate random labels, which would differ between runs.
    """
    labels: dict[tuple[int, str], str] = {}

    def relabel(index: int, term: str) -> str:
        return labels.setdefault((index, term), f"_:s{len(labels)}") if is_blank(term) else term

    return ShapesGraph(
        (relabel(index, subject), predicate, relabel(index, value))
        for index, graph in enumerate(graphs)
        for subject, predicate, value in graph.iter_triples()
    )


def read_file(path: Path) -> tuple[ShapesGraph, set[str]]:
    """Return the triples in the file, archive or directory `path`, and the names of its files.

    Raises InputError if a part cannot be read, since the rest would check less than intended.
    """
    if text := read_rdf_text(path):
        with suppress(SyntaxError):
            return ShapesGraph.from_text(text.content, text.base), {path.name}
    from detectors.graph.store import ignore_progress
    from detectors.io.reader import describe_problem, read_batches
    from detectors.io.sources import DEFAULT_OPTIONS, NOT_RDF_MESSAGE

    triples: list[Triple] = []
    file_names = set()
    for name, batch in read_batches([path], DEFAULT_OPTIONS, ignore_progress):
        for problem in batch.problems:
            if problem.message != NOT_RDF_MESSAGE:
                raise InputError(f"The shapes cannot be read. {describe_problem(name, problem)}")
        if len(batch.quads):
            file_names.add(PurePosixPath(name).name)
        triples += zip(*(batch.quads[column].to_pylist() for column in "spo"), strict=True)
    return ShapesGraph(triples), file_names
