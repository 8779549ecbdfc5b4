"""The SPARQL patterns for reading an endpoint. Those for triples bind ?s, ?p, ?o and ?g."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from detectors.errors import InputError
from detectors.graph.annotations import REIFIES
from detectors.graph.terms import get_lexical_form, make_literal
from detectors.io.parsers.batches import is_writable

GROUND_FILTER = "FILTER(!isBlank(?s) && !isBlank(?o))"
# Unlike isTRIPLE, this is valid in SPARQL 1.1.
NO_TRIPLE_TERM_CONDITION = "(isIRI(?o) || isLiteral(?o) || isBlank(?o))"
DEFAULT_GRAPH_ONLY_FILTER = "FILTER NOT EXISTS { GRAPH ?g { ?s ?p ?o } }"
# Virtuoso lists its own configuration among the graphs.
_SYSTEM_GRAPH_FILTER = "FILTER(?g != <http://www.openlinksw.com/schemas/virtrdf#>)"
_SELECT_PATTERN = re.compile(
    r"(?P<prologue>(?:\s++|#[^\n]*+|PREFIX\s*+[^\s:]*+:\s*+<[^>]*+>|BASE\s*+<[^>]*+>)*+)"
    r"(?P<select>SELECT\b(?:\s++|#[^\n]*+|DISTINCT|REDUCED)*+"
    r"(?:\(.*?\bAS\s+|\*.*?)?[?$](?P<variable>\w+).*)",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class GraphScope:
    """The graphs to read: one `graph`, or the `default` graph, the `named` graphs or both."""

    default: bool = True
    named: bool = False
    graph: str | None = None

    def wrap_pattern(self, pattern: str, variable: str = "?g") -> str:
        """Match `pattern` in these graphs, and bind `variable` to the name of each named graph."""
        if self.graph:
            return f"GRAPH {self.graph} {{ {pattern} }}"
        named = f"GRAPH {variable} {{ {pattern} }} {_SYSTEM_GRAPH_FILTER.replace('?g', variable)}"
        return build_union([pattern] * self.default + [named] * self.named)


@dataclass(frozen=True)
class Selection:
    """A `pattern` that binds `variable` to the resources to describe."""

    pattern: str
    variable: str = "?selected"
    prologue: str = ""


def parse_selection(query: str, scope: GraphScope) -> Selection:
    """Select the values of the first variable of a user's `query`."""
    match = _SELECT_PATTERN.fullmatch(query)
    if not match:
        raise InputError("The query must be a SELECT whose first variable gives the resources.")
    subquery, variable = f"{{ {match['select']}\n}}", f"?{match['variable']}"
    if scope.graph:
        subquery = scope.wrap_pattern(subquery)
    # The projections hide the user's variables, which would otherwise join with those used here.
    pattern = f"{{ SELECT {variable} WHERE {{ {subquery} }} }}"
    if variable != "?selected":
        pattern = _rename_variable(pattern, variable, "?selected")
    return Selection(pattern, prologue=match["prologue"] + "\n")


def select_instances(classes: Sequence[str], scope: GraphScope) -> Selection:
    pattern = build_union(f"?selected a {parse_iri(name)}" for name in classes)
    return Selection(scope.wrap_pattern(pattern, "?type_graph"))


def parse_iri(text: str) -> str:
    term = f"<{text.strip().strip('<>')}>"
    if ">" in term[:-1] or not is_writable(term):
        raise InputError(f"{text!r} is not an absolute IRI, such as http://example.org/Thing.")
    return term


def build_union(patterns: Iterable[str]) -> str:
    return " UNION ".join(f"{{ {pattern} }}" for pattern in patterns)


def _rename_variable(pattern: str, variable: str, new_variable: str) -> str:
    return f"{{ SELECT ({variable} AS {new_variable}) WHERE {{ {pattern} }} }}"


def build_incident_pattern(selection: Selection) -> str:
    """Match the triples of the default graph whose subject or object is in `selection`."""
    return build_union(
        f"{_rename_variable(selection.pattern, selection.variable, variable)} ?s ?p ?o"
        for variable in ("?s", "?o")
    )


def build_triples_pattern(
    variable: str, resources: Sequence[str], scope: GraphScope, restriction: str = ""
) -> str:
    """Match the triples without blank nodes that have one of `resources` as `variable`."""
    if is_writable(resources[0]):
        pattern = f"VALUES {variable} {{ {' '.join(resources)} }} ?s ?p ?o"
    else:
        iri_text = make_literal(get_lexical_form(resources[0]))
        pattern = f"?s ?p ?o FILTER(isIRI({variable}) && STR({variable}) = {iri_text})"
    return scope.wrap_pattern(f"{restriction} {pattern} {GROUND_FILTER}")


