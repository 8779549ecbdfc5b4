"""The change that an accepting verdict makes: a value to remove, one to add, or both."""

from curation.models import Finding
from detectors.errors import InputError
from detectors.graph import term_validation

ValueChange = tuple[str | None, str | None]


def resolve_accepted_change(
    finding: Finding, *, value: str | None = None, replacement: str | None, remove: bool
) -> ValueChange:
    """Return the change that the user selected, or else the one that `finding` suggests."""
    if value or replacement or remove:
        return resolve_selected_change(finding, value=value, replacement=replacement, remove=remove)
    return get_suggested_change(finding)


def get_suggested_change(finding: Finding) -> ValueChange:
    """Return the change that accepting `finding` makes without a further choice."""
    return (
        resolve_selected_change(finding, replacement=None)
        if _filter_valid(finding.replacement) is None
        else _get_replacement_change(finding)
    )


def resolve_selected_change(
    finding: Finding, *, value: str | None = None, replacement: str | None, remove: bool = False
) -> ValueChange:
    """Return the change for `value`, `replacement` and `remove`, ignoring any suggestion.

    By default a wrong link is removed. A wrong literal may be true but badly written ("12.0 oz."),
    and so may a malformed IRI: those stay until a user selects a change.
    """
    if finding.kind == Finding.Kind.MISSING:
        if remove or value:
            raise InputError("This finding is about something missing, so nothing can be removed.")
        return None, replacement or _filter_valid(finding.object)
    if value and value not in (finding.values or [finding.object]):
        raise InputError(f"{value:.80} is not one of this finding's values.")
    wrong_value = finding.object or value or _get_single_value(finding.values)
    if wrong_value is None and (remove or replacement):
        raise InputError("Say which of the values is the wrong one.")
    if replacement:
        if replacement == wrong_value:
            raise InputError("The replacement is the same as the value it replaces.")
        return wrong_value, replacement
    is_picked = value is not None and finding.object is None
    if wrong_value and (remove or is_picked or term_validation.is_well_formed_link(wrong_value)):
        return wrong_value, None
    return None, None


def _get_replacement_change(finding: Finding) -> ValueChange:
    if finding.kind == Finding.Kind.MISSING:
        return None, _filter_valid(finding.object) or finding.replacement
    wrong_value = finding.object or _get_single_value(finding.values)
    return (wrong_value, finding.replacement) if wrong_value else (None, None)


def _filter_valid(term: str | None) -> str | None:
    """Return `term` if a fix may add it. A stored run can suggest one that it may not."""
    return term if term and term_validation.is_valid_replacement(term) else None


def _get_single_value(values: list[str]) -> str | None:
    return values[0] if len(values) == 1 else None
