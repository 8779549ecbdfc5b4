"""Generated students. One graph holds many scenarios, each in a namespace, to share a run."""

import random
import re

from detectors.base import DECISION_THRESHOLD, Context
from detectors.outliers import DETECTOR

EX = "http://example.org/"


def describe_students(classes=":Student", **first_values):
    """Return 200 ordinary students as Turtle. `first_values` replace those of the first one."""
    rng, lines = random.Random(1), []
    for i in range(200):
        values = {
            "age": f'"{rng.randint(20, 30)}"',
            "phone": f'"555-{1000 + i}"',
            "name": f'"Ann {"e" * (i % 9)}"',
            "takes": f":course{i % 20}",
            "born": f'"{rng.randint(1990, 2000)}-03-04"^^xsd:date',
            "savings": f'"{rng.lognormvariate(7, 1.5):.2f}"^^:euro',
            "locker": f":locker{i}",
        } | (first_values if i == 0 else {})
        facts = "; ".join(f":{name} {value}" for name, value in values.items() if value)
        lines.append(f":s{i} {f'a {classes};' if classes else ''} {facts} .")
        lines.append(f":course{i % 20} a :Course . :room{i % 20} a :Room .")
    return "\n".join(lines)


def detect_scenarios(load_graph, turtle_by_name, **options):
    """Return the graph of all scenarios, and the reasons of each, with a column `subject`."""
    documents = (f"@prefix : <{EX}{name}/> . {text}" for name, text in turtle_by_name.items())
    graph = load_graph("\n".join(documents))
    reasons = DETECTOR.run(graph, Context(options=options)).reasons
    paths = [
        re.split("[/>]", term.removeprefix(f"<{EX}")) for term in graph.get_terms(reasons["s"])
    ]
    reasons["scenario"], reasons["subject"] = ([path[i] for path in paths] for i in (0, 1))
    return graph, {name: reasons[reasons["scenario"] == name] for name in turtle_by_name}


def filter_likely(reasons):
    return reasons[reasons["score"] >= DECISION_THRESHOLD]
