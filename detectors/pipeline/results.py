"""Read the directory of a run: its findings, its query strategy and its summary."""

import html
import json
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow.parquet as pq

from detectors.errors import InputError
from detectors.graph.store import Graph, connect, quote_sql_string
from detectors.graph.term_lookup import build_namer
from detectors.learning.active_learning.query_strategy import QueryStrategy
from detectors.view.resource_view import open_view

if TYPE_CHECKING:
    import pandas as pd

# Of the directory's files. A later format must still open this one, or run again to replace it.
FORMAT = 1
PUBLIC_FIELDS = (
    *("id", "kind", "subject", "predicate", "object", "replacement"),
    *("score", "status", "detectors", "message"),
    *("owner", "path"),
)
_BATCH_ROWS = 20_000
# A notebook shows this many; `to_pandas` has all.
_PREVIEW_ROW_COUNT = 10
_TERMS = ["subject", "predicate", "object", "replacement"]


class FindingCounts(NamedTuple):
    """The findings of a run that are accepted or likely, the likely open ones among those, and
    the category suggestions among these."""

    finding_count: int
    open_count: int
    suggestion_count: int


@dataclass(frozen=True)
class Results:
    """The output of a run. Its findings are in descending order of score."""

    directory: Path

    @property
    def findings(self) -> Path:
        return self.directory / "findings.parquet"

    @property
    def relation(self) -> str:
        """The findings as a SQL relation, with the row number of each as `source_row`."""
        # The runs of version 0.1 lack the last two public fields.
        absent = [name for name in PUBLIC_FIELDS[-2:] if name not in self._metadata.schema.names]
        null_columns = "".join(f", NULL::VARCHAR AS {name}" for name in absent)
        return f"""(
            SELECT * RENAME (file_row_number AS source_row) {null_columns}
            FROM read_parquet({quote_sql_string(self.findings)}, file_row_number = true)
        )"""

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        return pq.read_metadata(self.findings)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The number of `facts`, and by detector its `notes` and `failures`."""
        summary = dict(json.loads((self.directory / "summary.json").read_bytes()))
        if summary.pop("format", FORMAT) > FORMAT:
            raise InputError(f"{self.directory} is from a newer Triplesift. Upgrade to open it.")
        return summary

    def load_query_strategy(self) -> QueryStrategy:
        return QueryStrategy.load(self.directory / "agenda.npz")

    def iter_rows(
        self,
        min_score: float = 0,
        ids: Collection[str] | None = None,
        limit: int | None = None,
        columns: Collection[str] = (),
    ) -> Iterator[dict[str, Any]]:
        """Yield the `columns` (by default all) of the first `limit` findings that match."""
        selected = ", ".join(f'"{column}"' for column in columns) or "*"
        sql, params = f"SELECT {selected} FROM findings WHERE score >= ?", [min_score]
        if ids is None:
            # Only a plain scan is sure to keep the file's order.
            return self._query(f"{sql} LIMIT ?", [*params, limit])
        sql += """ AND id IN (SELECT unnest(from_json(?, '["VARCHAR"]'))) ORDER BY score DESC, id"""
        return self._query(f"{sql} LIMIT ?", [*params, json.dumps(list(ids)), limit])

    def read_rows(self, row_numbers: Sequence[int]) -> list[dict[str, Any]]:
        """Return the findings at `row_numbers`, in that order. Only their row groups are read."""
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        starts = list(accumulate((group.num_rows for group in groups), initial=0))
        rows: dict[int, dict[str, Any]] = {}
        with pq.ParquetFile(self.findings, metadata=self._metadata) as file:
            for group, members in groupby(sorted(row_numbers), lambda n: bisect(starts, n) - 1):
                numbers = list(members)
                table = file.read_row_group(group, use_threads=False)
                offsets = [number - starts[group] for number in numbers]
                rows.update(zip(numbers, table.take(offsets).to_pylist(), strict=True))
        return [rows[number] for number in row_numbers]

    def count_likely(self, threshold: float) -> FindingCounts:
        """Count the findings, of which those that score `threshold` or more are likely."""
        sql = """
            SELECT count(*) FILTER (status = 'accepted' OR is_likely_open) AS finding_count,
                count(*) FILTER (is_likely_open) AS open_count,
                count(*) FILTER (is_likely_open AND category) AS suggestion_count
            FROM (SELECT *, status = 'open' AND score >= ? AS is_likely_open FROM findings)
        """
        [row] = self._query(sql, [threshold])
        return FindingCounts(**row)

    def sample_by_rule(self, size: int, min_finding_count: int) -> list[str]:
        """Return the ids of `size` open findings of each rule that has `min_finding_count`.

        Ids are digests, so the lowest ones are a random sample.
        """
        sql = f"""
            SELECT unnest(min(id, {size:d})) AS id FROM findings
            WHERE rule_id IS NOT NULL AND status = 'open' GROUP BY rule_id HAVING count(*) >= ?
        """
        return [row["id"] for row in self._query(sql, [min_finding_count])]

    def count(self, min_score: float = 0) -> int:
        [row] = self._query("SELECT count(*) AS n FROM findings WHERE score >= ?", [min_score])
        return int(row["n"])

    def list_families(self, min_score: float, limit: int) -> list[dict[str, Any]]:
        """Return the best finding of the `limit` best families, each with its `family_size`.

        A family's findings share their property, path, check and cluster, and score `min_score`.
        """
        sql = """
            SELECT *, count(*) OVER family AS family_size FROM findings WHERE score >= ?
            WINDOW family AS (
                PARTITION BY kind, predicate, path, reasons ->> '$[0].check', cluster
            )
            QUALIFY row_number() OVER (family ORDER BY score DESC, id) = 1
            ORDER BY score DESC, id LIMIT ?
        """
        return list(self._query(sql, [min_score, limit]))

    def list_rules(self) -> list[dict[str, Any]]:
        """Return the JSON (`rule`) of each rule that findings name, and their mean `score`."""
        return list(
            self._query("""
                SELECT rule_id, min(rule) AS rule, count(*) AS findings, avg(score) AS score
                FROM findings WHERE rule_id IS NOT NULL GROUP BY rule_id
                ORDER BY sum(score) DESC, rule_id
            """)
        )

    def _query(self, sql: str, params: list[Any] | None = None) -> Iterator[dict[str, Any]]:
        with connect() as database:
            database.execute(f"CREATE VIEW findings AS FROM {self.relation}")
            for batch in database.sql(sql, params=params).to_arrow_reader(_BATCH_ROWS):
                yield from batch.to_pylist()


@dataclass(frozen=True)
class Findings:
    """The result of `detect`: dictionaries of `PUBLIC_FIELDS`, in descending order of score."""

    graph: Graph
    results: Results
    min_score: float

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # A generator keeps this object alive, and with it the temporary directory.
        yield from self.results.iter_rows(self.min_score, columns=PUBLIC_FIELDS)

    def __len__(self) -> int:
        return self.results.count(self.min_score)

    def __getitem__(self, index: int | slice) -> Any:
        indices = range(len(self))[index]
        if isinstance(indices, int):
            return next(islice(self, indices, None))
        rows = list(islice(self, max(indices, default=-1) + 1))
        return [rows[position] for position in indices]

    def __repr__(self) -> str:
        lines = [
            f"{row.score:.2f} {row.kind}: {row.subject} · {row.predicate} · {row.object}\n"
            f"     {row.message}"
            for row in self._build_preview().itertuples()
        ]
        return "\n".join([self._format_headline(), *lines])

    def _repr_html_(self) -> str:
        table = self._build_preview().to_html(index=False, float_format="{:.2f}".format)
        return f"<p>{html.escape(self._format_headline())}</p>{table}"

    def _format_headline(self) -> str:
        failed = "".join(f" The detector {name} failed." for name in self.failures)
        return f"Findings that score {self.min_score} or more: {len(self):,}.{failed}"

    def _build_preview(self) -> pd.DataFrame:
        import pandas as pd

        top_rows = pd.DataFrame(islice(self, _PREVIEW_ROW_COUNT), columns=PUBLIC_FIELDS)
        top_rows["subject"] = top_rows["owner"].combine_first(top_rows["subject"])
        top_rows["predicate"] = top_rows["path"].combine_first(top_rows["predicate"])
        named = self._replace_terms_with_names(top_rows)
        return named[["score", "kind", *_TERMS, "message"]].fillna("")

    def _replace_terms_with_names(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = [*_TERMS, "owner", "path"]
        get_name = build_namer(open_view(self.graph).graph, table[columns].melt()["value"].dropna())
        return table.assign(
            **{column: table[column].map(get_name, na_action="ignore") for column in columns}
        )

    @property
    def notes(self) -> dict[str, list[str]]:
        """What each detector skipped, and why."""
        return dict(self.results.summary["notes"])

    @property
    def failures(self) -> dict[str, str]:
        """The detectors that failed, whose findings are therefore absent."""
        return dict(self.results.summary["failures"])

    def to_pandas(self, names: bool = False) -> pd.DataFrame:
        """Return the findings as a table. With `names`, display names replace the terms."""
        import pandas as pd

        filters = [("score", ">=", self.min_score)]
        table = pd.read_parquet(self.results.findings, columns=list(PUBLIC_FIELDS), filters=filters)
        return self._replace_terms_with_names(table) if names else table
