"""Compute a graph's statistics once, so that each card costs only a few small queries."""

from dataclasses import dataclass, field
from typing import Any

from detectors.graph.labels import to_plural, to_sentence_case
from detectors.graph.store import Graph
from detectors.graph.terms import SAME_AS, TYPE

# A value that more resources share than this says little about their similarity.
COMMON_VALUE_MIN_COUNT = 2_000
# A smaller class gives too few values to plot.
MIN_PEER_COUNT = 30
# Reasons name only large classes, and a graph can have a hundred thousand tiny ones.
MAX_NAMED_CLASSES = 1_000


@dataclass(frozen=True)
class GraphStatistics:
    """`property_weights` are higher for frequent, single-valued and readable properties.

    `namespace_property_counts` holds the number of used properties in each class's namespace.
    Classes with few were often mapped in from other ontologies, and have obscure names.
    """

    type_id: int
    class_sizes: dict[int, int]
    plural_names: dict[int, str]
    namespace_property_counts: dict[int, int]
    common_values: set[int]
    property_weights: dict[int, float]
    peer_value_cache: dict[Any, Any] = field(default_factory=dict)

    def select_peer_class(self, classes: list[int], reason: str = "") -> int | None:
        """Return the class that `reason` names, else the smallest with enough members."""

        def get_priority(class_id: int) -> tuple[int, bool, int, int, int]:
            size, name = self.class_sizes[class_id], self.plural_names.get(class_id, "")
            mention_length = len(name) if f" {name} " in reason else 0
            is_large = size >= MIN_PEER_COUNT
            return (
                mention_length,
                is_large,
                self.namespace_property_counts[class_id],
                -size if is_large else size,
                -class_id,
            )

        return max(classes, key=get_priority, default=None)


def get_graph_statistics(graph: Graph) -> GraphStatistics:
    return graph.get_or_compute(_compute_graph_statistics)


def _compute_graph_statistics(graph: Graph) -> GraphStatistics:
    type_id = graph.id_of(TYPE)
    assert type_id is not None
    common_values_sql = (
        f"SELECT o FROM triples GROUP BY o HAVING count(*) > {COMMON_VALUE_MIN_COUNT}"
    )
    classes = graph.fetch_rows(f"FROM {graph.cache_query('classes', _CLASSES_SQL, [type_id])}")
    largest_class_ids = [class_id for class_id, _, _ in classes[:MAX_NAMED_CLASSES]]
    plurals = (
        to_plural(to_sentence_case(name)) for name in graph.get_display_names(largest_class_ids)
    )
    weights = graph.cache_query(
        "property-weights", _PROPERTY_WEIGHTS_SQL, [list(graph.label_properties)]
    )
    return GraphStatistics(
        type_id=type_id,
        class_sizes={class_id: size for class_id, size, _ in classes},
        plural_names=dict(zip(largest_class_ids, plurals, strict=True)),
        namespace_property_counts={
            class_id: property_count for class_id, _, property_count in classes
        },
        common_values={
            o for (o,) in graph.fetch_rows(f"FROM {graph.cache_query('common', common_values_sql)}")
        },
        property_weights=dict(graph.fetch_rows(f"FROM {weights}")),
    )


_NAMESPACE_SQL = "regexp_replace(lex, '[^/#]*$', '')"
_CLASSES_SQL = f"""
    WITH vocabularies AS (
        SELECT {_NAMESPACE_SQL} AS namespace, count(*) AS properties
        FROM terms SEMI JOIN triples ON id = p GROUP BY ALL
    )
    SELECT id, size, coalesce(properties, 0)
    FROM (SELECT o AS id, count(*) AS size FROM triples WHERE p = ? GROUP BY o)
    JOIN terms USING (id) LEFT JOIN vocabularies ON namespace = {_NAMESPACE_SQL}
    ORDER BY size DESC, id
"""


# External links that are nearly all distinct are references rather than facts, and long
# distinct texts are prose or code. Shared values classify a resource.
_PROPERTY_WEIGHTS_SQL = f"""
    WITH uses AS (
        SELECT p, count(*) AS facts, count(DISTINCT s) AS subjects,
            count(DISTINCT o) > 0.8 * facts AS is_unique,
            avg((kind = 'iri' AND o NOT IN (SELECT s FROM triples))::INT) > 0.9 AS is_external,
            avg(length(lex)) FILTER (kind = 'literal' AND number IS NULL) > 20 AS is_long_text
        FROM triples JOIN terms ON o = id GROUP BY p
    )
    SELECT p, pow(subjects, 0.25) * subjects / facts * CASE
        WHEN list_contains(?::INT[], p) OR term = '{SAME_AS}' THEN 0
        WHEN regexp_matches(term, '(ID|[a-z]Id)>$') THEN 0.01
        WHEN is_unique AND (is_external OR is_long_text) THEN 0.05
        WHEN is_unique THEN 1 ELSE 2 END
    FROM uses JOIN terms ON p = id
"""
