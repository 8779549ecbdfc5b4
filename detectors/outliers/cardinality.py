"""CROCUS's first metric: the number of values of a property on a resource, in both directions."""

import json
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import MISSING, NO_OBJECT, TOO_FEW, WRONG, build_reasons
from detectors.catalog import outliers as messages
from detectors.graph.peer_groups import MIN_PEERS
from detectors.graph.terms import TYPE
from detectors.numerics.tables import iter_records
from detectors.outliers.dbscan import NOISE, find_clusters
from detectors.outliers.max_cardinality import score_surplus_values
from detectors.outliers.min_cardinality import score_missing_values
from detectors.outliers.peer_context import PeerContext
from detectors.rules import Count, get_group_target
from detectors.thresholds import COMMON_FRACTION, MIN_SUPPORT, RARE_FRACTION

# On a log2 scale this separates the counts 1, 2 and 3, and joins counts that vary freely.
EPS = 0.3
# A count of 0 needs more support: the paper keeps the properties that half of the peers have.
ABSENCE_MIN_POINTS_FRACTION = 0.4

_MESSAGE_KEY_COLUMNS = ["series", "n", "is_redundant"]
_CARDINALITIES_SQL = """
    CREATE OR REPLACE TABLE cardinalities AS
    SELECT s, p, false AS is_incoming, count(*)::INT AS n FROM triples WHERE p <> $type GROUP BY ALL
    UNION ALL
    SELECT o, p, true, count(*) FROM context_triples
    WHERE p <> $type AND o IN (SELECT s FROM members) GROUP BY ALL
"""


def find_cardinality_outliers(peers: PeerContext) -> pd.DataFrame:
    """Return a reason for each resource with more or fewer values than its peers have."""
    peers.graph.execute(_CARDINALITIES_SQL, {"type": peers.graph.id_of(TYPE)})
    bounds = _compute_normal_counts(peers)
    tables = score_surplus_values(peers, bounds), score_missing_values(peers, bounds)
    peers.graph.execute("DROP TABLE cardinalities")
    return build_reasons(*(_add_explanations(peers, rows) for rows in tables if len(rows)))


def _fetch_histograms(peers: PeerContext) -> pd.DataFrame:
    """Return the number of members with each count `n`. `weight` excludes confirmed errors."""
    labels = peers.context.labels
    return peers.graph.fetch_dataframe(
        f"""
        WITH nonzero AS (
            SELECT group_id, p, is_incoming, n, count(*) AS frequency
            FROM members JOIN cardinalities USING (s) GROUP BY ALL
        ), histograms AS (
            FROM nonzero UNION ALL
            SELECT group_id, p, false, 0, any_value(size) - sum(frequency) AS absent_count
            FROM nonzero JOIN sizes USING (group_id) WHERE NOT is_incoming GROUP BY group_id, p
            HAVING absent_count > 0
        ), label_counts AS (
            SELECT group_id, p, false AS is_incoming, coalesce(n, 0) AS n,
                count(*) FILTER (accepted) AS accepted_count,
                count(*) FILTER (NOT accepted) AS rejected_count
            FROM claims JOIN members USING (s)
            LEFT JOIN (FROM cardinalities WHERE NOT is_incoming) USING (s, p) GROUP BY ALL
        )
        SELECT dense_rank() OVER (ORDER BY group_id, p, is_incoming) AS series,
            group_id, p, is_incoming, n, frequency::DOUBLE AS frequency,
            (frequency - coalesce(accepted_count, 0))::DOUBLE AS weight,
            coalesce(rejected_count - accepted_count, 0) AS net_rejection_count,
            sum(if(n > 0, frequency, 0)) OVER (PARTITION BY group_id, p, is_incoming)::DOUBLE
                AS present_count
        FROM histograms LEFT JOIN label_counts USING (group_id, p, is_incoming, n)
        QUALIFY present_count >= {MIN_PEERS} ORDER BY series, n
        """,
        sizes=peers.sizes,
        claims=labels.loc[labels["o"] == NO_OBJECT, ["s", "p", "accepted"]],
    )


