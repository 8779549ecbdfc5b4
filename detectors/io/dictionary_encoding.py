"""Encode batches of terms as a snapshot's tables of integer IDs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from detectors.graph.store import quote_sql_string
from detectors.graph.terms import VOCABULARY, build_term_table_sql
from detectors.graph.triple_terms import LABELS_AND_LITERAL_PATTERN, TRIPLE_TERM_PREFIX
from detectors.io import blank_node_ids
from detectors.io.blank_node_signatures import BlankNodeGraph, Indices, build_term_hash_sql
from detectors.io.parsers.batches import Batch
from detectors.numerics.hashes import Hashes

# A longer path would make the exported shape unreadable.
MAX_ANCHOR_PATH_LENGTH = 8
NO_GRAPH = -1

_KEY_SCHEMA = pa.schema([("key", pa.int32()), ("term", pa.string())])
_ENCODED_QUAD_SCHEMA = pa.schema([(name, pa.int32()) for name in "spog"])
_PARTIAL_SCHEMA = pa.schema([("term", pa.string())])
_PROBLEM_SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("line", pa.int64()),
        ("message", pa.string()),
        ("text", pa.string()),
        ("loaded", pa.bool_()),
    ]
)


class StagingWriter(ExitStack):
    """Write batches to disk. Each assigns its own keys to its terms, so memory is constant."""

    def __init__(self, work_directory: Path, output_directory: Path) -> None:
        super().__init__()
        self._key_writer = self._open_writer(work_directory / "keys.parquet", _KEY_SCHEMA)
        self._quad_writer = self._open_writer(
            work_directory / "codes.parquet", _ENCODED_QUAD_SCHEMA
        )
        self._partial_writer = self._open_writer(
            work_directory / "partial.parquet", _PARTIAL_SCHEMA
        )
        self._problem_writer = self.enter_context(
            pq.ParquetWriter(output_directory / "problems.parquet", _PROBLEM_SCHEMA)
        )
        self.key_count = 0
        # Arrow encodes one batch on a second core while the parser reads the next.
        self._executor = self.enter_context(ThreadPoolExecutor(1))
        self._pending_write = self._executor.submit(self._add_terms, pa.array(VOCABULARY))
        self.callback(lambda: self._pending_write.result())

    def _open_writer(self, path: Path, schema: pa.Schema) -> Any:
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
        return self.enter_context(pq.ParquetWriter(path, schema, **options))

    def add_batch(self, file_name: str, batch: Batch) -> None:
        self._pending_write.result()
        self._pending_write = self._executor.submit(self._write_batch, file_name, batch)

    def _write_batch(self, file_name: str, batch: Batch) -> None:
        if batch.problems:
            columns = [[file_name] * len(batch.problems), *zip(*batch.problems, strict=True)]
            self._problem_writer.write_table(pa.table(columns, schema=_PROBLEM_SCHEMA))
        if batch.partial:
            self._partial_writer.write_table(pa.table([batch.partial], schema=_PARTIAL_SCHEMA))
        if row_count := len(batch.quads):
            chunks = [chunk for column in batch.quads.columns for chunk in column.chunks]
            encoded = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
            keys = pc.add(encoded.indices, pa.scalar(self.key_count, pa.int32()))
            keys = keys.fill_null(NO_GRAPH)
            columns = [keys.slice(row_count * index, row_count) for index in range(4)]
            self._quad_writer.write_table(pa.table(columns, schema=_ENCODED_QUAD_SCHEMA))
            self._add_terms(encoded.dictionary)

    def _add_terms(self, terms: pa.Array) -> None:
        keys = np.arange(self.key_count, self.key_count + len(terms), dtype=np.int32)
        self._key_writer.write_table(pa.table([keys, terms], schema=_KEY_SCHEMA))
        self.key_count += len(terms)


class DictionaryEncoder:
    """Assign term IDs in sorted order, which puts blank nodes last, and write the tables."""

    def __init__(
        self, database: DuckDBPyConnection, work_directory: Path, output_directory: Path
    ) -> None:
        self.database, self.work_directory, self.output_directory = (
            database,
            work_directory,
            output_directory,
        )
        self.term_count = self.first_blank = 0

    def assign_term_ids(self, key_count: int) -> None:
        # The extra last entry maps the key NO_GRAPH, which is -1, to itself.
        ids = np.full(key_count + 1, NO_GRAPH, np.int32)
        keys_path = quote_sql_string(self.work_directory / "keys.parquet")
        sorted_terms = self.database.sql(f"FROM read_parquet({keys_path}) ORDER BY term")
        with pq.ParquetWriter(
            self.work_directory / "terms.parquet",
            pa.schema([("id", pa.int32()), ("term", pa.string())]),
            compression="none",
            use_dictionary=False,
        ) as writer:
            for keys, terms, is_new in _iter_sorted_terms(sorted_terms.to_arrow_reader(1 << 16)):
                batch_ids = (np.cumsum(is_new) + (self.term_count - 1)).astype(np.int32)
                ids[keys] = batch_ids
                new_terms = terms.filter(is_new)
                writer.write_table(pa.table([batch_ids[is_new], new_terms], schema=writer.schema))
                self.term_count += len(new_terms)
                self.first_blank += pc.starts_with(new_terms, "_").false_count
        self._write_encoded_quads(ids)

    def _write_encoded_quads(self, ids: Indices) -> None:
        with pq.ParquetWriter(
            self.work_directory / "coded.parquet",
            _ENCODED_QUAD_SCHEMA,
            compression="none",
            use_dictionary=False,
        ) as writer:
            for codes in pq.ParquetFile(self.work_directory / "codes.parquet").iter_batches(
                1 << 17
            ):
                columns = [ids[column.to_numpy()] for column in codes.columns]
                writer.write_table(pa.table(columns, schema=_ENCODED_QUAD_SCHEMA))
        self.database.execute(f"""
            CREATE VIEW read_terms AS
                FROM {quote_sql_string(self.work_directory / "terms.parquet")};
            CREATE VIEW read_quads AS SELECT s, p, o, nullif(g, {NO_GRAPH}) AS g
                FROM {quote_sql_string(self.work_directory / "coded.parquet")};
            CREATE VIEW read_partial AS SELECT DISTINCT id AS s FROM read_terms
                SEMI JOIN {quote_sql_string(self.work_directory / "partial.parquet")} USING (term);
            CREATE VIEW terms AS FROM read_terms;
            CREATE VIEW quads AS FROM read_quads;
            CREATE VIEW partial AS FROM read_partial
        """)

    def assign_blank_node_ids(self, previous: Path | None) -> None:
        """Replace blank node labels by IDs, inheriting those of the snapshot `previous`."""
        records = blank_node_ids.read_records(previous)
        if self.first_blank < self.term_count:
            graph = self._build_blank_node_graph()
            records = blank_node_ids.assign_blank_node_ids(graph, records)
            self._relabel_blank_nodes(graph.term_hashes[self.first_blank :])
        if len(records):
            blank_node_ids.write_records(self.output_directory, records)

    def _relabel_blank_nodes(self, labels: Hashes) -> None:
        """Give the blank nodes their `labels`, also in triple terms, and keep the IDs sorted."""
        order = np.argsort(labels)
        first_blank = self.first_blank
        blank_nodes = {
            "old": order + first_blank,
            "new": np.arange(len(labels)) + first_blank,
            "label": labels[order],
        }
        self.database.register("blank_nodes", pa.table(blank_nodes))
        # Triple terms have consecutive IDs. A node that occurs only within them keeps its label.
        self.database.execute(f"""
            CREATE TABLE id_mapping AS
            SELECT old::INT AS old, new::INT AS new, printf('_:b%016x', label) AS term
            FROM blank_nodes;
            INSERT INTO id_mapping
            WITH tokens AS (
                SELECT id, parts.tail AS tail, unnest(string_split(parts.head, ' ')) AS token,
                    generate_subscripts(string_split(parts.head, ' '), 1) AS token_index
                FROM (
                    SELECT id,
                        regexp_extract(term, '{LABELS_AND_LITERAL_PATTERN}', ['head', 'tail']) parts
                    FROM read_terms WHERE prefix(term, '{TRIPLE_TERM_PREFIX}')
                )
            ), relabeled AS (
                SELECT id, string_agg(coalesce(new_token, token), ' ' ORDER BY token_index)
                    || any_value(tail) AS term
                FROM tokens LEFT JOIN (
                    SELECT read_terms.term AS token, id_mapping.term AS new_token
                    FROM read_terms JOIN id_mapping ON id = old
                ) USING (token) GROUP BY id
            )
            SELECT id, min(id) OVER () - 1 + row_number() OVER (ORDER BY term), term FROM relabeled;
            CREATE OR REPLACE VIEW terms AS FROM read_terms ANTI JOIN id_mapping ON id = old
                UNION ALL SELECT new, term FROM id_mapping;
            CREATE OR REPLACE VIEW quads AS SELECT coalesce(a.new, s)::INT AS s, p,
                    coalesce(b.new, o)::INT AS o, coalesce(c.new, g)::INT AS g
                FROM read_quads LEFT JOIN id_mapping a ON a.old = s
                    LEFT JOIN id_mapping b ON b.old = o LEFT JOIN id_mapping c ON c.old = g;
            CREATE OR REPLACE VIEW partial AS SELECT coalesce(new, s)::INT AS s
                FROM read_partial LEFT JOIN id_mapping ON old = s
        """)

    def _build_blank_node_graph(self) -> BlankNodeGraph:
        execute, first_blank = self.database.execute, self.first_blank
        execute(f"""
            CREATE TABLE blank_quads AS SELECT DISTINCT s, p, o, coalesce(g, {NO_GRAPH}) AS g
            FROM read_quads WHERE s >= {first_blank} OR o >= {first_blank}
        """)
        terms = execute(f"""
            SELECT id, {build_term_hash_sql(blank_node_hash="0")} AS hash FROM read_terms
            WHERE id IN (SELECT unnest([s, p, o, g]) FROM blank_quads)
        """).fetchnumpy()
        term_hashes = np.zeros(self.term_count, np.uint64)
        term_hashes[np.asarray(terms["id"])] = terms["hash"]
        columns = map(np.asarray, execute("FROM blank_quads").fetchnumpy().values())
        return BlankNodeGraph(np.column_stack(list(columns)), term_hashes, first_blank)

    def write_tables(self) -> dict[str, int]:
        """Write every table except the problems, and return the counts for the manifest."""
        [(graph_count,)] = self.database.execute(
            "SELECT count(DISTINCT g) FROM read_quads"
        ).fetchall()
        self._write_table("terms", build_term_table_sql("terms") + " ORDER BY id")
        triple_count = self._write_table(
            "triples", "SELECT DISTINCT s, p, o FROM quads ORDER BY p, s, o"
        )
        self._write_table(
            "quads", f"SELECT DISTINCT * FROM quads WHERE {graph_count > 0} ORDER BY s, p, o, g"
        )
        self._write_table("partial", "FROM partial ORDER BY s")
        self._write_anchors()
        return {"triples": triple_count, "terms": self.term_count, "graphs": graph_count}

    def _write_anchors(self) -> None:
        """Write the path from an IRI to each blank node that single-valued properties reach."""
        first_blank = self.first_blank
        self.database.execute("CREATE TABLE anchors (node INT, root INT, path INT[])")
        if first_blank < self.term_count:
            triples = quote_sql_string(self.output_directory / "triples.parquet")
            self.database.execute(f"""
                CREATE TABLE single_values AS SELECT s, p, min(o) AS o
                FROM {triples} SEMI JOIN (FROM {triples} WHERE o >= {first_blank}) USING (s, p)
                GROUP BY s, p HAVING count(*) = 1;
                INSERT INTO anchors SELECT o, min((s, p))[1], [min((s, p))[2]]
                FROM single_values WHERE s < {first_blank} GROUP BY o
            """)
            for length in range(1, MAX_ANCHOR_PATH_LENGTH):
                inserted_counts = self.database.execute(f"""
                    INSERT INTO anchors
                    SELECT DISTINCT ON (o) o, root, list_append(path, p) AS extended_path
                    FROM single_values JOIN anchors ON node = s
                    WHERE len(path) = {length} AND o NOT IN (SELECT node FROM anchors)
                    ORDER BY o, root, extended_path
                """).fetchall()
                if inserted_counts == [(0,)]:
                    break
        self._write_table("anchors", "FROM anchors ORDER BY node")

    def _write_table(self, table: str, query: str) -> int:
        path = quote_sql_string(self.output_directory / f"{table}.parquet")
        row_count: int = self.database.execute(f"COPY ({query}) TO {path}").fetchall()[0][0]
        return row_count


def _iter_sorted_terms(
    sorted_batches: pa.RecordBatchReader,
) -> Iterator[tuple[Indices, pa.Array, Indices]]:
    """Yield the keys and terms of `sorted_batches`, and whether each term differs from the last."""
    previous_term = None
    for batch in sorted_batches:
        terms = batch["term"]
        is_new = pc.not_equal(terms[1:], terms[:-1]).to_numpy(zero_copy_only=False)
        yield batch["key"].to_numpy(), terms, np.concatenate([[terms[0] != previous_term], is_new])
        previous_term = terms[-1]