def build_reifier_pattern(resources: Sequence[str], scope: GraphScope) -> str:
    """Match the triples of the reifiers of triples about `resources`. This needs SPARQL 1.2."""
    reifiers = f"VALUES ?about {{ {' '.join(resources)} }} ?s {REIFIES} <<( ?about ?name ?value )>>"
    return scope.wrap_pattern(f"{reifiers} . ?s ?p ?o")


def filter_by_hash_prefix(pattern: str, prefix: str) -> str:
    """Keep the triples of `pattern` whose hash starts with `prefix`. Triples have no sort key."""
    # STR of a triple term is an error, which would exclude its triple from every partition.
    key = 'MD5(ENCODE_FOR_URI(CONCAT(STR(?s), STR(?p), COALESCE(STR(?o), ""))))'
    return f'{{ {pattern} }} FILTER(STRSTARTS({key}, "{prefix}"))' if prefix else pattern


def build_blank_tree_pattern(
    selection: Selection | None, bits: Sequence[int], depth: int, scope: GraphScope
) -> str:
    """Match the triples of the roots in partition `bits`, and of blank nodes down to `depth`."""
    roots = build_root_pattern(selection, bits, scope)

    def build_branch(variable: str, pattern: str) -> str:
        return f"{_rename_variable(roots, '?root', variable)} {{ {scope.wrap_pattern(pattern)} }}"

    # With isIRI, Virtuoso would scan every triple.
    branches = [build_branch("?o", "?s ?p ?o FILTER(!isBlank(?s))")]
    for length in range(depth + 1):
        nodes = [f"?node{index}" for index in range(length)] + ["?s"]
        path = "".join(f"{nodes[i]} ?step{i} {nodes[i + 1]} . " for i in range(length))
        condition = " && ".join(f"isBlank({node})" for node in nodes)
        branches.append(build_branch(nodes[0], f"{path} ?s ?p ?o FILTER({condition})"))
    return build_union(branches)


def build_root_pattern(selection: Selection | None, bits: Sequence[int], scope: GraphScope) -> str:
    """Bind ?root to the blank nodes in or next to `selection`, or to all with no blank parent.

    A blank node has no key to page by, so each of `bits` bisects the nodes by content: it is the
    parity of the number of their edges whose hash has a digit below 8 at that position.
    """
    incident_edges = build_union(["?root ?edge ?child", "?parent ?edge ?root"])
    edges = scope.wrap_pattern(f"{incident_edges} FILTER(isBlank(?root))", "?edge_graph")
    neighbor = "COALESCE(?child, ?parent)"
    neighbor_text = f'IF(isBlank({neighbor}), "", COALESCE(STR({neighbor}), ""))'
    key = f"MD5(ENCODE_FOR_URI(CONCAT(STR(?edge), {neighbor_text})))"
    sums, filters = "", ""
    for position, bit in enumerate(bits, 1):
        sums += f'(SUM(IF(SUBSTR({key}, {position}, 1) < "8", 1, 0)) AS ?sum{position}) '
        filters += f"FILTER(?sum{position} - 2 * FLOOR(?sum{position} / 2) = {bit}) "
    if selection:
        variable = selection.variable
        links = build_union([f"{variable} ?link ?root", f"?root ?link {variable}"])
        adjacent = scope.wrap_pattern(f"{links} FILTER(isBlank(?root))", "?link_graph")
        roots = build_union(
            [
                f"{{ {selection.pattern} }} {{ {adjacent} }} FILTER(!isBlank({variable}))",
                _rename_variable(
                    f"{{ {selection.pattern} }} FILTER(isBlank({variable}))", variable, "?root"
                ),
            ]
        )
        edges = f"{{ SELECT DISTINCT ?root WHERE {{ {roots} }} }} {{ {edges} }}"
    else:
        # A count, because NOT EXISTS takes Virtuoso a hundred times as long.
        sums += "(SUM(IF(isBlank(COALESCE(?parent, ?edge)), 1, 0)) AS ?blank_parent_count)"
        filters += "FILTER(?blank_parent_count = 0)"
    return f"{{ SELECT ?root {sums} WHERE {{ {edges} }} GROUP BY ?root }} {filters}"
