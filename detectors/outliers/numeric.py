"""CROCUS's third metric: numbers as they are, dates as years, and text by its length."""

import json
import math
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import DECISION_THRESHOLD, build_reasons
from detectors.catalog import outliers as messages
from detectors.graph.coordinates import COORDINATE_NAME_PATTERN
from detectors.graph.labels import format_number, is_code
from detectors.messages import Message
from detectors.numerics.tables import iter_records
from detectors.outliers.peer_context import PeerContext
from detectors.outliers.series import SCALED_VALUES_SQL, find_normal_ranges
from detectors.outliers.tail_model import TAIL_FEATURES
from detectors.priors import add_scores
from detectors.rules import Length, Range, Rule, get_group_target
from detectors.thresholds import EPSILON, MIN_DOMINANCE_RATIO, MIN_SAMPLE_SIZE, NEARLY_ALL_FRACTION

# A code this many times too large is several codes, concatenated.
MAX_CODE_RATIO = 1000


def find_numeric_outliers(peers: PeerContext) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the reasons, and as evidence each number's and date's deviation from its median."""
    rows = _score_outliers(peers, find_normal_ranges(peers))
    evidence = peers.graph.fetch_dataframe(f"""
        SELECT s, p, o, arg_max(scaled, (n, series))::FLOAT AS deviation FROM ({SCALED_VALUES_SQL})
        WHERE scale <> 'length' GROUP BY ALL
    """)
    peers.graph.execute("DROP TABLE observations; DROP TABLE series")
    return build_reasons(_add_explanations(peers, rows) if len(rows) else []), evidence


def _score_outliers(peers: PeerContext, ranges: pd.DataFrame) -> pd.DataFrame:
    if ranges.empty:
        return ranges
    rows = peers.graph.fetch_dataframe(
        f"""
        SELECT series, group_id, s, p, o, scale::VARCHAR AS scale, n, fraction, is_constant,
            is_year, x, scaled, low, high, property_high
        FROM ({SCALED_VALUES_SQL}) JOIN ranges USING (series) JOIN (
            SELECT p, scale, unit, quantile_disc(x, {NEARLY_ALL_FRACTION}) AS property_high
            FROM observations GROUP BY ALL
        ) USING (p, scale, unit) WHERE x NOT BETWEEN low AND high
        """,
        ranges=ranges[["series", "low", "high"]],
    )
    tails = dict(zip(ranges["series"], ranges["tails"], strict=True))
    rows["is_high"] = rows["x"] > rows["high"]
    distances = np.where(rows["is_high"], rows["scaled"], -rows["scaled"])
    features = np.zeros((len(rows), len(TAIL_FEATURES)))
    groups: dict[Any, Any] = rows.groupby(["series", "is_high"]).indices
    for (series, is_high), indices in groups.items():
        features[indices] = tails[series][int(is_high)].compute_features(distances[indices])
    rows[TAIL_FEATURES] = features
    names = rows["p"].map(peers.get_property_names(rows["p"]))
    rows["is_code"] = names.isin(filter(is_code, names.unique()))
    rows["is_coordinate"] = names.str.lower().str.count(COORDINATE_NAME_PATTERN) > 0
    rows["other_extreme_count"] = _count_other_extremes(rows[rows["scale"] != "length"], rows)
    tables = [_add_scale_scores(group, str(scale)) for scale, group in rows.groupby("scale")]
    return peers.select_one_per_fact(_widen_ranges(pd.concat(tables), peers.context.min_score))


def _add_scale_scores(rows: pd.DataFrame, scale: str) -> pd.DataFrame:
    x, low, high = rows["x"], rows["low"], rows["high"]
    features = {
        **{name: rows[name] for name in TAIL_FEATURES},
        "support": -MIN_SAMPLE_SIZE / rows["n"],
        # A resource that is extreme in several ways, like Alaska, is probably correct.
        "benign_other_extremes": np.log1p(rows["other_extreme_count"]),
        "benign_constant": rows["is_constant"],
    }
    if scale == "length":
        # Text of a similar length is just another wording.
        ratio = MIN_DOMINANCE_RATIO
        features["benign_similar_length"] = x.between(low / ratio, high * ratio)
    else:
        # History has a long tail that no sample shows, whereas the far future is never right.
        features["benign_past"] = rows["is_year"] & x.between(100, date.today().year + 1)
    if scale == "number":
        features |= {
            # Codes that are often not numeric follow several schemes, and may have any size.
            "benign_code": rows["is_code"]
            & ((x < MAX_CODE_RATIO * high) | (rows["fraction"] < NEARLY_ALL_FRACTION)),
            "benign_coordinate": rows["is_coordinate"],
            # An amount that is mostly 0, such as the cost of repairs, has no normal size.
            "benign_mostly_zero": (low == 0) & (high == 0) & (x > 0),
            # Where normal values span orders of magnitude, one more is no surprise.
            "benign_span": np.log1p(np.log10((high / low.where(low > 0, 1)).clip(lower=1))),
            "benign_normal_elsewhere": x.between(high, rows["property_high"]),
        }
    return add_scores(rows, f"outliers.numeric.{scale}", **features)


def _count_other_extremes(extremes: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """Return the number of other `extremes` of each row's resource. Equal digits count once."""
    mantissas = (np.log10(extremes["x"].abs() + EPSILON) % 1).round(2)
    counts = extremes.assign(mantissa=mantissas).groupby("s")[["mantissa", "p"]].nunique()
    return rows["s"].map(counts.min(axis=1) - 1).fillna(0)


