"""The forms in which a rater answers a card or reports a fault."""

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from curation.forms.term_fields import EditorContext, TermField, TermInput, TermWidget
from curation.models import Answer, Finding, Project
from curation.presentation.property_options import list_property_options
from curation.presentation.view_facts import locate_source
from curation.services.common import storage
from curation.services.findings import queries
from curation.services.verdicts import submission
from detectors.errors import InputError
from detectors.graph.term_validation import validate_replacement
from detectors.graph.terms import get_lexical_form

# The value of `change` that removes a wrong value and adds nothing.
REMOVE_CHOICE = "remove"


class AnswerForm(forms.Form):
    """A card's form. A button sends `answer`, or `change` to accept with that correction.

    `value` is the wrong one of several values, and `suggestion` the replacement that was displayed.
    """

    answer = forms.ChoiceField(
        choices=[choice for choice in Answer.choices if choice[0] != Answer.UNDO], required=False
    )
    change = forms.CharField(required=False, strip=False)
    value = forms.CharField(required=False, strip=False)
    suggestion = forms.CharField(required=False, strip=False, empty_value=None)
    comment = forms.CharField(required=False)
    key = forms.CharField(required=False, max_length=64)

    def __init__(self, context: EditorContext, finding: Finding, data: QueryDict | None) -> None:
        super().__init__(data, auto_id="%s")
        self.context, self.finding = context, finding
        # A path has the values of one kind of node, where its last property has those of all.
        is_view_property = (
            finding.path and context.view_graph and context.view_graph.id_of(finding.path)
        )
        self.predicate = finding.view_predicate if is_view_property else finding.predicate
        query = {"predicate": self.predicate, "current": self._get_wrong_value()}
        self.fields["text"] = TermField(required=False, widget=TermWidget(context, query))

    def submit(self, user: User, *, overrule: bool = False) -> None:
        """Store the answer as the verdict of `user`, or raise InputError."""
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise InputError(f"The answer's field “{name}” is invalid: {errors[0]}")
        data = self.cleaned_data
        answer = data["answer"] or (Answer.ACCEPT if data["change"] else "")
        is_accept = answer == Answer.ACCEPT
        change = data["change"] if is_accept else ""
        if is_accept and not change and not data["text"].is_empty:
            editor = self.context.build_editor(self.predicate, self._get_wrong_value())
            change = data["text"].resolve_term(editor)
        if is_accept and not change and "suggestion" in self.data:
            # A run may have changed the suggestion since the card was loaded. It is not saved.
            suggestion = data["suggestion"]
            self.finding.replacement = suggestion and validate_replacement(
                suggestion, self.context.graph
            )
        submission.submit_verdict(
            self.finding,
            user,
            answer,
            value=data["value"] if is_accept and data["value"] else None,
            replacement=None if change in ("", REMOVE_CHOICE) else change,
            remove=change == REMOVE_CHOICE,
            comment=data["comment"],
            overrule=overrule,
            idempotency_key=data["key"],
        )

    def _get_wrong_value(self) -> str | None:
        return self.finding.object if self.finding.kind == Finding.Kind.WRONG else None


class ReportForm(forms.Form):
    """Reports the `value` of `subject` for `predicate` as wrong or, without one, as missing."""

    comment = forms.CharField(
        required=False,
        max_length=submission.MAX_COMMENT_LENGTH,
        widget=forms.Textarea({"rows": 3}),
    )
    key = forms.CharField(required=False, max_length=64)

    def __init__(
        self,
        context: EditorContext,
        subject: str,
        predicate: str,
        value: str,
        data: QueryDict | None,
    ) -> None:
        super().__init__(data, use_required_attribute=False)
        self.context, self.subject, self.predicate, self.value = context, subject, predicate, value
        linked_fields = {}
        if not predicate:
            widget = TermWidget(context, {"subject": subject}, url_name="property-options")
            self.fields["property"] = TermField(label="What is missing", widget=widget)
            linked_fields = {"predicate": "property_term"}
        self.fields["text"] = TermField(
            label="The right value, if you know it",
            required=False,
            widget=TermWidget(context, {"predicate": predicate, "current": value}, linked_fields),
        )

    def submit(self, project: Project, user: User) -> Finding | None:
        """Store the report of `user`. If it is refused, add the error and return None."""
        if not self.is_valid():
            return None
        data, field_name = self.cleaned_data, "property"
        try:
            predicate = self.predicate or self._resolve_property(data["property"])
            field_name = "text"
            editor = self.context.build_editor(predicate, self.value or None)
            term = None if data["text"].is_empty else data["text"].resolve_term(editor)
            view = storage.get_project_view(project)
            subject, predicate, is_complete = locate_source(
                view, self.subject, predicate, self.value
            )
            comment = data["comment"]
            if term and not is_complete:
                # No fix creates a node, so the value is kept for whoever adds it at the source.
                comment, term = f"The value should be {get_lexical_form(term)}. {comment}", None
            return queries.report_finding(
                project,
                user,
                subject,
                predicate,
                self.value or term,
                kind=Finding.Kind.WRONG if self.value else Finding.Kind.MISSING,
                replacement=term if self.value else None,
                comment=comment,
                idempotency_key=data["key"],
            )
        except InputError as error:
            self.add_error(field_name, str(error))
            return None

    def _resolve_property(self, typed: TermInput) -> str:
        if typed.terms:
            return typed.terms[0]
        context = self.context
        return list_property_options(
            context.view_graph or context.graph, self.subject, typed.text, context.languages
        ).require_default()
