"""Programs that concatenate constants and substrings of the input, and their synthesis.

The language is a subset of FlashFill's (Gulwani, POPL 2011): it has no loops or conditionals.
The cheapest program for several examples is a shortest path over tuples of output offsets.
"""

import heapq
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from detectors.graph.literal_parsing import MONTH_NUMBERS
from detectors.learning.repair.transformation import Signature, TextPair, Transformation

# Limits on the search, whose time is quadratic in the length of a text.
MAX_TEXT_LENGTH = 150
MAX_SEED_COUNT = 5
MAX_FAILURES_PER_SEED = 8
# A longer program is more likely to memorize its examples than to generalise.
MAX_COST = 32
# A position is one of the first or last few matches of a pattern.
MAX_MATCH_INDEX = 4
# Only a code, such as 20140105, is split at fixed character offsets.
MAX_CODE_LENGTH = 16

_PATTERN_COSTS = {r"\A": 0.3, r"\Z": 0.3, r"\d+(?:[.,]\d+)*": 0.9, r"[^\W_]+": 1, r"\d+": 1.1}
_PATTERN_COSTS[r"[^\W\d_]+"] = 1.2
_DELIMITER_COST, _CHARACTER_COST = 0.8, 2


def _pad_number(text: str, width: int) -> str | None:
    return text.lstrip("0").zfill(width) if text.isdecimal() else None


_MODIFIERS: dict[str, Callable[[str], str | None]] = {
    "": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
    "month": lambda text: _pad_number(str(MONTH_NUMBERS.get(text.lower())), 2),
    **{f"pad{width}": partial(_pad_number, width=width) for width in range(1, 9)},
}


@lru_cache(maxsize=4096)
def _find_spans(pattern: str, text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(pattern, text)]


class Position(NamedTuple):
    """The start (`side` 0) or end (1) of match `match_index`, which may be negative."""

    pattern: str
    match_index: int
    side: int

    def find_offset(self, text: str) -> int | None:
        spans = _find_spans(self.pattern, text)
        exists = -len(spans) <= self.match_index < len(spans)
        return spans[self.match_index][self.side] if exists else None


class Substring(NamedTuple):
    start: Position
    end: Position
    modifier: str

    def find_span(self, text: str) -> tuple[int, int] | None:
        start, end = self.start.find_offset(text), self.end.find_offset(text)
        return None if start is None or end is None or start >= end else (start, end)

    def extract_text(self, text: str) -> str | None:
        span = self.find_span(text)
        return span and _MODIFIERS[self.modifier](text[slice(*span)])


@dataclass(frozen=True)
class Concatenation(Transformation):
    pieces: tuple[str | Substring, ...]
    path_cost: float = field(compare=False, repr=False)

    def apply(self, text: str) -> str | None:
        if len(text) > MAX_TEXT_LENGTH:
            return None
        parts = [p if isinstance(p, str) else p.extract_text(text) for p in self.pieces]
        return "".join(map(str, parts)) if all(parts) else None

    @property
    def cost(self) -> float:
        return self.path_cost

    @property
    def min_distinct_count(self) -> int:
        """Two corrected numbers often share some digits by coincidence."""
        constants = "".join(piece for piece in self.pieces if isinstance(piece, str))
        return 3 if re.search(r"\d", constants) else 2

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        return "substring" if len(self.pieces) == 1 else "rearrangement", {}

    def compute_signature(self, text: str) -> Signature:
        """Return `text` with a placeholder for each copied substring."""
        spans = {piece.find_span(text) for piece in self.pieces if isinstance(piece, Substring)}
        skeleton, offset = "", 0
        for start, end in sorted(filter(None, spans)):
            copied = text[start:end]
            # A year is distinguished from other numbers, and both from other text.
            placeholder = "\0" if not copied.isdecimal() else "\2" if len(copied) == 4 else "\1"
            skeleton += text[offset:start] + placeholder
            offset = max(offset, end)
        skeleton += text[offset:]
        general = re.sub(r"[^\W\d_]+", lambda word: "A" if word[0].isupper() else "a", skeleton)
        general = re.sub(r"\d+", "9", general)
        # The word after a number is its unit, and another unit needs another transformation.
        has_unit = re.search("[\1\2] ?[Aa]", general)
        return Signature(skeleton, skeleton if has_unit else general)


def generate_concatenations(pairs: Sequence[TextPair]) -> Iterator[Concatenation]:
    """Yield programs for growing subsets of `pairs`.

    From each seed pair, add the pairs that the current program fails on, one at a time, as long
    as some program fits them all (counterexample-guided synthesis).
    """
    pairs = [pair for pair in pairs if max(map(len, pair)) <= MAX_TEXT_LENGTH]
    unexplained = list(pairs)
    for _ in range(MAX_SEED_COUNT):
        if not unexplained:
            return
        subset, failure_count = [unexplained.pop(0)], 0
        program = None
        for pair in pairs:
            if pair in subset or (program and program.apply(pair.source) == pair.target):
                continue
            if extended := synthesize_program([*subset, pair]):
                subset.append(pair)
                program = extended
                yield program
            elif (failure_count := failure_count + 1) == MAX_FAILURES_PER_SEED:
                break
        if program:
            unexplained = [p for p in unexplained if program.apply(p.source) != p.target]


