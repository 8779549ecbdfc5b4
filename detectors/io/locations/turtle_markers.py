"""Rewrite Turtle and TriG so that each triple's predicate carries its line."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import IO

from detectors.graph.terms import FIRST, NIL, REST, TYPE
from detectors.io.locations.markers import StatementFilter, format_suffix
from detectors.io.parsers.batches import iter_blocks
from detectors.io.parsers.turtle_tokenizer import IRI_PATTERN, STRING_PATTERN, iter_statements

# Beyond Turtle's grammar, the reader recovers names such as `ex:Paris,_Texas` and `ex:Mars_(god)`.
_NAME = (
    rb"""(?:_\([^\s()]*\)|,_(?!:)|[^\s<>"'#;,.()\[\]{}|\\^]|\\."""
    rb"""|(?<=[^\s"'>\])])\.+(?=[\w:%\\\x80-\xff-]|[ \t]+[;,.]\s)|\.(?=[0-9]))++"""
)
_TOKEN = re.compile(
    rb"(?P<whitespace>\s++|#[^\r\n]*+)|(?P<opaque><<\(?)"
    rb"|(?P<term>(?:%s)(?:\s*+@[\w-]++|\s*+\^\^\s*+(?:%s|%s))?|%s|%s|[\[(])|\)?>>|\{\||\|\}|."
    % (STRING_PATTERN, IRI_PATTERN, _NAME, IRI_PATTERN, _NAME),
    re.DOTALL,
)
_FIRST, _REST, _NIL, _TYPE = (term.encode() for term in (FIRST, REST, NIL, TYPE))


class _Expected(Enum):
    SUBJECT = auto()
    PREDICATE = auto()
    OBJECT = auto()
    SEPARATOR = auto()
    LIST_ITEM = auto()


_STATES_AFTER_SEPARATOR = {
    b".": _Expected.SUBJECT,
    b";": _Expected.PREDICATE,
    b",": _Expected.OBJECT,
}


@dataclass
class _Scope:
    """The parser state of a statement, or of one pair of brackets within it."""

    expected: _Expected
    subject_line: int = 0
    predicate: bytes = b""
    item_count: int = 0


def mark_turtle(stream: IO[bytes], output: IO[bytes], statement_filter: StatementFilter) -> None:
    """Copy the directives, graph blocks and relevant statements of `stream` to `output`."""
    text, line = b"", 1
    for block in iter_blocks("", stream):
        text, offset = text + block, 0
        for start, body, terminator in iter_statements(text):
            line += text.count(b"\n", offset, start)
            offset = start
            if terminator is None:
                break
            subject = _TOKEN.match(body)
            if terminator in (b"", b"{"):
                output.write(b"%s%s\n" % (body, terminator))
            elif subject and statement_filter.may_match_turtle(subject[0], body):
                output.write(b"%s %s\n" % (_mark_statement(body, line), terminator))
            elif terminator == b"}":
                output.write(b"}\n")
        else:
            line += text.count(b"\n", offset)
            offset = len(text)
        text = text[offset:]
    output.write(_mark_statement(text, line))


def _mark_statement(body: bytes, line: int) -> bytes:
    """Repeat the predicate before each object, and expand collections to nested nodes."""
    parts: list[bytes] = []
    scopes = [_Scope(_Expected.SUBJECT)]
    for match in _TOKEN.finditer(body):
        token, scope = match[0], scopes[-1]
        if match.lastgroup in ("term", "opaque"):
            parts.append(_enter_term(token, scope, line))
            if match.lastgroup == "opaque":
                scopes.append(_Scope(_Expected.SEPARATOR))
            elif token in b"[(":
                scopes.append(
                    _Scope(_Expected.PREDICATE if token == b"[" else _Expected.LIST_ITEM, line)
                )
        elif token in _STATES_AFTER_SEPARATOR:
            scope.expected = _STATES_AFTER_SEPARATOR[token]
            parts.append(b" ." if token == b"." else b" ;")
        elif token == b")" and scope.expected == _Expected.LIST_ITEM:
            end = b" ; %s %s" % (_mark_predicate(_REST, line, scope), _NIL)
            parts.append(end + b" ]" * scope.item_count if scope.item_count else b" " + _NIL)
            scopes.pop()
        else:
            parts.append(b"" if token.startswith(b"#") else token)
            if token == b"{|":
                scopes.append(_Scope(_Expected.PREDICATE, line))
            elif token in (b"]", b"|}", b">>", b")>>") and len(scopes) > 1:
                scopes.pop()
        line += token.count(b"\n")
    return b"".join(parts)


def _enter_term(token: bytes, scope: _Scope, line: int) -> bytes:
    """Advance `scope` past the term that starts with `token`, and return the text to write."""
    text = b"" if token == b"(" else token
    match scope.expected:
        case _Expected.SUBJECT:
            scope.expected, scope.subject_line = _Expected.PREDICATE, line
        case _Expected.PREDICATE:
            scope.expected, scope.predicate = _Expected.OBJECT, _TYPE if token == b"a" else token
            return b""
        case _Expected.OBJECT:
            scope.expected = _Expected.SEPARATOR
            return b" %s %s" % (_mark_predicate(scope.predicate, line, scope), text)
        case _Expected.LIST_ITEM:
            link = b" ; %s" % _mark_predicate(_REST, line, scope) if scope.item_count else b""
            scope.item_count, scope.subject_line = scope.item_count + 1, line
            return b"%s [ %s %s" % (link, _mark_predicate(_FIRST, line, scope), text)
    return text


def _mark_predicate(predicate: bytes, line: int, scope: _Scope) -> bytes:
    suffix = format_suffix(line, scope.subject_line)
    return predicate[:-1] + suffix + b">" if predicate.endswith(b">") else predicate + suffix
