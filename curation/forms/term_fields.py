"""Form fields for the value editor, whose browser side is static/term_editor.js.

A field named `value` submits the typed text as `value`, and each selected term as `value_term`.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import forms
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from curation.presentation.term_display import display_terms
from curation.presentation.term_input import ValueEditor
from detectors.graph.store import Graph
from detectors.graph.term_validation import is_valid_replacement
from detectors.graph.terms import get_lexical_form


class TermInput(NamedTuple):
    text: str = ""
    terms: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.terms)

    def resolve_term(self, editor: ValueEditor) -> str:
        """Return the selected term, or else the only one that the text means."""
        return editor.resolve_term(self.text, *self.terms[:1])

    def resolve_terms(self, editor: ValueEditor) -> tuple[str, ...]:
        """Return the selected terms of a list, and one for each line of text not yet added."""
        selected = [editor.resolve_term("", term) for term in self.terms]
        typed = [editor.resolve_term(line) for line in self.text.splitlines() if line.strip()]
        return tuple(dict.fromkeys(selected + typed))


@dataclass(frozen=True)
class EditorContext:
    """What the editors of one request share. `slug` identifies the project of `graph`.

    `view_graph` is the resource view of `graph`, whose properties include paths.
    """

    slug: str
    graph: Graph
    languages: Sequence[str] = ()
    view_graph: Graph | None = None

    def build_editor(self, predicate: str, current: str | None = None) -> ValueEditor:
        """Return the editor for a new value of `predicate`, which replaces `current` if given."""
        return ValueEditor(self._select_graph(predicate), predicate, current, self.languages)

    def build_lookup(self, predicate: str) -> ValueEditor:
        """Return the editor for a value of `predicate` that a rule compares with."""
        return ValueEditor(
            self._select_graph(predicate), predicate, None, self.languages, is_lookup=True
        )

    def _select_graph(self, predicate: str) -> Graph:
        """Return the view, unless it has moved the facts of `predicate` to other properties."""
        if self.view_graph is None or self.view_graph is self.graph:
            return self.graph
        sql = "SELECT 1 FROM triples WHERE p = ? LIMIT 1"
        is_in_view = self.view_graph.fetch_scalar(sql, [self.view_graph.id_of(predicate)])
        return self.view_graph if is_in_view else self.graph


class TermWidget(forms.Widget):
    """A combobox that loads its options from the route `url_name`.

    `query` holds that request's fixed parameters. `linked_fields` maps further parameters to the
    names of the form's controls whose current values they take.
    """

    def __init__(
        self,
        context: EditorContext,
        query: Mapping[str, str | None],
        linked_fields: Mapping[str, str] | None = None,
        *,
        url_name: str = "value-options",
        is_multiple: bool = False,
    ) -> None:
        super().__init__()
        self.context, self.linked_fields, self.is_multiple = context, linked_fields, is_multiple
        parameters = urlencode({name: value for name, value in query.items() if value})
        self.url = f"{reverse(url_name, args=[context.slug])}?{parameters}"
        current = query.get("current") or ""
        # A long text with one wrong character is edited, not retyped.
        self.editable_text = (
            " ".join(get_lexical_form(current).split()) if _is_text(current) else ""
        )
        self.lists_properties = url_name == "property-options"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> TermInput:
        return TermInput(data.get(name) or "", tuple(filter(None, data.getlist(f"{name}_term"))))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        text, terms = value or TermInput()
        displayed = display_terms(
            self.context.view_graph or self.context.graph, terms, self.context.languages
        ).values()
        selected = [
            (each.term, each.property_name if self.lists_properties else each.text)
            for each in displayed
        ]
        if selected and not (text or self.is_multiple):
            text = selected[0][1]
        context = {
            "widget": self,
            "name": name,
            "attrs": attrs,
            "text": text,
            "selected": selected,
            "linked_fields": json.dumps(self.linked_fields or {}),
        }
        return mark_safe(render_to_string("parts/term_editor.html", context).strip())


def _is_text(term: str) -> bool:
    return bool(re.fullmatch(r'".*"(@[\w-]+)?', term)) and is_valid_replacement(term)


class TermField(forms.Field):
    """Cleans to a `TermInput`, which the form resolves once it knows the property."""

    def validate(self, value: TermInput) -> None:
        if self.required and value.is_empty:
            raise forms.ValidationError(self.error_messages["required"], code="required")
