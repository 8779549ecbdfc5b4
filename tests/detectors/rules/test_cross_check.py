"""Outside validators, given the export, flag exactly what the queries flag.

Known differences, which the generated graphs leave out:
- rdflib rewrites lexical forms ("007" becomes "7") and tells "a" from "a"^^xsd:string.
- pySHACL passes an ill-typed xsd:gYear, and rejects valid dates before the year 1.
- pySHACL crashes on reporting a value that ends in a backslash from a SPARQL constraint.
- Python's `$` also matches before a final newline.
- pySHACL's sh:lessThan orders two strings, where a rule orders only numbers and dates; Core is
  exported only for properties without strings.
- pySHACL lets a date pass a numeric bound; Core is exported only for properties without dates.
"""

import os
from functools import cache, partial

import pyshacl
import pytest
import rdflib
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pyshacl.entrypoints import meta_validate

from detectors.graph.property_paths import Step, decode_path, encode_path
from detectors.graph.term_lookup import get_values
from detectors.graph.terms import SUBCLASS_OF
from detectors.rules import (
    KINDS,
    AliasedInstancesOf,
    AllowedValues,
    BannedValue,
    Constraint,
    Count,
    Datatype,
    Determines,
    Exemption,
    HasClass,
    HasValue,
    Implication,
    InInterval,
    InstancesOf,
    Length,
    LessThan,
    NodeKind,
    Pattern,
    Range,
    RequiredValue,
    Resource,
    RuleEvaluation,
    SubjectsOf,
    ValueClass,
)
from detectors.shacl.export import write_shapes
from detectors.shacl.shapes_reader import read_shapes
from detectors.shacl.validation import validate

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

HEADER = f"""@prefix : <http://example.org/> .
@prefix rdfs: <{rdflib.RDFS}> . @prefix skos: <{rdflib.SKOS}> ."""
SH = rdflib.SH
XSD = "http://www.w3.org/2001/XMLSchema#"


def make_iri(name):
    return f"<http://example.org/{name}>"


def make_typed_literal(lex, datatype):
    return f'"{lex}"^^<{XSD}{datatype}>'


P, Q = make_iri("p"), make_iri("q")
HAS, IS, KIND, BELOW = (make_iri(name) for name in ("link", "is", "kind", "below"))
QUALIFIED_STEP = Step(HAS, KIND, make_iri("r2"))
# The rules' own and other predicate, in each style.
PREDICATES = {
    "plain": (P, Q),
    "path": (encode_path([Step(HAS), Step(P)]), encode_path([Step(HAS), Step(KIND), Step(Q)])),
    "qualified": (
        encode_path([QUALIFIED_STEP, Step(P)]),
        encode_path([Step(KIND), QUALIFIED_STEP, Step(Q)]),
    ),
}
CLASSES = [make_iri(name) for name in "ABC"]
IRIS = [make_iri(f"r{number}") for number in range(5)]
SUBJECTS = [*IRIS, "_:x", "_:y"]
INTEGERS = [make_typed_literal(n, "integer") for n in (-3, 0, 5, 12, 1950)]
DATES = [
    make_typed_literal(day, "date")
    for day in ("1899-12-31", "1950-01-01", "1950-05-01", "2020-02-29")
]
INSTANTS = [
    make_typed_literal(f"1950-05-01T{t}", "dateTime") for t in ("10:00:00+05:00", "08:00:00+00:00")
]
# Drawing from one family at a time reaches the Core forms; the last reaches the SPARQL ones.
FAMILIES = [
    [
        *INTEGERS,
        make_typed_literal("0.1", "decimal"),
        make_typed_literal("5.5", "decimal"),
        make_typed_literal("4.4000000000000003553", "decimal"),
    ],
    [*INTEGERS, make_typed_literal("0.1", "double"), make_typed_literal("5.5", "double")],
    [*INTEGERS[:2], '"5"', '"0.1"', '"1e3"', '"12"@en', f'"5.5"^^{make_iri("metre")}', '"n/a"'],
    DATES,
    INSTANTS,
    [
        *DATES,
        *INSTANTS,
        make_typed_literal("1950", "gYear"),
        make_typed_literal("1950-05", "gYearMonth"),
        '"2020-01-05"',
    ],
    [
        *SUBJECTS,
        '"a"',
        '"é😀 \\"b\\\\."@en',
        '""',
        make_typed_literal("x", "integer"),
        make_typed_literal("true", "boolean"),
    ],
]
FAMILIES.append([value for family in FAMILIES for value in family])
REGEXES = ["^[0-9]+$", r"^\d{4}-", "a|b", r"^\w+\.\w$", r"(?:r[12])$", r'\s"', "^.{2,3}$"]


