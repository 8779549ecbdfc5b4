"""Compute the options of the value editor: the terms that typed text can mean for a property."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from curation.presentation.literal_input import Interpretations, interpret_literal
from curation.presentation.property_forms import (
    ValueForm,
    classify_datatype,
    count_property_forms,
    get_variant,
)
from curation.presentation.resource_search import ResourceMatch, match_resources
from curation.presentation.term_display import format_term
from curation.presentation.term_options import OptionList, describe_options
from detectors.errors import InputError
from detectors.graph.literal_parsing import parse_dates, parse_numbers
from detectors.graph.store import Graph
from detectors.graph.term_validation import (
    is_valid_replacement,
    normalize_term,
    validate_replacement,
)
from detectors.graph.terms import get_lexical_form

MAX_OPTION_COUNT = 12
MAX_COMPLETION_COUNT = 5

_EXPECTED_INPUTS = {
    ValueForm.NUMBER: "a number alone, such as 12.5",
    ValueForm.DATE: "a date such as 9 November 1989, November 1989 or 1989",
    ValueForm.BOOLEAN: "yes or no",
    ValueForm.TEXT: "written like the other values",
}
_ABSOLUTE_IRI = re.compile(r"(https?|ftp)://\S+|(urn|mailto|tel|doi|geo):\S+")
_HOST_AND_PATH = re.compile(r"([\w-]+\.)+[a-z]{2,}(/\S*)?")
_EMAIL_ADDRESS = re.compile(r"[^\s@:]+@([\w-]+\.)+[a-z]{2,}")


@dataclass(frozen=True)
class ValueEditor:
    """Reads values of `predicate`. `current` is the value being corrected, if any.

    With `is_lookup`, the text names a value for a rule to compare with, not one to add to the
    data: the graph's own terms are preferred, and may be ill-formed.
    """

    graph: Graph
    predicate: str
    current: str | None = None
    languages: Sequence[str] = ()
    is_lookup: bool = False

    def resolve_term(self, text: str, selected_term: str = "") -> str:
        """Return `selected_term`, or else the only term that `text` means. Raise InputError."""
        selected_term = selected_term or self.list_options(text).require_default()
        if self.is_lookup:
            return normalize_term(selected_term)
        return validate_replacement(selected_term, self.graph)

    def list_options(self, text: str) -> OptionList:
        """Return the terms that `text` can mean, those like the property's values first."""
        if not (text := text.strip()):
            return OptionList([], None, "Type a value first.")
        search = _OptionSearch(self, text)
        terms, default = search.find_terms()
        options = describe_options(self.graph, terms, search.matches, self.languages)
        if options:
            message = "" if default else f"Choose from the list what “{text:.80}” stands for."
        else:
            message = search.explain_failure()
        return OptionList(options, default, message)


