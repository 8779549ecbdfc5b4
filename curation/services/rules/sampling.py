"""Sample a rule's findings at random, which it needs before verdicts can activate it.

Keys are digests, so the lowest keys of a rule's findings are a random sample of them.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from django.db.models import Count, Q

from curation.models import Project, ProjectRule
from curation.services.rules import statistics
from detectors.learning.rule_induction import activation

if TYPE_CHECKING:
    from detectors.pipeline.results import Results

# More than activation needs, because some are already answered or reserved.
SAMPLE_SIZE = 10


def get_sample_keys(results: Results) -> list[str]:
    """Return the sample of each rule in `results` that has enough findings to need one."""
    return results.sample_by_rule(SAMPLE_SIZE, min_finding_count=activation.MIN_SAMPLED_COUNT + 1)


def iter_due_sample_keys(project: Project) -> Iterator[str]:
    """Yield the samples of the rules that need only accepted samples to become active."""
    if project.run is None:
        return
    sampled_count = Count("findings", filter=Q(findings__is_rule_sample=True))
    candidates = project.rules.filter(
        state=ProjectRule.State.PROPOSED, accepted_count__gt=0
    ).annotate(sampled_finding_count=sampled_count)
    for row in candidates.order_by("-violation_count", "key"):
        if _can_activate_by_sampling(row, activation.MIN_SAMPLED_COUNT - row.sampled_finding_count):
            # Beyond the sample, only the likeliest findings have rows, and they are not random.
            open_at_cutoff = row.findings.exclude(settled_at__lt=project.run.label_cutoff_at)
            sample = open_at_cutoff.filter(is_current=True).order_by("key")[:SAMPLE_SIZE]
            yield from list(sample.values_list("key", flat=True))


def _can_activate_by_sampling(row: ProjectRule, missing_count: int) -> bool:
    """Return whether `missing_count` more accepted samples would activate `row`."""
    accepted_count = row.accepted_count + missing_count
    best_case = replace(
        statistics.get_rule_statistics(row),
        accepted_count=accepted_count,
        sampled_count=activation.MIN_SAMPLED_COUNT,
    )
    is_reachable = (
        missing_count > 0
        and activation.MIN_ACCEPTED_COUNT <= accepted_count < best_case.violation_count
    )
    return is_reachable and activation.derive_rule_state(best_case) == "active"
