"""Build the display form of findings and terms in the language of a request."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from curation.forms.term_fields import EditorContext
from curation.models import Finding, Project
from curation.permissions import get_request_user
from curation.presentation.term_display import DisplayTerm, display_terms
from curation.services.common import storage
from curation.services.verdicts import submission

MAX_VALUES_PER_LINE = 3


@dataclass(frozen=True)
class FindingLine:
    """A finding as one line of a list."""

    finding: Finding
    subject: DisplayTerm
    predicate: DisplayTerm
    value: str
    replacement: DisplayTerm | None


def get_request_languages(request: HttpRequest) -> list[str]:
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    return list(dict.fromkeys(tag.split("-")[0] for tag, _ in accepted))


def get_editor_context(request: HttpRequest, project: Project) -> EditorContext:
    view = storage.get_project_view(project)
    return EditorContext(project.slug, view.snapshot, get_request_languages(request), view.graph)


def get_display_terms(
    request: HttpRequest, project: Project, terms: Iterable[str | None]
) -> dict[str, DisplayTerm]:
    graph = storage.get_project_view(project).graph if project.snapshot else None
    return display_terms(graph, terms, get_request_languages(request))


def build_finding_lines(
    request: HttpRequest, project: Project, findings: Iterable[Finding]
) -> list[FindingLine]:
    finding_list = list(findings)
    terms = (
        term
        for finding in finding_list
        for term in (
            finding.view_subject,
            finding.view_predicate,
            finding.replacement,
            *_get_displayed_values(finding),
        )
    )
    displayed = get_display_terms(request, project, terms)

    def build_line(finding: Finding) -> FindingLine:
        value = "; ".join(displayed[term].text for term in _get_displayed_values(finding))
        value += "…" * (len(finding.values) > MAX_VALUES_PER_LINE)
        replacement = displayed.get(finding.replacement or "")
        return FindingLine(
            finding,
            displayed[finding.view_subject],
            displayed[finding.view_predicate],
            value,
            replacement,
        )

    return [build_line(finding) for finding in finding_list]


def build_lines_with_status(
    request: HttpRequest, project: Project, rows: Iterable[Finding]
) -> list[tuple[FindingLine, str]]:
    """Return the rows of findings/lines.html: each line with the status that the user may see."""
    lines = build_finding_lines(request, project, rows)
    statuses = submission.get_visible_statuses(
        [line.finding for line in lines], get_request_user(request)
    )
    return [(line, statuses[line.finding.pk]) for line in lines]


def _get_displayed_values(finding: Finding) -> list[str]:
    return [finding.object] if finding.object else finding.values[:MAX_VALUES_PER_LINE]
