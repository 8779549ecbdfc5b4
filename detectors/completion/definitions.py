"""Candidate definitions, as an artifact of the detector.

A definition that no resource violates gives no finding, but a curator can still approve it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from detectors.rules import Implication, from_json

ARTIFACT_NAME = "definitions"


@dataclass(frozen=True)
class Definition:
    """`fit` resources meet the rule's premise, the category has `members`, and `agree` are both."""

    rule: Implication
    agree: int
    fit: int
    members: int


def encode_definitions(definitions: Iterable[Definition]) -> dict[str, Any]:
    """Return `definitions` as `Detection.artifacts`."""
    rows = [[entry.rule.to_json(), entry.agree, entry.fit, entry.members] for entry in definitions]
    return {ARTIFACT_NAME: rows}


def decode_definitions(artifacts: Iterable[Any]) -> dict[tuple[str, str], Definition]:
    """Return the definitions in `artifacts`, best first, by the category's property and term.

    Of a category's definitions from several partitions, the one with most members counts.
    """
    definitions: dict[tuple[str, str], Definition] = {}
    for text, *counts in chain.from_iterable(artifacts):
        if isinstance(rule := from_json(text), Implication):
            category, candidate = (rule.predicate, rule.value), Definition(rule, *counts)
            current = definitions.get(category, candidate)
            definitions[category] = max(current, candidate, key=lambda entry: entry.members)
    return definitions
