"""The results of an assessment."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from detectors.quality.definitions import METRICS

if TYPE_CHECKING:
    import pandas as pd

# A normal variable lies within this many standard errors of its mean 95% of the time.
Z = 1.96
MAX_EXAMPLE_COUNT = 5


@dataclass(frozen=True)
class Measure:
    """A value, or None if not measured, with its 95% interval, whose width is 0 if exact.

    Each example is a resource, or a subject, predicate and object.
    """

    value: float | None
    low: float | None
    high: float | None
    method: str = "exact"
    note: str = ""
    examples: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def from_exact(cls, value: float) -> Measure:
        return cls(value, value, value)

    @classmethod
    def from_estimate(cls, value: float, low: float, high: float, method: str) -> Measure:
        value, low, high = (min(max(float(x), 0.0), 1.0) for x in (value, low, high))
        return cls(value, min(low, value), max(high, value), method)

    @classmethod
    def create_unmeasured(cls, note: str) -> Measure:
        return cls(None, None, None, "not measured", note)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"examples": [list(example) for example in self.examples]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Measure:
        return replace(cls(**fields), examples=tuple(map(tuple, fields["examples"])))


@dataclass(frozen=True)
class QualityReport:
    """The `metrics` of a graph, its `dead` IRIs, and `warnings` about unreadable input."""

    triples: int
    metrics: dict[str, Measure]
    dead: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __getitem__(self, key: str) -> Measure:
        return self.metrics[key]

    def __repr__(self) -> str:
        """Return a text table of the metrics, followed by their notes."""
        rows = [("Metric", "Value", "95% interval", "Method")]
        for key, measure in self.metrics.items():
            value = "" if measure.value is None else format_value(key, measure.value)
            rows.append((key, value, format_interval(key, measure), measure.method))
        name_width, value_width, interval_width, _ = (
            max(map(len, column)) for column in zip(*rows, strict=True)
        )
        table = [
            f"{a:<{name_width}}  {b:>{value_width}}  {c:<{interval_width}}  {d}"
            for a, b, c, d in rows
        ]
        notes = [f"{key}: {measure.note}" for key, measure in self.metrics.items() if measure.note]
        return "\n".join([f"{self.triples:,} triples", *table, "", *notes]).rstrip()

    def to_dict(self) -> dict[str, Any]:
        metrics = {key: measure.to_dict() for key, measure in self.metrics.items()}
        return {"triples": self.triples, "metrics": metrics}

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(
            self.to_dict()["metrics"].values(), pd.Index(self.metrics, name="metric")
        )


def format_value(key: str, value: float) -> str:
    """Format `value` of the metric `key`. A fraction is never rounded to 0% or 100%."""
    if not METRICS[key].is_fraction:
        decimals = 2 - math.floor(math.log10(value)) if value else 0
        return f"{value:.{decimals}f}"
    distance = min(value, 1 - value)
    decimals = max(1, -math.floor(math.log10(distance * 100))) if distance > 0 else 0
    return f"{value:.{decimals}%}"


def format_interval(key: str, measure: Measure) -> str:
    """Format the 95% interval of `measure`; empty if it is exact or was not measured."""
    if measure.low is None or measure.high is None or measure.low == measure.high:
        return ""
    return f"{format_value(key, measure.low)} to {format_value(key, measure.high)}"
