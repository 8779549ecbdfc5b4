"""Induce repairs from the corrections of one property, by sequential covering.

A repair takes a term from a source, transforms its text, and builds a term from the result. The
one that reproduces most corrections is chosen first, and of equals the cheapest. The corrections
that it reproduces are removed, and the search is repeated.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from detectors.graph import terms
from detectors.learning.repair.arithmetic import generate_arithmetic
from detectors.learning.repair.concatenation import generate_concatenations
from detectors.learning.repair.edits import generate_edits
from detectors.learning.repair.sources import OWN_VALUE, SOURCE_KINDS, Source
from detectors.learning.repair.transformation import (
    Constant,
    Guard,
    Identity,
    TextPair,
    Transformation,
)

# One correction may be a mistake, or a special case.
MIN_SUPPORT = 2
# A repair needs this many reproduced corrections for each one that it gets wrong.
SUPPORT_PER_CONFLICT = 3
MAX_REPAIR_COUNT = 8
# Programs are synthesized for the value itself, and for this many other sources.
MAX_TRANSFORMED_SOURCE_COUNT = 3
# The input of a correction that adds a missing value.
NO_VALUE = '""'


class TermFormat(NamedTuple):
    """What a term has besides its text. An IRI has no `datatype`."""

    datatype: str | None
    lang: str | None

    @classmethod
    def from_term(cls, term: str) -> TermFormat:
        return cls(*terms.split_literal(term)[1:]) if terms.is_literal(term) else cls(None, None)

    def build_term(self, text: str) -> str:
        return terms.make_literal(text, *self) if self.datatype else f"<{text}>"


@dataclass(frozen=True)
class Repair:
    """`output_format` is None to keep that of the source. `support` indexes the corrections."""

    source: Source
    transformation: Transformation
    output_format: TermFormat | None
    input_datatypes: frozenset[str | None]
    guard: Guard
    support: tuple[int, ...]

    def apply(self, term: str) -> str | None:
        """Return the replacement for the source's `term`, or None if it is unlike the examples."""
        input_format, text = TermFormat.from_term(term), terms.get_lexical_form(term)
        result = self.transformation.apply(text)
        if input_format.datatype not in self.input_datatypes or not (result and result.strip()):
            return None
        replacement = (self.output_format or input_format).build_term(result)
        is_unchanged = self.source == OWN_VALUE and replacement == term
        return replacement if not is_unchanged and self.guard(text) else None

    @property
    def cost(self) -> float:
        kind = SOURCE_KINDS.get(self.source.kind)
        return self.transformation.cost + (kind.cost if kind else 0)


def induce_repairs(
    targets: Mapping[int, str], inputs: Mapping[Source, Mapping[int, str]]
) -> list[Repair]:
    """Return the repairs that turn `inputs` into `targets`. The first that applies should be used.

    `targets` maps the index of each correction to its new term. `inputs` maps each source to the
    term that it gives for those indices, where it gives one.
    """
    target_texts = {index: terms.get_lexical_form(term) for index, term in targets.items()}
    pairs = {
        source: {
            index: TextPair(terms.get_lexical_form(term), target_texts[index])
            for index, term in source_terms.items()
            if target_texts.get(index, "").strip()
        }
        for source, source_terms in inputs.items()
    }
    transformed_sources = _select_transformed_sources(pairs)
    matches = {
        (source, transformation): indices
        for source, source_pairs in pairs.items()
        for transformation in _generate_transformations(
            source, list(dict.fromkeys(source_pairs.values())), source in transformed_sources
        )
        if len(indices := _find_matches(transformation, source_pairs)) >= MIN_SUPPORT
    }
    repairs: list[Repair] = []
    remaining = dict(targets)
    while len(repairs) < MAX_REPAIR_COUNT:
        scored = [
            candidate
            for (source, transformation), indices in matches.items()
            if (
                candidate := _fit_repair(source, transformation, indices, inputs[source], remaining)
            )
        ]
        if not scored:
            break
        repairs.append(max(scored, key=lambda entry: (entry[0], -entry[1].cost))[1])
        for index in repairs[-1].support:
            del remaining[index]
    return repairs


def _select_transformed_sources(pairs: Mapping[Source, Mapping[int, TextPair]]) -> set[Source]:
    """Return the value itself, and the sources whose words the targets use most."""

    def split_words(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d_]+|[1-9]\d*", text.casefold()))

    overlaps = Counter(
        {
            source: sum(
                bool(split_words(pair.source) & split_words(pair.target))
                for pair in source_pairs.values()
            )
            for source, source_pairs in pairs.items()
            if source != OWN_VALUE and not SOURCE_KINDS[source.kind].is_copied
        }
    )
    best = overlaps.most_common(MAX_TRANSFORMED_SOURCE_COUNT)
    return {OWN_VALUE, *(source for source, count in best if count >= MIN_SUPPORT)}


def _generate_transformations(
    source: Source, pairs: Sequence[TextPair], is_transformed: bool
) -> Iterator[Transformation]:
    yield Identity()
    if source == OWN_VALUE:
        yield from (Constant(*pair) for pair in pairs)
    if is_transformed:
        yield from dict.fromkeys(chain.from_iterable(map(generate_arithmetic, pairs)))
        yield from generate_edits(pairs)
        yield from generate_concatenations(pairs)


def _find_matches(transformation: Transformation, pairs: Mapping[int, TextPair]) -> list[int]:
    return [i for i, pair in pairs.items() if transformation.apply(pair.source) == pair.target]


def _fit_repair(
    source: Source,
    transformation: Transformation,
    matches: list[int],
    inputs: Mapping[int, str],
    targets: Mapping[int, str],
) -> tuple[int, Repair] | None:
    """Return the repair and its net support among `targets`, or None if it may be a coincidence.

    `matches` are the indices for which `transformation` gives the target's text.
    """
    supports: dict[TermFormat | None, list[int]] = {None: []}
    for index in filter(targets.__contains__, matches):
        target_format = TermFormat.from_term(targets[index])
        supports.setdefault(target_format, []).append(index)
        if target_format == TermFormat.from_term(inputs[index]):
            supports[None].append(index)
    output_format, support = max(supports.items(), key=lambda entry: len(entry[1]))
    texts = {terms.get_lexical_form(inputs[index]) for index in support}
    kind = SOURCE_KINDS.get(source.kind)
    min_distinct_count = max(
        transformation.min_distinct_count, kind.min_distinct_count if kind else 1
    )
    # Two resources that lack a value may well have the same one, by chance.
    min_support = MIN_SUPPORT + (texts == {""})
    if len(support) < min_support or len(texts) < min_distinct_count:
        return None
    datatypes = frozenset(TermFormat.from_term(inputs[index]).datatype for index in support)
    guard = transformation.fit_guard(texts)
    repair = Repair(source, transformation, output_format, datatypes, guard, tuple(support))
    conflict_count = sum(
        repair.apply(inputs[index]) not in (None, target)
        for index, target in targets.items()
        if index in inputs
    )
    if len(support) < SUPPORT_PER_CONFLICT * conflict_count:
        return None
    return len(support) - conflict_count, repair
