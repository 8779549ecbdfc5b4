import random

import numpy as np
import pytest

from detectors.base import Label, build_reasons
from detectors.graph.store import to_parquet_relation
from detectors.graph.term_ids import TermIds
from detectors.learning.active_learning.strategy_builder import score_with_query_strategy
from detectors.learning.label_encoding import encode_labels
from detectors.learning.ranking.attributes import Attribute, compute_attributes, list_attributes
from detectors.learning.ranking.scoring import Scorer
from detectors.view.resource_view import open_view

EX = "<http://example.org/{}>".format
RNG = random.Random(0)
ITEMS = [
    {
        "code": f"{''.join(RNG.choices('ABCDEFGH', k=3))}-{RNG.randrange(100)}/{RNG.randrange(99)}",
        "supplier": RNG.choice(["north", "south", "east"]),
        "weight": RNG.randrange(1000),
        "confidence": index * 37 % 100 / 100,
        "name": f"{RNG.choice(['Red', 'Blue', 'Green'])} item {index}",
    }
    for index in range(300)
]
PATTERNS = {
    "character": lambda item: "C" in item["code"],
    "slot": lambda item: int(item["code"].split("/")[1]) > 60,
    "context value": lambda item: item["supplier"] == "north",
    "context interval": lambda item: 300 < item["weight"] < 700,
    "name": lambda item: item["name"].startswith("Red"),
    "annotation": lambda item: item["confidence"] < 0.4,
    "all": lambda item: True,
}


@pytest.fixture(scope="module")
def graph(load_graph):
    template = """:code "{code}" {{| :confidence {confidence} |}};
        :supplier :{supplier}; :weight {weight}; rdfs:label "{name}" ."""
    turtle = "".join(f":i{n} {template.format(**item)}" for n, item in enumerate(ITEMS))
    return open_view(load_graph(turtle), {}).graph


@pytest.fixture
def build_scorer(graph, tmp_path):
    """Return a builder of a scorer with no detector, from labels."""
    build_reasons([]).assign(detector="").astype({"detector": "str"}).to_parquet(tmp_path / "none")

    def build(labels):
        encoded = encode_labels(labels, TermIds(graph))
        return Scorer(graph, to_parquet_relation(tmp_path / "none"), {}, encoded, tmp_path)

    return build


def label_codes(verdicts):
    """Return a label on the code of each of the first items."""
    return [
        Label("wrong", EX(f"i{index}"), EX("code"), f'"{ITEMS[index]["code"]}"', accepted)
        for index, accepted in enumerate(verdicts)
    ]


def get_predicted_errors(scorer):
    """Return each item that has an open finding that scores 0.5 or more."""
    rows = scorer.graph.fetch_rows(f"""
        SELECT term FROM {scorer.score_findings(0.5)} JOIN terms ON s = id
        WHERE accepted IS NULL AND score >= 0.5
    """)
    return {term for (term,) in rows}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_that_no_detector_flags_is_learnt_despite_mistakes(build_scorer, pattern):
    is_wrong = list(map(PATTERNS[pattern], ITEMS))
    scorer = build_scorer(label_codes(is_wrong[i] != (i % 20 == 7) for i in range(60)))
    predicted = get_predicted_errors(scorer)
    expected = {EX(f"i{index}") for index in range(60, len(ITEMS)) if is_wrong[index]}
    assert 2 * len(predicted & expected) / (len(predicted) + len(expected)) > 0.9


def test_random_mistakes_teach_no_pattern(build_scorer):
    assert get_predicted_errors(build_scorer(label_codes(i % 10 == 3 for i in range(60)))) == set()


def test_the_queue_finds_an_unflagged_error_and_its_boundary(build_scorer, graph):
    def compute_ids(facts):
        return np.array([f"{s} {p} {o}" for s, p, o in facts[["s", "p", "o"]].to_numpy()], str)

    errors = {EX(f"i{index}") for index, item in enumerate(ITEMS) if PATTERNS["slot"](item)}
    labels = []
    for _ in range(4):
        _, strategy = score_with_query_strategy(build_scorer(labels), 0.03, compute_ids)
        answers = {}
        while len(answers) < 15 and (questions := strategy.rank_questions(answers)):
            subject, predicate, value = graph.get_terms(questions[0].split())
            answers[questions[0]] = is_error = predicate == EX("code") and subject in errors
            labels.append(Label("wrong", subject, predicate, value, is_error))
    expected = errors - {label.subject for label in labels if label.accepted}
    assert len(get_predicted_errors(build_scorer(labels)) ^ expected) < 0.2 * len(expected)


def test_selected_attributes_have_the_values_that_the_full_list_gives(graph):
    facts = graph.fetch_dataframe("FROM triples ORDER BY s, p LIMIT 12")
    evidence = np.array([[0.5, np.nan], [0.1, 2]] * 6, dtype=np.float32)
    table = list_attributes(graph, facts, evidence)
    attributes = list(map(Attribute._make, table.attributes.to_numpy()))
    values = compute_attributes(graph, facts, evidence, attributes)
    expected = table.to_dense(np.arange(len(facts)), np.arange(len(attributes)))
    assert np.array_equal(np.column_stack([values[key] for key in attributes]), expected)