def _compute_normal_counts(peers: PeerContext) -> pd.DataFrame:
    """Return each series' normal counts, `low` to `high`, and the numbers of members outside."""
    points, options = _fetch_histograms(peers), peers.context.options
    min_points = np.where(
        points["n"] == 0,
        ABSENCE_MIN_POINTS_FRACTION * points.groupby("series")["frequency"].transform("sum"),
        RARE_FRACTION * points["present_count"],
    )
    # Each rejection beyond the first halves MinPts for that count, until the count is normal.
    factors = np.exp2(np.minimum(1 - points["net_rejection_count"], 0))
    points["min_points"] = (options.get("min_points") or np.maximum(min_points, 2)) * factors
    points["position"] = np.log2(1 + points["n"]) / (options.get("eps") or EPS)
    normal_counts = points[find_clusters(points) != NOISE].groupby("series")["n"]
    points = points.merge(normal_counts.agg(low="min", high="max").reset_index(), on="series")
    n, frequency = points["n"], points["frequency"]
    counts = {
        "below_count": frequency * (n < points["low"]),
        "above_count": frequency * (n > points["high"]),
        "far_above_count": frequency * (n > points["high"] + 1),
        "at_high_count": frequency * (n == points["high"]),
        "member_count": frequency,
    }
    keys = ["series", "group_id", "p", "is_incoming", "low", "high", "present_count"]
    bounds: pd.DataFrame = points.assign(**counts).groupby(keys)[[*counts]].sum().reset_index()
    return _add_group_statistics(bounds)


def _add_group_statistics(bounds: pd.DataFrame) -> pd.DataFrame:
    """Add each group's `is_truncated` and `optional_fraction` to `bounds`."""
    is_outgoing = ~bounds["is_incoming"]
    coverage = (bounds["present_count"] / bounds["member_count"]).where(is_outgoing, 0)
    required_count, common_count, optional_count = (
        mask.groupby(bounds["group_id"]).transform("sum")
        for mask in (
            is_outgoing & (bounds["low"] > 0),
            coverage >= COMMON_FRACTION,
            coverage.between(COMMON_FRACTION, 1 - COMMON_FRACTION),
        )
    )
    return bounds.assign(
        # A group with few required properties lies at the boundary of an extract.
        is_truncated=required_count < MIN_SUPPORT,
        optional_fraction=optional_count / common_count.clip(lower=1),
    )


def _add_explanations(peers: PeerContext, rows: pd.DataFrame) -> pd.DataFrame:
    """Add a message and a rule to `rows`. Each is built once for a series and a count."""
    cases = rows.drop_duplicates(_MESSAGE_KEY_COLUMNS)
    terms, names = peers.get_terms(cases["p"]), peers.get_property_names(cases["p"])
    explanations = [
        _build_explanation(peers, case, terms[case.p], names[case.p])
        for case in iter_records(cases)
    ]
    return rows.merge(pd.DataFrame(explanations), on=_MESSAGE_KEY_COLUMNS)


def _build_explanation(peers: PeerContext, case: Any, predicate: str, name: str) -> dict[str, Any]:
    group = peers.groups[case.group_id]
    rule: Count | None = Count(get_group_target(group), predicate, maximum=case.high)
    bound, total, violation_count = case.high, int(case.present_count), case.above_count
    if case.claim == TOO_FEW:
        check, rule = "too few", Count(get_group_target(group), predicate, minimum=case.low)
        template = messages.TOO_FEW_VALUES if case.n else messages.VALUE_ABSENT
        bound, total, violation_count = case.low, int(case.member_count), case.below_count
    elif case.is_incoming:
        check, rule, template = "shared value", None, messages.SHARED_VALUE
    else:
        check, template = "too many", messages.TOO_MANY_VALUES
        template = messages.TOO_MANY_EQUIVALENT_VALUES if case.is_redundant else template
    agreeing = int(total - violation_count)
    return {column: getattr(case, column) for column in _MESSAGE_KEY_COLUMNS} | {
        "kind": MISSING if case.claim == TOO_FEW else WRONG,
        "check": check,
        "message": template(
            agreeing=agreeing,
            total=total,
            peers=group.plural if group.typed or case.p != group.id else messages.ITEMS(),
            property=name,
            count=bound,
            actual=case.n,
        ),
        "rule": rule and rule.to_json(),
        "cluster": predicate,
        "figures": json.dumps({"count": case.n, "agreeing": agreeing, "peers": total}),
    }
