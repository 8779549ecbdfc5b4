from dataclasses import replace

import pytest

import detectors
from detectors import registry
from detectors.base import (
    Detection,
    Detector,
    Label,
    build_reasons,
    compute_finding_id,
    encode_dependencies,
)
from detectors.errors import InputError
from detectors.pipeline import runner
from detectors.pipeline.tasks import plan_tasks
from detectors.rules import (
    BannedValue,
    Constraint,
    Count,
    InstancesOf,
    Length,
    RequiredValue,
    Resource,
)

EX = "http://example.org/"
ROWS = "".join(
    f':r{i} a :Row; :size "{i % 9}{" oz" * (i % 4 > 0)}"; :code "c{i}"; :tag "t{i}", "u{i}" .'
    for i in range(200)
)


def make_iri(name):
    return f"<{EX}{name}>"


@pytest.fixture
def graph(load_graph):
    return load_graph(ROWS)


@pytest.fixture
def stub_detector(monkeypatch):
    """The only detector flags every code, and counts how often it ran."""
    calls = []

    def run(graph, context):
        calls.append(context)
        facts = graph.fetch_dataframe("FROM triples WHERE p = ?", [graph.id_of(make_iri("code"))])
        return Detection(build_reasons(facts.assign(score=0.8, check="code", message="Odd.")))

    monkeypatch.setattr(
        registry,
        "BUILT_IN_DETECTORS",
        (Detector("stub", "Flags every code.", run, requires_training=True),),
    )
    return calls


def label_code(i, accepted):
    return Label("wrong", make_iri(f"r{i}"), make_iri("code"), f'"c{i}"', accepted)


def get_open_scores(results, predicate):
    rows = results.iter_rows()
    return [
        r["score"] for r in rows if r["predicate"] == make_iri(predicate) and r["status"] == "open"
    ]


def test_without_verdicts_a_score_is_the_detectors_own(graph, stub_detector):
    findings = detectors.detect(graph).to_pandas()
    assert findings["score"].tolist() == [0.8] * 200
    assert findings["id"][0] == compute_finding_id(
        *findings.loc[0, ["kind", "subject", "predicate", "object"]]
    )


def test_rejections_sink_a_detector_and_reuse_its_evidence(graph, stub_detector, tmp_path):
    runner.run_pipeline(graph, tmp_path / "first")
    results = runner.run_pipeline(
        graph, tmp_path / "second", [label_code(i, False) for i in range(4)]
    )
    assert max(get_open_scores(results, "code")) < 0.3
    assert len(stub_detector) == 1


def test_one_mistaken_verdict_does_not_derail_the_ranker(graph, stub_detector, tmp_path):
    labels = [label_code(i, i != 2) for i in range(6)]
    assert min(get_open_scores(runner.run_pipeline(graph, tmp_path / "run", labels), "code")) > 0.7


def test_an_undone_verdict_takes_back_the_evidence_that_it_shaped(graph, stub_detector):
    [part] = plan_tasks(graph, registry.BUILT_IN_DETECTORS)
    runner.run_task(graph, part, [label_code(0, True)])
    runner.run_task(graph, part, [])
    assert [len(context.labels) for context in stub_detector] == [1, 0]


def test_verdicts_raise_look_alikes_that_no_detector_flagged(graph, stub_detector):
    sizes = [f'"{i % 9}{" oz" * (i % 4 > 0)}"' for i in range(16)]
    labels = [
        Label("wrong", make_iri(f"r{i}"), make_iri("size"), size, "oz" in size)
        for i, size in enumerate(sizes)
    ]
    findings = [
        row for row in detectors.detect(graph, verdicts=labels) if "size" in row["predicate"]
    ]
    assert len(findings) == 150
    assert all("oz" in row["object"] for row in findings)


