"""The kinds of correction that accepting a group can apply.

To add a kind, write its planning function and list it in `CorrectionName` and `CORRECTIONS`. The
group page and the API offer whatever is listed there.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from curation.models import Finding, Project
from curation.services.bulk import regex_replacement
from curation.services.bulk.selection import FindingSelection
from curation.services.common import storage
from curation.services.verdicts import changes
from detectors.errors import InputError
from detectors.graph.term_validation import validate_replacement

CorrectionName = Literal["suggested", "rewrite", "replace", "remove", "none"]


@dataclass(frozen=True)
class PlannedChange:
    """The change that accepting `finding` makes."""

    finding: Finding
    removed: str | None
    added: str | None

    @property
    def effect(self) -> str:
        if self.added:
            return "replace" if self.removed else "add"
        return "remove" if self.removed else "keep"


@dataclass(frozen=True)
class CorrectionRequest:
    """`findings` are the members of `group`. `value` is the argument of a kind that takes one."""

    project: Project
    group: FindingSelection
    findings: list[Finding]
    value: str


@dataclass(frozen=True)
class Correction:
    """`plan` omits the findings that the correction does not fit, and `unfit_hint` says why.

    `transforms_text` marks a kind that can fail on a value format that the sample lacks.
    """

    label: str
    plan: Callable[[CorrectionRequest], list[PlannedChange]]
    unfit_hint: str = ""
    transforms_text: bool = False


def _plan_acceptances(
    request: CorrectionRequest, replacement: str | None = None, *, remove: bool = False
) -> list[PlannedChange]:
    planned = []
    for finding in request.findings:
        # A removal, for example, does not fit a finding that names several values.
        with suppress(InputError):
            change = changes.resolve_accepted_change(
                finding, replacement=replacement, remove=remove
            )
            planned.append(PlannedChange(finding, *change))
    return planned


def _plan_replacements(request: CorrectionRequest) -> list[PlannedChange]:
    graph = storage.get_project_graph(request.project)
    return _plan_acceptances(request, validate_replacement(request.value, graph))


def _plan_rewrites(request: CorrectionRequest) -> list[PlannedChange]:
    wrong_values = [
        (finding, finding.object)
        for finding in request.findings
        if finding.kind == Finding.Kind.WRONG and finding.object
    ]
    rewritten = regex_replacement.rewrite_literals(
        storage.get_project_graph(request.project),
        {value for _, value in wrong_values},
        request.group.matching,
        request.value,
    )
    return [
        PlannedChange(finding, value, rewritten[value])
        for finding, value in wrong_values
        if value in rewritten
    ]


CORRECTIONS: dict[CorrectionName, Correction] = {
    "suggested": Correction("Use the suggested corrections", _plan_acceptances),
    "rewrite": Correction(
        "Rewrite what matches",
        _plan_rewrites,
        "A rewritten value must differ from the old one, and be valid: a date must stay a date.",
        transforms_text=True,
    ),
    "replace": Correction(
        "Use one value for all",
        _plan_replacements,
        "Each finding must name one wrong or missing value, which differs from the new one.",
    ),
    "remove": Correction(
        "Remove the values",
        lambda request: _plan_acceptances(request, remove=True),
        "Each finding must name one wrong value.",
    ),
    "none": Correction(
        "Change nothing yet",
        lambda request: [PlannedChange(finding, None, None) for finding in request.findings],
    ),
}
