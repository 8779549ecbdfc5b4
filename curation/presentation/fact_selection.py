"""Select the facts and the prose that best describe a resource on a card."""

from collections.abc import Sequence
from itertools import accumulate

from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.resources import DisplayProperty, ValueSample
from curation.presentation.term_display import DisplayTerm, display_ids
from detectors.graph.labels import is_code
from detectors.graph.property_paths import decode_path
from detectors.graph.store import Graph
from detectors.graph.terms import split_literal

MAX_CARD_FACTS = 6
# More than are displayed, because some prove to be duplicates or prose.
MAX_CANDIDATE_FACTS = 24
MAX_DISPLAYED_VALUES = 4
MAX_DISPLAYED_CHARACTERS = 36
# Text longer than this describes the resource, and goes above the facts rather than among them.
MIN_PROSE_LENGTH = 70


def truncate_values(
    p: int, values: ValueSample, displayed: dict[int, DisplayTerm]
) -> DisplayProperty:
    """Return as many `values` as fit in about two lines, and at least one."""
    leading_values = [displayed[id_] for id_ in values.ids[:MAX_DISPLAYED_VALUES]]
    widths = accumulate(len(value.text) for value in leading_values)
    fitting_count = max(1, sum(width <= MAX_DISPLAYED_CHARACTERS for width in widths))
    return DisplayProperty(
        displayed[p], leading_values[:fitting_count], values.total - fitting_count
    )


def select_facts(
    graph: Graph,
    subject_values: dict[int, ValueSample],
    displayed: dict[int, DisplayTerm],
    predicate: DisplayTerm,
    o: int | None,
    message: str,
) -> list[DisplayProperty]:
    """Return the other values of `predicate`, facts related to `o` or `message`, then the rest."""
    statistics, reason = get_graph_statistics(graph), message.casefold()

    p = next((id_ for id_ in subject_values if displayed[id_].term == predicate.term), None)
    first_step = decode_path(predicate.term)[0]

    def get_priority(predicate_id: int) -> tuple[bool, bool, bool, bool, bool, float]:
        name = displayed[predicate_id].property_name.casefold()
        return (
            predicate_id == p,
            o in subject_values[predicate_id].ids,
            any(f"{start}{name}" in reason for start in " “"),
            # Paths with one first step describe one event or measurement.
            decode_path(displayed[predicate_id].term)[0] == first_step,
            not is_code(name),
            statistics.property_weights[predicate_id],
        )

    selected: dict[tuple[bool, str], DisplayProperty] = {}
    for predicate_id in sorted(subject_values, key=get_priority, reverse=True)[
        :MAX_CANDIDATE_FACTS
    ]:
        fact = truncate_values(predicate_id, subject_values[predicate_id], displayed)
        if predicate_id == p:
            is_informative = o is not None and subject_values[predicate_id].ids != [o]
        else:
            is_informative = (
                predicate_id != statistics.type_id and statistics.property_weights[predicate_id] > 0
            )
        if is_informative and all(len(value.text) <= MIN_PROSE_LENGTH for value in fact.values):
            # Of two properties with one name, one is enough, unless the card is about the other.
            selected.setdefault((predicate_id == p, fact.predicate.property_name), fact)
    return list(selected.values())[:MAX_CARD_FACTS]


def select_summary(
    graph: Graph,
    subject_values: dict[int, ValueSample],
    displayed: dict[int, DisplayTerm],
    languages: Sequence[str],
    excluded_id: int | None,
) -> str:
    """Return the shortest prose in the first of `languages` that has any, but `excluded_id`."""
    language_order = [*languages, "en", ""]

    def get_sort_key(value: DisplayTerm) -> tuple[int, int]:
        lang = (split_literal(value.term).lang or "").split("-")[0]
        return language_order.index(lang) if lang in language_order else len(language_order), len(
            value.text
        )

    # The reader's language may be any of a dozen, beyond the values in `displayed`.
    prose_id_lists = (
        values.ids
        for values in subject_values.values()
        if any(_is_prose(displayed[id_]) for id_ in values.ids[:MAX_DISPLAYED_VALUES])
    )
    texts = display_ids(
        graph, (id_ for ids in prose_id_lists for id_ in ids if id_ != excluded_id), languages
    )
    best = min(filter(_is_prose, texts.values()), key=get_sort_key, default=None)
    return best.text if best else ""


def _is_prose(value: DisplayTerm) -> bool:
    return (
        not value.is_resource and len(value.text) > MIN_PROSE_LENGTH and value.text.count(" ") > 8
    )
