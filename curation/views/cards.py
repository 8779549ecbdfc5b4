"""Build the card that presents a finding to a rater."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.http import HttpRequest, QueryDict
from django.utils import translation

import detectors.catalog  # noqa: F401 (registers the templates)
from curation.forms.answers import AnswerForm
from curation.models import Finding, Project
from curation.presentation.card_context import CardContext, CardFinding, build_card_context
from curation.presentation.resources import DisplayProperty
from curation.presentation.term_display import DisplayTerm
from curation.presentation.view_facts import list_annotations, locate_owner
from curation.services.common import storage
from curation.services.verdicts import changes
from curation.views.display_helpers import get_editor_context
from detectors.fixes.wikibase_statements import has_statements
from detectors.graph.term_validation import is_valid_replacement
from detectors.graph.terms import SAME_AS, get_lexical_form
from detectors.messages import Message

MAX_CHOICES = 40
MAX_REASONS = 3
# Below this score a card is usually an audit sample.
MIN_HIGHLIGHTED_SCORE = 0.2


class CardLabels(NamedTuple):
    question: str
    accept: str
    reject: str
    correct: str


# By kind, and by whether the finding names one value.
CARD_LABELS = {
    ("wrong", True): CardLabels("Is this wrong?", "It’s wrong", "It’s fine", "Correct it"),
    ("wrong", False): CardLabels("Is one of these wrong?", "One is wrong", "All are fine", ""),
    ("missing", True): CardLabels("Should this be added?", "Add it", "Don’t add", "Change it"),
    ("missing", False): CardLabels(
        "Is something missing?", "It’s missing", "It’s fine", "Fill it in"
    ),
}
# For a true value with the wrong datatype, which a rater would not call wrong.
RETYPING_LABELS = CardLabels("Is this stored the wrong way?", "Fix it", "Leave it", "Correct it")
DUPLICATE_LABELS = CardLabels("Are these two the same thing?", "The same", "Different", "")


@dataclass(frozen=True)
class Card:
    """`removed` and `added` are the effect of a plain accept. `suggestions` are other corrections.

    `duplicate_context` describes the second resource of a suggested owl:sameAs link.
    """

    finding: Finding
    form: AnswerForm
    error: str
    context: CardContext
    duplicate_context: CardContext | None
    subject: DisplayTerm
    predicate: DisplayTerm
    object: DisplayTerm | None
    values: list[DisplayTerm]
    removed: DisplayTerm | None
    added: DisplayTerm | None
    suggestions: list[DisplayTerm]
    reasons: list[str]
    annotations: list[DisplayProperty]
    has_statement: bool

    @property
    def labels(self) -> CardLabels:
        if self.duplicate_context:
            return DUPLICATE_LABELS
        if self.keeps_value:
            return RETYPING_LABELS
        return CARD_LABELS[self.finding.kind, self.object is not None]

    @property
    def tone(self) -> str:
        """The CSS class. A low score is displayed neutrally, so that it does not bias the rater."""
        return self.finding.kind if self.finding.score >= MIN_HIGHLIGHTED_SCORE else "neutral"

    @property
    def changes_form(self) -> bool:
        """Whether the fix changes the form, such as text to number, which the text may not show."""
        return bool(self.object and self.added and self.object.form != self.added.form)

    @property
    def keeps_value(self) -> bool:
        """Whether the fix changes only the form."""
        if not (self.object and self.added and self.changes_form):
            return False
        return self.object.text in (self.added.text, get_lexical_form(self.added.term))

    @property
    def value_text(self) -> str:
        """The display text, or the lexical form if the replacement has the same display text."""
        if self.object is None:
            return ""
        has_same_text = self.removed and self.added and self.added.text == self.object.text
        return (
            get_lexical_form(self.object.term)
            if has_same_text and not self.changes_form
            else self.object.text
        )


def build_card(
    request: HttpRequest,
    project: Project,
    finding: Finding,
    data: QueryDict | None = None,
    error: str = "",
) -> Card:
    """Return the card of `finding`. `data` is an answer that was refused with `error`."""
    editor_context = get_editor_context(request, project)
    view, languages = storage.get_project_view(project), editor_context.languages
    graph = view.graph
    # A run of an earlier release may suggest a term that is not valid.
    candidates = [finding.replacement, *(reason.get("replacement") for reason in finding.reasons)]
    replacements = [
        term for term in dict.fromkeys(candidates) if term and is_valid_replacement(term, graph)
    ]
    if finding.replacement not in replacements:
        finding.replacement = None
    removed, added = changes.get_suggested_change(finding)
    values = finding.values[:MAX_CHOICES]
    terms = [*values, *replacements, *filter(None, (removed, added))]
    # A repair explains the suggested change, so `MAX_REASONS` must not cut it off.
    reasons = sorted(finding.reasons, key=lambda reason: reason.get("check") != "repair")
    messages = {finding.message: finding.message} | {
        reason["message"]: _render_reason(reason) for reason in reasons
    }
    subject, predicate = finding.view_subject, finding.view_predicate
    if not finding.owner:
        # A run of an earlier release stored no owners.
        subject, predicate = locate_owner(view, subject, predicate)
    card_finding = CardFinding(subject, predicate, finding.object, " ".join(messages), terms)
    context, duplicate_context = build_card_context(graph, card_finding, languages), None
    if finding.kind == Finding.Kind.MISSING and predicate == SAME_AS and finding.object:
        inverse = replace(card_finding, subject=finding.object, object=finding.subject)
        duplicate_context = build_card_context(graph, inverse, languages)
    displayed = context.displayed
    return Card(
        finding=finding,
        form=AnswerForm(editor_context, finding, data),
        error=error,
        context=context,
        duplicate_context=duplicate_context,
        subject=displayed[subject],
        predicate=displayed[predicate],
        object=displayed.get(finding.object or ""),
        values=[displayed[term] for term in values],
        removed=displayed.get(removed or ""),
        added=displayed.get(added or ""),
        suggestions=[displayed[term] for term in replacements if term != added],
        reasons=list(messages.values())[:MAX_REASONS],
        has_statement=has_statements(editor_context.graph, finding.predicate),
        annotations=list_annotations(
            view, finding.subject, finding.predicate, finding.object, languages
        ),
    )


def _render_reason(reason: dict[str, Any]) -> str:
    """Render the template of `reason`. Return its stored sentence if it has none that is known."""
    with suppress(KeyError):
        if data := reason["message_data"]:
            return Message.from_json(json.dumps(data)).render(translation)
    return str(reason["message"])
