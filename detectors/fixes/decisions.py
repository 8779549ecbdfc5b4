"""Decisions, which are accepted findings with their fixes, and their order in time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from detectors.fixes.edits import Triple


class Fix(NamedTuple):
    """A triple to remove, one to add, or a replacement of one by the other."""

    removed: Triple | None
    added: Triple | None


class Claim(NamedTuple):
    """What a finding asserts: that `object` is missing, or else that it is wrong.

    Without an `object`, the property has too few or too many values, given the `values` it had.
    """

    is_missing: bool
    subject: str
    predicate: str
    object: str | None
    values: tuple[str, ...] = ()

    def build_triple(self, value: str | None) -> Triple | None:
        return Triple(self.subject, self.predicate, value) if value else None

    def build_fixes(self, removed: str | None, added: str | None) -> tuple[Fix, ...]:
        """Return the fix that replaces the value `removed` by `added`, or none without either."""
        fix = Fix(self.build_triple(removed), self.build_triple(added))
        return (fix,) if removed or added else ()


@dataclass(frozen=True)
class Decision:
    """An accepted `claim` and the `fixes` that people chose for it, which may be many or none."""

    finding_id: str
    claim: Claim
    fixes: tuple[Fix, ...] = ()
    decided_by: str = ""
    decided_at: datetime | None = None

    def iter_assertions(self) -> Iterator[tuple[Triple, bool]]:
        """Yield each triple that this decides on, and whether it belongs in the graph."""
        yield from ((fix.removed, False) for fix in self.fixes if fix.removed)
        yield from ((fix.added, True) for fix in self.fixes if fix.added)
        if not self.fixes and (triple := self.claim.build_triple(self.claim.object)):
            yield triple, self.claim.is_missing


def deduplicate_decisions(decisions: Iterable[Decision]) -> list[Decision]:
    """Return one of the time-ordered `decisions` for each finding.

    Several raters may make the same decision. A repetition only confirms the first, unless another
    decision has reversed that in between: then the repetition is the latest assertion.
    """
    decisions_by_finding: dict[str, Decision] = {}
    latest_assertions: dict[Triple, bool] = {}
    for decision in decisions:
        assertions = list(decision.iter_assertions())
        if decision.finding_id in decisions_by_finding:
            # Only the claim's own triple counts. Its replacement may have been corrected since.
            if all(
                latest_assertions[triple] == is_asserted for triple, is_asserted in assertions[:1]
            ):
                continue
            del decisions_by_finding[decision.finding_id]
        decisions_by_finding[decision.finding_id] = decision
        latest_assertions.update(assertions)
    return list(decisions_by_finding.values())


def find_reversed_findings(decisions: Sequence[Decision]) -> set[str]:
    """Return the findings whose claim a later one of the time-ordered `decisions` contradicts.

    They stay accepted, because their fix is part of the history, but are no longer errors.
    """
    latest = dict(item for decision in decisions for item in decision.iter_assertions())
    return {
        decision.finding_id
        for decision in decisions
        if (triple := decision.claim.build_triple(decision.claim.object))
        and latest.get(triple) == (not decision.claim.is_missing)
    }
