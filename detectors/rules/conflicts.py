"""Find pairs of rules that no data can satisfy together."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from detectors.graph.terms import get_lexical_form, is_literal, split_literal
from detectors.rules import regexes
from detectors.rules.base import Rule
from detectors.rules.evaluation import count_shared_resources
from detectors.rules.kinds.allowed_values import AllowedValues
from detectors.rules.kinds.banned_value import BannedValue
from detectors.rules.kinds.count import Count
from detectors.rules.kinds.datatype import Datatype
from detectors.rules.kinds.implication import Implication
from detectors.rules.kinds.length import Length
from detectors.rules.kinds.less_than import LessThan
from detectors.rules.kinds.node_kind import LINK, LITERAL, NodeKind
from detectors.rules.kinds.pattern import Pattern
from detectors.rules.kinds.range import Range
from detectors.rules.kinds.required_value import RequiredValue
from detectors.rules.kinds.value_class import ValueClass

if TYPE_CHECKING:
    from detectors.graph.store import Graph


@dataclass(frozen=True)
class RuleConflict:
    first: Rule
    second: Rule
    why: str


def find_conflicts(
    graph: Graph, rules: Iterable[Rule], other_rules: Iterable[Rule]
) -> list[RuleConflict]:
    """Compare each of `rules` with each of `other_rules` whose target overlaps its own."""
    rules_by_predicate = defaultdict(list)
    for other in other_rules:
        rules_by_predicate[other.predicate].append(other)
    count_shared = cache(partial(count_shared_resources, graph))
    conflicts: dict[frozenset[str], RuleConflict] = {}
    for rule in rules:
        reversed_rules = rules_by_predicate[rule.other] if isinstance(rule, LessThan) else []
        for other in (*rules_by_predicate[rule.predicate], *reversed_rules):
            why = other != rule and (
                _explain_conflict(rule, other) or _explain_conflict(other, rule)
            )
            if why and (rule.target == other.target or count_shared(rule.target, other.target)):
                conflicts.setdefault(frozenset([rule.id, other.id]), RuleConflict(rule, other, why))
    return list(conflicts.values())


def _explain_conflict(a: Rule, b: Rule) -> str | None:
    if isinstance(a, LessThan) and isinstance(b, LessThan):
        is_reversed = (a.predicate, a.other) == (b.other, b.predicate)
        return "Each puts the other's property first." if is_reversed and not a.or_equal else None
    if a.predicate != b.predicate:
        return None
    if isinstance(a, RequiredValue | Implication):
        return "One requires a value that the other forbids." if _is_forbidden(b, a.value) else None
    if isinstance(a, Count) and isinstance(b, Count):
        return (
            "One asks for more values than the other allows."
            if _is_minimum_above_maximum(a, b)
            else None
        )
    return "No value can obey both." if _is_mutually_exclusive(a, b) else None


def _is_minimum_above_maximum(a: Count | Range | Length, b: Count | Range | Length) -> bool:
    return (-math.inf if a.minimum is None else a.minimum) > (
        math.inf if b.maximum is None else b.maximum
    )


def _is_mutually_exclusive(a: Rule, b: Rule) -> bool:
    match a, b:
        case Range(), Range():
            return a.scale == b.scale and _is_minimum_above_maximum(a, b)
        case Length(), Length():
            return _is_minimum_above_maximum(a, b)
        case Datatype(), Datatype():
            return not set(a.datatypes) & set(b.datatypes)
        case Pattern(), Pattern():
            return a.regex == b.regex and a.negated != b.negated
        case AllowedValues(), _:
            return all(_is_forbidden(b, value) for value in a.values) and not isinstance(b, Count)
    return {_get_node_kind(a), _get_node_kind(b)} == {LINK, LITERAL}


def _get_node_kind(rule: Rule) -> str | None:
    if isinstance(rule, NodeKind):
        return rule.kind
    if isinstance(rule, Datatype | Range):
        return LITERAL
    return LINK if isinstance(rule, ValueClass) else None


def _is_forbidden(rule: Rule, value: str) -> bool:
    """Return whether `value` violates `rule`, as far as the value alone determines that."""
    if _get_node_kind(rule) == (LINK if is_literal(value) else LITERAL):
        return True
    text = get_lexical_form(value)
    match rule:
        case Count():
            return rule.maximum == 0
        case BannedValue():
            return rule.value == value
        case AllowedValues():
            return value not in rule.values
        case Datatype():
            return split_literal(value).datatype not in rule.datatypes
        case Range():
            return not rule.interval.contains(text)
        case Length():
            is_too_long = rule.maximum is not None and len(text) > rule.maximum
            return is_too_long or len(text) < (rule.minimum or 0)
        case Pattern() if not rule.get_validation_error():
            # Arrow has RE2. Python's own engine backtracks, and may never end on ^(\w+ ?)+$.
            is_match = pc.match_substring_regex(text, regexes.expand_shorthands(rule.regex))
            return bool(is_match.as_py()) == rule.negated
    return False
