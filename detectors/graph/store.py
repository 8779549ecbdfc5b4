"""SQL queries on a snapshot's Parquet files, through DuckDB."""

import json
import os
import tempfile
import threading
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import duckdb

from detectors.environment import read_positive_number
from detectors.errors import InputError, translate_interrupt
from detectors.filesystem import write_atomically
from detectors.graph import labels
from detectors.graph.class_hierarchy import build_hierarchy_schema
from detectors.graph.property_paths import format_path_name, is_path
from detectors.graph.terms import SUBCLASS_OF, TYPE

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import NDArray

FORMAT = 1
# Up to here a graph takes under 1 GB as tables, which answer several times faster than Parquet.
MAX_RESIDENT_TRIPLES = 3_000_000

Params = Sequence[Any] | Mapping[str, Any] | None
ProgressCallback = Callable[[str, float | None], None]


def ignore_progress(step: str, fraction: float | None) -> None:
    """Discard a progress report."""


def get_thread_count() -> int:
    return read_positive_number("TRIPLESIFT_THREADS", os.cpu_count() or 1)


def connect() -> duckdb.DuckDBPyConnection:
    """Open a private database that spills to disk past its memory limit and never downloads."""
    memory_limit = os.environ.get("TRIPLESIFT_MEMORY") or "2GB"
    config: dict[str, Any] = {
        "memory_limit": memory_limit,
        "threads": get_thread_count(),
        "temp_directory": str(Path(tempfile.gettempdir(), f"triplesift-{uuid.uuid4().hex}")),
        # The operating system caches the files already.
        "enable_external_file_cache": False,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
    }
    try:
        return duckdb.connect(config=config)
    except (duckdb.ParserException, duckdb.InvalidInputException) as error:
        raise InputError(
            f"TRIPLESIFT_MEMORY must be a size such as 500MB or 4GB, got {memory_limit!r}."
        ) from error


