"""A rule as it is enforced: with its exemptions, its severity and its provenance."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from detectors.rules.base import TOO_MANY, Exemption, Rule
from detectors.rules.kinds.banned_value import BannedValue
from detectors.rules.kinds.count import Count
from detectors.rules.kinds.required_value import RequiredValue
from detectors.rules.targets import Resource


@dataclass(frozen=True)
class Constraint:
    rule: Rule
    exceptions: tuple[Exemption, ...] = ()
    severity: Literal["violation", "warning"] = "violation"
    decided_by: tuple[str, ...] = ()
    decided_at: datetime | None = None

    def iter_terms(self) -> Iterator[str]:
        for record in (self.rule, *self.exceptions):
            yield from record.iter_terms()


def merge_constraints(constraints: Iterable[Constraint]) -> list[Constraint]:
    """Return the first constraint for each rule, with the sorted exemptions of all."""
    constraints_by_id: dict[str, Constraint] = {}
    for constraint in constraints:
        first = constraints_by_id.setdefault(constraint.rule.id, constraint)
        if constraint.exceptions:
            exceptions = sorted({*first.exceptions, *constraint.exceptions}, key=repr)
            constraints_by_id[constraint.rule.id] = replace(first, exceptions=tuple(exceptions))
    return list(constraints_by_id.values())


def build_single_resource_rule(
    kind: str,
    subject: str,
    predicate: str,
    object: str | None,
    claim: str = "",
    values: Collection[str] = (),
) -> BannedValue | RequiredValue | Count:
    """The narrowest rule that an accepted finding breaks. `values` are those it had then."""
    resource = Resource(subject)
    if object:
        return (RequiredValue if kind == "missing" else BannedValue)(resource, predicate, object)
    if claim == TOO_MANY or kind != "missing":
        return Count(resource, predicate, maximum=max(len(values) - 1, 0))
    return Count(resource, predicate, minimum=len(values) + 1)
