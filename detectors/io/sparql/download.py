"""Download a graph from a SPARQL endpoint, in pages that are each checked against a count.

Triples without blank nodes are paged by resource. A blank node's label is valid for one response
only, so each blank node is fetched in one page with all its descendants.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched, product
from pathlib import Path

from detectors.errors import InputError
from detectors.filesystem import write_atomically
from detectors.graph import labels
from detectors.graph.annotations import REIFIES
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.graph.terms import TYPE, get_lexical_form, is_iri, make_literal
from detectors.io.parsers.batches import is_writable
from detectors.io.reader import PARTIAL_TERMS_FILE, stream_quads
from detectors.io.sparql import queries
from detectors.io.sparql.client import (
    QueryRejectedError,
    Solution,
    SparqlClient,
    TruncatedResponseError,
)
from detectors.io.sparql.endpoint import Endpoint
from detectors.io.sparql.queries import GraphScope, Selection

# Virtuoso sorts at most 10,000 rows.
LISTING_PAGE_SIZE = 10_000
# At twenty triples each, this fills a page under the common cap of 10,000 rows.
RESOURCES_PER_PAGE = 400
MAX_PAGE_ROW_COUNT = 100_000
# Each level is one more join, and endpoints stop planning them at about this many.
MAX_BLANK_DEPTH = 32
# A partition that is still truncated after this many hash digits or bisections will never fit.
MAX_HASH_PREFIX_LENGTH = 4
MAX_BISECTION_DEPTH = 16


def download_graph(
    endpoint: Endpoint, directory: Path, progress: ProgressCallback = ignore_progress
) -> list[Path]:
    """Download the pages of `endpoint` that `directory` lacks, and return the files to import."""
    if endpoint.classes and endpoint.select:
        raise InputError("Select resources by classes or by a query, not by both.")
    directory.mkdir(parents=True, exist_ok=True)
    downloader = _Downloader(endpoint, directory, progress)
    try:
        if endpoint.classes or endpoint.select:
            return downloader.fetch_selection()
        return downloader.fetch_everything()
    except TruncatedResponseError as error:
        raise InputError(
            f"{endpoint.public_url} gives no complete response even to the smallest query: "
            f"{error}. Import again to resume, select fewer resources, or import a dump."
        ) from None


class _Downloader:
    def __init__(self, endpoint: Endpoint, directory: Path, progress: ProgressCallback) -> None:
        self.endpoint, self.directory, self.progress = endpoint, directory, progress
        self.client = SparqlClient(endpoint, lambda message: progress(message, None))
        self.pages: list[Path] = []
        self.scope = GraphScope()
        self.prologue = ""

    def fetch_everything(self) -> list[Path]:
        self.scope = self._find_scope(["?s ?p ?o"])
        all_triples = self.scope.wrap_pattern("?s ?p ?o")
        subjects = self._list_resources(Selection(all_triples, "?s"))
        # A triple term may contain a blank node, so one page has both if they fit. Some stores
        # allow a triple term as subject. To Virtuoso, a blank node is an IRI too.
        is_plain = queries.NO_TRIPLE_TERM_CONDITION
        condition = f"isBlank(?s) || isBlank(?o) || !isIRI(?s) || !{is_plain}"
        try:
            self._fetch_page(f"{{ {all_triples} }} FILTER({condition})")
            has_triple_terms = any(b" <<( " in page.read_bytes() for page in self.pages)
        except TruncatedResponseError:
            self._fetch_blank_nodes(None)
            has_triple_terms = False
        restriction = f"FILTER{is_plain}" if has_triple_terms else ""
        self._fetch_triples("Fetching triples", "?s", subjects, restriction)
        self._check_total(self._count_solutions(all_triples))
        return self.pages

    def fetch_selection(self) -> list[Path]:
        """Fetch symmetric concise bounded descriptions, and the neighbors' types and labels."""
        selection = self._build_selection(self.endpoint.classes)
        self.prologue = selection.prologue
        # Probing every triple would take too long on a large endpoint.
        sample = "{ SELECT * WHERE { ?s ?p ?o } LIMIT 1000 }"
        self.scope = self._find_scope([sample, queries.build_incident_pattern(selection)])
        for class_iri in self.endpoint.classes:
            if not self._has_solution(self._build_selection([class_iri]).pattern, "?selected"):
                raise InputError(f"{self.client.name} has no instance of the class {class_iri}.")
        selection = self._build_selection(self.endpoint.classes)
        resources = self._list_resources(selection)
        self._fetch_triples("Fetching triples", "?s", resources)
        self._fetch_triples("Fetching incoming links", "?o", resources)
        self._fetch_blank_nodes(selection)
        if self._has_solution(self.scope.wrap_pattern(f"?s {REIFIES} ?o")):
            valid_iris = filter(is_writable, resources)
            for batch in batched(valid_iris, RESOURCES_PER_PAGE, strict=False):
                self._fetch_reifiers(batch)
        if not self.pages:
            raise InputError(f"{self.client.name} has no resource that the query selects.")
        neighbors = self._find_unfetched_iris(set(resources))
        self._fetch_types_and_labels("Fetching neighbors", neighbors)
        classes = self._find_unfetched_iris({*resources, *neighbors})
        self._fetch_types_and_labels("Fetching the neighbors' classes", classes)
        # Detectors must not report a triple as missing because it was never fetched.
        partial_terms_path = self.directory / PARTIAL_TERMS_FILE
        partial_terms_path.write_text("\n".join(neighbors + classes), encoding="utf-8")
        return [*self.pages, partial_terms_path]

    def _build_selection(self, classes: Sequence[str]) -> Selection:
        if self.endpoint.select:
            return queries.parse_selection(self.endpoint.select, self.scope)
        return queries.select_instances(classes, self.scope)

    def _find_scope(self, probe_patterns: Sequence[str]) -> GraphScope:
        """Find the graphs to read. Many stores expose their named graphs as the default graph too.

        The default graph is read only if one of `probe_patterns` matches a triple that is in no
        named graph.
        """
        self.progress("Probing the endpoint", None)
        if self.endpoint.graph == "default":
            return GraphScope()
        if self.endpoint.graph:
            return GraphScope(graph=queries.parse_iri(self.endpoint.graph))
        try:
            # Without the user's prologue, so that only GRAPH can cause a rejection.
            if not self.client.select("SELECT ?s WHERE { GRAPH ?g { ?s ?p ?o } } LIMIT 1"):
                return GraphScope()
        except QueryRejectedError:
            # A store without named graphs, such as Wikidata's, may reject the keyword.
            return GraphScope()
        try:
            needs_default_graph = any(
                self._has_solution(f"{{ {pattern} }} {queries.DEFAULT_GRAPH_ONLY_FILTER}")
                for pattern in probe_patterns
            )
        except TruncatedResponseError:
            # Reading a triple twice is better than omitting it.
            needs_default_graph = True
        return GraphScope(default=needs_default_graph, named=True)

    def _has_solution(self, pattern: str, variable: str = "?s") -> bool:
        query = f"{self.prologue}SELECT {variable} WHERE {{ {pattern} }} LIMIT 1"
        return bool(self.client.select(query))

    def _count_solutions(self, pattern: str, variables: str = "?s ?p ?o ?g") -> int:
        subquery = f"SELECT DISTINCT {variables} WHERE {{ {pattern} }}"
        query = f"{self.prologue}SELECT (COUNT(*) AS ?count) WHERE {{ {subquery} }}"
        try:
            [solution] = self.client.select(query) or [{"count": '"0"'}]
            return int(get_lexical_form(solution["count"]))
        except KeyError, ValueError:
            raise TruncatedResponseError("a count was not a number") from None

    def _list_resources(self, selection: Selection) -> list[str]:
        """List the IRIs of `selection` by keyset pagination, as OFFSET fails on long results."""
        variable = selection.variable
        subquery = f"SELECT DISTINCT {variable} {{ {selection.pattern} }}"
        pattern = f"{{ {subquery} }} FILTER(isIRI({variable}))"
        expected_count = self._count_solutions(pattern, variable)
        # Virtuoso sorts and compares in different orders beyond ASCII.
        key = f"ENCODE_FOR_URI(STR({variable}))"
        resources: dict[str, None] = {}
        limit, key_filter = LISTING_PAGE_SIZE, ""
        while (previous_count := len(resources)) < expected_count:
            self.progress("Listing the resources", previous_count / expected_count)
            try:
                page = self.client.select(
                    f"{self.prologue}SELECT DISTINCT {variable} ({key} AS ?sort_key) "
                    f"WHERE {{ {pattern} {key_filter} }} ORDER BY ?sort_key LIMIT {limit}"
                )
            except TruncatedResponseError:
                if not (limit := limit // 4):
                    raise
                continue
            resources.update(dict.fromkeys(solution[variable[1:]] for solution in page))
            if len(resources) == previous_count:
                raise self._build_count_mismatch_error(expected_count, previous_count, "resources")
            key_filter = f"FILTER({key} > {make_literal(get_lexical_form(page[-1]['sort_key']))})"
        return list(resources)

    def _fetch_types_and_labels(self, stage: str, resources: Sequence[str]) -> None:
        restriction = f"VALUES ?p {{ {TYPE} {' '.join(labels.LABEL_PROPERTIES)} }}"
        self._fetch_triples(stage, "?s", resources, restriction)

    def _fetch_triples(
        self, stage: str, variable: str, resources: Sequence[str], restriction: str = ""
    ) -> None:
        build_pattern = partial(
            queries.build_triples_pattern, variable, scope=self.scope, restriction=restriction
        )
        batches = list(_iter_resource_batches(resources))
        for index, batch in enumerate(batches):
            self.progress(stage, index / len(batches))
            self._fetch_batch(batch, build_pattern)

    def _fetch_batch(
        self, batch: Sequence[str], build_pattern: Callable[[Sequence[str]], str]
    ) -> None:
        if len(batch) == 1:
            self._fetch_hash_partitions(build_pattern(batch), "")
            return
        try:
            self._fetch_page(build_pattern(batch))
        except TruncatedResponseError:
            self._fetch_batch(batch[: len(batch) // 2], build_pattern)
            self._fetch_batch(batch[len(batch) // 2 :], build_pattern)

    def _fetch_reifiers(self, resources: Sequence[str]) -> None:
        """Fetch the annotations of `resources`. Those of one resource must fit in one page."""
        self.progress("Fetching annotations", None)
        try:
            self._fetch_page(queries.build_reifier_pattern(resources, self.scope))
        except TruncatedResponseError:
            if len(resources) == 1:
                raise
            self._fetch_reifiers(resources[: len(resources) // 2])
            self._fetch_reifiers(resources[len(resources) // 2 :])

    def _fetch_hash_partitions(self, pattern: str, prefix: str) -> None:
        try:
            self._fetch_page(queries.filter_by_hash_prefix(pattern, prefix))
        except TruncatedResponseError:
            if len(prefix) == MAX_HASH_PREFIX_LENGTH:
                raise
            for digit in "0123456789abcdef":
                self._fetch_hash_partitions(pattern, prefix + digit)

    def _fetch_blank_nodes(self, selection: Selection | None) -> None:
        self.progress("Fetching blank nodes", None)
        if not self._count_solutions(
            queries.build_root_pattern(selection, (), self.scope), "?root"
        ):
            return
        triple_count = 0
        for depth in range(MAX_BLANK_DEPTH + 2):
            pattern = queries.build_blank_tree_pattern(selection, (), depth, self.scope)
            previous_count, triple_count = triple_count, self._count_solutions(pattern)
            if triple_count == previous_count:
                bit_count = (triple_count // self._get_page_row_limit()).bit_length()
                for bits in product((0, 1), repeat=min(bit_count, MAX_BISECTION_DEPTH)):
                    self._fetch_blank_node_partition(selection, bits, depth - 1)
                return
        raise InputError(
            f"{self.client.name} has blank nodes or lists nested over {MAX_BLANK_DEPTH} deep, "
            "which cannot be fetched in pages. Import a dump."
        )

    def _fetch_blank_node_partition(
        self, selection: Selection | None, bits: tuple[int, ...], depth: int
    ) -> None:
        self.progress("Fetching blank nodes", sum(bit / 2**n for n, bit in enumerate(bits, 1)))
        try:
            self._fetch_page(queries.build_blank_tree_pattern(selection, bits, depth, self.scope))
        except TruncatedResponseError:
            if len(bits) == MAX_BISECTION_DEPTH:
                raise
            for bit in (0, 1):
                self._fetch_blank_node_partition(selection, (*bits, bit), depth)

    def _fetch_page(self, pattern: str) -> None:
        """Store all triples that match `pattern` in one file, or raise TruncatedResponseError."""
        query = f"{self.prologue}SELECT DISTINCT ?s ?p ?o ?g WHERE {{ {pattern} }}"
        digest = hashlib.sha256(f"{self.endpoint.url} {query}".encode()).hexdigest()
        page = self.directory / f"page-{digest[:24]}.nq"
        if not page.exists():
            expected_count = self._count_solutions(pattern)
            if expected_count > self._get_page_row_limit():
                raise TruncatedResponseError(
                    f"{expected_count:,} connected triples exceed the row limit"
                )
            solutions = self.client.select(query) if expected_count else []
            if len(solutions) < expected_count:
                raise TruncatedResponseError(
                    f"it sent {len(solutions):,} of {expected_count:,} triples"
                )
            content = "".join(map(self._format_quad, solutions))
            with write_atomically(page) as temporary_path:
                temporary_path.write_bytes(content.encode(errors="backslashreplace"))
        if page.stat().st_size:
            self.pages.append(page)

    def _get_page_row_limit(self) -> int:
        return min(self.client.row_cap or MAX_PAGE_ROW_COUNT, MAX_PAGE_ROW_COUNT)

    def _format_quad(self, solution: Solution) -> str:
        graph = self.scope.graph or solution.get("g")
        return " ".join(filter(None, (solution["s"], solution["p"], solution["o"], graph, ".\n")))

    def _find_unfetched_iris(self, fetched_iris: set[str]) -> list[str]:
        """List the IRIs that occur in the pages so far and are not in `fetched_iris`."""
        terms: set[str] = set()
        for table in stream_quads(self.pages):
            for column in "spo":
                terms.update(table[column].unique().to_pylist())
        return sorted(filter(is_iri, terms - fetched_iris))

    def _check_total(self, expected_count: int) -> None:
        actual_count = sum(page.read_bytes().count(b"\n") for page in self.pages)
        if not expected_count:
            raise InputError(f"{self.client.name} has no triples in the graphs to import.")
        if actual_count < expected_count:
            # A page may be stale, so the next attempt must not resume.
            for page in self.directory.glob("page-*"):
                page.unlink()
            raise self._build_count_mismatch_error(expected_count, actual_count, "triples")

    def _build_count_mismatch_error(self, expected: int, actual: int, unit: str) -> InputError:
        return InputError(
            f"{self.client.name} counts {expected:,} {unit} but returned {actual:,}. If its data "
            "changed meanwhile, import again; otherwise import a dump."
        )


def _iter_resource_batches(resources: Sequence[str]) -> Iterator[Sequence[str]]:
    """Split `resources` into batches. An IRI that is invalid in a query gets its own batch."""
    valid_iris = list(filter(is_writable, resources))
    yield from batched(valid_iris, RESOURCES_PER_PAGE, strict=False)
    yield from ([iri] for iri in sorted(set(resources).difference(valid_iris)))
