"""Present each quality metric as a card, with its value, trend and examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from curation.presentation.term_display import DisplayTerm
from detectors.quality.definitions import METRICS, Metric
from detectors.quality.report import Measure, QualityReport, format_interval, format_value


@dataclass(frozen=True)
class MetricCard:
    key: str
    metric: Metric
    # The measured values by snapshot number, oldest first.
    past: dict[int, Measure]
    measure: Measure
    examples: list[list[DisplayTerm]]

    @property
    def value(self) -> str:
        return "" if self.measure.value is None else format_value(self.key, self.measure.value)

    @property
    def interval(self) -> str:
        return format_interval(self.key, self.measure)

    @property
    def change(self) -> tuple[str, str] | None:
        """The CSS class and text of the change since the previous snapshot, if significant."""
        if not self.value or len(self.past) < 2:
            return None
        before, latest = list(self.past.values())[-2:]
        has_increased, has_decreased = (
            (latest.low or 0) > (before.high or 0),
            (latest.high or 0) < (before.low or 0),
        )
        if not (has_increased or has_decreased):
            return None
        tone = "good" if has_increased == (self.metric.better == "higher") else "bad"
        text = (
            f"{'up' if has_increased else 'down'} from {format_value(self.key, before.value or 0)}"
        )
        return tone if self.metric.better else "neutral", text

    @property
    def trend_label(self) -> str:
        points = (
            f"snapshot {number}: {format_value(self.key, measure.value or 0)}"
            for number, measure in self.past.items()
        )
        return f"{self.metric.title} in {'; '.join(points)}"

    @property
    def trend(self) -> dict[str, Any] | None:
        """The trend as a Plotly figure, or None if the value never changed."""
        if len({measure.value for measure in self.past.values()}) < 2:
            return None
        points = [
            (entry.value or 0, entry.low or 0, entry.high or 0) for entry in self.past.values()
        ]
        line = {
            "x": list(self.past),
            "y": [value for value, _, _ in points],
            "text": [format_value(self.key, value) for value, _, _ in points],
            "hovertemplate": "Snapshot %{x}: %{text}<extra></extra>",
            "mode": "lines+markers",
            "cliponaxis": False,
            "error_y": {
                "visible": any(low < high for _, low, high in points),
                "array": [high - value for value, _, high in points],
                "arrayminus": [value - low for value, low, _ in points],
            },
        }
        values = {"tickformat": "~%" if self.metric.is_fraction else "~r", "nticks": 5}
        snapshots = {"type": "category", "title": {"text": "Snapshot", "font": {"size": 12}}}
        return {"data": [line], "layout": {"xaxis": snapshots, "yaxis": values}}


def get_example_terms(report: QualityReport) -> list[str]:
    return [
        term
        for measure in report.metrics.values()
        for example in measure.examples
        for term in example
    ]


def build_metric_cards(
    reports: Mapping[int, QualityReport], display_terms: Mapping[str, DisplayTerm]
) -> list[MetricCard]:
    """Return the cards of the last of `reports`, which are keyed by snapshot number."""
    return [
        MetricCard(
            key,
            METRICS[key],
            {
                number: report[key]
                for number, report in reports.items()
                if report[key].value is not None
            },
            measure,
            [[display_terms[term] for term in example] for example in measure.examples],
        )
        for key, measure in reports[max(reports)].metrics.items()
    ]
