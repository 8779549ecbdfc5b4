"""CPU time to export fixes on blank nodes under one hub, as a SPARQL Update and as shapes.

Usage: python -m benchmarks.fix_export

Each node gets one fix. The hub is an IRI or a blank node, and its children have distinct wrong
values, share the wrong value but have distinct labels, or are identical.
"""

import io
import itertools
import time

import detectors
from detectors.fixes.blank_node_shapes import build_blank_node_shapes
from detectors.fixes.constraints import derive_constraints
from detectors.fixes.decisions import Claim, Decision
from detectors.fixes.patches import iter_sparql_update
from detectors.fixes.replay import replay_decisions
from detectors.graph.terms import build_terms_sql

FIX_COUNTS = (200, 2000)
HUBS = {"IRI": "<a:hub> <a:item> {} .", "blank": "<a:s> <a:p> [ <a:item> {} ] ."}
CHILDREN = {
    "distinct values": '[ <a:v> "x{}" ]',
    "distinct labels": '[ <a:v> "x" ; <a:label> "{}" ]',
    "identical": '[ <a:v> "x" ]',
}


def measure_export(hub: str, child: str, fix_count: int) -> tuple[float, float]:
    """Return the CPU seconds for the update and for the shapes, each with the replay."""
    turtle = hub.format(", ".join(child.format(index) for index in range(fix_count)))
    graph = detectors.load(io.StringIO(turtle), format="ttl")
    rows = graph.fetch_rows(f"{build_terms_sql('triples')} WHERE b.term = '<a:v>'")
    claims = [Claim(False, *row) for row in rows]
    decisions = [
        Decision(claim.subject, claim, claim.build_fixes(claim.object, '"y"')) for claim in claims
    ]
    start = time.process_time()
    update = "".join(iter_sparql_update(graph, replay_decisions(graph, decisions).edits))
    middle = time.process_time()
    cleaned = replay_decisions(graph, decisions)
    shapes = build_blank_node_shapes(cleaned, derive_constraints(cleaned))
    assert "by hand" not in update
    assert len(shapes) == fix_count
    return middle - start, time.process_time() - middle


if __name__ == "__main__":
    measure_export(HUBS["IRI"], CHILDREN["identical"], 2)
    for hub_name, child_name in itertools.product(HUBS, CHILDREN):
        for count in FIX_COUNTS:
            seconds = measure_export(HUBS[hub_name], CHILDREN[child_name], count)
            print(f"{hub_name:5} {child_name:15} {count:5} update {seconds[0]:.2f} s, ", end="")
            print(f"shapes {seconds[1]:.2f} s")