@st.composite
def generate_graphs(draw, has_paths):
    values = draw(st.sampled_from(FAMILIES))
    lines = [":B rdfs:subClassOf :A . :C rdfs:subClassOf :B . :r0 :has _:x . _:x :part _:y ."]
    lines += [":A :below :B . :r1 skos:broader :r2 . :r2 skos:broader :r3 ."]
    lines += [":A rdfs:subClassOf :C ."] * draw(st.integers(0, 1))
    for subject in SUBJECTS:
        if cls := draw(st.sampled_from([*CLASSES, None])):
            lines.append(f"{subject} a {cls} .")
        for predicate in (HAS, IS, KIND) if has_paths else ():
            objects = [*CLASSES, None] if predicate == IS else [*IRIS[2:], None]
            chosen = draw(st.lists(st.sampled_from(objects), min_size=1, max_size=2))
            lines += [f"{subject} {predicate} {value} ." for value in chosen if value]
        for predicate in (P, Q):
            for value in draw(st.lists(st.sampled_from(values), max_size=2)):
                lines.append(f"{subject} {predicate} {value} .")
    return "\n".join(lines), [value for value in values if not value.startswith("_:")]


def generate_rules(kind, values, blanks, predicate, other):
    value = st.sampled_from([*values, *blanks])
    count = st.none() | st.integers(0, 3)
    numbers = st.none() | st.sampled_from([-3, 0.1, 5, 5.5, 1000])
    years = st.none() | st.sampled_from([-44, 1899, 1900, 1950.3, 2020])
    interval = st.tuples(numbers, numbers, st.just("number")) | st.tuples(
        years, years, st.just("moment")
    )
    condition = (
        st.builds(HasValue, st.just(other), value)
        | st.builds(HasClass, st.just(other), st.sampled_from(CLASSES))
        | interval.map(lambda bounds: InInterval(other, *bounds))
    )
    datatypes = [f"<{XSD}{name}>" for name in ("integer", "string", "date", "decimal", "gYear")]
    arguments = {
        Count: st.tuples(count, count),
        Datatype: st.tuples(generate_tuples(st.sampled_from([*datatypes, make_iri("metre")]))),
        NodeKind: st.tuples(st.sampled_from(["link", "literal"])),
        ValueClass: st.tuples(generate_tuples(st.sampled_from(CLASSES))),
        Range: interval,
        Length: st.tuples(count, st.integers(0, 10)),
        Pattern: st.tuples(st.sampled_from(REGEXES), st.just(""), st.booleans()),
        AllowedValues: st.tuples(generate_tuples(value)),
        BannedValue: st.tuples(value),
        RequiredValue: st.tuples(value),
        LessThan: st.tuples(st.just(other), st.booleans()),
        Determines: st.tuples(st.just(other)),
        Implication: st.tuples(value, st.lists(condition, max_size=2).map(tuple)),
    }[kind]
    target = st.sampled_from(
        [
            *map(InstancesOf, CLASSES),
            SubjectsOf(predicate),
            SubjectsOf(other),
            AliasedInstancesOf(CLASSES[1], (IS,), (BELOW, SUBCLASS_OF)),
            *map(Resource, [IRIS[1], make_iri("absent"), *blanks]),
        ]
    )
    return st.builds(lambda on, fields: kind(on, predicate, *fields), target, arguments)


def generate_tuples(items):
    return st.lists(items, min_size=1, max_size=3).map(tuple)


def list_path_values(graph, subject, predicate):
    nodes = {subject}
    for step, qualifier, qualifier_value in decode_path(predicate):
        nodes = {
            n for found in get_values(graph, [(n, step) for n in nodes]).values() for n in found
        }
        if qualifier:
            kinds = get_values(graph, [(node, qualifier) for node in nodes])
            nodes = {node for node in nodes if qualifier_value in kinds[node, qualifier]}
    return tuple(nodes)


