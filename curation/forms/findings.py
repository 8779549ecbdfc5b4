"""The filters of the list of findings, as they appear in its URL."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from curation.models import Finding, Project
from curation.models.findings import MANUAL_DETECTOR_NAME
from curation.services.findings.filters import Change, FindingFilter
from detectors.base import DECISION_THRESHOLD
from detectors.registry import OTHER_SOURCES, list_detectors

ANY_CHOICE = ("", "Any")
# The status "open" lists only likely findings. This one lists all that are open.
ALL_OPEN = "doubtful"
STATUS_CHOICES = [
    ANY_CHOICE,
    (Finding.Status.OPEN, "Open"),
    (ALL_OPEN, "Open, with unlikely ones"),
    *(choice for choice in Finding.Status.choices if choice[0] != Finding.Status.OPEN),
]
# The largest value of a `PositiveIntegerField`.
MAX_NUMBER = 2**31 - 1


def _get_detector_choices() -> list[tuple[str, str]]:
    names = [*(detector.name for detector in list_detectors()), *OTHER_SOURCES]
    return [ANY_CHOICE, *((name, name.capitalize()) for name in [*names, MANUAL_DETECTOR_NAME])]


def _build_number_field() -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=1, max_value=MAX_NUMBER, widget=forms.HiddenInput
    )


class FindingFilterForm(forms.Form):
    """Fields are named as in `FindingFilter`, except `q`. Links from counts set the hidden ones."""

    q = forms.CharField(
        label="Search",
        required=False,
        widget=forms.SearchInput({"placeholder": "Name, property or value"}),
    )
    status = forms.ChoiceField(required=False, choices=STATUS_CHOICES)
    kind = forms.ChoiceField(required=False, choices=[ANY_CHOICE, *Finding.Kind.choices])
    detector = forms.ChoiceField(label="Found by", required=False, choices=_get_detector_choices)
    change = forms.ChoiceField(
        label="Change", required=False, choices=[ANY_CHOICE, *Change.choices]
    )
    predicate = forms.CharField(required=False, widget=forms.HiddenInput)
    object = forms.CharField(required=False, widget=forms.HiddenInput)
    rule = forms.CharField(required=False, widget=forms.HiddenInput)
    snapshot = _build_number_field()
    settled_in_run = _build_number_field()
    found_in_latest_run = forms.BooleanField(required=False, widget=forms.HiddenInput)
    individually_reviewed = forms.BooleanField(required=False, widget=forms.HiddenInput)
    pending = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, project: Project, query: QueryDict) -> None:
        super().__init__(query if set(query) - {"page"} else {"status": Finding.Status.OPEN})
        if not (project.snapshot and project.snapshot.changes):
            self.fields["change"].widget = forms.HiddenInput()

    def build_filter(self, user: User) -> FindingFilter:
        """Return the filter of a valid form, for the reader `user`."""
        values: dict[str, Any] = dict(self.cleaned_data)
        if values["status"] == Finding.Status.OPEN:
            values["min_score"] = DECISION_THRESHOLD
        elif values["status"] == ALL_OPEN:
            values["status"] = Finding.Status.OPEN
        return FindingFilter(user=user, text=values.pop("q"), **values)
