"""The audit log of a project: who decided what, and when."""

import heapq
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from curation.models import (
    Answer,
    Finding,
    GroupDecision,
    LabelUpload,
    Project,
    ProjectRule,
    RuleDecision,
    Verdict,
)

PAST_TENSE: dict[str, str] = {
    Answer.ACCEPT: "accepted",
    Answer.REJECT: "rejected",
    Answer.UNSURE: "could not tell",
    Answer.UNDO: "took back their answer on",
}


@dataclass(frozen=True)
class Event:
    """One entry of the log. `removed` and `added` are the values that a verdict changes."""

    created_at: datetime
    username: str
    description: str
    finding: Finding | None = None
    removed: str | None = None
    added: str | None = None
    rule: ProjectRule | None = None
    upload: LabelUpload | None = None


def list_events(project: Project, limit: int = 50, offset: int = 0) -> list[Event]:
    """Return verdicts, group decisions, label uploads and decisions on rules, newest first."""
    end = offset + limit
    verdicts = project.verdicts.filter_individual().select_related("user", "finding")
    groups = project.group_decisions.select_related("user")
    rule_decisions = RuleDecision.objects.filter(rule__project=project)
    uploads = project.label_uploads.select_related("user", "undone_by").defer("unused_rows")
    events = heapq.merge(
        map(_build_verdict_event, verdicts.order_by("-pk")[:end]),
        map(_build_group_event, groups.order_by("-pk")[:end]),
        map(_build_rule_event, rule_decisions.select_related("user", "rule").order_by("-pk")[:end]),
        sorted(
            (event for upload in uploads for event in _build_upload_events(upload)),
            key=lambda event: event.created_at,
            reverse=True,
        ),
        key=lambda event: event.created_at,
        reverse=True,
    )
    return list(islice(events, offset, end))


def _build_verdict_event(verdict: Verdict) -> Event:
    description = "reported" if verdict.is_report else PAST_TENSE[verdict.answer]
    if verdict.source == Verdict.Source.RULING and verdict.answer in (Answer.ACCEPT, Answer.REJECT):
        description = f"ruled and {PAST_TENSE[verdict.answer]}"
    username = verdict.user.username
    return Event(verdict.created_at, username, description, verdict.finding, *verdict.change)


def _build_group_event(group: GroupDecision) -> Event:
    action = "took back the decision on" if group.undoes_id else PAST_TENSE[group.answer]
    description = f"{action} a group of {group.size:,}: {group.title}"
    return Event(group.created_at, group.user.username, description)


def _build_rule_event(decision: RuleDecision) -> Event:
    description = f"{decision.get_action_display()} the rule"
    return Event(decision.created_at, decision.user.username, description, rule=decision.rule)


def _build_upload_events(upload: LabelUpload) -> list[Event]:
    table = f"a table of {upload.verdict_count:,} label{'s' * (upload.verdict_count != 1)}"
    events = [Event(upload.created_at, upload.user.username, f"uploaded {table}", upload=upload)]
    if upload.undone_by and upload.undone_at:
        username = upload.undone_by.username
        events.append(Event(upload.undone_at, username, f"took back {table}", upload=upload))
    return events