def test_a_verdict_on_two_values_does_not_cover_other_values(graph, stub_detector, tmp_path):
    rule = Constraint(Count(InstancesOf(make_iri("Row")), make_iri("tag"), maximum=1))
    labels = [
        Label(
            *(claim := ("wrong", make_iri(f"r{i}"), make_iri("tag"), None)),
            accepted=False,
            claim="too-many",
            finding_id=compute_finding_id(*claim, "too-many", ['"u0"', '"t0"']),
        )
        for i in (0, 1)
    ]
    rows = runner.run_pipeline(graph, tmp_path / "run", labels, [rule]).iter_rows()
    assert [row["subject"] for row in rows if row["status"] == "rejected"] == [make_iri("r0")]


def test_a_constraint_is_enforced_on_terms_that_the_graph_lacks(graph, stub_detector, tmp_path):
    rule = RequiredValue(Resource(make_iri("r0")), make_iri("colour"), make_iri("red"))
    [best] = runner.run_pipeline(graph, tmp_path / "run", constraints=[Constraint(rule)]).iter_rows(
        limit=1
    )
    assert (best["kind"], best["object"], best["detectors"]) == (
        "missing",
        make_iri("red"),
        ["rules"],
    )


def test_the_constraints_that_verdicts_made_do_not_change_what_they_teach(
    graph, stub_detector, tmp_path
):
    labels = [label_code(i, i < 5) for i in range(8)]
    short = Length(InstancesOf(make_iri("Row")), make_iri("code"), maximum=1)
    narrow = [
        Constraint(BannedValue(Resource(entry.subject), entry.predicate, entry.object))
        for entry in labels[:5]
    ]
    plain = runner.run_pipeline(graph, tmp_path / "a", labels, [Constraint(short)])
    constrained = runner.run_pipeline(graph, tmp_path / "b", labels, [Constraint(short), *narrow])
    assert get_open_scores(constrained, "code") == get_open_scores(plain, "code")


def test_a_retired_rule_sinks_its_findings(load_graph, tmp_path):
    graph = load_graph(ROWS + ':r0 :code "again" .')
    only = ["outliers"]
    [best] = runner.run_pipeline(graph, tmp_path / "a", only=only).iter_rows(0.5)
    retired = runner.run_pipeline(
        graph, tmp_path / "b", retired_rule_ids=[best["rule_id"]], only=only
    )
    assert retired.count(0.5) == 0


def test_a_failed_detector_is_named_and_the_others_findings_stay(graph, stub_detector, monkeypatch):
    broken = replace(
        registry.BUILT_IN_DETECTORS[0], name="broken", run=lambda graph, context: 1 / 0
    )
    monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (broken, *registry.BUILT_IN_DETECTORS))
    findings = detectors.detect(graph)
    assert (len(findings), list(findings.failures)) == (200, ["broken"])


def test_an_unknown_detector_is_refused_with_the_choices(graph):
    with pytest.raises(InputError, match="Choose from outliers"):
        detectors.detect(graph, only=["outlier"])


def test_a_graph_of_one_fact_runs_through_every_detector(load_graph, tmp_path):
    results = runner.run_pipeline(load_graph(":a :b :c ."), tmp_path / "run")
    assert (results.summary["failures"], results.count(0.5)) == ({}, 0)
    assert results.load_query_strategy().rank_questions({}) == []


def test_the_query_strategy_leaves_a_rejected_family_without_a_new_run(
    graph, stub_detector, tmp_path
):
    rule = Constraint(Count(InstancesOf(make_iri("Row")), make_iri("tag"), maximum=1))
    results = runner.run_pipeline(graph, tmp_path / "run", constraints=[rule])
    strategy, answers = results.load_query_strategy(), {}
    predicates = {row["id"]: row["predicate"] for row in results.iter_rows()}
    for _ in range(30):
        key = strategy.rank_questions(answers)[0]
        answers[key] = predicates[key] == make_iri("code")
    asked = [predicates[key] for key in answers if key not in strategy.audit_sample_ids]
    assert len(asked) == 27
    assert 1 <= asked.count(make_iri("tag")) <= 8


