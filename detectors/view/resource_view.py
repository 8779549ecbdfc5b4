"""A snapshot's resource view, and the mapping of facts between the two."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from detectors.filesystem import write_atomically
from detectors.graph.labels import LABEL_PROPERTIES
from detectors.graph.property_paths import PATH_PREFIX, is_name_path
from detectors.graph.store import Graph, to_parquet_relation
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import SUBCLASS_OF, TYPE
from detectors.view.builder import write_view
from detectors.view.wikibase import WIKIDATA_ALIASES

# Raise this when the content of a view changes.
VIEW_VERSION = 2
# The options that name a graph's own properties, each with the standard property that they mean.
ALIAS_OPTIONS = {"type_properties": TYPE, "hierarchy_properties": SUBCLASS_OF}


class _RewrittenGraph(Graph):
    TABLES = ("terms", "triples", "partial")

    def __init__(self, directory: Path, snapshot: Graph) -> None:
        super().__init__(directory)
        self._snapshot = snapshot

    @property
    def snapshot(self) -> Graph:
        return self._snapshot

    @cached_property
    def label_properties(self) -> dict[int, int]:
        """The snapshot's label properties, and after them the paths to appellation nodes."""
        # Appellation nodes hold identifiers too, which have digits.
        paths = self.fetch_rows(f"""
            SELECT p, a.term FROM triples JOIN terms AS a ON p = a.id JOIN terms AS b ON o = b.id
            WHERE p >= {self.snapshot.id_limit}
            GROUP BY ALL HAVING avg(regexp_matches(b.lex, '[0-9]')::INT) < 0.5
        """)
        preferences = self.snapshot.label_properties
        last = max([len(LABEL_PROPERTIES), *preferences.values()]) + 1
        return preferences | {vp: last for vp, term in sorted(paths) if is_name_path(term)}


