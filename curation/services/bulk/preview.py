"""Preview what accepting a group would change, and decide the group as it was previewed."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from django.contrib.auth.models import User

from curation.models import GroupDecision, Project
from curation.services.bulk import decisions, selection
from curation.services.bulk.corrections import (
    CORRECTIONS,
    Correction,
    CorrectionName,
    CorrectionRequest,
    PlannedChange,
)
from curation.services.bulk.selection import FindingSelection
from detectors.errors import InputError
from detectors.graph.terms import get_lexical_form

SAMPLE_SIZE = 10
# As many as a curator would read. A group up to this size is displayed in full.
LARGE_SAMPLE_SIZE = 30
MAX_ATYPICAL_COUNT = 5
# A finding that scores this far below its group's mean may need another answer.
MIN_ATYPICAL_SCORE_GAP = 0.1


@dataclass(frozen=True)
class GroupPreview:
    """`changes` are in random order. `unfit_count` members stay open under this correction."""

    title: str
    correction: Correction
    changes: list[PlannedChange]
    unfit_count: int

    @property
    def digest(self) -> str:
        rows = [(change.finding.key, change.removed, change.added) for change in self.changes]
        return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]

    @property
    def effects(self) -> dict[str, int]:
        return dict(Counter(change.effect for change in self.changes).most_common())

    @property
    def mean_score(self) -> float:
        return fmean(change.finding.score for change in self.changes) if self.changes else 0

    def get_sample(self, size: int = SAMPLE_SIZE) -> list[PlannedChange]:
        """Return `size` random changes: the best-scored would overstate the group's precision."""
        return self.changes if len(self.changes) <= LARGE_SAMPLE_SIZE else self.changes[:size]

    def find_atypical(self, size: int = SAMPLE_SIZE) -> list[PlannedChange]:
        """Return what a sample of `size` lacks: other effects, the lowest score, other variants."""
        sample = self.get_sample(size)
        unsampled = self.changes[len(sample) :]
        sampled_effects = {change.effect for change in sample}
        by_effect = {change.effect: change for change in unsampled}
        atypical = [change for effect, change in by_effect.items() if effect not in sampled_effects]
        lowest = min(unsampled, key=lambda change: change.finding.score, default=None)
        threshold = self.mean_score - MIN_ATYPICAL_SCORE_GAP
        if lowest and lowest not in atypical and lowest.finding.score < threshold:
            atypical.append(lowest)
        keys = [self._get_variant_key(change) for change in unsampled]
        by_key = dict(zip(keys, unsampled, strict=True))
        covered_keys = {self._get_variant_key(change) for change in (*sample, *atypical)}
        atypical += [
            by_key[key] for key, _ in Counter(keys).most_common() if key not in covered_keys
        ]
        return atypical[:MAX_ATYPICAL_COUNT]

    def _get_variant_key(self, change: PlannedChange) -> str:
        """Return the format of the value under a text transformation, else the cluster."""
        if self.correction.transforms_text and change.removed:
            return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", get_lexical_form(change.removed)))
        return change.finding.cluster


def build_preview(
    project: Project,
    group: FindingSelection,
    correction: CorrectionName = "suggested",
    value: str = "",
) -> GroupPreview:
    """Plan `correction` for `group`. `value` is the term to `replace` with, or a rewrite's text."""
    title = selection.get_selection_title(project, group)
    findings = selection.find_selected_findings(project, group)
    changes = CORRECTIONS[correction].plan(CorrectionRequest(project, group, findings, value))
    return GroupPreview(title, CORRECTIONS[correction], changes, len(findings) - len(changes))


def decide_preview(
    project: Project,
    user: User,
    preview: GroupPreview,
    answer: str,
    *,
    seen: str | None = None,
    left_open: Collection[str] = (),
    idempotency_key: str = "",
) -> GroupDecision:
    """Decide `preview` without the keys `left_open`, unless its digest differs from `seen`."""
    # The first request has changed the digest that a repeated one carries.
    if repeated := decisions.find_repeated_decision(project, user, answer, idempotency_key):
        return repeated
    if seen is not None and seen != preview.digest:
        raise InputError(
            "Nothing was decided: the group or its correction changed while you were looking at "
            "it. Check the new preview."
        )
    changes_by_key = {
        change.finding.key: (change.removed, change.added)
        for change in preview.changes
        if change.finding.key not in left_open
    }
    return decisions.decide_findings(
        project,
        user,
        list(changes_by_key),
        answer,
        title=preview.title,
        changes_by_key=changes_by_key,
        idempotency_key=idempotency_key,
    )
