"""Generate the rules that might explain why some of a property's values were accepted as wrong."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from detectors.graph.terms import NUMBER_PATTERN
from detectors.learning.rule_induction.examples import Examples, Fact
from detectors.rules import (
    AllowedValues,
    BannedValue,
    Datatype,
    Length,
    NodeKind,
    Pattern,
    Range,
    Rule,
    Target,
)
from detectors.rules.intervals import MOMENT, NUMBER
from detectors.rules.regexes import escape

# What it costs to state a rule, in bits. The evidence must exceed it, so the simplest one wins.
PLAIN_COST, PATTERN_COST, FITTED_COST = 2.0, 5.0, 6.0
MAX_HYPOTHESES_PER_FAMILY = 8
MAX_ALLOWED_VALUE_COUNT = 12
# Longer values are prose, which has no format.
MAX_CODE_LENGTH = 40

_TOKEN = re.compile(r"[0-9]+|[A-Za-z]+|.", re.DOTALL)
_MAX_AFFIX_TOKEN_COUNT = 4


@dataclass(frozen=True)
class Hypothesis:
    """A candidate rule. `is_violation` evaluates it on one fact, without querying the graph.

    A rule that `is_self_evident` needs no right value as support: the wrong ones determine it.
    """

    rule: Rule
    is_violation: Callable[[Fact], bool]
    cost: float
    is_self_evident: bool = False


def generate_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    for family in (
        _generate_kind_hypotheses,
        _generate_value_hypotheses,
        _generate_substring_hypotheses,
        _generate_format_hypotheses,
        _generate_bound_hypotheses,
    ):
        yield from family(target, examples)


def _generate_kind_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    scope = (target, examples.predicate)
    yield Hypothesis(NodeKind(*scope, "link"), lambda fact: fact.kind == "literal", PLAIN_COST)
    yield Hypothesis(NodeKind(*scope, "literal"), lambda fact: fact.kind != "literal", PLAIN_COST)
    observed_datatypes = {
        fact.datatype for fact in (*examples.sample, *examples.good) if fact.datatype
    }
    suspect_datatypes = {fact.datatype for fact in examples.bad if fact.valid}
    suspect_datatypes -= {fact.datatype for fact in examples.good}
    if observed_datatypes:
        yield _build_datatype_hypothesis(*scope, observed_datatypes, is_self_evident=True)
    if observed_datatypes & suspect_datatypes and observed_datatypes - suspect_datatypes:
        yield _build_datatype_hypothesis(
            *scope, observed_datatypes - suspect_datatypes, is_self_evident=False
        )
    numeric = [re.match(rf"\W?({NUMBER_PATTERN})[^0-9]+$", fact.lex) for fact in examples.bad]
    yield Hypothesis(
        Range(*scope), lambda fact: fact.number is None, PLAIN_COST, is_self_evident=all(numeric)
    )


def _build_datatype_hypothesis(
    target: Target, predicate: str, allowed: set[str], is_self_evident: bool
) -> Hypothesis:
    rule = Datatype(target, predicate, tuple(allowed))
    return Hypothesis(
        rule, lambda f: not (f.valid and f.datatype in allowed), PLAIN_COST, is_self_evident
    )


def _generate_value_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    def build_hypothesis(term: str) -> Hypothesis:
        rule = BannedValue(target, examples.predicate, term)
        return Hypothesis(rule, lambda fact: fact.term == term, PLAIN_COST, is_self_evident=True)

    yield from map(build_hypothesis, _find_repeated(fact.term for fact in examples.bad))
    good = Counter(fact.term for fact in examples.good)
    # A list is closed only if good values have stopped being new.
    if 0 < len(good) <= MAX_ALLOWED_VALUE_COUNT and min(good.values()) > 1:
        rule = AllowedValues(target, examples.predicate, tuple(good))
        yield Hypothesis(rule, lambda fact: fact.term not in good, PATTERN_COST + len(good))


def _generate_substring_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    """Yield a ban on each prefix, suffix or symbol that several wrong values share."""
    texts = sorted({fact.lex for fact in examples.bad if fact.kind == "literal"})
    for regex in _find_repeated(part for text in texts for part in _list_substring_patterns(text)):
        example = next(text for text in texts if re.search(regex, text))[:MAX_CODE_LENGTH]
        yield _build_pattern_hypothesis(
            Pattern(target, examples.predicate, regex, example, negated=True), PATTERN_COST
        )


def _list_substring_patterns(text: str) -> list[str]:
    tokens = _TOKEN.findall(text)
    sizes = range(min(_MAX_AFFIX_TOKEN_COUNT, len(tokens) - 1), 0, -1)
    suffixes = [f"{escape(''.join(tokens[-size:]))}$" for size in sizes]
    prefixes = [f"^{escape(''.join(tokens[:size]))}" for size in sizes]
    symbols = sorted({escape(token) for token in tokens if not token.isalnum()})
    return [part for part in (*suffixes, *prefixes, *symbols) if part.isprintable()]


def _generate_format_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    """Yield a rule that allows only the right values' formats, and a ban on each wrong one."""
    scope = (target, examples.predicate)
    good = {_build_format_regex(fact): fact.lex for fact in examples.good}
    if good and "" not in good and len(good) <= 2:
        regex = f"^({'|'.join(sorted(good))})$"
        yield _build_pattern_hypothesis(
            Pattern(*scope, regex, good[min(good)]), PATTERN_COST * len(good)
        )
    bad = {fact.lex: _build_format_regex(fact) for fact in examples.bad}
    for format_regex in _find_repeated(iter(filter(None, bad.values()))):
        example = next(text for text, format_ in bad.items() if format_ == format_regex)
        yield _build_pattern_hypothesis(
            Pattern(*scope, f"^{format_regex}$", example, negated=True), FITTED_COST
        )


