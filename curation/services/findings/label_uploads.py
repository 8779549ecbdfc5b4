"""Stores a table of earlier labels as verdicts, and takes such an upload back."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from curation.models import Answer, Finding, LabelUpload, Project, Verdict
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import queries, synchronization
from curation.services.runs import scheduling
from curation.services.verdicts import changes, submission
from detectors.errors import InputError
from detectors.learning.label_io.rows import NO_FIX, REMOVE, LabelRow
from detectors.learning.label_io.table import read_table

MAX_NAME_LENGTH = 200


def import_label_table(
    project: Project, user: User, source: Path | bytes, file_name: str = ""
) -> LabelUpload:
    """Store a verdict for each usable row of `source`. What people settled in `project` stays."""
    table = read_table(source, storage.get_project_graph(project))
    if not (table.rows or table.unused):
        raise InputError("The table has no labelled rows.")
    reviewed = project.findings.filter(status__in=Finding.SETTLED).exclude(
        deciding_verdict__source=Verdict.Source.TABLE
    )
    reviewed_keys = set(reviewed.values_list("key", flat=True))
    rows = [row for row in table.rows if row.label.finding_id not in reviewed_keys]
    reason = "People have already settled this finding in the project."
    unused = table.unused | {
        row.line: reason for row in table.rows if row.label.finding_id in reviewed_keys
    }
    with transaction.atomic():
        findings = _get_or_create_findings(project, rows)
        upload = project.label_uploads.create(
            user=user,
            file_name=sanitize_for_database(file_name)[-MAX_NAME_LENGTH:],
            verdict_count=len(rows),
            unused_rows=sanitize_for_database([list(item) for item in sorted(unused.items())]),
        )
        for batch in iter_batches(rows):
            verdicts = [
                _build_verdict(upload, findings[row.label.finding_id], row) for row in batch
            ]
            submission.store_verdicts(project, verdicts)
    if rows and project.run:
        scheduling.start_run(project, user, automatic=True)
    return upload


def undo_upload(upload: LabelUpload, user: User) -> None:
    """Withdraw every verdict of `upload`. The verdicts that they replaced count again."""
    with transaction.atomic():
        # A conditional update, so that two admins who undo at once withdraw the verdicts once.
        uploads = LabelUpload.objects.filter(pk=upload.pk, undone_at=None)
        if not uploads.update(undone_by=user, undone_at=timezone.now()):
            raise InputError("That upload was already taken back.")
        submission.withdraw_verdicts(upload.project, upload.verdicts.all())
    upload.refresh_from_db()
    if upload.project.run:
        scheduling.start_run(upload.project, user, automatic=True)


def _get_or_create_findings(project: Project, rows: list[LabelRow]) -> dict[str, Finding]:
    keys = [row.label.finding_id for row in rows]
    existing_keys = {finding.key for finding in queries.get_findings(project, keys)}
    records = [
        queries.build_manual_record(
            row.label.kind,
            row.label.subject,
            row.label.predicate,
            row.label.object,
            list(row.values),
            "From a table of earlier labels.",
        )
        | {"score": float(row.label.accepted)}
        for row in rows
        if row.label.finding_id not in existing_keys
    ]
    synchronization.insert_findings(project, records)
    return {finding.key: finding for finding in queries.get_findings(project, keys)}


def _build_verdict(upload: LabelUpload, finding: Finding, row: LabelRow) -> Verdict:
    verdict = Verdict(
        project_id=upload.project_id,
        finding=finding,
        user_id=upload.user_id,
        upload=upload,
        rater=sanitize_for_database(row.rater)[:MAX_NAME_LENGTH],
        answer=Answer.ACCEPT if row.label.accepted else Answer.REJECT,
        source=Verdict.Source.TABLE,
        created_at=_parse_time(row.time, upload.created_at),
    )
    if row.label.accepted and row.fix != NO_FIX:
        verdict.removed, verdict.added = changes.resolve_selected_change(
            finding, value=row.picked, replacement=row.label.replacement, remove=row.fix == REMOVE
        )
    return verdict


def _parse_time(text: str, uploaded_at: datetime) -> datetime:
    """Return the time `text`, or `uploaded_at` if that is earlier or `text` is no time.

    Decisions apply in time order, so a future time would override every later decision.
    """
    with suppress(ValueError, OverflowError):
        if time := parse_datetime(text):
            time = time if time.tzinfo else timezone.make_aware(time)
            return min(time.astimezone(UTC), uploaded_at)
    return uploaded_at
