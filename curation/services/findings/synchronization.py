"""Copy the findings that the review queue may ask from a run's results into the database."""

import json
from datetime import timedelta
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from curation.models import Comment, Finding, Project, Reservation, Run, Verdict
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.findings import owners
from curation.services.rules import lifecycle, sampling
from detectors.base import DECISION_THRESHOLD
from detectors.fixes.diff import find_present_errors
from detectors.graph.store import Graph

if TYPE_CHECKING:
    from detectors.pipeline.results import Results

# A row of a run's results.
Record = dict[str, Any]

# More than raters answer between two runs. Any other finding gets a row when it is opened.
MAX_MATERIALIZED_COUNT = 5000
CLAIM_FIELDS = ("kind", "subject", "predicate", "object", "values")
# Until then, a card may still be answered from a tab that was left open.
RESERVATION_RETENTION = timedelta(days=7)


def synchronize_findings(project: Project, graph: Graph, results: Results) -> None:
    """Insert, update and retract the rows of `project` to match the `results` of a new run."""
    lifecycle.synchronize_proposed_rules(project, graph, results)
    strategy = results.load_query_strategy()
    settled = project.findings.filter(status__in=Finding.SETTLED)
    settled_keys = set(settled.values_list("key", flat=True))
    top_records = results.iter_rows(
        DECISION_THRESHOLD, limit=MAX_MATERIALIZED_COUNT + len(settled_keys), columns=["id"]
    )
    keys = {
        *(record["id"] for record in top_records),
        *strategy.finding_ids,
        *sampling.get_sample_keys(results),
        *project.findings.filter(_build_referenced_filter()).values_list("key", flat=True),
    }
    # A settled finding stays as its raters saw it.
    _synchronize_unsettled(project, graph, list(results.iter_rows(ids=keys - settled_keys)))
    settled_records = results.iter_rows(ids=settled_keys, columns=["id", "rule_id"])
    rule_keys = {record["id"]: record["rule_id"] for record in settled_records}
    lifecycle.link_settled_findings(project, rule_keys)
    _set_flag(settled, "is_current", set(rule_keys))
    _set_flag(project.findings.all(), "is_audit_sample", set(strategy.audit_sample_ids))


def _synchronize_unsettled(project: Project, graph: Graph, records: list[Record]) -> None:
    unsettled = project.findings.exclude(status__in=Finding.SETTLED)
    stored = {finding.key: finding for finding in unsettled.defer("values")}
    insert_findings(project, [record for record in records if record["id"] not in stored])
    _update_findings(
        project,
        [(stored.pop(record["id"]), record) for record in records if record["id"] in stored],
    )
    # An answered or reported finding that the run lacks stays while its fact is unchanged.
    answered = list(unsettled.filter(verdict_count__gt=0).values("key", *CLAIM_FIELDS))
    unchanged_keys = find_present_errors(graph, answered)
    stale_pks = sorted(finding.pk for key, finding in stored.items() if key not in unchanged_keys)
    for batch in iter_batches(stale_pks):
        _retract_findings(batch)


def _set_flag(findings: QuerySet[Finding], field_name: str, keys: set[str]) -> None:
    """Set the boolean `field_name` on exactly those `findings` whose key is in `keys`."""
    flagged_keys = set(findings.filter(**{field_name: True}).values_list("key", flat=True))
    for value, changed_keys in ((True, keys - flagged_keys), (False, flagged_keys - keys)):
        for batch in iter_batches(changed_keys):
            findings.filter(key__in=batch).update(**{field_name: value})


def insert_findings(project: Project, records: list[Record], source_run: Run | None = None) -> None:
    """Insert a row for each of `records`. A row that exists already is left unchanged."""
    for batch in iter_batches(build_findings(project, records)):
        for finding in batch:
            finding.source_run = source_run
        Finding.objects.bulk_create(batch, ignore_conflicts=True)


