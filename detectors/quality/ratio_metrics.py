"""The metrics that are a fraction of a population: Debattista et al.'s Table 7, and labels."""

from dataclasses import dataclass, replace

from detectors.graph.terms import (
    FIRST,
    LABEL,
    LANG_STRING,
    OWL,
    RDF,
    RDFS,
    REST,
    SAME_AS,
    SUBCLASS_OF,
    TYPE,
    XSD,
    build_ids_sql,
    build_terms_sql,
    format_sql_list,
)
from detectors.numerics.intervals import compute_wilson_interval
from detectors.quality.definitions import METRICS
from detectors.quality.populations import (
    CLASSIFIED,
    DESCRIBED,
    FACTS,
    IS_TYPE_SQL,
    TYPED_VALUES,
    Population,
    UnitSample,
    build_web_iri_sql,
)
from detectors.quality.report import MAX_EXAMPLE_COUNT, Measure, Z

DATASET_CLASSES = ("<http://rdfs.org/ns/void#Dataset>", f"<{OWL}Ontology>")
_CLASSES = (f"<{OWL}Class>", f"<{RDFS}Class>")
_OBJECT_PROPERTY, _DATATYPE_PROPERTY = f"<{OWL}ObjectProperty>", f"<{OWL}DatatypeProperty>"
_PROPERTIES = (
    _OBJECT_PROPERTY,
    _DATATYPE_PROPERTY,
    f"<{OWL}AnnotationProperty>",
    f"<{RDF}Property>",
)
_ALL_DISJOINT, _DISJOINT = f"<{OWL}AllDisjointClasses>", f"<{OWL}disjointWith>"
_RANGE, _MEMBERS = f"<{RDFS}range>", f"<{OWL}members>"

# The schema triples of the graph, which are never sampled.
_RELATIONS = (SUBCLASS_OF, _DISJOINT, _RANGE, _MEMBERS, FIRST, REST)
_DECLARATIONS = (*_CLASSES, *_PROPERTIES, *DATASET_CLASSES, _ALL_DISJOINT)
AXIOMS = Population(
    "axioms",
    "s, p, o",
    f"""SELECT s, p, o FROM facts
        WHERE p IN {format_sql_list(_RELATIONS)} OR p = '{TYPE}'
            AND o IN {format_sql_list(_DECLARATIONS)}""",
    build_terms_sql(f"""(
        FROM triples WHERE p IN {build_ids_sql(*_RELATIONS)} UNION ALL
        FROM triples WHERE {IS_TYPE_SQL} AND o IN {build_ids_sql(*_DECLARATIONS)}
    )"""),
)


def build_declared_sql(*classes: str) -> str:
    return f"(SELECT s FROM axioms WHERE p = '{TYPE}' AND o IN {format_sql_list(classes)})"


_MISUSED_SQL = f"""
    SELECT [s, p, o] AS example, weight, CASE
        WHEN p = '{TYPE}' THEN prefix(o, '"')
            OR o IN ({build_declared_sql(*_PROPERTIES)} EXCEPT {build_declared_sql(*_CLASSES)})
        WHEN p IN ({build_declared_sql(*_CLASSES)} EXCEPT {build_declared_sql(*_PROPERTIES)})
            THEN true
        WHEN prefix(o, '"') THEN p IN {format_sql_list((SUBCLASS_OF, SAME_AS))}
            OR p IN {build_declared_sql(_OBJECT_PROPERTY)}
        ELSE p = '{LABEL}' OR p IN {build_declared_sql(_DATATYPE_PROPERTY)} OR p IN (
            SELECT s FROM axioms WHERE p = '{_RANGE}'
            AND (prefix(o, '<{XSD}') OR o IN ('<{RDFS}Literal>', '{LANG_STRING}'))
        ) END AS hit
    FROM units
"""

