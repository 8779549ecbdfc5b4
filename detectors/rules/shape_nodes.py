"""Shapes as trees, the intermediate form between a rule and its Turtle."""

from dataclasses import dataclass

from detectors.graph.terms import XSD, make_literal

SH = "http://www.w3.org/ns/shacl#"

# A term, a nested node or an RDF list.
type Value = str | Node | list[Value]


@dataclass(frozen=True)
class Node:
    """Predicates and their objects. A node with an `iri` is written once and referred to."""

    pairs: tuple[tuple[str, Value], ...] = ()
    iri: str | None = None

    def __add__(self, other: Node) -> Node:
        return Node(self.pairs + other.pairs, self.iri)

    def get_objects(self, predicate: str) -> list[Value]:
        return [value for key, value in self.pairs if key == predicate]


def sh(name: str) -> str:
    """Return the term `sh:name`."""
    return f"<{SH}{name}>"


def build_node(**parameters: Value | int | None) -> Node:
    """Return a node with `parameters` by their SHACL names, `or_` for `or`. None is omitted."""
    return Node(
        tuple(
            (sh(name.rstrip("_")), to_literal(value) if isinstance(value, int) else value)
            for name, value in parameters.items()
            if value is not None
        )
    )


def build_disjunction(*shapes: Node) -> Node:
    return shapes[0] if len(shapes) == 1 else build_node(or_=list(shapes))


def to_literal(value: int) -> str:
    if isinstance(value, bool):
        return make_literal(str(value).lower(), f"<{XSD}boolean>")
    return make_literal(str(value), f"<{XSD}integer>")


def build_sparql_constraint(variables: str, *patterns: str) -> Node:
    """Return a SPARQL-based constraint (SHACL, section 5.3), with `patterns` as its lines."""
    lines = [f"SELECT DISTINCT {variables} WHERE {{", *(f"  {line}" for line in patterns), "}"]
    return build_node(sparql=build_node(select=make_literal("\n".join(lines))))
