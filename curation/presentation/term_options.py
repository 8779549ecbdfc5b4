"""Describe the options of a combobox, so that a layperson can tell similar ones apart."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.conf import global_settings
from django.template.defaultfilters import truncatechars

from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.property_forms import ValueForm, classify_datatype
from curation.presentation.resource_search import ResourceMatch, disambiguate_names
from curation.presentation.resource_summaries import summarize_resources
from curation.presentation.term_display import (
    display_ids,
    display_terms,
    format_relation,
    format_term,
)
from detectors.errors import InputError
from detectors.graph.labels import to_sentence_case
from detectors.graph.literal_parsing import parse_numbers
from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_validation import get_xsd_name, is_valid_term
from detectors.graph.terms import XSD, get_lexical_form, is_literal, split_literal

MAX_SUMMARY_LENGTH = 110

_DATE_DESCRIPTIONS = {
    "date": "a date",
    "dateTime": "a date and time",
    "dateTimeStamp": "a date and time",
    "time": "a time of day",
    "gYear": "a year",
    "gYearMonth": "a month, without a day",
    "gMonthDay": "a day, without a year",
}


@dataclass(frozen=True)
class TermOption:
    term: str
    text: str
    detail: str


@dataclass(frozen=True)
class OptionList:
    """`default` is the term to use without a choice. If it is None, `message` says why."""

    options: list[TermOption]
    default: str | None
    message: str

    def require_default(self) -> str:
        """Return `default`, or raise InputError with `message`."""
        if self.default is None:
            raise InputError(self.message)
        return self.default


def describe_options(
    graph: Graph, terms: list[str], matches: list[ResourceMatch], languages: Sequence[str]
) -> list[TermOption]:
    """Return an option for each of `terms`. `matches` are the search results among them."""
    displayed = display_terms(graph, terms, languages)
    details = {
        term: _describe_literal(graph, term) if is_literal(term) else get_lexical_form(term)
        for term in terms
    }
    details |= _describe_matches(
        graph, [m for m in matches if m.resource.term in details], languages
    )
    # Options that still read alike get a part of their IRI, or a literal its N-Triples form.
    qualifiers = disambiguate_names(
        {term: f"{displayed[term].text}\n{details[term]}" for term in terms}
    )
    for term in filter(qualifiers.get, terms):
        qualifier = term.replace(XSD, "") if is_literal(term) else qualifiers[term]
        details[term] = " · ".join(filter(None, [details[term], qualifier]))
    return [TermOption(term, displayed[term].text, details[term]) for term in terms]


def _describe_matches(
    graph: Graph, matches: list[ResourceMatch], languages: Sequence[str]
) -> dict[str, str]:
    if not matches:
        return {}
    statistics = get_graph_statistics(graph)
    rows = graph.fetch_rows(f"""
        SELECT s, list(o) FROM triples
        WHERE p = {statistics.type_id} AND s IN {format_id_list(match.id for match in matches)}
        GROUP BY s
    """)
    class_ids = {node: statistics.select_peer_class(classes) for node, classes in rows}
    classes = display_ids(graph, (id_ for id_ in class_ids.values() if id_ is not None), languages)
    summaries = summarize_resources(graph, (match.resource.term for match in matches), languages)
    name_counts = Counter(match.resource.text for match in matches)
    indistinct_ids = [
        match.id
        for match in matches
        if match.id not in class_ids or name_counts[match.resource.text] > 1
    ]
    mentions = _describe_mentions(graph, indistinct_ids, languages)
    details = {}
    for match in matches:
        parts = []
        if (class_id := class_ids.get(match.id)) is not None:
            parts.append(to_sentence_case(classes[class_id].text))
        if match.id in mentions:
            parts.append(mentions[match.id])
        if match.is_label and match.name.casefold() != match.resource.text.casefold():
            parts.append(f"also called {truncatechars(match.name, 60)}")
        if match.use_count:
            parts.append(f"already used {match.use_count:,} time{'s' * (match.use_count > 1)}")
        if summary := summaries.get(match.resource.term):
            parts.append(truncatechars(summary, MAX_SUMMARY_LENGTH))
        details[match.resource.term] = " · ".join(parts)
    return details


def _describe_mentions(graph: Graph, ids: list[int], languages: Sequence[str]) -> dict[int, str]:
    """Describe each of `ids` by its most frequent incoming property and one of its subjects."""
    rows = graph.fetch_rows(f"""
        SELECT o, p, min(s) FROM triples WHERE o IN {format_id_list(ids)} GROUP BY o, p
        QUALIFY row_number() OVER (PARTITION BY o ORDER BY count(*) DESC, p) = 1
    """)
    displayed = display_ids(graph, (id_ for _, p, s in rows for id_ in (p, s)), languages)
    return {
        o: format_relation(displayed[p].property_name, truncatechars(displayed[s].text, 60))
        for o, p, s in rows
    }


def _describe_literal(graph: Graph, term: str) -> str:
    lex, datatype, lang = split_literal(term)
    if not is_valid_term(term):
        return "a badly written value"
    match classify_datatype(graph, datatype):
        case ValueForm.NUMBER if lex.removeprefix("+") in parse_numbers(lex):
            return _describe_number(lex, format_term(term))
        case ValueForm.DATE:
            return _DATE_DESCRIPTIONS.get(get_xsd_name(datatype), "a part of a date")
        case ValueForm.BOOLEAN:
            return "yes or no"
    language = dict(global_settings.LANGUAGES).get(lang or "", lang)
    description = f"text in {language}" if language else "text"
    return description if lex == " ".join(lex.split()) else f"{description}, with extra spacing"


def _describe_number(lex: str, display_text: str) -> str:
    """State the magnitude without separators, which readers interpret by their own locale."""
    number = Decimal(lex)
    if number.adjusted() > 30:
        return "a number"
    if number == number.to_integral_value():
        return f"the whole number {int(number)}" if "," in display_text else "a whole number"
    description = "a number"
    if len(parse_numbers(lex)) > 1:
        description += f" between {math.floor(number)} and {math.ceil(number)}"
    is_rounded = format(number.normalize(), "f") not in display_text.replace(",", "")
    return f"{description}, exactly {lex}" if is_rounded else description
