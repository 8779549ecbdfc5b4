"""A graph as a formal context: resources, and the attributes of each.

The heterogeneous pattern structure of Alam et al. (section 3) is scaled to binary attributes: one
for each (predicate, object) pair, each class of a linked object, and each discriminative interval.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion import hierarchy
from detectors.completion.fca import intervals
from detectors.graph.class_hierarchy import MAX_MEMBERSHIPS_PER_TRIPLE
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import TYPE
from detectors.numerics.arrays import Flags, Ints, Matrix
from detectors.numerics.incidence import build_incidence_matrix, get_entries

# More values of one property than this make a list, such as a catalogue's, not a description.
MAX_VALUE_COUNT = 100
# Longer literals are free text. Their tokens are evidence, but equal texts are only copies.
MAX_VALUE_LENGTH = 80
# The most frequent classes of a property's values. Rarer ones mostly restate a single value.
CLASSES_PER_PROPERTY = 4
# Wikipedia's hierarchy reaches nearly every category from any other, so mining follows it only this
# far. `hierarchy.is_entailed` has no such limit.
MAX_HIERARCHY_DEPTH = 6
MAX_INHERITED_PER_ASSERTED = 4


class AttributeKind(IntEnum):
    CATEGORY = 0  # has the value o, or one below it, for the category property p
    VALUE = auto()  # has the value o for p
    CLASS = auto()  # has an instance of o for p
    PROPERTY = auto()  # has some value for p
    LINKED = auto()  # is something's value for p
    INTERVAL = auto()  # has a value from low to high for p


@dataclass(frozen=True)
class FormalContext:
    resources: Ints  # the term id of each row, ascending
    attributes: pd.DataFrame  # kind, p, o, low, high and scale of each column
    table: Matrix
    inherited: Matrix  # the part of the table that follows from the hierarchy
    type_id: int | None  # the id of rdf:type

    @cached_property
    def extents(self) -> Matrix:
        return sparse.csr_array(self.table.T)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.extents.indptr)

    @cached_property
    def kinds(self) -> Ints:
        return self.attributes["kind"].to_numpy()

    @cached_property
    def predicates(self) -> Ints:
        return self.attributes["p"].to_numpy()

    @cached_property
    def objects(self) -> Ints:
        return self.attributes["o"].to_numpy()

    @cached_property
    def is_category(self) -> Flags:
        flags: Flags = self.kinds == AttributeKind.CATEGORY
        return flags

    @cached_property
    def is_class(self) -> Flags:
        flags: Flags = (self.predicates == self.type_id) & (self.kinds <= AttributeKind.VALUE)
        return flags

    @cached_property
    def member_attribute_counts(self) -> tuple[Ints, Ints, Ints]:
        """Each category of several members, each attribute of any member, and its count."""
        categories = np.flatnonzero(self.is_category & (self.sizes > 1))
        row, attribute, count = get_entries(sparse.csr_array(self.extents[categories] @ self.table))
        return categories[row], attribute, count

    @cached_property
    def property_attributes(self) -> Ints:
        """For each value, the attribute "has some value for" its predicate."""
        properties = np.flatnonzero(self.kinds == AttributeKind.PROPERTY)
        indices = pd.Index(self.predicates[properties]).get_indexer(pd.Index(self.predicates))
        return np.pad(properties, (0, 1))[indices]


def read_memberships(
    graph: Graph, properties: tuple[str, ...], errors: pd.DataFrame
) -> pd.DataFrame:
    """Return the memberships (s, p, o), and whether each is `inherited` from a subcategory."""
    asserted = graph.fetch_dataframe(
        """
        SELECT s, p, o, false AS inherited FROM triples ANTI JOIN errors USING (s, p, o)
        WHERE p IN (SELECT id FROM terms WHERE term IN (SELECT unnest(?)))
            AND o NOT IN (SELECT id FROM terms WHERE kind = 'blank')
        """,
        [list(properties)],
        errors=errors,
    )
    edges = graph.get_or_compute(hierarchy.read_hierarchy_edges)
    memberships = asserted
    parent_counts = edges["child"].value_counts()
    for _ in range(MAX_HIERARCHY_DEPTH if len(edges) else 0):
        if memberships["o"].map(parent_counts).sum() > MAX_MEMBERSHIPS_PER_TRIPLE * len(asserted):
            break
        expanded = graph.fetch_dataframe(
            """
            SELECT s, p, o, bool_or(inherited) AS inherited FROM (
                FROM memberships UNION ALL
                SELECT s, p, parent, true FROM memberships JOIN edges ON o = child
                WHERE parent IN (SELECT id FROM terms WHERE kind = 'iri')
            ) GROUP BY ALL
            """,
            memberships=memberships,
            edges=edges,
        )
        if len(expanded) > (1 + MAX_INHERITED_PER_ASSERTED) * len(asserted):
            break
        memberships, has_grown = expanded, len(expanded) > len(memberships)
        if not has_grown:
            break
    return memberships


def build_formal_context(
    graph: Graph, members: pd.DataFrame, errors: pd.DataFrame
) -> FormalContext:
    """Return the context of every described resource, without the confirmed `errors`."""
    incidences = graph.fetch_dataframe(
        _build_incidence_sql(members), members=members, errors=errors
    )
    keys = (
        incidences["kind"].to_numpy(np.int64) << 60
        | pd.factorize(incidences["p"], sort=True)[0] << 32
        | incidences["o"].to_numpy(np.int64) + 1
    )
    columns, distinct_keys = pd.factorize(keys, sort=True)
    example_rows = np.empty(len(distinct_keys), dtype=np.int64)
    example_rows[columns] = np.arange(len(columns))
    rows, subjects = pd.factorize(incidences["s"].to_numpy(), sort=True)
    interval_table, interval_members = intervals.find_discriminative_intervals(graph, members)
    attributes = pd.concat(
        [
            incidences[["kind", "p", "o"]].iloc[example_rows],
            interval_table.assign(kind=AttributeKind.INTERVAL, o=-1),
        ],
        ignore_index=True,
    ).astype({"kind": int, "p": int, "o": int})
    shape = (len(subjects), len(attributes))
    interval_members = interval_members[interval_members["s"].isin(subjects)]
    table = build_incidence_matrix(
        np.r_[rows, np.searchsorted(subjects, interval_members["s"])],
        np.r_[columns, len(distinct_keys) + interval_members["interval"].to_numpy()],
        shape,
    )
    is_inherited = incidences["inherited"].to_numpy()
    inherited = build_incidence_matrix(rows[is_inherited], columns[is_inherited], shape)
    return FormalContext(np.asarray(subjects), attributes, table, inherited, graph.id_of(TYPE))


def _build_incidence_sql(members: pd.DataFrame) -> str:
    categories = format_id_list(members["p"].unique())
    return f"""
        WITH facts AS MATERIALIZED (
            SELECT s, p, o FROM triples ANTI JOIN errors USING (s, p, o)
            WHERE p NOT IN {categories}
        ), cells AS MATERIALIZED (
            SELECT s, p, count(*) AS n FROM facts GROUP BY ALL
        ), described AS MATERIALIZED (
            FROM facts ANTI JOIN (FROM cells WHERE n > {MAX_VALUE_COUNT}) USING (s, p)
        ), pairs AS MATERIALIZED (
            SELECT p, o, count(*) AS n FROM described GROUP BY ALL
        ), shared AS (
            SELECT p, o FROM pairs JOIN terms ON o = id
            WHERE n > 1 AND (kind = 'iri' OR kind = 'literal' AND strlen(lex) <= {MAX_VALUE_LENGTH})
        ), classes AS (
            SELECT p, class FROM pairs JOIN instances ON o = instances.s
            WHERE class IN (SELECT id FROM terms WHERE kind = 'iri')
            GROUP BY p, class HAVING count(*) > 1
            QUALIFY row_number() OVER (PARTITION BY p ORDER BY sum(n) DESC, class)
                <= {CLASSES_PER_PROPERTY}
        )
        SELECT {AttributeKind.CATEGORY:d} AS kind, s, p, o, inherited FROM members
        UNION ALL
        SELECT {AttributeKind.VALUE:d}, s, p, o, false FROM described SEMI JOIN shared USING (p, o)
        UNION ALL
        SELECT DISTINCT {AttributeKind.CLASS:d}, described.s, p, class, false
        FROM described JOIN classes USING (p)
        SEMI JOIN (SELECT s AS o, class FROM instances) USING (o, class)
        UNION ALL
        SELECT {AttributeKind.PROPERTY:d}, s, p, -1, false FROM cells
        UNION ALL
        SELECT DISTINCT {AttributeKind.LINKED:d}, o, p, -1, false FROM context_triples
            ANTI JOIN errors USING (s, p, o)
        WHERE p NOT IN {categories} AND o IN (SELECT s FROM triples)
    """
