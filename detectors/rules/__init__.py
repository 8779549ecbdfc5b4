"""Rules: statements that the data should satisfy, each with a sentence, a shape and a query."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from detectors.rules.base import TOO_FEW, TOO_MANY, Exemption, Rule
from detectors.rules.conditions import Condition, HasClass, HasValue, InInterval
from detectors.rules.constraints import Constraint, build_single_resource_rule
from detectors.rules.deserialization import from_json
from detectors.rules.kinds import KINDS
from detectors.rules.kinds.allowed_values import AllowedValues
from detectors.rules.kinds.banned_value import BannedValue
from detectors.rules.kinds.count import Count
from detectors.rules.kinds.datatype import Datatype
from detectors.rules.kinds.determines import Determines
from detectors.rules.kinds.implication import Implication
from detectors.rules.kinds.length import Length
from detectors.rules.kinds.less_than import LessThan
from detectors.rules.kinds.node_kind import NodeKind
from detectors.rules.kinds.pattern import Pattern
from detectors.rules.kinds.range import Range
from detectors.rules.kinds.required_value import RequiredValue
from detectors.rules.kinds.value_class import ValueClass
from detectors.rules.targets import (
    AliasedInstancesOf,
    InstancesOf,
    Resource,
    SubjectsOf,
    Target,
    get_group_target,
)

if TYPE_CHECKING:
    from detectors.rules.evaluation import RuleEvaluation, find_violations, preview_rule

__all__ = [
    "KINDS",
    "TOO_FEW",
    "TOO_MANY",
    "AliasedInstancesOf",
    "AllowedValues",
    "BannedValue",
    "Condition",
    "Constraint",
    "Count",
    "Datatype",
    "Determines",
    "Exemption",
    "HasClass",
    "HasValue",
    "Implication",
    "InInterval",
    "InstancesOf",
    "Length",
    "LessThan",
    "NodeKind",
    "Pattern",
    "Range",
    "RequiredValue",
    "Resource",
    "Rule",
    "RuleEvaluation",
    "SubjectsOf",
    "Target",
    "ValueClass",
    "build_single_resource_rule",
    "find_violations",
    "from_json",
    "get_group_target",
    "preview_rule",
]

_LAZY_EXPORTS = {
    "RuleEvaluation": "evaluation",
    "preview_rule": "evaluation",
    "find_violations": "evaluation",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: stating a rule needs neither Arrow nor DuckDB.
    if name not in _LAZY_EXPORTS:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_LAZY_EXPORTS[name]}"), name)
