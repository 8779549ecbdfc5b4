"""The forms that a property's values take: links, numbers, dates or text, and their variants."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from detectors.graph import terms
from detectors.graph.store import Graph
from detectors.graph.term_validation import get_unit_datatypes, get_xsd_name

# A form or variant below this fraction of the values is not offered for new values.
MIN_OFFERED_FRACTION = 0.05
# A variant with this fraction of its form's values is selected without asking.
MIN_DOMINANT_FRACTION = 0.8
# With fewer values than this, the absence of a form says nothing.
MIN_VALUE_COUNT = 10

_DATE_NAMES = ("date", "dateTime", "dateTimeStamp", "time")
_PARTIAL_DATE_NAMES = ("gYear", "gYearMonth", "gMonthDay", "gMonth", "gDay")


class ValueForm(StrEnum):
    """Ordered from the most to the least specific interpretation of a text."""

    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"
    LINK = "link"
    TEXT = "text"


class Variant(NamedTuple):
    """A datatype and a language tag. A link has neither."""

    datatype: str | None
    lang: str | None


@dataclass(frozen=True)
class PropertyForms:
    """`counts` holds a property's number of facts by form and variant, most frequent first."""

    counts: dict[ValueForm, Counter[Variant]]
    fractional_count: int
    # Timestamps that end in Z.
    utc_count: int

    @property
    def dominant_form(self) -> ValueForm | None:
        return next(iter(self.counts), None)

    def get_count(self, form: ValueForm) -> int:
        return self.counts.get(form, Counter()).total()

    def is_frequent(self, form: ValueForm) -> bool:
        total = sum(map(self.get_count, self.counts))
        return self.get_count(form) >= max(1, MIN_OFFERED_FRACTION * total)

    def is_offered(self, form: ValueForm) -> bool:
        return self.is_frequent(form) or sum(map(self.get_count, self.counts)) < MIN_VALUE_COUNT

    def get_frequent_variants(self, form: ValueForm) -> list[Variant]:
        min_count = MIN_OFFERED_FRACTION * self.get_count(form)
        return [
            variant
            for variant in self.get_variants(form)
            if self.counts[form][variant] >= min_count
        ]

    def get_variants(self, form: ValueForm) -> list[Variant]:
        """Return all variants of `form`, most frequent first."""
        return [variant for variant, _ in self.counts.get(form, Counter()).most_common()]


def get_variant(term: str) -> Variant:
    return (
        Variant(*terms.split_literal(term)[1:]) if terms.is_literal(term) else Variant(None, None)
    )


def classify_datatype(graph: Graph, datatype: str | None) -> ValueForm:
    if datatype is None:
        return ValueForm.LINK
    if datatype in terms.NUMERIC_TYPES or datatype in get_unit_datatypes(graph):
        return ValueForm.NUMBER
    if get_xsd_name(datatype) in (*_DATE_NAMES, *_PARTIAL_DATE_NAMES):
        return ValueForm.DATE
    return ValueForm.BOOLEAN if get_xsd_name(datatype) == "boolean" else ValueForm.TEXT


def count_property_forms(graph: Graph, predicate_id: int | None) -> PropertyForms:
    rows = graph.fetch_rows(
        """
        SELECT datatype, lang, count(*), count(*) FILTER (number <> round(number)),
            count(*) FILTER (moment IS NOT NULL AND suffix(lex, 'Z'))
        FROM triples JOIN terms ON o = id WHERE p = ? GROUP BY ALL ORDER BY 3 DESC, 1, 2
        """,
        [predicate_id],
    )
    counts: dict[ValueForm, Counter[Variant]] = {}
    for datatype, lang, count, *_ in rows:
        form = classify_datatype(graph, datatype)
        counts.setdefault(form, Counter())[Variant(datatype, lang)] = count
    by_frequency = dict(sorted(counts.items(), key=lambda item: -item[1].total()))
    return PropertyForms(by_frequency, sum(row[3] for row in rows), sum(row[4] for row in rows))