def _widen_ranges(rows: pd.DataFrame, min_score: float) -> pd.DataFrame:
    """Extend `low` and `high` over the noise below `min_score`, and drop that noise.

    `rule_low` and `rule_high` also cover the unlikely errors, so that rules accept correct data.
    """
    for threshold, prefix in ((min_score, ""), (DECISION_THRESHOLD, "rule_")):
        accepted = rows["x"].where(rows["score"] < threshold).groupby(rows["series"])
        rows[f"{prefix}low"] = np.fmin(rows["low"], accepted.transform("min"))
        rows[f"{prefix}high"] = np.fmax(rows["high"], accepted.transform("max"))
    rows = rows[~rows["x"].between(rows["low"], rows["high"])]
    return rows.assign(normal_count=rows["n"] - rows.groupby("series")["x"].transform("size"))


def _add_explanations(peers: PeerContext, rows: pd.DataFrame) -> pd.DataFrame:
    """Add a message and a rule to `rows`. Each is built once for a series."""
    cases = rows.drop_duplicates("series")
    terms = peers.get_terms(cases["p"])
    explanations = [_build_explanation(peers, case, terms[case.p]) for case in iter_records(cases)]
    rows = rows.merge(pd.DataFrame(explanations), on="series")
    return rows.assign(
        cluster=rows["p"].map(terms) + np.where(rows["is_high"], " high", " low"),
        rule=rows["rule"].mask(rows["x"].between(rows["rule_low"], rows["rule_high"])),
    )


def _build_explanation(peers: PeerContext, case: Any, predicate: str) -> dict[str, Any]:
    group, scale = peers.groups[case.group_id], case.scale
    low, high = _describe_bound(case, case.low), _describe_bound(case, case.high)
    rule: Rule
    if scale == "length":
        template = messages.LENGTH_CONSTANT if str(low) == str(high) else messages.LENGTH_BETWEEN
        rule = Length(get_group_target(group), predicate, int(case.rule_low), int(case.rule_high))
    else:
        template = messages.VALUE_CONSTANT if str(low) == str(high) else messages.VALUE_BETWEEN
        bounds = _round_bounds(case.rule_low, case.rule_high, scale)
        rule = Range(get_group_target(group), predicate, *bounds, scale)
    figures = {"low": case.low, "high": case.high, "scale": scale, "peers": case.normal_count}
    return {
        "series": case.series,
        "check": scale,
        "message": template(count=case.normal_count, peers=group.plural, low=low, high=high),
        # A rule for one scale also flags the property's values on every other scale.
        "rule": rule.to_json() if case.fraction >= NEARLY_ALL_FRACTION else None,
        "figures": json.dumps(figures),
    }


def _describe_bound(case: Any, value: float) -> Message:
    if case.is_code and not case.is_year:
        return messages.CODE_BOUND(value=format_number(value).replace(",", ""))
    return (messages.YEAR_BOUND if case.is_year else messages.NUMBER_BOUND)(value=value)


def _round_bounds(low: float, high: float, scale: str) -> tuple[float, float]:
    """Return `low` and `high` rounded outwards, to two significant digits of their distance."""
    if scale == "moment":
        return math.floor(low), math.floor(high)
    digits = 1 - math.floor(math.log10(high - low or abs(high) or 1))
    step = 10.0**-digits
    return round(math.floor(low / step) * step, digits), round(
        math.ceil(high / step) * step, digits
    )
