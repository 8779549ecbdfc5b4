"""Serialize trees of nodes as readable Turtle. Literals keep their exact lexical form."""

import re
from collections.abc import Iterable, Mapping

from detectors.graph.terms import (
    DCT,
    OWL,
    RDF,
    RDFS,
    SKOS,
    TYPE,
    XSD,
    is_iri,
    is_literal,
    split_literal,
)
from detectors.rules.base import RULE_NAMESPACE, TS_NAMESPACE
from detectors.rules.shape_nodes import SH, Node, Value

PROV = "http://www.w3.org/ns/prov#"
PREFIXES = {
    "dct": DCT,
    "owl": OWL,
    "prov": PROV,
    "rdf": RDF,
    "rdfs": RDFS,
    "rule": RULE_NAMESPACE,
    "sh": SH,
    "skos": SKOS,
    "ts": TS_NAMESPACE,
    "xsd": XSD,
}
LINE_WIDTH = 100
INDENT = "    "

_NAMESPACE_AND_LOCAL_NAME = re.compile(r"<(.*[/#:])([A-Za-z0-9_][A-Za-z0-9_-]*)>")
_PREFIX = re.compile(r"([A-Za-z][A-Za-z0-9]*)?")
_LAST_WORD = re.compile(r"[/.]([a-z]+)(\.(com|net|org)|/[0-9.]+)?[/#]$")
_UNQUOTED_LITERALS = {
    f"<{XSD}integer>": re.compile(r"0|-?[1-9][0-9]*"),
    f"<{XSD}decimal>": re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+"),
    f"<{XSD}boolean>": re.compile("true|false"),
}


class TurtleWriter:
    """Formats statements, and then the prefix declarations that they use."""

    def __init__(self, preferred_prefixes: Mapping[str, str]) -> None:
        valid_prefixes = {
            name: iri for name, iri in preferred_prefixes.items() if _PREFIX.fullmatch(name)
        }
        self._prefixes_by_namespace = {
            iri: name for name, iri in sorted((valid_prefixes | PREFIXES).items())
        }
        self._prefixes_by_namespace |= {iri: name for name, iri in PREFIXES.items()}
        self._used_namespaces: dict[str, str] = {}
        self._pending_nodes: dict[str, Node] = {}

    def format_statements(self, node: Node) -> str:
        """Return `node`, followed by the named nodes that it refers to."""
        blocks = [self._format_block(node)]
        while self._pending_nodes:
            blocks.append(self._format_block(self._pending_nodes.popitem()[1]))
        return "\n".join(blocks)

    def format_prefixes(self) -> str:
        return "".join(
            f"@prefix {name}: <{iri}> .\n" for name, iri in sorted(self._used_namespaces.items())
        )

    def _format_block(self, node: Node) -> str:
        subject = self._format_term(node.iri or "[]")
        return f"{subject}\n{_indent_lines(self._format_pairs(node, 1), 1, ' ;')} .\n"

    def _format_pairs(self, node: Node, depth: int) -> list[str]:
        return [
            f"{'a' if predicate == TYPE else self._format_term(predicate)} "
            f"{self._format_value(value, depth)}"
            for predicate, value in node.pairs
        ]

    def _format_value(self, value: Value, depth: int) -> str:
        if isinstance(value, str):
            return self._format_term(value)
        if isinstance(value, list):
            return _format_group(
                "(", [self._format_value(item, depth + 1) for item in value], "", ")", depth
            )
        if value.iri:
            self._pending_nodes[value.iri] = value
            return self._format_term(value.iri)
        return _format_group("[", self._format_pairs(value, depth + 1), " ;", "]", depth)

    def _format_term(self, term: str) -> str:
        if is_iri(term):
            return self._format_iri(term)
        if not is_literal(term):
            return term
        lex, datatype, _ = split_literal(term)
        if datatype in _UNQUOTED_LITERALS and _UNQUOTED_LITERALS[datatype].fullmatch(lex):
            return lex
        if term.endswith(">"):
            return term.removesuffix(datatype) + self._format_iri(datatype)
        if lex.startswith("SELECT ") and term.endswith('"') and lex.replace("\n", "").isprintable():
            escaped = re.sub(r'"(?="|$)', r'\\"', lex.replace("\\", "\\\\"))
            return f'"""{escaped}"""'
        return term

    def _format_iri(self, term: str) -> str:
        if not (parts := _NAMESPACE_AND_LOCAL_NAME.fullmatch(term)):
            return term
        namespace, local = parts.groups()
        if not (
            prefix := self._prefixes_by_namespace.get(namespace) or self._derive_prefix(namespace)
        ):
            return term
        self._prefixes_by_namespace[namespace], self._used_namespaces[prefix] = prefix, namespace
        return f"{prefix}:{local}"

    def _derive_prefix(self, namespace: str) -> str | None:
        """Return the last word of `namespace` as a prefix, unless it has none or it is in use."""
        match = _LAST_WORD.search(namespace.lower())
        return match[1] if match and match[1] not in self._prefixes_by_namespace.values() else None


def _indent_lines(items: Iterable[str], depth: int, separator: str) -> str:
    return f"{separator}\n".join(INDENT * depth + item for item in items)


def _format_group(opening: str, items: list[str], separator: str, closing: str, depth: int) -> str:
    single_line = " ".join([opening, *([f"{separator} ".join(items)] if items else []), closing])
    # The predicate in front of a group takes about a fifth of the line.
    if "\n" not in single_line and len(INDENT) * depth + len(single_line) <= LINE_WIDTH * 0.8:
        return single_line
    return f"{opening}\n{_indent_lines(items, depth + 1, separator)}\n{INDENT * depth}{closing}"
