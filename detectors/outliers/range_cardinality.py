"""CROCUS's second metric: the number of a property's links that lead to each class."""

import json
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import build_reasons
from detectors.catalog import outliers as messages
from detectors.graph.terms import TYPE
from detectors.numerics.arrays import Flags
from detectors.outliers.dbscan import NOISE, find_clusters
from detectors.outliers.peer_context import PeerContext
from detectors.priors import add_scores, compute_consistency
from detectors.rules import ValueClass, get_group_target
from detectors.thresholds import MAJORITY_FRACTION, MIN_SAMPLE_SIZE, MIN_SUPPORT, RARE_FRACTION

# A property with more ranges than this is unconstrained.
MAX_RANGE_CLASS_COUNT = 3
# A narrower class is the better range if it covers this fraction of what the widest one does.
MIN_RELATIVE_COVERAGE = 0.98

_TYPED_LINKS_SQL = """
    CREATE OR REPLACE TABLE typed_links AS
    SELECT group_id, p, o, count(*)::INT AS use_count,
        count(*) FILTER (accepted)::INT AS accepted_count,
        count(*) FILTER (NOT accepted)::INT AS rejected_count
    FROM triples JOIN members USING (s) LEFT JOIN labelled_facts USING (s, p, o)
    WHERE p <> $type AND o IN (SELECT s FROM instances) GROUP BY ALL
"""
_OUT_OF_RANGE_LINKS_SQL = f"""
    WITH classified AS (
        SELECT series, group_id, p, o, use_count, covered.o IS NULL AS is_outside
        FROM typed_links JOIN (SELECT DISTINCT series, group_id, p FROM ranges) USING (group_id, p)
        LEFT JOIN (
            SELECT DISTINCT series, o FROM ranges JOIN typed_links USING (group_id, p)
            SEMI JOIN instances ON instances.s = o AND instances.class = ranges.class
        ) AS covered USING (series, o)
    ), outliers AS MATERIALIZED (
        SELECT *, sum(use_count) OVER same_series::DOUBLE AS link_count,
            sum(use_count) FILTER (is_outside) OVER same_series::DOUBLE AS outside_count
        FROM classified WINDOW same_series AS (PARTITION BY series)
        QUALIFY is_outside AND outside_count <= {RARE_FRACTION} * link_count
    ), class_sizes AS (SELECT class, count(*) AS size FROM instances GROUP BY class),
    intersections AS (
        SELECT actual.class, expected.class AS range_class, count(*) AS shared_count
        FROM instances AS actual JOIN instances AS expected USING (s)
        WHERE expected.class IN (SELECT class FROM ranges)
            AND actual.class IN (SELECT class FROM instances WHERE s IN (SELECT o FROM outliers))
        GROUP BY ALL
    ), object_classes AS (
        -- `overlap` is the fraction of a class's instances that are in a range too.
        SELECT series, o, arg_min(class, (overlap, -size, class)) AS actual_class,
            min(overlap) AS overlap, count(*) FILTER (is_related) AS related_class_count
        FROM (
            SELECT series, o, instances.class, size,
                coalesce(max(shared_count / range_size), 0) >= {1 - MAJORITY_FRACTION}
                    AS is_related,
                (coalesce(max(shared_count), 0) + 1) / (size + 1) AS overlap
            FROM outliers JOIN instances ON instances.s = o JOIN class_sizes USING (class)
            JOIN (
                SELECT series, class AS range_class, size AS range_size
                FROM ranges JOIN class_sizes USING (class)
            ) USING (series)
            LEFT JOIN intersections USING (class, range_class)
            GROUP BY series, o, instances.class, size
        ) GROUP BY ALL
    )
    SELECT outliers.*, actual_class, overlap, related_class_count, s,
        o IN (SELECT id FROM terms WHERE kind = 'blank') AS is_blank
    FROM outliers JOIN object_classes USING (series, o)
    JOIN triples USING (p, o) JOIN members USING (group_id, s)
"""


def find_range_outliers(peers: PeerContext) -> pd.DataFrame:
    """Return a reason for each link whose object is outside the ranges of its property."""
    graph = peers.graph
    graph.execute(
        _TYPED_LINKS_SQL, {"type": graph.id_of(TYPE)}, labelled_facts=peers.labelled_facts
    )
    ranges = _find_dominant_ranges(peers)
    rows = _score_out_of_range_links(peers, ranges)
    graph.execute("DROP TABLE typed_links")
    return build_reasons(
        _add_explanations(peers, peers.select_one_per_fact(rows), ranges) if len(rows) else []
    )