def _build_format_regex(fact: Fact) -> str:
    if fact.kind != "literal" or len(fact.lex) > MAX_CODE_LENGTH or not fact.lex.isprintable():
        return ""
    return "".join(
        "[0-9]+" if token[0] in "0123456789"
        else "[A-Za-z]+" if token.isascii() and token.isalpha()
        else escape(token)
        for token in _TOKEN.findall(fact.lex)
    )  # fmt: skip


def _build_pattern_hypothesis(rule: Pattern, cost: float) -> Hypothesis:
    search = re.compile(rule.regex).search
    return Hypothesis(
        rule, lambda f: bool(f.kind != "blank" and search(f.lex)) == rule.negated, cost
    )


def _generate_bound_hypotheses(target: Target, examples: Examples) -> Iterator[Hypothesis]:
    """Yield a bound between each wrong value and its nearest other value."""
    scope = (target, examples.predicate)
    scales: list[tuple[Callable[[Fact], float | None], Callable[..., Rule]]] = [
        (lambda fact: fact.number, lambda low, high: Range(*scope, low, high, NUMBER)),
        (_get_year, lambda low, high: Range(*scope, low, high, MOMENT)),
        (_get_length, lambda low, high: Length(*scope, low, high)),
    ]
    for read_value, build_rule in scales:
        bad = sorted({value for fact in examples.bad if (value := read_value(fact)) is not None})
        other_values = [
            v for fact in (*examples.good, *examples.sample) if (v := read_value(fact)) is not None
        ]
        for wrong_value in bad[:: math.ceil(len(bad) / MAX_HYPOTHESES_PER_FAMILY) or 1]:
            if below := [value for value in other_values if value < wrong_value]:
                yield _build_bound_hypothesis(
                    read_value, build_rule, -math.inf, find_roundest_number(max(below), wrong_value)
                )
            if above := [value for value in other_values if value > wrong_value]:
                yield _build_bound_hypothesis(
                    read_value, build_rule, find_roundest_number(min(above), wrong_value), math.inf
                )


def _get_year(fact: Fact) -> float | None:
    return fact.year if fact.number is None else None


def _get_length(fact: Fact) -> float | None:
    return len(fact.lex) if fact.kind == "literal" and fact.number is None else None


def _build_bound_hypothesis(
    read_value: Callable[[Fact], float | None],
    build_rule: Callable[..., Rule],
    low: float,
    high: float,
) -> Hypothesis:
    rule = build_rule(*(bound if math.isfinite(bound) else None for bound in (low, high)))
    return Hypothesis(
        rule, lambda f: (v := read_value(f)) is None or not low <= v <= high, FITTED_COST
    )


def find_roundest_number(inside: float, outside: float) -> float:
    """Return the number with the fewest digits from `inside` (inclusive) to `outside`."""
    round_outwards = math.ceil if outside > inside else math.floor
    first = math.floor(math.log10(max(abs(inside), abs(outside))))
    for exponent in range(first, max(first - 12, -300), -1):
        bound = float(f"{round_outwards(inside / 10.0**exponent)}e{exponent}")
        if inside <= bound < outside or outside < bound <= inside:
            return bound
    return inside


def _find_repeated(items: Iterator[str]) -> list[str]:
    return [
        item for item, count in Counter(items).most_common(MAX_HYPOTHESES_PER_FAMILY) if count > 1
    ]
