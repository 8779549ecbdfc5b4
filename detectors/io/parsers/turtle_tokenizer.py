"""Find the boundaries of statements and triples in Turtle or TriG, even in invalid text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

STRING_PATTERN = b"|".join(
    rb"Q{3}(?:[^Q\\]++|\\.|Q(?!QQ))*+(?:Q{3}|\Z)|Q(?:[^Q\\\n]++|\\.)*+Q".replace(b"Q", quote)
    for quote in (b'"', b"'")
)
# An unclosed quote extends to the end of its line, except for trailing punctuation.
_UNCLOSED = rb"""["'](?:[^\n]*(?=[;,.][ \t\r]*\n)|[^\n]*+)"""
IRI_PATTERN = rb"<(?!<)[^<>\n]*+>"
# The dots of ex:a.b and 1.5, and the one that dumps leave unescaped in `ex:Acme_Inc. ;`.
_INNER_DOT = rb"\.{1,16}+(?=[\w:%\\\x80-\xff-]|[ \t]++[;,.]\s)"
_OPAQUE = b"|".join((STRING_PATTERN, IRI_PATTERN, _UNCLOSED, rb"\\.", _INNER_DOT))
_COMMENT = rb"#[^\r\n]*+"
_WHITESPACE = rb"(?:\s++|%s)*+" % _COMMENT
_VERSION = rb"""(?i:version)\s*+["'][\w.-]*+["']"""
_DIRECTIVE = rb"%s|(?i:@?prefix\s++[^\s:]*+:|@?base)\s*+%s(?:[ \t]*+\.|(?=\s*+[^\s.]))" % (
    _VERSION,
    IRI_PATTERN,
)
_BODY = rb"""(?:[^"'<#.{}|\\]++|%s|%s|<<?|\{\||\|\}?)*+""" % (_OPAQUE, _COMMENT)
_STATEMENT = re.compile(rb"%s(?:(%s)|(%s)([.{}]|\Z))" % (_WHITESPACE, _DIRECTIVE, _BODY), re.DOTALL)
_TOKEN = re.compile(
    rb"(?P<whitespace>\s++|%s)|(?P<open><<|[\[(]|\{\|)|(?P<close>>>|[\])]|\|\})|%s|,_(?!:)"
    rb"|(?P<separator>[;,.])|[\w:-]++|." % (_COMMENT, _OPAQUE),
    re.DOTALL,
)


class Statement(NamedTuple):
    """A statement. `terminator` is ".", "{" or "}", empty for a directive, or None at the end."""

    start: int
    body: bytes
    terminator: bytes | None


class Clause(NamedTuple):
    """The tokens between two of `;`, `,` and `.`. `separator` is the one before them."""

    start: int
    text: bytes
    separator: bytes
    tokens: list[bytes]


def iter_statements(text: bytes) -> Iterator[Statement]:
    for match in _STATEMENT.finditer(text):
        if match[1]:
            yield Statement(match.start(1), match[1], b"")
        elif match[2] or match[3]:
            yield Statement(match.start(2), match[2], match[3] or None)


def iter_clauses(body: bytes) -> Iterator[Clause]:
    """Yield the top-level clauses of the statement `body`. Bracketed text is one token."""
    spans: list[list[int]] = []
    depth, separator, is_in_token = 0, b"", False
    for token in _TOKEN.finditer(body + b" ;\n"):
        if depth == 0 and token.lastgroup in ("whitespace", "separator"):
            is_in_token = False
            if token.lastgroup == "separator":
                if spans:
                    yield _build_clause(body, spans, separator)
                spans, separator = [], token[0]
            continue
        depth = max(0, depth + (token.lastgroup == "open") - (token.lastgroup == "close"))
        if not is_in_token:
            spans.append([token.start(), token.end()])
        spans[-1][1], is_in_token = token.end(), True
    if spans:
        yield _build_clause(body, spans, separator)


def _build_clause(body: bytes, spans: list[list[int]], separator: bytes) -> Clause:
    tokens = [body[start:end] for start, end in spans]
    return Clause(spans[0][0], body[spans[0][0] : spans[-1][1]], separator, tokens)
