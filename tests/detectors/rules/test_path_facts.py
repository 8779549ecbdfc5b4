import pytest

import detectors
from detectors import rules
from detectors.errors import InputError
from detectors.graph.property_paths import Step, encode_path
from detectors.graph.terms import TYPE
from detectors.pipeline import runner
from detectors.rules.aliases import restate_proposed_rule
from detectors.rules.conflicts import find_conflicts
from detectors.rules.deserialization import validate_rule
from detectors.shacl.export import write_shapes

EX = "<http://example.org/{}>".format
VASES = rules.InstancesOf(EX("Vase"))
HEIGHT = encode_path([Step(EX("size"), EX("kind"), EX("Height")), Step(EX("value"))])
P31 = "<http://www.wikidata.org/prop/direct/P31>"


@pytest.fixture(scope="module")
def vases(load_graph):
    return load_graph("""
        :a a :Vase; :size :a1, :a2 . :a1 :kind :Height; :value "1", "900" . :a2 :value "800" .
        :b a :Vase; :size :b1 . :b1 :kind :Height .
        :c a :Vase .
    """)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (rules.Range(VASES, HEIGHT, 0, 100), [("wrong", "a1", "value", '"900"', "")]),
        (rules.Count(VASES, HEIGHT, None, 1), [("wrong", "a1", "value", None, "too-many")]),
        (
            rules.Count(VASES, HEIGHT, 1),
            [
                ("missing", "b1", "value", None, "too-few"),
                ("missing", "c", "size", None, "too-few"),
            ],
        ),
        (
            rules.RequiredValue(VASES, HEIGHT, '"1"'),
            [("missing", "b1", "value", '"1"', ""), ("missing", "c", "size", None, "too-few")],
        ),
    ],
)
def test_a_violation_names_the_real_triple_at_fault(vases, rule, expected):
    violations = rules.find_violations(vases, [rules.Constraint(rule)]).drop(columns="rule")
    assert list(violations.itertuples(index=False, name=None)) == [
        (kind, EX(subject), EX(predicate), *rest) for kind, subject, predicate, *rest in expected
    ]


def test_rules_whose_targets_overlap_through_a_path_conflict(vases):
    first = rules.Count(rules.SubjectsOf(HEIGHT), HEIGHT, 2)
    assert len(find_conflicts(vases, [first], [rules.Count(VASES, HEIGHT, None, 1)])) == 1


@pytest.mark.parametrize(
    "path",
    [
        encode_path([Step("<a:p> ?x } #"), Step(EX("value"))]),
        encode_path([Step(EX("p"), EX("kind"), "_:b"), Step(EX("value"))]),
        encode_path([Step(EX("p"), EX("kind"), EX("Height"))]),
        "<urn:triplesift:path:a;b;c;d>",
    ],
)
def test_a_path_with_an_invalid_step_is_refused(path):
    with pytest.raises(InputError, match="predicate cannot be"):
        validate_rule(rules.Count(VASES, path, 1))


def test_a_rule_that_tests_aliased_types_outside_its_target_is_not_proposed():
    rule = rules.ValueClass(VASES, EX("maker"), (EX("Person"),))
    assert restate_proposed_rule(rule, {}) == rule
    assert restate_proposed_rule(rule, {P31: TYPE}) is None


def test_a_proposed_rule_about_a_path_is_enforced_and_exported(load_graph, tmp_path):
    heights = [f"{170 + index % 20}" for index in range(80)] + ['"175"']
    graph = load_graph(
        "".join(
            f":r{index} {P31} :Person; :height :h{index} . :h{index} :amount {height} .\n"
            for index, height in enumerate(heights)
        )
    )
    results = runner.run_pipeline(graph, tmp_path / "first", only=["values"])
    [rule] = [rules.from_json(record["rule"]) for record in results.list_rules()]
    assert rule.predicate == encode_path([Step(EX("height")), Step(EX("amount"))])
    constraints = [rules.Constraint(rule)]
    results = runner.run_pipeline(graph, tmp_path / "second", constraints=constraints, only=[])
    [finding] = results.iter_rows(0.5)
    assert (finding["subject"], finding["owner"]) == (EX("h80"), EX("r80"))
    (tmp_path / "shapes.ttl").write_text(write_shapes(graph, constraints).turtle)
    assert [result.focus for result in detectors.validate(graph, tmp_path / "shapes.ttl")] == [
        EX("r80")
    ]