class ResourceView:
    """The `graph` that detectors and pages read, in which paths are properties of their owners.

    It has the term ids of `snapshot`, and further ones for paths. It is the snapshot itself if
    there is nothing to rewrite. The SQL of the methods runs on either.
    """

    def __init__(self, snapshot: Graph, directory: Path) -> None:
        self.snapshot = snapshot
        self.manifest: dict[str, Any] = json.loads((directory / "manifest.json").read_bytes())
        self.is_rewritten: bool = self.manifest["is_rewritten"]
        self.graph = _RewrittenGraph(directory, snapshot) if self.is_rewritten else snapshot
        self.source_triples = "triples"
        if self.is_rewritten:
            self.source_triples = to_parquet_relation(snapshot.directory / "triples.parquet")
        self.nodes, self._origins, self._prefixes = (
            to_parquet_relation(directory / f"{name}.parquet")
            for name in ("nodes", "origins", "prefixes")
        )

    def locate_in_snapshot(self, facts: str) -> str:
        """Return the relation `facts` of the view with `source_s`, `source_p` and `source_o`.

        An asserted fact is the last triple of its path. A missing or surplus value is placed on
        the deepest node of the path that exists once. If that is not the last, `source_o` is -1.
        """
        if not self.is_rewritten:
            return f"(SELECT *, s AS source_s, p AS source_p, o AS source_o FROM {facts})"
        return f"""(
            WITH levels AS (
                SELECT s, p, depth, min(coalesce(node, s)) AS node, step_p, is_last
                FROM (SELECT DISTINCT s, p FROM {facts} WHERE kind = 'missing' OR o < 0)
                JOIN {self._prefixes} AS prefixes ON vp = p LEFT JOIN (
                    SELECT node, owner, path FROM {self.nodes} WHERE is_flattened
                ) AS nodes ON owner = s AND nodes.path = prefixes.path
                WHERE depth = 1 OR node IS NOT NULL GROUP BY ALL HAVING count(*) = 1
            ), slots AS (
                SELECT s, p, arg_max((node, step_p, is_last), depth) AS slot
                FROM levels GROUP BY ALL
            )
            SELECT facts.*, coalesce(origins.source_s, slot[1], facts.s) AS source_s,
                coalesce(origins.source_p, slot[2], facts.p) AS source_p,
                if(slot IS NULL OR slot[3], facts.o, -1) AS source_o
            FROM {facts} AS facts LEFT JOIN {self._origins} AS origins USING (s, p, o)
            LEFT JOIN slots
                ON (slots.s, slots.p) = (facts.s, facts.p) AND (kind = 'missing' OR facts.o < 0)
        )"""

    def locate_in_view(self, facts: str) -> str:
        """Return the relation `facts` of the snapshot with the `s` and `p` of the view.

        This inverts `locate_in_snapshot`. A missing node gives a row for each path through it, and
        a fact that the view lacks is unchanged.
        """
        if not self.is_rewritten:
            return facts
        candidates = f"""(
            SELECT DISTINCT kind, coalesce(owner, s) AS s, vp AS p, o, s AS given_s, p AS given_p
            FROM {facts} LEFT JOIN (
                SELECT node AS s, owner, path AS node_path FROM {self.nodes} WHERE is_flattened
            ) USING (s) JOIN {self._prefixes} ON step_p = p AND path = coalesce(node_path, '')
        )"""
        return f"""(
            SELECT facts.*
                REPLACE (coalesce(moved.s, facts.s) AS s, coalesce(moved.p, facts.p) AS p)
            FROM {facts} AS facts LEFT JOIN (
                FROM {self.locate_in_snapshot(candidates)}
                WHERE (source_s, source_p, source_o) = (given_s, given_p, o)
            ) AS moved ON (moved.kind, given_s, given_p, moved.o)
                = (facts.kind, facts.s, facts.p, facts.o)
        )"""

    def add_owners(self, findings: str) -> str:
        """Return `findings` with the terms `owner` and `path` of those about a dependent node.

        `findings` has the id `source_s` and the term `predicate`.
        """
        if not self.manifest["node_count"]:
            return f"(SELECT *, NULL::VARCHAR AS owner, NULL::VARCHAR AS path FROM {findings})"
        return f"""(
            SELECT findings.*, term AS owner,
                '{PATH_PREFIX}' || path || '/' || url_encode(predicate) || '>' AS path
            FROM {findings} AS findings LEFT JOIN (
                SELECT node, path, term FROM {self.nodes} JOIN terms ON id = owner
            ) ON node = source_s
        )"""


def get_aliases(options: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Return the standard property that each of a graph's own means, under `ALIAS_OPTIONS`."""
    aliases = dict(WIKIDATA_ALIASES)
    for name, standard in ALIAS_OPTIONS.items():
        properties: Sequence[str] = (options or {}).get(name) or ()
        aliases |= {term: standard for term in properties if term != standard}
    return aliases


def find_used_aliases(snapshot: Graph, options: Mapping[str, Any] | None) -> dict[str, str]:
    """Return those of the aliases under `options` that occur in `snapshot`."""
    aliases = get_aliases(options)
    return {alias: aliases[alias] for alias in sorted(get_term_ids(snapshot, aliases))}


def open_view(snapshot: Graph, options: Mapping[str, Any] | None = None) -> ResourceView:
    """Return the view of `snapshot` under the `ALIAS_OPTIONS` of `options`, building it once."""
    aliases = get_aliases(options)
    key = hashlib.sha256(repr((VIEW_VERSION, sorted(aliases.items()))).encode()).hexdigest()[:16]
    views = snapshot.get_or_compute(_create_view_cache)
    if key not in views:
        directory = snapshot.directory / "derived" / f"view-{key}"
        if not directory.exists():
            with write_atomically(directory) as staging_directory:
                write_view(snapshot, aliases, staging_directory)
        views.setdefault(key, ResourceView(snapshot, directory))
    return views[key]


def _create_view_cache(snapshot: Graph) -> dict[str, ResourceView]:
    return {}
