"""Compute the plots that compare a value with its peers' values."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from curation.presentation.graph_statistics import get_graph_statistics
from detectors.graph.labels import format_number, format_year
from detectors.graph.store import Graph

# The shape of a histogram converges long before this many values.
PEER_SAMPLE_SIZE = 2_000
BIN_COUNT = 36
# With fewer values a histogram is noise; a list of them is clearer.
MIN_DISTINCT_VALUES = 8
TOP_VALUE_COUNT = 4
# Unless the top values cover this fraction, no value is typical and the plot would mislead.
MIN_TOP_FRACTION = 0.75
# Positive values that span more than this factor would all fall into the first bin.
MIN_LOG_SCALE_RATIO = 200
# The percentage of a phone's plot that one character of a label takes.
CHARACTER_WIDTH_PERCENT = 2.3


class PeerValue(NamedTuple):
    subject: int
    value: int
    number: float | None
    moment: float | None


@dataclass(frozen=True)
class AxisLabel:
    """A label at `x` percent of the plot's width."""

    x: float
    text: str

    @property
    def anchor(self) -> str:
        return "start" if self.x < 15 else "end" if self.x > 85 else "middle"

    @property
    def extent(self) -> tuple[float, float]:
        width = CHARACTER_WIDTH_PERCENT * (len(self.text) + 1)
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return left, left + width

    def overlaps(self, other: AxisLabel) -> bool:
        return self.extent[0] < other.extent[1] and other.extent[0] < self.extent[1]


@dataclass(frozen=True)
class Histogram:
    """Bars are (x, width, top, height), all in percent."""

    bars: list[tuple[float, float, float, float]]
    ticks: list[AxisLabel]
    marker: AxisLabel
    is_logarithmic: bool


@dataclass(frozen=True)
class ValueFrequency:
    key: int
    count: int
    is_subject_value: bool


def sample_peer_values(graph: Graph, class_id: int | None, p: int) -> list[PeerValue]:
    """Return the values of `p` on a fixed sample of `class_id`, or of all its subjects."""
    statistics = get_graph_statistics(graph)
    if (class_id, p) not in statistics.peer_value_cache:
        members = f"SELECT s FROM triples WHERE p = {statistics.type_id} AND o = {class_id}"
        condition = "true" if class_id is None else f"s IN ({members})"
        rows = graph.fetch_rows(f"""
            WITH sample AS (
                SELECT DISTINCT s FROM triples WHERE p = {p} AND {condition}
                ORDER BY hash(s) LIMIT {PEER_SAMPLE_SIZE}
            )
            SELECT s, o, number, moment FROM triples JOIN sample USING (s) JOIN terms ON o = id
            WHERE p = {p} ORDER BY hash(s), o LIMIT {PEER_SAMPLE_SIZE * 5}
        """)
        statistics.peer_value_cache[class_id, p] = [PeerValue(*row) for row in rows]
    values: list[PeerValue] = statistics.peer_value_cache[class_id, p]
    return values


def build_histogram(
    peers: list[PeerValue], subject_value: PeerValue, text: str
) -> Histogram | None:
    """Plot `subject_value`, labelled `text`. Return None unless most peers are of its type."""
    is_date = subject_value.moment is not None
    subject_number = subject_value.moment if is_date else subject_value.number
    peer_numbers = (peer.moment if is_date else peer.number for peer in peers)
    sorted_numbers = sorted(value for value in peer_numbers if value is not None)
    if (
        subject_number is None
        or len(set(sorted_numbers)) < MIN_DISTINCT_VALUES
        or len(sorted_numbers) < len(peers) / 2
    ):
        return None
    minimum, maximum = (
        min(sorted_numbers[0], subject_number),
        max(sorted_numbers[-1], subject_number),
    )
    min_magnitude = min(
        (abs(value) for value in (*sorted_numbers, subject_number) if value), default=1
    )
    median_magnitude = abs(sorted_numbers[len(sorted_numbers) // 2])
    is_logarithmic = not is_date and max(-minimum, maximum) > max(
        MIN_LOG_SCALE_RATIO * min_magnitude, 10 * median_magnitude
    )
    scale: Callable[[float], float] = (
        (lambda v: _compute_signed_log(v, min_magnitude)) if is_logarithmic else float
    )
    # Halved, because the distance between two doubles can overflow.
    start, span = scale(minimum) / 2, scale(maximum) / 2 - scale(minimum) / 2
    if not span:
        return None

    def get_position(value: float) -> float:
        return round((scale(value) / 2 - start) / span * 100, 2)

    format_tick = format_year if is_date else _format_tick_number
    ticks: list[AxisLabel] = []
    for value in (sorted_numbers[0], sorted_numbers[-1], sorted_numbers[len(sorted_numbers) // 2]):
        tick = AxisLabel(get_position(value), format_tick(value))
        if not any(map(tick.overlaps, ticks)):
            ticks.append(tick)
    return Histogram(
        _build_bars(list(map(get_position, sorted_numbers))),
        ticks,
        AxisLabel(get_position(subject_number), text),
        is_logarithmic,
    )


def _format_tick_number(number: float) -> str:
    """Format `number` without a separator if it has four digits, as it may be a year."""
    return format_number(number).replace(",", "" if abs(number) < 10_000 else ",")


def _compute_signed_log(value: float, unit: float) -> float:
    return math.copysign(math.log(abs(value)) - math.log(unit) + 1, value) if value else 0


def _build_bars(positions: list[float]) -> list[tuple[float, float, float, float]]:
    width = 100 / BIN_COUNT
    edges = [width * i for i in range(1, BIN_COUNT)]
    counts = Counter(bisect_right(edges, position) for position in positions)
    max_count = max(counts.values())
    # Bars stand on the axis at 78%. A single value must still be visible.
    heights = {i: round(max(3, 54 * count / max_count), 1) for i, count in counts.items()}
    return [
        (round(i * width, 2), round(width * 0.84, 2), round(78 - height, 1), height)
        for i, height in heights.items()
    ]


def count_top_values(keys: list[int], subject_key: int) -> list[ValueFrequency]:
    """Return the most frequent `keys` and `subject_key`, or [] if no keys dominate."""
    counts = Counter(keys)
    top = [(key, count) for key, count in counts.most_common(TOP_VALUE_COUNT) if count > 1]
    if not top or sum(count for _, count in top) < MIN_TOP_FRACTION * len(keys):
        return []
    if subject_key not in dict(top):
        top.append((subject_key, counts[subject_key]))
    # A single bar compares nothing.
    return (
        [ValueFrequency(key, count, key == subject_key) for key, count in top]
        if len(top) > 1
        else []
    )
