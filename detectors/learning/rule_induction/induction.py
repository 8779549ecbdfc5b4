"""Induce the simplest rules that separate the accepted values from the rejected ones.

A rule is induced when its evidence, in bits, exceeds its description length. Evidence comes from
rarity (it flags few values, among them the wrong ones) or from separation (it flags the wrong ones
and not the right ones). Separation can support a rule that most values violate.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from detectors.base import WRONG, Label
from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_ids import get_term_ids
from detectors.graph.term_lookup import get_values
from detectors.learning.rule_induction.examples import (
    Examples,
    Fact,
    collect_examples,
    get_targets_by_group,
)
from detectors.learning.rule_induction.hypotheses import Hypothesis, generate_hypotheses
from detectors.rules import TOO_FEW, Count, Rule, SubjectsOf, Target

# One verdict may be a mistake, so it neither makes a rule nor moves a bound.
MIN_SUPPORT = 2
# Nor does one break a rule, once this many others agree with it.
SUPPORT_PER_MISTAKE = 4
# A rater errs about one time in ten, and a mistaken verdict costs that surprise.
MISTAKE_BITS = math.log2(10)
# Detectors show raters what is rare, so one wrong value being rare proves only so much.
MIN_FLAGGED_FRACTION = 1 / 8
# A positive margin in bits, so that a tie never produces a rule.
MIN_GAIN = 1.0
MAX_RULES_PER_PROPERTY = 4
MAX_TARGET_COUNT = 3


def induce_rules(graph: Graph, labels: Sequence[Label]) -> list[Rule]:
    """Return the rules on values and on counts that `labels` support."""
    value_labels = [label for label in labels if label.kind == WRONG and label.object]
    accepted = Counter(label.predicate for label in value_labels if label.accepted)
    supported_labels = [label for label in value_labels if accepted[label.predicate] >= MIN_SUPPORT]
    rules = [
        rule
        for examples in collect_examples(graph, supported_labels)
        for rule in _cover_examples(examples)
    ]
    return [*rules, *_induce_count_rules(graph, [label for label in labels if not label.object])]


def _cover_examples(examples: Examples) -> Iterator[Rule]:
    """Yield rules by sequential covering: take the best, drop the `examples` it explains."""
    for _ in range(MAX_RULES_PER_PROPERTY):
        if len(examples.bad) < MIN_SUPPORT:
            return
        scored = [
            (score, hypothesis)
            for target, target_examples in _split_by_target(examples)
            for hypothesis in generate_hypotheses(target, target_examples)
            if (score := _score_hypothesis(hypothesis, target_examples))
        ]
        if not scored:
            return
        _, best = max(scored, key=lambda pair: pair[0])
        yield best.rule
        covered = _filter_by_target(best.rule.target, examples, examples.bad)
        explained = {fact for fact in covered if best.is_violation(fact)}
        examples = replace(examples, bad=[fact for fact in examples.bad if fact not in explained])


def _split_by_target(examples: Examples) -> Iterator[tuple[Target, Examples]]:
    """Yield the whole property's `examples`, then those of the groups with most wrong values."""
    facts = [*examples.bad, *examples.good, *examples.sample]
    shared = frozenset.intersection(*(fact.targets for fact in facts))
    yield min(shared, key=repr, default=SubjectsOf(examples.predicate)), examples
    groups = Counter(t for fact in examples.bad for t in sorted(fact.targets - shared, key=repr))
    for target, _ in groups.most_common(MAX_TARGET_COUNT):
        roles = (examples.bad, examples.good, examples.sample)
        yield (
            target,
            Examples(examples.predicate, *(_filter_by_target(target, examples, r) for r in roles)),
        )


def _filter_by_target(target: Target, examples: Examples, facts: list[Fact]) -> list[Fact]:
    is_whole_property = target == SubjectsOf(examples.predicate)
    return [fact for fact in facts if is_whole_property or target in fact.targets]


