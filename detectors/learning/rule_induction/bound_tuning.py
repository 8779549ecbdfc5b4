"""Move a proposed rule's bounds to where they contradict the fewest verdicts."""

import math
from collections.abc import Sequence
from dataclasses import replace

from detectors.base import WRONG, Label
from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_ids import get_term_ids
from detectors.graph.term_lookup import get_values
from detectors.graph.terms import get_lexical_form
from detectors.learning.rule_induction.hypotheses import find_roundest_number
from detectors.learning.rule_induction.induction import MIN_SUPPORT
from detectors.rules import TOO_FEW, Count, InstancesOf, Length, Range, Rule
from detectors.rules.intervals import parse_scaled_value

# A judged value on the rule's scale, and whether people called it wrong.
Point = tuple[float, bool]


def tune_bounds(graph: Graph, rule: Rule, labels: Sequence[Label]) -> Rule:
    """Return `rule` with the bounds that contradict the fewest `labels`, or `rule` itself."""
    if not isinstance(rule, Range | Length | Count):
        return rule
    labelled = [
        label
        for label in labels
        if label.predicate == rule.predicate
        and (not label.object if isinstance(rule, Count) else label.object and label.kind == WRONG)
    ]
    if len(labelled) < MIN_SUPPORT:
        return rule
    points = list(zip(labelled, _read_values(graph, rule, labelled), strict=True))
    # Most rules stay as they are, which can be told without asking the graph who is targeted.
    if _move_bounds(rule, points) == rule:
        return rule
    targeted = _filter_targeted_subjects(graph, rule, [label.subject for label in labelled])
    return _move_bounds(rule, [point for point in points if point[0].subject in targeted])


def _read_values(
    graph: Graph, rule: Range | Length | Count, labelled: list[Label]
) -> list[float | None]:
    if isinstance(rule, Count):
        values = get_values(graph, ((label.subject, rule.predicate) for label in labelled))
        return [len(values[label.subject, rule.predicate]) for label in labelled]
    texts = [get_lexical_form(label.object or "") for label in labelled]
    if isinstance(rule, Length):
        return [len(text) for text in texts]
    return [parse_scaled_value(text, rule.scale) for text in texts]


def _filter_targeted_subjects(graph: Graph, rule: Rule, subjects: list[str]) -> set[str]:
    ids = get_term_ids(graph, subjects)
    membership_sql = (
        "instances WHERE class" if isinstance(rule.target, InstancesOf) else "triples WHERE p"
    )
    rows = graph.fetch_rows(
        f"SELECT s FROM {membership_sql} = ? AND s IN {format_id_list(ids.values())}",
        [graph.id_of(next(rule.target.iter_terms()))],
    )
    targeted_ids = {s for (s,) in rows}
    return {subject for subject, id_ in ids.items() if id_ in targeted_ids}


def _move_bounds(rule: Range | Length | Count, labelled: list[tuple[Label, float | None]]) -> Rule:
    low = -math.inf if rule.minimum is None else rule.minimum
    high = math.inf if rule.maximum is None else rule.maximum
    comparable = [(label, value) for label, value in labelled if value is not None]
    if isinstance(rule, Count):
        upper = [(value, label.accepted) for label, value in comparable if label.claim != TOO_FEW]
        lower = [(-value, label.accepted) for label, value in comparable if label.claim == TOO_FEW]
    else:
        upper = [(value, label.accepted) for label, value in comparable if value >= low]
        lower = [(-value, label.accepted) for label, value in comparable if value <= high]
    new_low, new_high = -_find_best_maximum(-low, lower), _find_best_maximum(high, upper)
    bounds = [bound if math.isfinite(bound) else None for bound in (new_low, new_high)]
    moved = replace(rule, minimum=bounds[0], maximum=bounds[1])  # type: ignore[arg-type]
    return rule if moved.get_validation_error() else moved


def _find_best_maximum(current: float, points: list[Point]) -> float:
    """Return the best upper bound for `points`: `current`, or a right value rounded upwards."""
    if not math.isfinite(current):
        return current

    def count_contradictions(bound: float) -> int:
        return sum((value > bound) != is_wrong for value, is_wrong in points)

    right_values = sorted({value for value, is_wrong in points if not is_wrong})
    # To come inwards takes as many fine values as wrong ones: a value can be wrong for any reason.
    inwards = [value for value in right_values[MIN_SUPPORT - 1 :] if value < current]
    candidates = [*inwards, *(value for value in right_values if value > current)]
    best = min(
        candidates,
        key=lambda bound: (count_contradictions(bound), abs(bound - current)),
        default=current,
    )
    if count_contradictions(current) - count_contradictions(best) < MIN_SUPPORT:
        return current
    excluded_values = [value for value, _ in points if value > best]
    return find_roundest_number(best, min(excluded_values)) if excluded_values else best
