"""Get findings as database rows, and report one that no detector found."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from curation.models import Answer, Finding, Project
from curation.models.findings import MANUAL_DETECTOR_NAME
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import index, synchronization
from curation.services.findings.filters import FindingFilter
from curation.services.findings.lists import FindingList
from curation.services.verdicts import submission
from detectors.base import DECISION_THRESHOLD, TOO_FEW, TOO_MANY, compute_finding_id
from detectors.errors import InputError
from detectors.graph import term_validation
from detectors.graph.term_lookup import get_values

# A person has looked, but so far only one.
MANUAL_REPORT_SCORE = 0.9


def get_finding(project: Project, key: str) -> Finding:
    """Return the finding with `key`, or raise `Finding.DoesNotExist`."""
    for finding in get_findings(project, [sanitize_for_database(key)]):
        return finding
    raise Finding.DoesNotExist("There is no such finding.")


def get_findings(project: Project, keys: Iterable[str]) -> list[Finding]:
    """Return the findings with `keys`, in that order and with a row each. Skip unknown keys."""
    keys = list(dict.fromkeys(keys))
    findings = _get_stored_findings(project, keys)
    if unstored_keys := [key for key in keys if key not in findings]:
        materialize_findings(project, unstored_keys)
        findings |= _get_stored_findings(project, unstored_keys)
    return [findings[key] for key in keys if key in findings]


def materialize_findings(project: Project, keys: list[str]) -> None:
    """Insert a row for each finding of the latest run that is in `keys` and has none."""
    unstored_keys = set(keys)
    for batch in iter_batches(keys):
        unstored_keys -= set(project.findings.filter(key__in=batch).values_list("key", flat=True))
    if unstored_keys and project.run:
        records = index.read_records(project, unstored_keys)
        synchronization.insert_findings(project, records, project.run)


def _get_stored_findings(project: Project, keys: list[str]) -> dict[str, Finding]:
    return {
        finding.key: finding
        for batch in iter_batches(keys)
        for finding in project.findings.filter(key__in=batch)
    }


def list_subject_findings(project: Project, subject: str) -> FindingList:
    """Return the findings about `subject` that are likely or answered."""
    condition = f"score >= {DECISION_THRESHOLD} OR is_answered"
    return FindingList(project, FindingFilter(subject=subject), condition)


def report_finding(
    project: Project,
    user: User,
    subject: str,
    predicate: str,
    object: str | None = None,
    *,
    kind: str = Finding.Kind.WRONG,
    replacement: str | None = None,
    remove: bool = False,
    comment: str = "",
    idempotency_key: str = "",
) -> Finding:
    """Store a finding that `user` reports, with their accepting verdict."""
    if kind not in Finding.Kind.values:
        raise InputError("A finding is either 'wrong' or 'missing'.")
    graph = storage.get_project_graph(project)
    if graph.id_of(subject) is None or subject.startswith('"'):
        raise InputError(f"The graph has no resource {subject[:200]}.")
    if graph.id_of(predicate) is None or not predicate.startswith("<"):
        predicate = term_validation.normalize_iri(predicate)
    values = get_values(graph, [(subject, predicate)])[subject, predicate]
    # Before the finding is stored, so that a refused report leaves none behind.
    replacement = term_validation.validate_replacement(replacement, graph) if replacement else None
    if kind == Finding.Kind.MISSING:
        object = term_validation.validate_replacement(object, graph) if object else None
        if object in values:
            raise InputError("The graph already has that value.")
    elif not values or (object and object not in values):
        raise InputError("The graph does not have that value.")
    record = build_manual_record(
        kind, subject, predicate, object, values, "A person reported this."
    )
    if not get_findings(project, [record["id"]]):
        synchronization.insert_findings(project, [record])
    finding = get_finding(project, record["id"])
    submission.submit_verdict(
        finding,
        user,
        Answer.ACCEPT,
        replacement=replacement,
        remove=remove,
        comment=comment,
        idempotency_key=idempotency_key,
        is_report=True,
    )
    return finding


def build_manual_record(
    kind: str, subject: str, predicate: str, object: str | None, values: list[str], message: str
) -> synchronization.Record:
    """Return a reported finding in the format of a run's results."""
    claim = "" if object else TOO_FEW if kind == Finding.Kind.MISSING else TOO_MANY
    values = [] if object else sorted(values)
    return {
        "id": compute_finding_id(kind, subject, predicate, object, claim, values),
        "kind": kind,
        "subject": subject,
        "predicate": predicate,
        "object": object,
        "claim": claim,
        "values": values,
        "score": MANUAL_REPORT_SCORE,
        "detectors": [MANUAL_DETECTOR_NAME],
        "message": message,
    }
