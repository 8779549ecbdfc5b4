"""Groups of resources that share a fact or a word, within which values are predicted."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from detectors.base import encode_dependencies
from detectors.catalog import prediction as templates
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.messages import Message
from detectors.prediction.facts import Facts

# A prediction needs this many other members in the group.
MIN_PEER_COUNT = 4
# Numbers and dates form groups of this many neighbours in sorted order.
BIN_SIZE = 12
# Each property is predicted from the few that most often occur with it.
MAX_CONTEXT_COUNT = 8
# Co-occurrence is counted on about this many facts.
SAMPLE_SIZE = 50_000
# The `q` of the groups that share a word of their name.
NAME_CONTEXT = -1


def build_contexts(facts: Facts) -> dict[str, pa.Table]:
    """Return the tables `contexts` and `pairs`.

    `contexts` has a row for each resource `s` and group, which is a `key` of the property `q`.
    `context_o` is the resource's own value of `q`. `pairs` lists which `q` predict each `p`.
    """
    graph = facts.graph
    contexts = graph.fetch_arrow(
        f"""
        WITH single AS (
            SELECT s, p, o, position, fact_count >= {MIN_PEER_COUNT} * value_count AS is_categorical
            FROM facts JOIN entries USING (p, o) WHERE is_single AND value_count > 1
        )
        SELECT s, p AS q, o AS key, o AS context_o, false AS is_bin FROM single WHERE is_categorical
        UNION ALL
        SELECT s, p, (rank() OVER (PARTITION BY p ORDER BY position) // {BIN_SIZE})::INT, o, true
        FROM single WHERE NOT is_categorical AND position IS NOT NULL
        UNION ALL
        SELECT DISTINCT s, ?::INT, class, class, false FROM facts WHERE class >= 0
        """,
        [graph.id_of(TYPE)],
        **facts.tables,
    )
    pairs = graph.fetch_arrow(
        f"""
        SELECT p, q FROM (
            SELECT p, q, count(*) AS n FROM facts JOIN contexts USING (s)
            WHERE is_single AND p <> q AND hash(s) % {len(facts.facts) // SAMPLE_SIZE + 1} = 0
            GROUP BY ALL HAVING min(key) < max(key)
        ) QUALIFY row_number() OVER (PARTITION BY p ORDER BY n DESC, q) <= {MAX_CONTEXT_COUNT}
        """,
        facts=facts.facts,
        contexts=contexts,
    )
    return {"contexts": contexts, "pairs": pairs}


def describe_groups(graph: Graph, rows: pd.DataFrame) -> Iterable[Message]:
    """Return a noun phrase for the group of each of `rows`, which come from `contexts`."""
    names = graph.get_property_names(rows["q"])
    values = graph.get_display_names(rows["context_o"])
    return (
        (templates.SIMILAR_GROUP if is_bin else templates.SAME_GROUP)(property=name, value=value)
        for is_bin, name, value in zip(rows["is_bin"], names, values, strict=True)
    )


def encode_context_facts(rows: pd.DataFrame) -> list[str]:
    """Return the `depends_on` of each of `rows`: the fact that puts it in its group."""
    return [encode_dependencies(fact) for fact in rows[["s", "q", "context_o"]].to_numpy()]