def test_the_query_strategy_says_when_review_no_longer_pays(graph, stub_detector, tmp_path):
    strategy = runner.run_pipeline(graph, tmp_path / "run").load_query_strategy()
    assert strategy.should_continue({})
    answers = {}
    for _ in range(25):
        answers[strategy.rank_questions(answers)[0]] = False
    assert not strategy.should_continue(answers)


def test_in_a_notebook_findings_show_names_and_come_back_as_verdicts(load_graph):
    graph = load_graph(':a rdfs:label "<Ann>"; :born "1990-13-45"^^xsd:date .')
    findings = runner.detect(graph, only="values")
    assert "<Ann> · born · 1990-13-45" in repr(findings)
    assert "&lt;Ann&gt;" in findings._repr_html_()
    assert findings[:5] == [findings[-1]] == list(findings)
    assert findings.to_pandas(names=True)["subject"].tolist() == ["<Ann>"]
    labelled = runner.detect(graph, "values", findings.to_pandas().assign(label="wrong"))
    assert labelled[0]["status"] == "accepted"
    assert repr(runner.detect(graph, only="links")).endswith("more: 0.")


def test_a_reason_lapses_when_a_confirmed_error_explains_or_answers_it(graph, monkeypatch):
    r0, r1, code_, tag, c0, t0, t1 = map(
        graph.id_of,
        [make_iri("r0"), make_iri("r1"), make_iri("code"), make_iri("tag"), '"c0"', '"t0"', '"t1"'],
    )
    reasons = [
        {"s": r0, "p": tag, "o": t0, "depends_on": encode_dependencies((r0, code_, c0))},
        {"s": r0, "p": code_, "o": t1, "kind": "missing"},
        {"s": r0, "p": code_, "claim": "too-many"},
        {"s": r1, "p": tag, "o": t1, "depends_on": encode_dependencies((r1, code_, c0))},
    ]
    findings = Detection(
        build_reasons([entry | {"score": 0.8, "check": "c", "message": "m"} for entry in reasons])
    )
    monkeypatch.setattr(
        registry, "BUILT_IN_DETECTORS", (Detector("stub", "", lambda *_: findings),)
    )

    def flagged(label):
        rows = detectors.detect(graph, verdicts=[label], min_score=0)
        return [row["subject"] for row in rows if row["message"] == "m"]

    assert len(flagged(label_code(0, False))) == 4
    assert flagged(replace(label_code(0, True), replacement='"t1"')) == [make_iri("r1")]


def find_families(graph, directory):
    results = runner.run_pipeline(graph, directory, only=["values"])
    strategy = results.load_query_strategy()
    families = dict(zip(strategy.pool_ids, strategy.families, strict=True))
    flagged_ids = {row["id"] for row in results.iter_rows() if row["reasons"] != "[]"}
    return results, {families[key] for key in families.keys() & flagged_ids}


@pytest.mark.parametrize(("word", "count"), [("N/A", 1), ("none", 2)])
def test_a_sure_placeholder_is_one_family_under_any_property(load_graph, tmp_path, word, count):
    graph = load_graph(f':a :motto "{word}" . :b :owner "{word}" .')
    assert len(find_families(graph, tmp_path / "run")[1]) == count


def test_a_mistyped_property_is_one_family_that_starts_with_the_addition(load_graph, tmp_path):
    regular_triples = "".join(f":r{i} :president :ann ." for i in range(60))
    results, findings = find_families(
        load_graph(regular_triples + ":a :presidnet :ann ."), tmp_path / "run"
    )
    [first] = results.iter_rows(ids=results.load_query_strategy().rank_questions({})[:1])
    assert (len(findings), first["kind"]) == (1, "missing")


def test_numbers_stored_as_text_are_one_family_under_any_property(load_graph, tmp_path):
    regular_triples = "".join(f":r{i} :low {i % 7}; :high {i % 11} ." for i in range(60))
    results, findings = find_families(
        load_graph(regular_triples + ':a :low "3"; :high "8" .'), tmp_path / "run"
    )
    assert (results.count(0.5), len(findings)) == (2, 1)