def build_findings(project: Project, records: list[Record]) -> list[Finding]:
    """Return an unsaved finding for each of `records`."""
    rule_pks = _get_rule_pks(project) if records else {}
    get_pair = itemgetter("subject", "predicate")
    owner_fields = owners.find_owners(
        project, {get_pair(record) for record in records if "owner" not in record}
    )
    return [
        Finding(
            project=project,
            key=record["id"],
            **{name: record[name] for name in ("kind", "subject", "predicate", "object")},
            claim=record.get("claim") or "",
            values=list(record.get("values") or ()),
            rule_id=rule_pks.get(record.get("rule_id")),
            **_get_reported_fields(record | owner_fields.get(get_pair(record), {})),
        )
        for record in records
    ]


def _get_reported_fields(record: Record) -> dict[str, Any]:
    """Return the fields that a later run may change."""
    return {
        "owner": record.get("owner"),
        "path": record.get("path"),
        "score": record["score"],
        "replacement": record.get("replacement"),
        "detectors": list(record["detectors"]),
        "message": sanitize_for_database(record["message"]),
        "message_data": sanitize_for_database(record.get("message_data") or ""),
        "reasons": _parse_reasons(record.get("reasons") or "[]"),
        "cluster": sanitize_for_database(record.get("cluster") or ""),
        "is_category": bool(record.get("category")),
    }


def _parse_reasons(text: str) -> Any:
    # Databases reject NaN and Infinity in JSON.
    reasons = json.loads(text, parse_constant=lambda _: None)
    return sanitize_for_database(reasons) if "\\u" in text else reasons


def _update_findings(project: Project, pairs: list[tuple[Finding, Record]]) -> None:
    rule_pks = _get_rule_pks(project)
    score_updates, field_updates = [], []
    # Rows are locked in the order of their primary keys everywhere, which rules out deadlocks.
    for finding, record in sorted(pairs, key=lambda pair: pair[0].pk):
        fields = _get_reported_fields(record) | {"is_current": True}
        # An answered finding keeps the rule that it was asked under.
        if not (finding.verdict_count and finding.rule_id):
            fields["rule_id"] = rule_pks.get(record.get("rule_id"))
        changed = {name: value for name, value in fields.items() if getattr(finding, name) != value}
        if changed.keys() == {"score"}:
            score_updates.append((changed["score"], finding.pk))
        elif changed:
            field_updates.append((finding.pk, changed))
    for scores in iter_batches(score_updates):
        _update_scores(scores)
    for batch in iter_batches(field_updates, 100):
        with transaction.atomic():
            for pk, fields in batch:
                Finding.objects.filter(pk=pk).update(**fields)


def _update_scores(scores: list[tuple[float, int]]) -> None:
    """Store (score, pk) pairs. A rerank changes nearly all, and `bulk_update` takes seconds."""
    with transaction.atomic(), transaction.get_connection().cursor() as cursor:
        cursor.executemany("UPDATE curation_finding SET score = %s WHERE id = %s", scores)


@transaction.atomic
def _retract_findings(pks: list[int]) -> None:
    """Delete the findings with `pks`, or mark them as not current if other rows refer to them."""
    findings = Finding.objects.filter(pk__in=pks)
    # Lock first, so that a concurrent verdict is seen, and not deleted with its finding.
    list(findings.select_for_update().order_by("pk").values("pk"))
    retention_cutoff = timezone.now() - RESERVATION_RETENTION
    Reservation.objects.filter(finding__in=pks, expires_at__lt=retention_cutoff).delete()
    findings.exclude(_build_referenced_filter()).only("pk").delete()
    findings.update(is_current=False)


def _build_referenced_filter() -> Q:
    return (
        Q(pk__in=Verdict.objects.values("finding"))
        | Q(pk__in=Comment.objects.values("finding"))
        | Q(pk__in=Reservation.objects.values("finding"))
    )


def _get_rule_pks(project: Project) -> dict[str | None, int]:
    return dict(project.rules.values_list("key", "pk"))