class _OptionSearch:
    """One evaluation of `text` by `editor`."""

    def __init__(self, editor: ValueEditor, text: str) -> None:
        self.editor, self.graph, self.text = editor, editor.graph, text
        self.predicate_id = self.graph.id_of(editor.predicate)
        self.forms = count_property_forms(self.graph, self.predicate_id)
        self.matches: list[ResourceMatch] = []
        self.repeats_current = False

    def find_terms(self) -> tuple[list[str], str | None]:
        """Return the terms to offer, and the one that needs no choice, if there is one."""
        explicit = self._filter_allowed(self._parse_ntriples())
        # Text in quotation marks alone may also be a title that has them.
        if explicit and not self.text.endswith('"'):
            return explicit, explicit[0]
        stored = self._find_stored_literals()
        terms: list[str] = []
        likely: list[str] = []
        has_default = False
        for form in dict.fromkeys([*self.forms.counts, *ValueForm]):
            interpretations = self._interpret(form, stored)
            form_likely, form_unlikely = map(self._filter_allowed, interpretations)
            if form_likely and not likely:
                likely = form_likely
                # Any input is valid text, so text is never assumed where other forms are usual.
                has_default = self.forms.dominant_form == form or (
                    form != ValueForm.TEXT and self.forms.is_frequent(form) and not terms
                )
            terms += form_likely + form_unlikely
        exact_links = {match.resource.term for match in self._get_exact_matches()}
        existing = {*stored, *(m.resource.term for m in self._get_exact_matches() if m.use_count)}
        # A new term is not assumed where the property already has one that reads the same.
        has_rival = bool(existing & set(terms)) and not {*existing, *exact_links} & set(likely)
        is_ambiguous = len(likely + explicit) != 1 or has_rival or self.repeats_current
        default = likely[0] if has_default and not is_ambiguous else None
        # The limit may drop completions, but no exact interpretation.
        exact = {*likely, *explicit, *stored, *exact_links}
        terms = list(dict.fromkeys([*filter(None, [default]), *explicit, *terms]))
        return [t for i, t in enumerate(terms) if i < MAX_OPTION_COUNT or t in exact], default

    def explain_failure(self) -> str:
        if self.repeats_current:
            return "That is the value that it has now."
        if expected := _EXPECTED_INPUTS.get(self.forms.dominant_form or ValueForm.TEXT):
            return f"“{self.text:.80}” does not fit here. It should be {expected}."
        return (
            f"Nothing in this graph is called “{self.text:.80}”. "
            "Try a part of the name, or paste a full address."
        )

    def _interpret(self, form: ValueForm, stored: list[str]) -> Interpretations:
        if form == ValueForm.LINK:
            return self._interpret_link()
        stored = [
            term
            for term in stored
            if classify_datatype(self.graph, get_variant(term).datatype) == form
        ]
        if not self.forms.is_offered(form):
            return Interpretations([], stored)
        current = get_variant(self.editor.current) if self.editor.current else None
        likely, unlikely = interpret_literal(self.text, form, self.forms, current)
        if self.editor.is_lookup and stored and (form != ValueForm.NUMBER or len(likely) < 2):
            likely, unlikely = stored, likely + unlikely
        if form in (ValueForm.NUMBER, ValueForm.DATE):
            # Reuse the property's own term, such as "12.0" where pages display "12".
            variants = self.forms.get_frequent_variants(form)
            notations = {
                format_term(term): term for term in stored[::-1] if get_variant(term) in variants
            }
            likely, unlikely = (
                [notations.get(format_term(term), term) for term in terms]
                for terms in (likely, unlikely)
            )
        completions = self._complete_text() if form == ValueForm.TEXT else []
        return Interpretations(likely, unlikely + stored + completions)

    def _interpret_link(self) -> Interpretations:
        is_offered = self.forms.is_offered(ValueForm.LINK)
        if is_offered or self.forms.get_count(ValueForm.LINK):
            matches = match_resources(
                self.graph, self.text, self.editor.languages, self.predicate_id
            )
            self.matches = [match for match in matches if is_offered or match.use_count]
        others = [match.resource.term for match in self.matches]
        if not is_offered:
            return Interpretations([], others)
        iri = f"<{self.text}>"
        if _ABSOLUTE_IRI.fullmatch(self.text) or self.graph.id_of(iri) is not None:
            return Interpretations([iri], others)
        if _EMAIL_ADDRESS.fullmatch(self.text):
            others.append(f"<mailto:{self.text}>")
        elif _HOST_AND_PATH.fullmatch(self.text):
            others += [f"<{scheme}://{self.text}>" for scheme in ("https", "http")]
        likely = [match.resource.term for match in self._get_exact_matches() if match.is_typical]
        return Interpretations(likely, others)

    def _get_exact_matches(self) -> list[ResourceMatch]:
        return [
            match
            for match in self.matches
            if self.text.casefold() in (match.resource.text.casefold(), match.name.casefold())
        ]

    def _parse_ntriples(self) -> list[str]:
        if self.text.startswith(("<", '"')):
            with suppress(InputError):
                return [normalize_term(self.text)]
        return []

    def _filter_allowed(self, terms: list[str]) -> list[str]:
        self.repeats_current |= self.editor.current in terms[:1]
        return [
            term
            for term in dict.fromkeys(terms)
            if term != self.editor.current
            and (self.editor.is_lookup or is_valid_replacement(term, self.graph))
        ]

    def _find_stored_literals(self) -> list[str]:
        """Return the property's literals that are written or displayed as the text."""
        text = " ".join(self.text.split())
        without_unit = re.sub(r" \([^()]*\)$", "", text)
        dates = map(get_lexical_form, parse_dates(text))
        timestamps = (date + time for date in dates for time in ("", "T00:00:00", "T00:00:00Z"))
        lexical_forms = [text, without_unit, *timestamps]
        rows = self.graph.fetch_rows(
            r"""
            SELECT term FROM triples JOIN terms ON o = id
            WHERE p = $predicate AND kind = 'literal' AND (
                list_contains($lexical_forms, trim(regexp_replace(lex, '[\s\pZ]+', ' ', 'g')))
                OR abs(number - $number) <= least(0.01, abs(number) * 1e-6)
            ) GROUP BY term ORDER BY count(*) DESC, term
            """,
            {
                "predicate": self.predicate_id,
                "lexical_forms": lexical_forms + [""] * (text == format_term('""')),
                "number": next(map(float, parse_numbers(without_unit)), None),
            },
        )
        return [
            term
            for (term,) in rows
            if text.split() in (format_term(term).split(), get_lexical_form(term).split())
        ]

    def _complete_text(self) -> list[str]:
        """Return the property's repeated texts that contain the input, most frequent first."""
        rows = self.graph.fetch_rows(
            f"""
            SELECT term FROM triples JOIN terms ON o = id
            WHERE p = ? AND kind = 'literal' AND number IS NULL AND moment IS NULL
                AND length(lex) < 200 AND contains(lower(lex), lower(?))
            GROUP BY term HAVING count(*) > 1
            ORDER BY count(*) DESC, term LIMIT {MAX_COMPLETION_COUNT}
            """,
            [self.predicate_id, self.text],
        )
        return [term for (term,) in rows]
