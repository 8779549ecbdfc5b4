"""A project's active rules and accepted findings, as SHACL."""

from typing import BinaryIO

from curation.exports import Format
from curation.models import Project
from curation.services.common import decisions
from curation.services.rules import constraints
from detectors import rules
from detectors.base import MISSING
from detectors.fixes.blank_node_shapes import build_blank_node_shapes
from detectors.fixes.constraints import derive_constraints
from detectors.graph.store import Graph
from detectors.rules import Constraint
from detectors.shacl.export import write_shapes

FORMATS = {"turtle": Format("ttl", "text/turtle")}


def write(project: Project, out: BinaryIO, format: str) -> None:
    cleaned = decisions.build_cleaned_graph(project)
    general = [constraint for _, constraint in constraints.list_general_constraints(project)]
    covered = _find_approved_rule_violations(cleaned.graph, general)
    uncovered = [
        constraint
        for constraint in derive_constraints(cleaned)
        if constraint.decision.claim[:4] not in covered
    ]
    all_constraints = [*general, *(constraint.to_constraint() for constraint in uncovered)]
    export = write_shapes(
        cleaned.graph, all_constraints, build_blank_node_shapes(cleaned, uncovered)
    )
    out.write(export.turtle.encode())


def _find_approved_rule_violations(
    graph: Graph, general: list[Constraint]
) -> set[tuple[object, ...]]:
    """Return the claims that make a constraint of their own redundant, without their values.

    A rule that only warns, or that SHACL cannot express, replaces no such constraint.
    """
    approved = [constraint for constraint in general if constraint.severity == "violation"]
    violations = rules.find_violations(graph, write_shapes(graph, approved).written)
    claims = violations[["kind", "subject", "predicate", "object"]].itertuples(index=False)
    return {(kind == MISSING, *triple) for kind, *triple in claims}