def add_exemptions(data, graph, rules, values):
    """Exempt some real violations, and add some stale exemptions."""
    violations = RuleEvaluation(graph, map(Constraint, rules)).to_dataframe()
    get_current = cache(partial(list_path_values, graph))
    constraints = []
    for rule in rules:
        exemptions = [
            Exemption(
                row.subject,
                (row.object,) if row.object else get_current(row.subject, row.predicate),
            )
            for row in violations[violations.rule == rule.id].itertuples()
        ]
        stale = st.builds(
            Exemption, st.sampled_from(IRIS), generate_tuples(st.sampled_from(values))
        )
        choices = st.sampled_from(exemptions) | stale if exemptions else stale
        selected = data.draw(st.lists(choices, max_size=3, unique=True))
        constraints.append(Constraint(rule, tuple(sorted(selected, key=repr))))
    return constraints


def validate_with_pyshacl(turtle, export, blank_names):
    """Return (rule ID, resource) for each result."""
    data = rdflib.Graph().parse(data=HEADER + turtle, format="turtle")
    shapes = rdflib.Graph().parse(data=export, format="turtle")
    x = data.value(rdflib.URIRef(IRIS[0][1:-1]), rdflib.URIRef(make_iri("has")[1:-1]))
    y = data.value(x, rdflib.URIRef(make_iri("part")[1:-1]))
    blanks = dict(zip((x, y), blank_names, strict=True))
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    flagged = set()
    for result in report.objects(None, SH.result):
        source, focus = report.value(result, SH.sourceShape), report.value(result, SH.focusNode)
        root = shapes.value(None, SH.property, source) or source
        flagged.add((root[-16:], blanks.get(focus, focus.n3())))
    return flagged


def draw_case(data, load_graph, style):
    turtle, values = data.draw(generate_graphs(style != "plain"))
    graph = load_graph(turtle)
    [x] = get_values(graph, [(IRIS[0], make_iri("has"))])[IRIS[0], make_iri("has")]
    blanks = [x, *get_values(graph, [(x, make_iri("part"))])[x, make_iri("part")]]
    rules = [
        data.draw(generate_rules(kind, values, blanks, *PREDICATES[style]))
        for kind in KINDS
        for _ in range(2)
    ]
    return turtle, graph, blanks, add_exemptions(data, graph, dict.fromkeys(rules), values)


# A case has 26 rules, and shrinking it would take minutes. The failure names the rule instead.
@pytest.mark.parametrize("style", PREDICATES)
@settings(max_examples=int(os.environ.get("TRIPLESIFT_TEST_GRAPHS", "4")), phases=[Phase.generate])
@given(data=st.data())
def test_validators_flag_exactly_what_the_queries_flag(data, load_graph, tmp_path, style):
    turtle, graph, blanks, constraints = draw_case(data, load_graph, style)
    export = write_shapes(graph, constraints)
    assert export.omitted == []
    path = tmp_path / "shapes.ttl"
    path.write_text(export.turtle, encoding="utf-8")

    by_id = {constraint.rule.id: constraint for constraint in constraints}
    violations = RuleEvaluation(graph, constraints).to_dataframe()
    # A rule about one blank node is checked from the IRI that reaches it.
    from_root = {id_ for id_, c in by_id.items() if c.rule.target in map(Resource, blanks)}
    expected = {
        (id_, IRIS[0] if id_ in from_root else subject)
        for id_, subject in zip(violations.rule, violations.subject, strict=True)
    }
    by_validator = {
        "pySHACL": validate_with_pyshacl(turtle, export.turtle, blanks),
        "shacl": {(result.root[-17:-1], result.focus) for result in validate(graph, path)},
    }
    for validator, flagged in by_validator.items():
        differences = [(by_id[pair[0]], pair[1], pair in expected) for pair in flagged ^ expected]
        assert not differences, f"{validator}: {differences}\n{turtle}"

    parsed = read_shapes(path, graph)
    assert (set(parsed.constraints), parsed.third_party_text) == (set(constraints), "")


@settings(max_examples=3, phases=[Phase.generate])
@given(data=st.data())
def test_pyshacl_finds_the_shapes_well_formed(data, load_graph):
    _, graph, _, constraints = draw_case(
        data, load_graph, data.draw(st.sampled_from(list(PREDICATES)))
    )
    shapes = rdflib.Graph().parse(data=write_shapes(graph, constraints).turtle, format="turtle")
    conforms, _, text = meta_validate(shapes, inference="none")
    assert conforms, text
