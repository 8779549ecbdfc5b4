"""The explicit list of rule kinds."""

from detectors.rules.base import Rule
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

KINDS: tuple[type[Rule], ...] = (
    Count,
    Datatype,
    NodeKind,
    ValueClass,
    Range,
    Length,
    Pattern,
    AllowedValues,
    BannedValue,
    RequiredValue,
    LessThan,
    Determines,
    Implication,
)
