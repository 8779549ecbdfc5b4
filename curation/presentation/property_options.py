"""Compute the options of the property picker, for reporting a missing fact."""

from collections.abc import Sequence

from django.template.defaultfilters import truncatechars

from curation.presentation.card_context import UNKNOWN_TERM_ID
from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.resource_search import qualify_names
from curation.presentation.resources import (
    MAX_VALUES_PER_PROPERTY,
    sample_values,
    select_resource_class,
)
from curation.presentation.term_display import display_ids
from curation.presentation.term_options import OptionList, TermOption
from detectors.graph.store import Graph

MAX_OPTION_COUNT = 30
PEER_SAMPLE_SIZE = 200


def list_property_options(
    graph: Graph, subject: str, text: str, languages: Sequence[str] = ()
) -> OptionList:
    """Return the properties whose name contains `text`, those of the subject's peers first."""
    usage = graph.get_or_compute(_count_property_usage)
    subject_id = graph.id_of(subject)
    subject_id = UNKNOWN_TERM_ID if subject_id is None else subject_id
    facts = sample_values(graph, subject_id, MAX_VALUES_PER_PROPERTY)
    peer_counts = _count_peer_properties(graph, subject_id, select_resource_class(graph, facts))
    properties = display_ids(graph, usage, languages)
    names = qualify_names({properties[id_].term: properties[id_].property_name for id_ in usage})
    query = text.strip().casefold()

    def get_name(id_: int) -> str:
        return names[properties[id_].term]

    def is_exact(id_: int) -> bool:
        return query in (get_name(id_).casefold(), properties[id_].property_name.casefold())

    def contains_query(id_: int) -> bool:
        return all(word in properties[id_].property_name.casefold() for word in query.split())

    ids = [id_ for id_ in usage if is_exact(id_) or contains_query(id_)]
    # Before anything is typed, the properties that the subject lacks are the likeliest.
    ids.sort(
        key=lambda id_: (not is_exact(id_) if query else id_ in facts, -peer_counts.get(id_, 0))
    )
    del ids[MAX_OPTION_COUNT:]
    examples = display_ids(graph, (usage[id_][1] for id_ in ids), languages)
    options = []
    for id_ in ids:
        count, example_id = usage[id_]
        example = truncatechars(examples[example_id].text, 60)
        detail = f"used {count:,} time{'s' * (count > 1)}, as in “{example}”"
        options.append(TermOption(properties[id_].term, get_name(id_), detail))
    if sum(map(is_exact, ids)) == 1:
        return OptionList(options, options[0].term, "")
    message = "Choose a property from the list." if ids else f"No property is called “{text:.80}”."
    return OptionList(options, None, message)


def _count_property_usage(graph: Graph) -> dict[int, tuple[int, int]]:
    """Return the fact count and a frequent value's ID of each property, most used first."""
    relation = graph.cache_query(
        "property-usage",
        """
        SELECT p, sum(fact_count)::BIGINT, arg_max(o, (fact_count, -o))
        FROM (SELECT p, o, count(*) AS fact_count FROM triples GROUP BY p, o) GROUP BY p
        """,
    )
    rows = graph.fetch_rows(f"FROM {relation} ORDER BY 2 DESC, p")
    return {p: (count, example_id) for p, count, example_id in rows}


def _count_peer_properties(graph: Graph, subject_id: int, class_id: int | None) -> dict[int, int]:
    """Count the resources with each property, in a sample of the subject's peers.

    The peers of a resource without a class are the other values of the properties that link to it.
    """
    if class_id is None:
        peers = f"""
            SELECT DISTINCT o FROM triples WHERE p IN (SELECT p FROM triples WHERE o = {subject_id})
                AND o IN (SELECT s FROM triples)
        """
    else:
        type_id = get_graph_statistics(graph).type_id
        peers = f"SELECT s FROM triples WHERE p = {type_id} AND o = {class_id}"
    rows = graph.fetch_rows(f"""
        SELECT p, count(DISTINCT s) FROM triples
        WHERE s = {subject_id} OR s IN ({peers} ORDER BY 1 LIMIT {PEER_SAMPLE_SIZE}) GROUP BY p
    """)
    return dict(rows)
