"""Collect the corrections that people made, with the context that may explain them."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from detectors.base import MISSING, Label
from detectors.graph.store import Graph
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import get_lexical_form, is_blank
from detectors.learning.repair.induction import MIN_SUPPORT, NO_VALUE
from detectors.learning.repair.sources import OWN_VALUE, Source, fetch_source_terms

# Synthesis is quadratic in the number of examples, and a group decision corrects thousands.
MAX_EXAMPLE_COUNT = 40


@dataclass(frozen=True)
class CorrectionSet:
    """The corrections of one `kind` of finding on one property, and their `inputs` by source."""

    kind: str
    predicate: str
    predicate_id: int
    labels: Mapping[int, Label]
    inputs: Mapping[Source, Mapping[int, str]]

    @property
    def targets(self) -> dict[int, str]:
        return {index: label.replacement or "" for index, label in self.labels.items()}


def collect_corrections(graph: Graph, labels: Sequence[Label]) -> Iterator[CorrectionSet]:
    """Yield the corrections in `labels` by property. They stay examples after they are applied."""
    by_property = defaultdict(list)
    for label in filter(_is_correction, labels):
        by_property[label.kind, label.predicate].append(label)
    examples = [
        label
        for _, corrections in sorted(by_property.items())
        if len(corrections) >= MIN_SUPPORT
        for label in _select_examples(corrections)
    ]
    if not examples:
        return
    ids = get_term_ids(graph, (t for label in examples for t in (label.subject, label.predicate)))
    values = {index: label.object or NO_VALUE for index, label in enumerate(examples)}
    facts = {
        "row": list(values),
        "s": [ids.get(label.subject, -1) for label in examples],
        "p": [ids.get(label.predicate, -1) for label in examples],
        "text": list(map(get_lexical_form, values.values())),
    }
    inputs = {OWN_VALUE: values, **fetch_source_terms(graph, pa.table(facts))}
    groups: dict[tuple[str, str], dict[int, Label]] = defaultdict(dict)
    for index, label in enumerate(examples):
        groups[label.kind, label.predicate][index] = label
    for (kind, predicate), group in groups.items():
        if predicate in ids:
            yield CorrectionSet(kind, predicate, ids[predicate], group, inputs)


def _is_correction(label: Label) -> bool:
    """Return whether `label` replaces one wrong value, or supplies an unspecified missing one."""
    if not (label.accepted and label.replacement) or label.replacement == label.object:
        return False
    has_blank_node = is_blank(label.replacement) or is_blank(label.object or "")
    return (label.kind == MISSING) == (label.object is None) and not has_blank_node


def _select_examples(corrections: list[Label]) -> list[Label]:
    """Return a sample of `corrections`, round-robin over the formats of the old values.

    Individual verdicts come before those of group decisions, whose weight is lower.
    """
    format_counts: Counter[str] = Counter()
    ranked: list[tuple[int, int, Label]] = []
    for label in sorted(
        corrections, key=lambda label: (-label.weight, zlib.crc32(ascii(label.subject).encode()))
    ):
        value_format = re.sub(r"\d+", "9", label.object or "")
        format_counts[value_format] += 1
        ranked.append((format_counts[value_format], len(ranked), label))
    return [label for *_, label in sorted(ranked)[:MAX_EXAMPLE_COUNT]]
