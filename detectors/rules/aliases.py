"""Restate rules for a graph that has type and hierarchy properties of its own."""

from collections.abc import Mapping
from dataclasses import replace

from detectors.graph.terms import SUBCLASS_OF, TYPE
from detectors.rules.base import Rule
from detectors.rules.conditions import HasClass
from detectors.rules.kinds.value_class import ValueClass
from detectors.rules.targets import AliasedInstancesOf, InstancesOf


def apply_aliases(rule: Rule, aliases: Mapping[str, str]) -> Rule:
    """Return `rule` with a class target that follows `aliases` too.

    `aliases` maps the graph's own properties to `rdf:type` or `rdfs:subClassOf`.
    """
    if not aliases or type(rule.target) is not InstancesOf:
        return rule
    types, hierarchies = (
        (standard, *(alias for alias in aliases if aliases[alias] == standard))
        for standard in (TYPE, SUBCLASS_OF)
    )
    return replace(rule, target=AliasedInstancesOf(rule.target.cls, types, hierarchies))


def restate_proposed_rule(rule: Rule, aliases: Mapping[str, str]) -> Rule | None:
    """Return `rule`, found in a resource view, as a rule about the snapshot, or None.

    Only a target can follow `aliases`, so a rule that tests types elsewhere has no such form.
    """
    parts = (rule, *getattr(rule, "premise", ()))
    has_type_test = any(isinstance(part, ValueClass | HasClass) for part in parts)
    if aliases and (has_type_test or not {TYPE, SUBCLASS_OF}.isdisjoint(rule.iter_terms())):
        return None
    return apply_aliases(rule, aliases)
