"""Format terms for display: labels in the reader's language, readable numbers and dates."""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from detectors.graph import labels
from detectors.graph.property_paths import is_path
from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import (
    DATE_TYPES,
    NUMBER_PATTERN,
    NUMERIC_TYPES,
    RDF,
    XSD,
    Literal,
    get_lexical_form,
    is_blank,
    is_literal,
    split_literal,
)

# Anything else, such as 007, is shown as it is written: the way it is written may be the fault.
_CANONICAL_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d)?")
_CANONICAL_DATE = re.compile(r"((?!0000)\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
# Wikibase and many converters write every date as a timestamp at midnight.
_MIDNIGHT = re.compile(r"T00:00:00Z?$")
_MONTH_DAY = f"<{XSD}gMonthDay>"
_CANONICAL_MONTH_DAY = re.compile(r"--(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
# Years have four digits, and take no separator.
_MIN_GROUPED_NUMBER = 10_000
# More digits than this come from arithmetic, not measurement: 5.7999999999999998224 means 5.8.
_MAX_SIGNIFICANT_DIGITS = 12
# Per open graph. Enough for several hundred cards.
_MAX_CACHED_TERMS = 20_000


@dataclass(frozen=True)
class DisplayTerm:
    """A term and its display text. `form` distinguishes equal texts, such as 7 and "7"."""

    term: str
    text: str

    @property
    def is_resource(self) -> bool:
        return not is_literal(self.term)

    @property
    def property_name(self) -> str:
        return labels.PLAIN_NAMES.get(self.term) or self.text

    @property
    def form(self) -> str:
        if self.is_resource:
            return "a link"
        lex, datatype, _ = split_literal(self.term)
        if datatype in NUMERIC_TYPES:
            return "a number"
        if format_unit(datatype) and re.fullmatch(NUMBER_PATTERN, lex):
            return "a number with a unit"
        if datatype == f"<{XSD}boolean>":
            return "yes or no"
        return "a date" if datatype in (*DATE_TYPES, _MONTH_DAY) else "text"


@dataclass(frozen=True)
class _DisplayCache:
    """Recent lookups in one open graph. Consecutive pages display mostly the same terms."""

    ids: dict[str, int] = field(default_factory=dict)
    displayed: dict[tuple[int, tuple[str, ...]], DisplayTerm] = field(default_factory=dict)


def _create_display_cache(graph: Graph) -> _DisplayCache:
    return _DisplayCache()


def display_ids(
    graph: Graph, ids: Iterable[int], languages: Sequence[str] = ()
) -> dict[int, DisplayTerm]:
    cache, language_key = graph.get_or_compute(_create_display_cache), tuple(languages)
    cached = {id_: cache.displayed.get((id_, language_key)) for id_ in ids}
    displayed = {id_: display_term for id_, display_term in cached.items() if display_term}
    if len(displayed) == len(cached):
        return displayed
    if len(cache.displayed) > _MAX_CACHED_TERMS:
        cache.displayed.clear()
        cache.ids.clear()
    terms = graph.fetch_rows(
        f"SELECT id, term FROM terms WHERE id IN {format_id_list(cached.keys() - displayed)}"
    )
    resources = [id_ for id_, term in terms if not is_literal(term)]
    labels_by_id = graph.get_labels(resources, languages) if resources else {}
    for id_, term in terms:
        displayed[id_] = cache.displayed[id_, language_key] = DisplayTerm(
            term, labels_by_id.get(id_) or derive_display_text(graph, term, languages)
        )
        cache.ids[term] = id_
    return displayed


def get_cached_term_ids(graph: Graph, terms: Iterable[str]) -> dict[str, int]:
    """Return the IDs of those `terms` that occur in `graph`."""
    cache = graph.get_or_compute(_create_display_cache)
    cached = {term: cache.ids.get(term) for term in terms}
    ids = {term: id_ for term, id_ in cached.items() if id_ is not None}
    return ids | get_term_ids(graph, cached.keys() - ids)


def display_terms(
    graph: Graph | None, terms: Iterable[str | None], languages: Sequence[str] = ()
) -> dict[str, DisplayTerm]:
    """Return the display term of each of `terms`, which need not be in `graph`."""
    displayed = {term: DisplayTerm(term, format_term(term)) for term in terms if term}
    if graph:
        displayed |= {
            term: DisplayTerm(term, graph.derive_name(term, languages))
            for term in filter(is_path, displayed)
        }
        ids = get_cached_term_ids(graph, (term for term in displayed if not is_literal(term)))
        displayed |= {
            display_term.term: display_term
            for display_term in display_ids(graph, ids.values(), languages).values()
        }
    return displayed


def derive_display_text(graph: Graph, term: str, languages: Sequence[str] = ()) -> str:
    """Return the text of a `term` without a label. Paths and Wikibase predicates need `graph`."""
    if is_path(term) or labels.get_property_entity(term):
        return graph.derive_name(term, languages)
    return format_term(term)


def format_relation(property_name: str, owner_name: str) -> str:
    """Name a value after the `property_name` by which `owner_name` links to it."""
    noun = labels.as_noun(property_name)
    is_noun = not noun.startswith("“") and "," not in noun
    return f"{noun} of {owner_name}" if is_noun else f"“{property_name}” value of {owner_name}"


def format_term(term: str) -> str:
    """Return the display text of `term` without using a label."""
    if is_literal(term):
        try:
            return _format_literal(split_literal(term))
        except ValueError:
            # A term from a query string may be malformed.
            return term
    if not is_blank(term) and _is_web_page_url(get_lexical_form(term)):
        return get_lexical_form(term).split("://", 1)[1].rstrip("/")
    return labels.derive_name(term)


def _is_web_page_url(iri: str) -> bool:
    """Return whether `iri` is a home page or document, whose last segment is uninformative."""
    return bool(re.fullmatch(r"https?://([^/]+/?|.*(\.(html?|php|aspx?)|\?.*|#.*=.*))", iri))


def _format_literal(value: Literal) -> str:
    if not value.lex.strip():
        return "(blank)"
    if value.datatype in NUMERIC_TYPES:
        return _format_number(value.lex)
    lex = _MIDNIGHT.sub("", value.lex) if value.datatype == f"<{XSD}dateTime>" else value.lex
    if value.datatype in DATE_TYPES and (date := _CANONICAL_DATE.fullmatch(lex)):
        return f"{int(date[3])} {calendar.month_name[int(date[2])]} {date[1]}"
    if value.datatype == _MONTH_DAY and (day := _CANONICAL_MONTH_DAY.fullmatch(value.lex)):
        return f"{int(day[2])} {calendar.month_name[int(day[1])]}"
    unit = format_unit(value.datatype)
    return f"{_format_number(value.lex)} ({unit})" if unit else value.lex


def format_unit(datatype: str) -> str:
    """Return the name of a custom `datatype`, or "" for a standard one."""
    is_standard = datatype.startswith((f"<{XSD}", f"<{RDF}"))
    return "" if is_standard else labels.to_sentence_case(labels.derive_name(datatype))


def _format_number(lex: str) -> str:
    if not _CANONICAL_NUMBER.fullmatch(lex):
        return lex
    number = Decimal(lex).normalize()
    if len(number.as_tuple().digits) > _MAX_SIGNIFICANT_DIGITS:
        number = round(number, max(2, 6 - number.adjusted())).normalize()
    return format(number, ",f" if abs(number) >= _MIN_GROUPED_NUMBER else "f")
