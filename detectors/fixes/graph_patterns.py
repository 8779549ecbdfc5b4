"""SPARQL graph patterns over quads that may contain terms which an update cannot name."""

from collections.abc import Iterable
from itertools import count

from detectors.fixes.edits import Quad
from detectors.graph.terms import get_lexical_form, is_blank, is_iri, make_literal
from detectors.io.parsers.batches import is_writable


class GraphPattern:
    """A WHERE clause with a variable for each blank node and each term that is not valid RDF."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        # Each required quad with its text.
        self.quads: dict[Quad, str] = {}
        self.filters: dict[str, None] = {}
        self._variable_numbers = count(1)

    def format_term(self, term: str) -> str:
        """Return `term` itself, or its variable, which is declared on first use."""
        if term in self.variables:
            return self.variables[term]
        if not is_blank(term) and is_writable(term):
            return term
        variable = self.variables[term] = f"?n{next(self._variable_numbers)}"
        if is_blank(term):
            condition = f"isBlank({variable})"
        else:
            function = "isIRI" if is_iri(term) else "isLiteral"
            text = make_literal(get_lexical_form(term))
            condition = f"{function}({variable}) && STR({variable}) = {text}"
        self.filters[f"FILTER({condition})"] = None
        return variable

    def format_quad(self, quad: Quad) -> str:
        triple = map(self.format_term, quad.triple)
        return format_quad(Quad._make([*triple, quad.graph and self.format_term(quad.graph)]))

    def require_quad(self, quad: Quad) -> None:
        self.quads[quad] = self.format_quad(quad)

    def forbid_quad(self, node: str, quad: Quad, other_node: str, allowed: list[str]) -> None:
        """Forbid `node` a quad like the `quad` of `other_node`, unless it leads to `allowed`."""
        inner = GraphPattern()
        inner._variable_numbers = self._variable_numbers
        inner.variables[other_node] = self.variables[node]
        inner.require_quad(quad)
        if allowed:
            variable = inner.format_term(get_other_end(quad, other_node))
            inner.require_distinct(variable, map(self.format_term, allowed))
        self.filters[f"FILTER NOT EXISTS {{ {' '.join(inner.get_lines())} }}"] = None

    def require_distinct(self, variable: str, other_variables: Iterable[str]) -> None:
        self.filters[f"FILTER({variable} NOT IN ({', '.join(other_variables)}))"] = None

    def has_variables(self, terms: Iterable[str]) -> bool:
        return all(term in self.variables for term in terms)

    def get_blank_nodes(self) -> list[str]:
        return list(filter(is_blank, self.variables))

    def get_lines(self) -> list[str]:
        return [*self.quads.values(), *self.filters]


def format_quad(quad: Quad) -> str:
    """Return `quad` in the syntax of SPARQL 1.1 Update, section 3.1."""
    triple = " ".join(quad.triple) + " ."
    return f"GRAPH {quad.graph} {{ {triple} }}" if quad.graph else triple


def get_other_end(quad: Quad, node: str) -> str:
    return quad.object if quad.subject == node else quad.subject
