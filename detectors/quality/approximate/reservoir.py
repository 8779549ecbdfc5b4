"""Reservoir sampling by random priority (Debattista et al., section 5.1).

A unit's priority is a seeded hash, and the lowest are kept. So a repeated unit is not favored, and
all the rows of a sampled unit are kept in any order of arrival.
"""

from typing import Any

import duckdb

from detectors.graph.terms import build_term_table_sql
from detectors.quality.populations import Population, UnitSample

_MAX_PRIORITY = 2**64 - 1


class Reservoir:
    """A uniform sample of up to `size` of the distinct units in a stream of facts."""

    def __init__(
        self, database: duckdb.DuckDBPyConnection, population: Population, size: int, salt: int
    ) -> None:
        self._database, self._table, self._size = database, population.name, size
        self._priority_sql = f"""
            SELECT *, hash(xor(hash({population.unit}), {salt}::UBIGINT)) AS priority
            FROM ({population.stream_sql})
        """
        self._priority_limit = _MAX_PRIORITY
        self._retained_count = self._added_count = 0
        database.execute(f"CREATE TABLE {self._table} AS FROM ({self._priority_sql}) LIMIT 0")

    def add(self) -> None:
        """Insert the current rows of `facts` whose priority is below the limit."""
        [(added_count,)] = self._fetch_rows(f"""
            INSERT INTO {self._table}
            SELECT DISTINCT * FROM ({self._priority_sql})
                WHERE priority < {self._priority_limit}::UBIGINT
        """)
        self._added_count += added_count
        if self._added_count > max(self._size, self._retained_count):
            self._evict()

    def _evict(self) -> None:
        first_evicted = self._fetch_rows(
            f"SELECT DISTINCT priority FROM {self._table} ORDER BY 1 LIMIT 1 OFFSET {self._size}"
        )
        self._priority_limit = first_evicted[0][0] if first_evicted else self._priority_limit
        [(self._retained_count,)] = self._fetch_rows(f"""
            CREATE OR REPLACE TABLE {self._table} AS
            SELECT DISTINCT * FROM {self._table} WHERE priority < {self._priority_limit}::UBIGINT
        """)
        self._added_count = 0

    def get_sample(self) -> UnitSample:
        self._evict()
        values = build_term_table_sql("(SELECT DISTINCT 0 AS id, o AS term FROM units)")
        tables = f"units AS (FROM {self._table}), terms AS ({values})"
        return UnitSample(self._fetch_rows, tables, self._priority_limit / _MAX_PRIORITY)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._database.execute(sql).fetchall()