def _score_hypothesis(hypothesis: Hypothesis, examples: Examples) -> tuple[int, float] | None:
    """Return the net count of explained verdicts and the gain in bits, or None if insignificant."""
    flagged_terms = [fact.term for fact in examples.bad if hypothesis.is_violation(fact)]
    false_positive_count = sum(map(hypothesis.is_violation, examples.good))
    if not _is_supported(len(flagged_terms), false_positive_count):
        return None
    # Verdicts on one value count only once for a rule about other values too.
    true_positive_count, bad_count = (
        len(set(flagged_terms)),
        len({fact.term for fact in examples.bad}),
    )
    good_count = (
        len({fact.term for fact in examples.good if not hypothesis.is_violation(fact)})
        + false_positive_count
    )
    flagged_fraction = sum(map(hypothesis.is_violation, examples.sample)) / (
        len(examples.sample) or 1
    )
    evidence = max(
        _compute_rarity_bits(
            true_positive_count, bad_count, max(flagged_fraction, MIN_FLAGGED_FRACTION)
        )
        - MISTAKE_BITS * false_positive_count,
        _compute_separation_bits(true_positive_count, bad_count, false_positive_count, good_count)
        if true_positive_count >= MIN_SUPPORT
        else 0,
        (len(flagged_terms) - MISTAKE_BITS * false_positive_count) * hypothesis.is_self_evident,
    )
    gain = evidence - hypothesis.cost
    return (len(flagged_terms) - 2 * false_positive_count, gain) if gain >= MIN_GAIN else None


def _compute_rarity_bits(
    true_positive_count: int, bad_count: int, flagged_fraction: float
) -> float:
    """Return the Chernoff bound, in bits, on the true positives of a random flagging."""
    rate = true_positive_count / bad_count
    if rate <= flagged_fraction:
        return 0
    false_negative_bits = (
        (bad_count - true_positive_count) * math.log2((1 - rate) / (1 - flagged_fraction))
        if true_positive_count < bad_count
        else 0
    )
    return true_positive_count * math.log2(rate / flagged_fraction) + false_negative_bits


def _compute_separation_bits(
    true_positive_count: int, bad_count: int, false_positive_count: int, good_count: int
) -> float:
    """Return the significance, in bits, of the confusion matrix (Fisher's exact test)."""
    if true_positive_count * good_count <= false_positive_count * bad_count:
        return 0
    combination_count = math.comb(bad_count, true_positive_count) * math.comb(
        good_count, false_positive_count
    )
    return math.log2(
        math.comb(bad_count + good_count, true_positive_count + false_positive_count)
    ) - math.log2(combination_count)


def _is_supported(accepted_count: int, rejected_count: int) -> bool:
    return accepted_count >= max(MIN_SUPPORT, SUPPORT_PER_MISTAKE * rejected_count)


def _induce_count_rules(graph: Graph, labels: Sequence[Label]) -> Iterator[Rule]:
    """Yield `Count` rules, each for the group in which most such findings were accepted."""
    by_claim = defaultdict(list)
    for label in labels:
        by_claim[label.predicate, label.claim].append(label)
    supported_labels = {
        key: claim_labels
        for key, claim_labels in sorted(by_claim.items())
        if sum(label.accepted for label in claim_labels) > MIN_SUPPORT
    }
    if not supported_labels:
        return
    targets = _get_subject_targets(graph, [label.subject for label in labels])
    values = get_values(graph, ((label.subject, label.predicate) for label in labels))
    for (predicate, claim), claim_labels in supported_labels.items():
        value_counts = [(label, len(values[label.subject, predicate])) for label in claim_labels]
        accepted_counts = Counter(count for label, count in value_counts if label.accepted)
        if claim == TOO_FEW:
            bounds = {"minimum": accepted_counts.most_common(1)[0][0] + 1}
            flagged = [label for label, count in value_counts if count < bounds["minimum"]]
        else:
            bounds = {"maximum": max(min(accepted_counts) - 1, 0)}
            flagged = [label for label, count in value_counts if count > bounds["maximum"]]
        votes = Counter((t, label.accepted) for label in flagged for t in targets[label.subject])
        fitting = [t for t, _ in votes if _is_supported(votes[t, True] - 1, votes[t, False])]
        if fitting:
            yield Count(max(fitting, key=lambda t: votes[t, True]), predicate, **bounds)


def _get_subject_targets(graph: Graph, subjects: list[str]) -> dict[str, list[Target]]:
    """Return the targets that select each of `subjects`, smallest group first."""
    targets = get_targets_by_group(graph)
    order = {group: index for index, group in enumerate(reversed(targets))}
    terms = {id_: term for term, id_ in get_term_ids(graph, subjects).items()}
    rows = graph.fetch_rows(
        f"SELECT s, list(group_id) FROM members WHERE s IN {format_id_list(terms)} GROUP BY s"
    )
    subject_targets = {
        terms[s]: [targets[g] for g in sorted(groups, key=order.__getitem__)] for s, groups in rows
    }
    return defaultdict(list, subject_targets)
