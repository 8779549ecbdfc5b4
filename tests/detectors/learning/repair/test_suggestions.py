import json

import pytest

from detectors import registry
from detectors.base import TOO_FEW, Detection, Detector, Label, build_reasons
from detectors.graph.terms import XSD, make_literal
from detectors.learning.repair.corrections import collect_corrections
from detectors.learning.repair.induction import induce_repairs
from detectors.messages import Message
from detectors.pipeline.runner import run_pipeline

EX = "<http://example.org/{}>".format
CITIES = ["Avon", "Brig", "Cork", "Derby", "Essen", "Fargo"]
COLORS = ["crimson", "magenta", "turquoise"]
DATE = f"<{XSD}date>"


def describe_item(index):
    """Return an item in Turtle. Those below 6 are flagged, and have an error in each property."""
    is_wrong, city = index < 6, CITIES[index % 6]
    color = COLORS[index % 3]
    return f"""
        :i{index} :weight "{index + 1}{" kg" * is_wrong}";
            :address "{index} Elm, {city} S{city[0]}";
            :maker :m{index % 6}; :batch "b{index % 3}"; :invoiceNumber "n{index}";
            :color "{color.replace(color[index // 3 + 1], "x", 1) if is_wrong else color}";
            :country {":nowhere" if is_wrong else f":c{index % 6}"}; :reference "unknown";
            :shift "{"?" if is_wrong else f"shift {index % 3 * 7}"}"; :city "{city}";
            :made "{index + 26}.02.2001" .
        :i9 :state "SD" . :m{index % 6} :seat :c{index % 6} . :city{index % 6} rdfs:label "{city}" .
    """


@pytest.fixture
def graph(load_graph):
    return load_graph("".join(map(describe_item, range(18))))


@pytest.fixture
def run_with_corrections(graph, monkeypatch, tmp_path):
    """Return a function that corrects the first items' `name`, and gives the others' findings."""

    def run(name, replacements, suggest=None):
        predicate, is_missing = EX(name), name == "state"
        facts = graph.fetch_dataframe(
            """SELECT s, p, o, term FROM triples JOIN terms ON o = id
            WHERE p = ? AND s IN (SELECT id FROM terms WHERE regexp_matches(term, '/i[0-5]>'))""",
            [graph.id_of(EX("weight") if is_missing else predicate)],
        )
        facts["subject"] = graph.get_terms(facts["s"])
        facts = facts.sort_values("subject").assign(score=0.8, check="stub", message="Flagged.")
        if suggest:
            facts["replacement"] = facts["term"].map(suggest)
        if is_missing:
            facts = facts.assign(kind="missing", p=graph.id_of(predicate), o=-1, claim=TOO_FEW)
        detector = Detector("stub", "Flags six items.", lambda *_: Detection(build_reasons(facts)))
        monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", (detector,))
        labels = [
            Label("missing", row.subject, predicate, None, True, TOO_FEW, replacement=replacement)
            if is_missing
            else Label("wrong", row.subject, predicate, row.term, True, replacement=replacement)
            for row, replacement in zip(facts.itertuples(), replacements, strict=False)
        ]
        results = run_pipeline(graph, tmp_path / "run", labels, with_query_strategy=False)
        rows = {row["subject"]: row for row in results.iter_rows() if row["status"] == "open"}
        return [rows[EX(f"i{index}")] for index in range(len(replacements), 6)]

    return run


def get_replacements(findings):
    return [finding["replacement"] for finding in findings]


def quote_all(*texts):
    return list(map(make_literal, texts))


@pytest.mark.parametrize(
    ("name", "corrections", "expected", "phrase"),
    [
        ("weight", quote_all("1", "2"), quote_all("3", "4", "5", "6"), "kept only the number"),
        ("state", quote_all("SA", "SB"), quote_all("SC", "SD", "SE", "SF"), "item’s “address”"),
        ("state", quote_all("none") * 3, quote_all("none") * 3, "was missing"),
        ("reference", quote_all("n0", "n1", "n2"), quote_all("n3", "n4", "n5"), "invoice number"),
        ("country", [EX("c0"), EX("c1")], [EX(f"c{i}") for i in range(2, 6)], "the “seat” of"),
        ("color", quote_all(*COLORS), quote_all(*COLORS), "most similar common value"),
        ("city", [EX("city0"), EX("city1")], [EX(f"city{i}") for i in range(2, 6)], "a link"),
        (
            "shift",
            quote_all("shift 0", "shift 7", "shift 14"),
            quote_all("shift 0", "shift 7", "shift 14"),
            "most items with the same",
        ),
    ],
)
def test_corrections_are_offered_and_explained_on_the_other_findings(
    run_with_corrections, name, corrections, expected, phrase
):
    findings = run_with_corrections(name, corrections)
    assert get_replacements(findings) == expected
    reason = json.loads(findings[0]["reasons"])[-1]
    assert phrase in reason["message"]
    assert str(Message.from_json(json.dumps(reason["message_data"]))) == reason["message"]
    assert len({finding["cluster"] for finding in findings}) == 1


def test_a_result_that_is_invalid_for_its_datatype_is_not_offered(run_with_corrections):
    first, second, third = (make_literal(f"2001-02-{day}", DATE) for day in (26, 27, 28))
    findings = run_with_corrections("made", [first, second])
    assert get_replacements(findings) == [third, None, None, None]


def test_a_repair_overrides_a_detector_only_if_the_raters_did(run_with_corrections):
    findings = run_with_corrections("weight", quote_all("1", "2"), lambda term: '"0"')
    assert get_replacements(findings) == quote_all("3", "4", "5", "6")


def test_a_detector_that_the_raters_followed_keeps_its_suggestion(run_with_corrections):
    suggestions = {'"1 kg"': '"1"', '"3 kg"': '"30"'}
    findings = run_with_corrections("weight", quote_all("1", "2"), suggestions.get)
    assert get_replacements(findings) == quote_all("30", "4", "5", "6")


def test_corrections_that_were_applied_still_teach_and_do_not_explain_themselves(load_graph):
    names = ["Al Ames", "Bea Boyd", "Cy Cole"]
    graph = load_graph(
        "".join(f':i{i} :id {i}; :author "{name}" .' for i, name in enumerate(names))
    )
    labels = [
        Label("wrong", EX(f"i{i}"), EX("author"), old, True, replacement=new)
        for i, name in enumerate(names)
        for old, new in [quote_all("{1}, {0}".format(*name.split()), name)]
    ]
    [corrections] = collect_corrections(graph, labels)
    [repair] = induce_repairs(corrections.targets, corrections.inputs)
    assert repair.apply('"Dunn, Di"') == '"Di Dunn"'
