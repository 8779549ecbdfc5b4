"""Form fields that several pages need."""

import re
from typing import Any

from django import forms

from detectors.graph.terms import IRI_PATTERN


class IriListField(forms.Field):
    """One IRI per line, with or without angle brackets. `keywords` are accepted too."""

    widget = forms.Textarea({"rows": 2, "spellcheck": "false"})

    def __init__(self, *, keywords: tuple[str, ...] = (), **options: Any) -> None:
        super().__init__(required=False, **options)
        self.keywords = keywords

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        iris = [word.strip("<>") for word in (value or "").split()]
        for iri in iris:
            if iri not in self.keywords and not ("/" in iri or iri.startswith("urn:")):
                raise forms.ValidationError(f"Write “{iri}” in full, such as http://example.org/a.")
            if iri not in self.keywords and not re.fullmatch(IRI_PATTERN, iri):
                raise forms.ValidationError(f"“{iri}” is not a valid IRI.")
        return iris


class MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class MultipleFileField(forms.FileField):
    """Several files. Empty ones are accepted, because the importer reports them in more detail."""

    widget = MultipleFileInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        self.allow_empty_file = True
        return [forms.FileField.clean(self, file, initial) for file in data or [None]]