# A resource violates an axiom if it is in two of its classes, directly or through subclasses.
_DISJOINT_MEMBERS_SQL = f"""
    WITH RECURSIVE cells(axiom, cell) AS (
        SELECT s, o FROM axioms WHERE p = '{_MEMBERS}' AND s IN {build_declared_sql(_ALL_DISJOINT)}
        UNION SELECT axiom, o FROM cells JOIN axioms ON s = cell AND p = '{REST}'
    ), sides(axiom, side) AS (
        SELECT s || o, unnest([s, o]) FROM axioms WHERE p = '{_DISJOINT}'
        UNION SELECT axiom, o FROM cells JOIN axioms ON s = cell AND p = '{FIRST}'
    ), below(side, class) AS (
        SELECT DISTINCT side, side FROM sides
        UNION SELECT side, s FROM below JOIN axioms ON o = class AND p = '{SUBCLASS_OF}'
    ), violators AS (
        SELECT s FROM units JOIN below ON class_hash = hash(class) JOIN sides USING (side)
        GROUP BY s, axiom HAVING min(side) <> max(side)
    )
    SELECT [s] AS example, s IN (FROM violators) AS hit FROM (SELECT DISTINCT s FROM units)
"""


def _build_iri_test_sql(condition: str) -> str:
    return f"""SELECT [s] AS example, {build_web_iri_sql("s")} AND {condition} AS hit
        FROM (SELECT DISTINCT s FROM units)"""


@dataclass(frozen=True)
class RatioMetric:
    """The fraction of a population's units that pass a test.

    `test_sql` gives an `example` and a `hit` flag for each unit. `no_axioms_note` is shown when no
    axiom matches `axiom_filter_sql`.
    """

    key: str
    population: Population
    test_sql: str
    empty_note: str
    axiom_filter_sql: str = ""
    no_axioms_note: str = ""
    weight: str = "1"

    def measure(self, units: UnitSample) -> Measure:
        is_example = {"higher": "NOT hit", "lower": "hit", "": "false"}[METRICS[self.key].better]
        [(unit_count, hit_count, examples)] = units.fetch_rows(f"""
            SELECT sum({self.weight}), sum({self.weight} * hit::INT),
                arg_min(example, hash(example), {MAX_EXAMPLE_COUNT}) FILTER ({is_example})
            FROM ({self.test_sql})
        """)
        if not unit_count:
            return Measure.create_unmeasured(self.empty_note)
        measure = Measure.from_exact(hit_count / unit_count)
        if units.fraction < 1:
            scale = 1 / (1 - units.fraction)  # The finite population correction.
            low, high = map(
                float, compute_wilson_interval(hit_count * scale, unit_count * scale, Z)
            )
            measure = Measure.from_estimate(hit_count / unit_count, low, high, "reservoir sample")
        lacks_axioms = self.axiom_filter_sql and not units.fetch_rows(
            f"FROM axioms WHERE {self.axiom_filter_sql} LIMIT 1"
        )
        examples = tuple(map(tuple, examples or ()))
        return replace(measure, examples=examples, note=self.no_axioms_note if lacks_axioms else "")


_NO_IRIS = "No described resource has an address."
RATIO_METRICS = (
    RatioMetric(
        "syntactic_accuracy",
        TYPED_VALUES,
        "SELECT [s, p, o] AS example, o NOT IN (SELECT term FROM terms WHERE NOT valid) AS hit "
        "FROM units",
        "The graph has no dates, numbers or other values of a standard type.",
    ),
    RatioMetric(
        "label_coverage",
        DESCRIBED,
        "SELECT [s] AS example, bool_or(named) AS hit FROM units GROUP BY s",
        _NO_IRIS,
    ),
    RatioMetric(
        "misused_properties",
        FACTS,
        _MISUSED_SQL,
        "The graph is empty.",
        f"p = '{_RANGE}' OR p = '{TYPE}' "
        f"AND o IN {format_sql_list((_OBJECT_PROPERTY, _DATATYPE_PROPERTY))}",
        "The graph does not declare what its properties take, so only standard ones are checked.",
        weight="weight",
    ),
    RatioMetric(
        "disjoint_members",
        CLASSIFIED,
        _DISJOINT_MEMBERS_SQL,
        "No resource has a class.",
        f"p = '{_DISJOINT}' OR o = '{_ALL_DISJOINT}'",
        "The graph declares no classes disjoint.",
    ),
    RatioMetric("slash_iris", DESCRIBED, _build_iri_test_sql("NOT contains(s, '#')"), _NO_IRIS),
    RatioMetric("hash_iris", DESCRIBED, _build_iri_test_sql("contains(s, '#')"), _NO_IRIS),
)
