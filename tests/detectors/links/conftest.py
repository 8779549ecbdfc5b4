import random

import pytest

from detectors import links
from detectors.base import Context


@pytest.fixture(scope="session")
def towns():
    """Sample data: people who live, work and have their friends in one of twelve towns."""
    rng, lines = random.Random(0), []
    for town in range(12):
        people = [f":person{town}_{n}" for n in range(20)]
        lines.append(f":town{town} a :Town .")
        lines += [f":firm{town}_{n} a :Firm ; :seat :town{town} ." for n in range(3)]
        for person in people:
            firm = f":firm{town}_{rng.randrange(3)}"
            lines.append(f"{person} a :Person ; :home :town{town} ; :employer {firm} .")
            lines += [f"{person} :friend {f} ." for f in rng.sample(people, 3) if f != person]
    return "\n".join(lines)


@pytest.fixture(scope="session")
def index_by_fact():
    def label_rows(graph, rows):
        parts = (graph.get_terms(rows[column]) for column in "spo")
        facts = [
            " ".join(term.removeprefix("<http://example.org/").rstrip(">") for term in fact)
            for fact in zip(*parts, strict=True)
        ]
        return rows.assign(fact=facts).sort_values("score", ascending=False).set_index("fact")

    return label_rows


@pytest.fixture(scope="session")
def find_likely(load_graph, index_by_fact):
    def find_reasons(turtle):
        graph = load_graph(turtle)
        return index_by_fact(graph, links.DETECTOR.run(graph, Context()).reasons).query(
            "score >= 0.5"
        )

    return find_reasons
