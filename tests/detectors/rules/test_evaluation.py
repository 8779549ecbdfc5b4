from detectors import rules
from detectors.graph.term_ids import TermIds
from detectors.rules import (
    Constraint,
    Count,
    Exemption,
    RequiredValue,
    Resource,
    RuleEvaluation,
    SubjectsOf,
    find_violations,
)

EX = "<http://example.org/{}>".format
CAR_P = (rules.InstancesOf(EX("Car")), EX("p"))
P, Q, GONE, NEW = (f"<http://example.org/{name}>" for name in ("p", "q", "gone", "new"))


def test_violations_in_ids_are_those_in_terms_even_where_the_graph_lacks_a_term(load_graph):
    graph = load_graph(":a :p 1, 2 . :b :p 1 .")
    checked_rules = [Count(SubjectsOf(P), P, maximum=1), RequiredValue(Resource(GONE), Q, NEW)]
    evaluation, term_ids = RuleEvaluation(graph, map(Constraint, checked_rules)), TermIds(graph)
    encoded = evaluation.to_encoded_table(term_ids.get_or_assign_id)
    assert len(encoded) == 2
    assert encoded.to_pylist() == term_ids.add_id_columns(evaluation.to_dataframe())[
        encoded.column_names
    ].to_dict("records")
    assert not len(RuleEvaluation(graph, []).to_encoded_table(term_ids.get_or_assign_id))


def test_an_exemption_covers_only_that_resource_and_those_values(load_graph):
    graph = load_graph(':a a :Car; :p "x", "y" . :b a :Car; :p "x", "y", "z" .')
    exemptions = (Exemption(EX("a"), ('"x"', '"y"')), Exemption(EX("b"), ('"x"', '"y"')))
    count_violations = find_violations(
        graph, [Constraint(rules.Count(*CAR_P, maximum=1), exemptions)]
    )
    assert count_violations.drop(columns="rule").to_numpy().tolist() == [
        ["wrong", EX("b"), EX("p"), None, rules.TOO_MANY]
    ]
    node_kind_violations = find_violations(
        graph, [Constraint(rules.NodeKind(*CAR_P, "link"), exemptions)]
    )
    assert list(zip(node_kind_violations.subject, node_kind_violations.object, strict=True)) == [
        (EX("b"), '"z"')
    ]


def test_a_single_resource_rule_flags_its_finding_until_it_is_fixed(load_graph):
    findings = [
        ("wrong", EX("a"), EX("p"), '"x"', ""),
        ("missing", EX("a"), EX("q"), EX("new"), ""),
        ("wrong", EX("a"), EX("p"), None, rules.TOO_MANY),
        ("missing", EX("gone"), EX("p"), None, rules.TOO_FEW),
    ]
    values = {rules.TOO_MANY: ['"x"', '"y"']}
    single_resource_rules = [
        Constraint(rules.build_single_resource_rule(*f, values.get(f[-1], []))) for f in findings
    ]
    violations = find_violations(
        load_graph(':a :p "x", "y" . :b :p "x", "y" .'), single_resource_rules
    )
    assert list(violations.drop(columns="rule").itertuples(index=False, name=None)) == findings
    assert find_violations(
        load_graph(':a :p "y"; :q :new . :gone :p 1 .'), single_resource_rules
    ).empty


def test_thousands_of_single_resource_rules_take_two_queries(load_graph, monkeypatch):
    graph = load_graph("".join(f':r{n} :p "x" .' for n in range(2000)))
    queries, arrow = [], graph.fetch_arrow
    monkeypatch.setattr(
        graph, "fetch_arrow", lambda sql, **f: queries.append(sql) or arrow(sql, **f)
    )
    single_resource_rules = [
        rules.build_single_resource_rule("wrong", EX(f"r{n}"), EX("p"), '"x"') for n in range(2000)
    ]
    assert len(find_violations(graph, [Constraint(rule) for rule in single_resource_rules])) == 2000
    assert len(queries) == 2


def test_a_preview_counts_resources_and_gives_examples(load_graph):
    graph = load_graph(":a a :Car; :p 5, 6, 7 . :b a :Car; :p 8 . :c a :Car .")
    preview = rules.preview_rule(graph, Constraint(rules.Range(*CAR_P, None, 5)), example_count=2)
    assert (preview.checked, preview.flagged, preview.violations) == (3, 2, 3)
    assert len(preview.examples) == 2
    assert find_violations(graph, []).empty
