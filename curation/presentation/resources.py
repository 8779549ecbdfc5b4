"""Describe one resource: its facts and the facts that link to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.term_display import (
    DisplayTerm,
    display_ids,
    format_relation,
    format_term,
)
from detectors.graph.labels import to_sentence_case
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import is_blank

# A hub can have a million values; a page displays this many of each property, and counts the rest.
MAX_VALUES_PER_PROPERTY = 50
MAX_INCOMING_PER_PROPERTY = 12
MOST_LINKED_COUNT = 30


@dataclass(frozen=True)
class ValueSample:
    """Some values of one property, by id, and how many there are in all."""

    ids: list[int]
    total: int


@dataclass(frozen=True)
class DisplayProperty:
    predicate: DisplayTerm
    values: list[DisplayTerm]
    more: int


@dataclass(frozen=True)
class ResourceDescription:
    """`mentions` holds the incoming facts, with their subjects as the values."""

    resource: DisplayTerm
    class_name: str
    facts: list[DisplayProperty]
    mentions: list[DisplayProperty]


def sample_values(
    graph: Graph, node: int, limit: int, *, incoming: bool = False
) -> dict[int, ValueSample]:
    node_column, value_column = ("o", "s") if incoming else ("s", "o")
    rows = graph.fetch_rows(
        f"SELECT p, min({value_column}, {limit}), count(*) FROM triples "
        f"WHERE {node_column} = {node} GROUP BY p"
    )
    return {p: ValueSample(ids, total) for p, ids, total in sorted(rows)}


def select_resource_class(
    graph: Graph, facts: dict[int, ValueSample], reason: str = ""
) -> int | None:
    statistics = get_graph_statistics(graph)
    return statistics.select_peer_class(
        facts[statistics.type_id].ids if statistics.type_id in facts else [], reason
    )


def is_english_name(graph: Graph, class_id: int, name: str) -> bool:
    """Return False if `class_id` has the label `name` only in languages other than English."""
    foreign_labels = graph.get_or_compute(_find_foreign_class_labels)
    return (class_id, name) not in foreign_labels


def format_class_name(graph: Graph, class_id: int, name: str) -> str:
    """Return `name` as it stands in a sentence. Other languages keep their capitals."""
    return to_sentence_case(name) if is_english_name(graph, class_id, name) else name


def _find_foreign_class_labels(graph: Graph) -> set[tuple[int, str]]:
    type_id = get_graph_statistics(graph).type_id
    return set(
        graph.fetch_rows(f"""
        SELECT s, lex FROM triples JOIN terms ON o = id
        WHERE p IN {format_id_list(graph.label_properties)}
            AND s IN (SELECT o FROM triples WHERE p = {type_id})
        GROUP BY ALL HAVING bool_and(split_part(coalesce(lang, 'en'), '-', 1) <> 'en')
    """)
    )


def label_blank_node(resource: DisplayTerm, mentions: list[DisplayProperty]) -> DisplayTerm:
    """Name an unlabelled blank `resource` after the first of its `mentions`."""
    if not is_blank(resource.term) or not mentions or resource.text != format_term(resource.term):
        return resource
    owner = mentions[0]
    return DisplayTerm(
        resource.term, f"The {format_relation(owner.predicate.property_name, owner.values[0].text)}"
    )


def describe_resource(
    graph: Graph, term: str, languages: Sequence[str] = ()
) -> ResourceDescription | None:
    node = graph.id_of(term)
    if node is None:
        return None
    facts = sample_values(graph, node, MAX_VALUES_PER_PROPERTY)
    incoming = sample_values(graph, node, MAX_INCOMING_PER_PROPERTY, incoming=True)
    value_samples = [*facts.items(), *incoming.items()]
    class_id = select_resource_class(graph, facts)
    required_ids = [node, *(id_ for p, values in value_samples for id_ in (p, *values.ids))]
    displayed = display_ids(graph, required_ids, languages)

    def build_properties(samples: dict[int, ValueSample]) -> list[DisplayProperty]:
        properties = [
            DisplayProperty(
                displayed[p], [displayed[id_] for id_ in values.ids], values.total - len(values.ids)
            )
            for p, values in samples.items()
        ]
        return sorted(properties, key=lambda fact: fact.predicate.property_name.casefold())

    mentions = build_properties(incoming)
    class_name = (
        "" if class_id is None else format_class_name(graph, class_id, displayed[class_id].text)
    )
    return ResourceDescription(
        label_blank_node(displayed[node], mentions), class_name, build_properties(facts), mentions
    )


def find_most_linked_resources(graph: Graph, languages: Sequence[str] = ()) -> list[DisplayTerm]:
    """Return the most linked resources, as entry points to an unfamiliar graph."""
    ids = graph.get_or_compute(_find_most_linked_ids)
    displayed = display_ids(graph, ids, languages)
    return [displayed[id_] for id_ in ids]


def _find_most_linked_ids(graph: Graph) -> list[int]:
    rows = graph.fetch_rows(f"""
        SELECT o FROM triples
        WHERE p <> {get_graph_statistics(graph).type_id} AND o IN (SELECT s FROM triples)
        GROUP BY o ORDER BY count(*) DESC, o LIMIT {MOST_LINKED_COUNT}
    """)
    return [id_ for (id_,) in rows]
