"""Find the resources that a card compares its subject with."""

from curation.presentation.fact_selection import MAX_DISPLAYED_VALUES
from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.resources import ValueSample
from detectors.graph.store import Graph

MAX_SIMILAR_RESOURCES = 4
MAX_COMPARED_VALUES = 90


def sample_similar_values(
    graph: Graph,
    s: int,
    p: int,
    o: int | None,
    subject_values: dict[int, ValueSample],
    fallback_ids: list[int],
) -> dict[int, ValueSample]:
    """Return the values of `p` on the resources that share the most and rarest values with `s`.

    `fallback_ids` fill the remaining slots. The value `o` comes first where a resource has it.
    """
    common_ids = get_graph_statistics(graph).common_values
    distinctive_ids = [
        id_
        for q in subject_values.keys() - {p}
        for id_ in subject_values[q].ids
        if id_ not in common_ids
    ]
    rows = graph.fetch_rows(f"""
        WITH shared AS (
            SELECT unnest(list(s)) AS s, 1 / sqrt(count(*)) AS weight FROM triples
            WHERE o IN (SELECT unnest({distinctive_ids[:MAX_COMPARED_VALUES]}::INT[]))
            GROUP BY p, o HAVING bool_or(s = {s})
            UNION ALL SELECT unnest({fallback_ids[:MAX_SIMILAR_RESOURCES]}::INT[]), 0
        ), similar_resources AS (
            SELECT s, round(sum(weight), 6) AS similarity FROM shared WHERE s <> {s} GROUP BY s
        )
        SELECT s,
            min_by(o, if(o = {-1 if o is None else o}, -1, o), {MAX_DISPLAYED_VALUES}), count(*)
        FROM triples JOIN similar_resources USING (s) WHERE p = {p}
        GROUP BY s, similarity ORDER BY similarity DESC, s LIMIT {MAX_SIMILAR_RESOURCES}
    """)
    return {peer: ValueSample(values, total) for peer, values, total in rows}
