"""Collect what a rater needs to judge one finding: display terms, a plot and related facts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from curation.presentation import distributions, fact_selection
from curation.presentation.distributions import sample_peer_values
from curation.presentation.external_links import ExternalLink, list_external_links
from curation.presentation.fact_selection import MAX_DISPLAYED_VALUES, truncate_values
from curation.presentation.resources import (
    MAX_VALUES_PER_PROPERTY,
    DisplayProperty,
    ValueSample,
    format_class_name,
    is_english_name,
    label_blank_node,
    sample_values,
    select_resource_class,
)
from curation.presentation.similar_resources import sample_similar_values
from curation.presentation.term_display import (
    DisplayTerm,
    display_ids,
    display_terms,
    get_cached_term_ids,
)
from detectors.graph.labels import to_plural
from detectors.graph.store import Graph
from detectors.graph.terms import SAME_AS, is_literal

# The ID of a value that does not occur in the graph.
UNKNOWN_TERM_ID = -1


@dataclass(frozen=True)
class CardFinding:
    """The part of a finding that a card is built from. `terms` are further terms to display."""

    subject: str
    predicate: str
    object: str | None
    message: str
    terms: Sequence[str] = ()

    @property
    def is_about_cardinality(self) -> bool:
        """Whether the finding is about the number of values, and names none."""
        return self.object is None


@dataclass(frozen=True)
class CardContext:
    displayed: dict[str, DisplayTerm]
    class_name: str = ""
    peer_noun: str = "items"
    object_class_name: str = ""
    summary: str = ""
    facts: list[DisplayProperty] = field(default_factory=list)
    mentions: list[DisplayProperty] = field(default_factory=list)
    similar: list[tuple[DisplayTerm, DisplayProperty]] = field(default_factory=list)
    histogram: distributions.Histogram | None = None
    frequencies: list[tuple[str, distributions.ValueFrequency]] = field(default_factory=list)
    max_frequency: int = 0
    is_sampled: bool = False
    links: list[ExternalLink] = field(default_factory=list)


def build_card_context(
    graph: Graph, finding: CardFinding, languages: Sequence[str] = ()
) -> CardContext:
    """Return the context of `finding`, with names in the first of `languages` that has one."""
    graph.create_lookup_indexes()
    terms = list(filter(None, (finding.subject, finding.predicate, finding.object, *finding.terms)))
    ids = get_cached_term_ids(graph, terms)
    s, p = ids.get(finding.subject), ids.get(finding.predicate, UNKNOWN_TERM_ID)
    o = None if finding.object is None else ids.get(finding.object, UNKNOWN_TERM_ID)
    by_term = display_terms(graph, terms, languages)
    if s is None:
        return CardContext(by_term)

    subject_values = sample_values(graph, s, MAX_VALUES_PER_PROPERTY)
    class_id = select_resource_class(graph, subject_values, finding.message)
    object_class_id = _get_object_class(graph, finding, o)
    has_few_facts = len(subject_values) < fact_selection.MAX_CARD_FACTS
    incoming = sample_values(graph, s, MAX_DISPLAYED_VALUES, incoming=True) if has_few_facts else {}
    peers = [peer for peer in sample_peer_values(graph, class_id, p) if peer.subject != s]
    peer_ids = list(dict.fromkeys(peer.subject for peer in peers))
    has_peers = p not in graph.label_properties and finding.predicate != SAME_AS
    similar = sample_similar_values(graph, s, p, o, subject_values, peer_ids) if has_peers else {}
    frequencies = _count_frequencies(peers, subject_values.get(p), o)

    # One query fetches every label on the card.
    samples = [*subject_values.items(), *incoming.items(), *similar.items()]
    card_ids = [id_ for key, values in samples for id_ in (key, *values.ids[:MAX_DISPLAYED_VALUES])]
    card_ids += [frequency.key for frequency in frequencies if not finding.is_about_cardinality]
    card_ids += [id_ for id_ in (class_id, object_class_id) if id_ is not None]
    by_id = display_ids(graph, [*ids.values(), *card_ids], languages)

    mentions = [truncate_values(key, values, by_id) for key, values in incoming.items()]
    by_term[finding.subject] = label_blank_node(by_id[s], mentions)
    facts = fact_selection.select_facts(
        graph, subject_values, by_id, by_term[finding.predicate], o, finding.message
    )
    class_name, object_class_name = (
        "" if id_ is None else format_class_name(graph, id_, by_id[id_].text)
        for id_ in (class_id, object_class_id)
    )
    frequency_labels = [
        _format_value_count(row.key) if finding.is_about_cardinality else by_id[row.key].text
        for row in frequencies
    ]
    return CardContext(
        displayed=by_term,
        class_name=class_name,
        peer_noun=_format_peer_noun(graph, class_id, class_name),
        object_class_name=object_class_name,
        summary=fact_selection.select_summary(graph, subject_values, by_id, languages, o),
        facts=facts,
        mentions=mentions[: fact_selection.MAX_CARD_FACTS - len(facts)],
        similar=[
            (by_id[id_], truncate_values(p, values, by_id)) for id_, values in similar.items()
        ],
        histogram=_build_object_histogram(graph, peers, s, o, by_term.get(finding.object or "")),
        frequencies=list(zip(frequency_labels, frequencies, strict=True)),
        max_frequency=max((frequency.count for frequency in frequencies), default=0),
        is_sampled=len(peer_ids) >= distributions.PEER_SAMPLE_SIZE - 1,
        links=list_external_links(graph, finding.subject, languages),
    )


def _format_peer_noun(graph: Graph, class_id: int | None, class_name: str) -> str:
    """Return a plural for the members of a class. Only an English `class_name` is inflected."""
    if class_id is None or is_english_name(graph, class_id, class_name):
        return to_plural(class_name or "item")
    return f"items of the kind “{class_name}”"


def _get_object_class(graph: Graph, finding: CardFinding, o: int | None) -> int | None:
    if o is None or is_literal(finding.object or ""):
        return None
    return select_resource_class(graph, sample_values(graph, o, MAX_VALUES_PER_PROPERTY))


def _build_object_histogram(
    graph: Graph,
    peers: list[distributions.PeerValue],
    s: int,
    o: int | None,
    value: DisplayTerm | None,
) -> distributions.Histogram | None:
    if o is None or o == UNKNOWN_TERM_ID or value is None or value.is_resource:
        return None
    [(number, moment)] = graph.fetch_rows(f"SELECT number, moment FROM terms WHERE id = {o}")
    return distributions.build_histogram(
        peers, distributions.PeerValue(s, o, number, moment), value.text
    )


def _count_frequencies(
    peers: list[distributions.PeerValue], subject_values: ValueSample | None, o: int | None
) -> list[distributions.ValueFrequency]:
    """Count the peers with each value or, if `o` is None, with each number of values."""
    if subject_values is None:
        return []
    if o is None:
        counts = Counter(peer.subject for peer in peers)
        return distributions.count_top_values(
            [*counts.values(), subject_values.total], subject_values.total
        )
    return (
        distributions.count_top_values([*(peer.value for peer in peers), *subject_values.ids], o)
        if o in subject_values.ids
        else []
    )


def _format_value_count(count: int) -> str:
    return {0: "none", 1: "one value"}.get(count, f"{count:,} values")
