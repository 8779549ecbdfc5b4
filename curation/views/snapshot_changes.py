"""Build the badges that count a snapshot's new, fixed, returned and remaining findings."""

from collections.abc import Iterable
from typing import NamedTuple

from curation.models import Project, Snapshot
from curation.services.findings import counts
from curation.services.findings.filters import Change

# The label and the CSS class of each badge.
BADGE_STYLES = {
    Change.NEW: ("new", "info"),
    Change.FIXED: ("fixed", "good"),
    Change.RETURNED: ("came back", "bad"),
    Change.REMAINING: ("still there", "warn"),
}


class ChangeBadge(NamedTuple):
    """`unlisted_count` findings were counted then, and have since been withdrawn or pruned."""

    change: str
    label: str
    tone: str
    finding_count: int
    unlisted_count: int


def build_change_badges(
    project: Project, snapshots: Iterable[Snapshot]
) -> list[tuple[Snapshot, list[ChangeBadge]]]:
    """Pair each of `snapshots` with its badges. One that was never compared has none."""
    snapshots = list(snapshots)
    listed_counts = counts.count_changes(project, snapshots)

    def build_badge(snapshot: Snapshot, change: Change) -> ChangeBadge:
        count = listed_counts[snapshot.number][change]
        unlisted_count = max(snapshot.changes[change] - count, 0)
        return ChangeBadge(change, *BADGE_STYLES[change], count, unlisted_count)

    return [
        (
            snapshot,
            [build_badge(snapshot, c) for c in Change if snapshot.changes.get(c) is not None],
        )
        for snapshot in snapshots
    ]