def quote_sql_string(text: object) -> str:
    """Return `text` as a SQL string constant, for where DuckDB accepts no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def to_parquet_relation(*paths: Path) -> str:
    """Return the rows of the files `paths` as a relation. A column that one lacks is null."""
    return f"(FROM read_parquet([{', '.join(map(quote_sql_string, paths))}], union_by_name = true))"


class Graph:
    """A snapshot, open for queries from any thread.

    Query methods take positional (`?`) or named (`$name`) parameters. Keyword arguments are
    pandas or Arrow tables that the query can read by that name. Rows come in no fixed order
    without ORDER BY. Each query has a cursor of its own, so TEMP tables do not outlive it.

    A detector may be given one partition of a large graph. It reports only on `triples`, and reads
    `context_triples` for their surroundings: names, types, hierarchies and incoming links. In a
    full graph the two are the same. Ids are below `id_limit`, and in a partition they have gaps.
    """

    TABLES: ClassVar[tuple[str, ...]] = (
        *("terms", "triples", "quads"),
        *("problems", "partial", "anchors"),
    )
    CONTEXT_TRIPLES_SQL: ClassVar[str] = "FROM triples"

    def __init__(self, directory: Path) -> None:
        self.directory = Path(directory)
        self.manifest: dict[str, Any] = json.loads((self.directory / "manifest.json").read_bytes())
        if self.manifest["format"] > FORMAT:
            raise InputError(f"{directory} was written by a newer Triplesift. Upgrade to open it.")
        self.triple_count: int = self.manifest["triples"]
        self.id_limit: int = self.manifest["terms"]
        self._database = connect()
        self._computed: dict[Callable[[Graph], Any], Any] = {}
        self._computed_lock = threading.RLock()
        for table in self.TABLES:
            relation = to_parquet_relation(self.directory / f"{table}.parquet")
            self.execute(f"CREATE VIEW {table} AS FROM {relation}")
        self.execute(f"CREATE VIEW context_triples AS {self.CONTEXT_TRIPLES_SQL}")
        self.execute(
            build_hierarchy_schema(self.id_of(TYPE), self.id_of(SUBCLASS_OF), self.triple_count)
        )

    @property
    def full_graph(self) -> Graph:
        """The graph that this one is a partition of, or else itself."""
        return self

    @property
    def snapshot(self) -> Graph:
        """The imported graph that this one is a partition or view of, or else itself."""
        return self if self.full_graph is self else self.full_graph.snapshot

    def close(self) -> None:
        self._computed.clear()
        self._database.close()

    def load_into_memory(self) -> None:
        """Prepare for many queries that read the whole graph."""
        self.get_or_compute(_make_resident)

    def create_lookup_indexes(self) -> None:
        """Speed up queries about a few terms, if the graph is in memory.

        For 1M triples, the indexes take about a second to build, and 50 MB.
        """
        if _make_resident in self._computed and self.triple_count <= MAX_RESIDENT_TRIPLES:
            self.get_or_compute(_create_lookup_indexes)

    def get_or_compute[T](self, compute: Callable[[Graph], T]) -> T:
        """Return `compute(graph)`, which is computed once for this open graph."""
        with self._computed_lock:
            if compute not in self._computed:
                self._computed[compute] = compute(self)
            result: T = self._computed[compute]
            return result

    def cache_query(
        self, name: str, sql: str, params: Params = None, **factories: Callable[[], Any]
    ) -> str:
        """Return the rows of `sql` as a relation, computed once and stored beside the snapshot.

        `factories` build the tables that the query reads by those names, and are called only then.
        """
        version = zlib.crc32(f"{sql}{params}".encode())
        path = self.directory / "derived" / f"{name}-{version:08x}.parquet"
        if not path.exists():
            tables = {key: build_table() for key, build_table in factories.items()}
            with write_atomically(path) as temporary_path:
                self.write_parquet(temporary_path, sql, params, **tables)
        return to_parquet_relation(path)

    def write_parquet(self, path: Path, sql: str, params: Params = None, **tables: Any) -> str:
        """Write the rows of `sql` to `path`, and return them as a relation."""
        self.execute(f"COPY ({sql}) TO {quote_sql_string(path)} (FORMAT parquet)", params, **tables)
        return to_parquet_relation(path)

    @contextmanager
    def _open_cursor(self, tables: Mapping[str, Any]) -> Iterator[duckdb.DuckDBPyConnection]:
        with translate_interrupt(), self._database.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            yield cursor

    def execute(self, sql: str, params: Params = None, **tables: Any) -> None:
        with self._open_cursor(tables) as cursor:
            cursor.execute(sql, params)

    def fetch_rows(self, sql: str, params: Params = None, **tables: Any) -> list[tuple[Any, ...]]:
        with self._open_cursor(tables) as cursor:
            return cursor.execute(sql, params).fetchall()

    def fetch_scalar(self, sql: str, params: Params = None, **tables: Any) -> Any:
        """Return the first column of the first row of `sql`, or None."""
        rows = self.fetch_rows(sql, params, **tables)
        return rows[0][0] if rows else None

    def fetch_dataframe(self, sql: str, params: Params = None, **tables: Any) -> pd.DataFrame:
        with self._open_cursor(tables) as cursor:
            return cursor.execute(sql, params).df()

    def fetch_arrays(
        self, sql: str, params: Params = None, **tables: Any
    ) -> dict[str, NDArray[Any]]:
        with self._open_cursor(tables) as cursor:
            columns: dict[str, Any] = cursor.execute(sql, params).fetchnumpy()
            return columns

    def fetch_arrow(self, sql: str, params: Params = None, **tables: Any) -> pa.Table:
        with self._open_cursor(tables) as cursor:
            return cursor.sql(sql, params=params).to_arrow_table()

    def iter_batches(
        self, sql: str, size: int, params: Params = None, **tables: Any
    ) -> Iterator[pa.RecordBatch]:
        """Yield the rows of `sql` in batches of `size`, for a result that may not fit in memory."""
        with self._open_cursor(tables) as cursor:
            yield from cursor.sql(sql, params=params).to_arrow_reader(size)

    def id_of(self, term: str) -> int | None:
        """Return the id of `term`, or None if the graph lacks it."""
        term_id: int | None = self.fetch_scalar("SELECT id FROM terms WHERE term = ?", [term])
        return term_id

    def get_terms(self, ids: Iterable[int]) -> list[str]:
        """Return the term of each of `ids`, in order."""
        requested = [int(id_) for id_ in ids]
        terms_by_id = dict(
            self.fetch_rows(f"SELECT id, term FROM terms WHERE id IN {format_id_list(requested)}")
        )
        return [terms_by_id[id_] for id_ in requested]

    @property
    def label_properties(self) -> dict[int, int]:
        """The properties that give resources their names, by id. A lower number is preferred."""
        if self.full_graph is not self:
            return self.full_graph.label_properties
        return self.get_or_compute(_find_label_properties)

    def get_labels(self, ids: Iterable[int], languages: Sequence[str] = ()) -> dict[int, str]:
        """Return the best label in `languages` of each of `ids` that has any."""
        if not self.label_properties:
            return {}
        sql = labels.build_labels_sql(format_id_list(ids), self.label_properties)
        return dict(self.fetch_rows(sql, [[*languages, "en", ""]]))

    def get_display_names(self, ids: Iterable[int], languages: Sequence[str] = ()) -> list[str]:
        """Return a readable name for each of `ids`, in order. Pass many at once."""
        requested = [int(id_) for id_ in ids]
        labels_by_id = self.get_labels(requested, languages)
        return [
            labels_by_id.get(id_) or self.derive_name(term, languages)
            for id_, term in zip(requested, self.get_terms(requested), strict=True)
        ]

    def get_property_names(self, ids: Iterable[int]) -> list[str]:
        """Return the names of the properties `ids`, as written inside a sentence."""
        requested = list(ids)
        return list(
            map(
                labels.format_property_name,
                self.get_terms(requested),
                self.get_display_names(requested),
                strict=True,
            )
        )

    def get_display_name(self, term: str, languages: Sequence[str] = ()) -> str:
        """Return a readable name for `term`, which need not be in the graph."""
        id_ = self.id_of(term)
        if id_ is None:
            return self.derive_name(term, languages)
        return self.get_display_names([id_], languages)[0]

    def derive_name(self, term: str, languages: Sequence[str] = ()) -> str:
        """Return a name for a `term` that has no label of its own.

        A path is named after its steps, and a Wikibase predicate after its property entity.
        """
        entity = labels.get_property_entity(term)
        if not (entity or is_path(term)):
            return labels.derive_name(term)
        get_name = partial(self.snapshot.get_display_name, languages=languages)
        names, key = self.snapshot.get_or_compute(_create_name_cache), (term, *languages)
        if key not in names:
            names[key] = get_name(entity) if entity else format_path_name(term, get_name)
        return names[key]


def format_id_list(ids: Iterable[int]) -> str:
    """Format `ids` as the right side of IN. A long list parses slowly, so it becomes a string."""
    distinct = set(map(int, ids))
    id_text = ",".join(map(str, distinct)) or "NULL"
    return f"({id_text})" if len(distinct) < 100 else f"(SELECT unnest('[{id_text}]'::INT[]))"


def _find_label_properties(graph: Graph) -> dict[int, int]:
    return dict(
        graph.fetch_rows(f"FROM {graph.cache_query('labels', labels.LABEL_PREFERENCES)} ORDER BY p")
    )


def _create_name_cache(graph: Graph) -> dict[tuple[str, ...], str]:
    return {}


def _make_resident(graph: Graph) -> None:
    is_small = graph.triple_count <= MAX_RESIDENT_TRIPLES
    for table in ("terms", "triples", "instances") if is_small else ("instances",):
        graph.execute(f"""
            CREATE TABLE resident_{table} AS FROM {table};
            CREATE OR REPLACE VIEW {table} AS FROM resident_{table}
        """)


def _create_lookup_indexes(graph: Graph) -> None:
    for table, column in (("terms", "id"), ("terms", "term"), ("triples", "s"), ("triples", "o")):
        graph.execute(f"CREATE INDEX {table}_{column}_index ON resident_{table} ({column})")
