"""The form that selects a group of findings and the correction that accepting it applies."""

from dataclasses import fields

from django import forms
from django.http import QueryDict

from curation.forms.term_fields import EditorContext, TermField, TermWidget
from curation.models import Project
from curation.services.bulk import preview, selection
from curation.services.bulk.corrections import CORRECTIONS
from curation.services.bulk.selection import FindingSelection
from detectors.errors import InputError

CORRECTION_CHOICES = {name: correction.label for name, correction in CORRECTIONS.items()}
SCORE_CHOICES = {"0": "Any", "0.5": "50% or more", "0.7": "70% or more", "0.9": "90% or more"}
CORRECTED_CHOICES = {"": "Any", "true": "Yes", "false": "No"}
CODE_INPUT_ATTRIBUTES = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


class GroupForm(forms.Form):
    """Holds the whole state of the group page, so that a decision is made on what it displays."""

    rule = forms.CharField(required=False, widget=forms.HiddenInput)
    predicate = forms.CharField(required=False, widget=forms.HiddenInput)
    like = forms.CharField(required=False, widget=forms.HiddenInput)
    repair = forms.CharField(required=False, widget=forms.HiddenInput)
    text = forms.CharField(required=False, widget=forms.HiddenInput)
    kind = forms.CharField(required=False, widget=forms.HiddenInput)
    detector = forms.CharField(required=False, widget=forms.HiddenInput)
    change = forms.CharField(required=False, widget=forms.HiddenInput)
    snapshot = forms.IntegerField(required=False, widget=forms.HiddenInput)
    matching = forms.CharField(
        label="Value matches",
        required=False,
        strip=False,
        widget=forms.TextInput(
            {"placeholder": "Text, or a regular expression", **CODE_INPUT_ATTRIBUTES}
        ),
    )
    min_score = forms.FloatField(
        label="Score", required=False, widget=forms.Select(choices=SCORE_CHOICES.items())
    )
    corrected = forms.NullBooleanField(
        label="Has a suggestion",
        required=False,
        widget=forms.Select(choices=CORRECTED_CHOICES.items()),
    )
    correction = forms.ChoiceField(label="On accepting", required=False, choices=CORRECTION_CHOICES)
    value = forms.CharField(
        label="Put in", required=False, strip=False, widget=forms.TextInput(CODE_INPUT_ATTRIBUTES)
    )

    def __init__(self, project: Project, context: EditorContext, data: QueryDict) -> None:
        super().__init__(data)
        if not self.is_valid():
            raise InputError("That address does not describe a group of findings.")
        self.project, self.context = project, context
        self.group = FindingSelection(
            **{field.name: self.cleaned_data[field.name] for field in fields(FindingSelection)}
        )
        self.common_predicate = selection.get_selection_predicate(project, self.group)
        self.fields["replacement"] = TermField(
            label="The value for all",
            required=False,
            widget=TermWidget(context, {"predicate": self.common_predicate}),
        )
        # The menu displays the score that applies when none was selected.
        self.data["min_score"] = f"{self.group.effective_min_score:g}"  # type: ignore[index]
        self.has_large_sample = bool(data.get("more"))
        unticked = set(data.getlist("displayed")) - set(data.getlist("ticked"))
        self.left_open = unticked | set(data.getlist("left_open"))

    def encode_query(self) -> str:
        """Return the query string of a page in this form's state."""
        query = QueryDict(mutable=True)
        for name in (*self.fields, "replacement_term", "more"):
            if value := self.data.get(name):
                query[name] = value
        query.setlist("left_open", sorted(self.left_open))
        return query.urlencode()

    def build_preview(self) -> preview.GroupPreview:
        correction, value = self.cleaned_data["correction"], self.cleaned_data["value"]
        if correction == "replace":
            if not self.common_predicate:
                raise InputError("One value for all needs a group that is about one property.")
            editor = self.context.build_editor(self.common_predicate)
            value = self["replacement"].data.resolve_term(editor)
        return preview.build_preview(self.project, self.group, correction or "suggested", value)