def synthesize_program(pairs: Sequence[TextPair]) -> Concatenation | None:
    """Return the cheapest program that fits all `pairs` and copies some of its input, or None."""
    sources, targets = zip(*pairs, strict=True)
    substrings = _list_substrings(pairs)
    goal = tuple(map(len, targets))
    counter = itertools.count()
    queue: list[tuple[float, int, tuple[int, ...], tuple[str | Substring, ...]]] = [
        (0, next(counter), (0,) * len(pairs), ())
    ]
    visited = set()
    while queue:
        cost, _, offsets, pieces = heapq.heappop(queue)
        if offsets in visited or cost > MAX_COST:
            continue
        visited.add(offsets)
        if offsets == goal:
            is_constant = all(isinstance(piece, str) for piece in pieces)
            return None if is_constant else Concatenation(pieces, cost)
        edges: list[tuple[tuple[str, ...], tuple[float, str | Substring]]] = [*substrings.items()]
        if token := re.match(r"[^\W\d_]+|\d+|.", targets[0][offsets[0] :], re.DOTALL):
            constant_cost = 8 if token[0].isdecimal() else 4 if token[0].isalpha() else 0.5
            edges.append(((token[0],) * len(pairs), (constant_cost, token[0])))
        for texts, (piece_cost, piece) in edges:
            if all(map(str.startswith, targets, texts, offsets, strict=True)):
                advanced = tuple(i + len(text) for i, text in zip(offsets, texts, strict=True))
                total = cost + piece_cost + _compute_overlap_cost(piece, pieces, sources[0])
                heapq.heappush(queue, (total, next(counter), advanced, (*pieces, piece)))
    return None


def _compute_overlap_cost(
    piece: str | Substring, earlier: Sequence[str | Substring], source: str
) -> float:
    """Penalize a second copy of the same characters, since corrections mostly permute them."""
    if isinstance(piece, str) or not (span := piece.find_span(source)):
        return 0
    others = (other.find_span(source) for other in earlier if isinstance(other, Substring))
    return any(span[0] < end and start < span[1] for start, end in filter(None, others))


def _list_substrings(pairs: Sequence[TextPair]) -> dict[tuple[str, ...], tuple[float, Substring]]:
    """Map each tuple of texts that occur in the targets to the cheapest `Substring` for it."""
    sources, targets = zip(*pairs, strict=True)
    positions: dict[int, dict[tuple[int | None, ...], tuple[float, Position]]] = defaultdict(dict)
    for cost, position in _list_positions(sources[0]):
        offsets = tuple(position.find_offset(source) for source in sources)
        if None not in offsets:
            positions[offsets[0] or 0].setdefault(offsets, (cost, position))
    cheapest: dict[tuple[str, ...], tuple[float, Substring]] = {}
    for start, end, modifier in _find_copied_spans(pairs[0]):
        for starts, ends in itertools.product(positions[start], positions[end]):
            texts = []
            for source, target, first, last in zip(sources, targets, starts, ends, strict=True):
                text = _MODIFIERS[modifier](source[first:last])
                if not text or text not in target:
                    break
                texts.append(text)
            else:
                start_cost, opening = positions[start][starts]
                end_cost, closing = positions[end][ends]
                cost = 1 + start_cost + end_cost + bool(modifier)
                entry = cost, Substring(opening, closing, modifier)
                cheapest[tuple(texts)] = min(entry, cheapest.get(tuple(texts), entry))
    return cheapest


@lru_cache(maxsize=MAX_SEED_COUNT)
def _list_positions(text: str) -> list[tuple[float, Position]]:
    """Return the positions that `text` has, cheapest first."""
    costs = dict(_PATTERN_COSTS)
    delimiters = {*re.findall(r"[\W_]+", text), *re.findall(r"[\W_]", text)}
    costs |= dict.fromkeys(map(re.escape, delimiters), _DELIMITER_COST)
    if len(text) <= MAX_CODE_LENGTH:
        costs[r"\w"] = _CHARACTER_COST
    positions = []
    for pattern, cost in costs.items():
        limit = MAX_CODE_LENGTH if pattern == r"\w" else MAX_MATCH_INDEX
        count = min(len(_find_spans(pattern, text)), limit)
        for index, side in itertools.product(range(-count, count), (0, 1)):
            # The last match is as simple as the first, and wins a tie.
            distance = index + 0.1 if index >= 0 else -index - 1
            positions.append((cost + distance / 5, Position(pattern, index, side)))
    return sorted(positions)


@lru_cache(maxsize=MAX_SEED_COUNT)
def _find_copied_spans(pair: TextPair) -> list[tuple[int, int, str]]:
    """Return each (start, end, modifier) that turns a part of the source into one of the target."""
    offsets = {
        position.find_offset(pair.source) or 0 for _, position in _list_positions(pair.source)
    }
    return [
        (start, end, name)
        for start, end in itertools.combinations(sorted(offsets), 2)
        for name, modify in _MODIFIERS.items()
        if (text := modify(pair.source[start:end])) and text in pair.target
    ]
