"""The single-resource constraints that follow from the decisions of a cleaned graph."""

from collections.abc import Iterator
from dataclasses import dataclass

from detectors.fixes.decisions import Claim, Decision
from detectors.fixes.edits import Triple
from detectors.fixes.replay import CleanedGraph
from detectors.rules import (
    BannedValue,
    Constraint,
    Count,
    RequiredValue,
    build_single_resource_rule,
)

type ResourceRule = BannedValue | RequiredValue | Count


@dataclass(frozen=True)
class ResourceConstraint:
    """A `rule` from `decision`. The cleaned graph violates it if and only if `awaits_fix`."""

    decision: Decision
    rule: ResourceRule
    awaits_fix: bool

    @property
    def subject(self) -> str:
        return self.decision.claim.subject

    @property
    def restates_claim(self) -> bool:
        """Whether a violation of the rule is the decided finding, and not another one."""
        value = None if isinstance(self.rule, Count) else self.rule.value
        return value == self.decision.claim.object

    def to_constraint(self) -> Constraint:
        decision = self.decision
        return Constraint(
            self.rule, decided_by=(decision.decided_by,), decided_at=decision.decided_at
        )


def derive_constraints(cleaned: CleanedGraph) -> list[ResourceConstraint]:
    """Return a constraint for each decision in `cleaned` that no later decision contradicts.

    A decision whose fix does not apply to the source, or whose resource is gone from it, gives no
    constraint that the cleaned graph would violate.
    """
    constraints = []
    for decision, rule, can_await_fix in [*_iter_value_rules(cleaned), *_iter_count_rules(cleaned)]:
        subject = decision.claim.subject
        is_violated = violates_rule(rule, cleaned.get_values(subject, rule.predicate))
        is_gone = decision.claim.is_missing and subject not in cleaned.resources
        if not is_violated or (can_await_fix and not is_gone):
            constraints.append(ResourceConstraint(decision, rule, is_violated))
    return constraints


def violates_rule(rule: ResourceRule, values: set[str]) -> bool:
    """Return whether a resource that has `values` for the predicate of `rule` violates it."""
    if isinstance(rule, Count):
        has_too_many = rule.maximum is not None and len(values) > rule.maximum
        return has_too_many or len(values) < (rule.minimum or 0)
    return (rule.value in values) == isinstance(rule, BannedValue)


def _iter_value_rules(cleaned: CleanedGraph) -> Iterator[tuple[Decision, ResourceRule, bool]]:
    """Yield a decision, its rule and whether it lacks a fix, for each banned or required triple."""
    banned: dict[Triple, Decision] = {}
    required: dict[Triple, Decision] = {}
    for decision in cleaned.decisions:
        claim = decision.claim
        assertions = [
            (triple, belongs, triple[:2] == (claim.subject, claim.predicate))
            for triple, belongs in decision.iter_assertions()
        ]
        # A correction of a value that was missing inherits the requirement.
        inherited = {
            added: required[removed]
            for removed, added in decision.fixes
            if removed in required and added and added[:2] == removed[:2]
        }
        for triple, belongs, is_claimed_property in assertions:
            (banned if belongs else required).pop(triple, None)
            if is_claimed_property and belongs == claim.is_missing:
                (required if belongs else banned)[triple] = decision
        required |= inherited
    for triple, decision in (banned | required).items():
        yield decision, _build_rule(decision.claim, triple.object), not decision.fixes


def _iter_count_rules(cleaned: CleanedGraph) -> Iterator[tuple[Decision, ResourceRule, bool]]:
    """Yield the same for each claim about a whole property for which no value was chosen.

    It stops awaiting a fix once a later decision moves the count in the opposite direction.
    """
    later_changes: set[tuple[str, str, bool]] = set()
    for decision in reversed(cleaned.decisions):
        claim = decision.claim
        if claim.object is None and not decision.fixes:
            is_reversed = (claim.subject, claim.predicate, not claim.is_missing) in later_changes
            yield decision, _build_rule(claim, None), not is_reversed
        for removed, added in decision.fixes:
            if not (removed and added) and (triple := removed or added):
                later_changes.add((triple.subject, triple.predicate, triple is added))


def _build_rule(claim: Claim, value: str | None) -> ResourceRule:
    kind = "missing" if claim.is_missing else "wrong"
    return build_single_resource_rule(kind, claim.subject, claim.predicate, value, "", claim.values)