def _find_dominant_ranges(peers: PeerContext) -> pd.DataFrame:
    """Return (series, group_id, p, class): the classes that receive nearly all links.

    Each iteration selects the class that covers most of the remaining links, or a narrower one
    that covers nearly as many. Classes with few links are DBSCAN's noise.
    """
    ranges = pd.DataFrame({"group_id": [], "p": [], "class": []}, dtype="int64")
    for iteration in range(MAX_RANGE_CLASS_COUNT):
        best = peers.graph.fetch_dataframe(
            f"""
            WITH totals AS (
                SELECT group_id, p, sum(use_count - accepted_count) AS link_count FROM typed_links
                GROUP BY ALL HAVING link_count >= {MIN_SAMPLE_SIZE}
            ), coverage AS (
                SELECT group_id, p, class, any_value(link_count)::DOUBLE AS link_count,
                    sum(use_count - accepted_count)::DOUBLE AS weight,
                    sum(rejected_count)::DOUBLE AS rejected_count
                FROM typed_links JOIN totals USING (group_id, p)
                ANTI JOIN (FROM ranges JOIN instances USING (class)) AS covered
                    ON (covered.group_id, covered.p, covered.s)
                        = (typed_links.group_id, typed_links.p, o)
                JOIN instances ON instances.s = o
                WHERE {iteration == 0}
                    OR (group_id, p) IN (SELECT (group_id::INT, p::INT) FROM ranges)
                GROUP BY group_id, p, class
                QUALIFY weight
                    >= {MIN_RELATIVE_COVERAGE} * max(weight) OVER (PARTITION BY group_id, p)
            )
            SELECT coverage.* FROM coverage
            JOIN (SELECT class, count(*) AS size FROM instances GROUP BY class) USING (class)
            QUALIFY row_number() OVER (PARTITION BY group_id, p ORDER BY size, weight DESC, class)
                = 1
            """,
            ranges=ranges,
        )
        default = np.maximum(RARE_FRACTION * best["link_count"], MIN_SUPPORT)
        min_points = peers.context.options.get("min_points") or default
        best["min_points"] = min_points * np.exp2(-best["rejected_count"])
        best = best[find_clusters(best.assign(series=np.arange(len(best)), position=0.0)) != NOISE]
        if best.empty:
            break
        ranges = pd.concat([ranges, best[["group_id", "p", "class"]]], ignore_index=True)
    return ranges.assign(series=ranges.groupby(["group_id", "p"]).ngroup())


def _score_out_of_range_links(peers: PeerContext, ranges: pd.DataFrame) -> pd.DataFrame:
    rows = peers.graph.fetch_dataframe(_OUT_OF_RANGE_LINKS_SQL, ranges=ranges)
    rows["has_range_name"] = _has_range_name(peers, rows, ranges)
    total = rows["link_count"]
    return add_scores(
        rows,
        "outliers.range",
        consistency=compute_consistency(total - rows["outside_count"], total),
        # If most of its class is in the range too, the link is right and a type is unstated.
        benign_overlap=rows["overlap"] ** 2,
        benign_related_classes=np.log1p(rows["related_class_count"]),
        benign_repeats=np.log(rows["use_count"]),
        benign_several_ranges=rows["series"].map(ranges["series"].value_counts()) > 1,
        # A blank node was written in place, so the link cannot have missed its target.
        benign_intended=rows["is_blank"] | rows["has_range_name"],
    )


def _has_range_name(peers: PeerContext, rows: pd.DataFrame, ranges: pd.DataFrame) -> Flags:
    """Return a mask of the `rows` whose class is named like a range: rdfs:Class and owl:Class."""
    ranges = ranges[ranges["series"].isin(rows["series"])]
    names = peers.get_property_names([*rows["actual_class"], *ranges["class"]])
    expected = set(zip(ranges["series"], ranges["class"].map(names), strict=True))
    actual = zip(rows["series"], rows["actual_class"].map(names), strict=True)
    return np.array([pair in expected for pair in actual], bool)


def _add_explanations(peers: PeerContext, rows: pd.DataFrame, ranges: pd.DataFrame) -> pd.DataFrame:
    """Add a message and a rule to `rows`. Each is built once for a series and a class."""
    cases = rows.drop_duplicates(["series", "actual_class"])
    ranges = ranges[ranges["series"].isin(cases["series"])]
    ids = [*cases["p"], *cases["actual_class"], *ranges["class"]]
    terms, names = peers.get_terms(ids), peers.get_property_names(ids)
    classes_by_series = ranges.groupby("series")["class"].agg(list)

    def build_explanation(case: Any) -> dict[str, Any]:
        group, class_ids = peers.groups[case.group_id], classes_by_series[case.series]
        total, agreeing = int(case.link_count), int(case.link_count - case.outside_count)
        classes = tuple(terms[class_id] for class_id in class_ids)
        agreement = (messages.RANGE_OF_PROPERTY if group.id == case.p else messages.RANGE_OF_PEERS)(
            peers=group.plural,
            agreeing=agreeing,
            total=total,
            property=names[case.p],
            classes=[names[class_id] for class_id in class_ids],
        )
        template = messages.OTHER_VOCABULARY if case.has_range_name else messages.OTHER_CLASS
        return {
            "series": case.series,
            "actual_class": case.actual_class,
            "message": template(agreement=agreement, actual=names[case.actual_class]),
            "rule": ValueClass(get_group_target(group), terms[case.p], classes).to_json(),
            "cluster": f"{terms[case.p]} {terms[case.actual_class]}",
            "figures": json.dumps({"agreeing": agreeing, "peers": total}),
        }

    explanations = pd.DataFrame(map(build_explanation, cases.itertuples()))
    return rows.merge(explanations, on=["series", "actual_class"]).assign(check="range count")
