"""Read Turtle and TriG block by block. An invalid statement is loaded triple by triple."""

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from pyoxigraph import NamedNode, RdfFormat

from detectors.io.parsers.batches import (
    Batch,
    BatchBuilder,
    Row,
    check_statement_size,
    find_line_ends,
    iter_blocks,
    load_with_recovery,
)
from detectors.io.parsers.turtle_tokenizer import Clause, Statement, iter_clauses, iter_statements
from detectors.io.sources import ReadOptions, Source

# Below this size it is faster to search for the prefixes in use than to declare them all.
SHORT_TEXT_BYTES = 1024
_TOKEN_COUNTS_BY_SEPARATOR = {b"": 3, b";": 2, b",": 1}
_PREFIXED_NAME = re.compile(rb'([\w.-]*):([^\s<>"]*)\s*')


class _ScopedStatement(NamedTuple):
    """A statement, the graph that it is in, and the statement before it."""

    statement: Statement
    graph: bytes | None
    previous: bytes


def read_turtle(source: Source, options: ReadOptions) -> Iterator[Batch]:
    reader = _TurtleReader(source, options)
    remainder = b""
    for block in iter_blocks(source.name, source.stream):
        remainder = reader.read_block(remainder + block)
        check_statement_size(source.name, len(remainder))
        yield reader.take_batch()
    reader.finish(remainder)
    yield reader.take_batch()


class _TurtleReader:
    """Hold the state that spans blocks: prefixes, base, open graph and line number."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.is_trig = source.format == "trig"
        syntax = RdfFormat.TRIG if self.is_trig else RdfFormat.TURTLE
        self.builder = BatchBuilder(syntax, options.base or source.base_iri)
        self.prefixes: dict[str, str] = {}
        self.declarations: dict[bytes, bytes] = {}
        self.graph: bytes | None = None
        self.block = _Block(b"", 1)

    def take_batch(self) -> Batch:
        batch = self.builder.build()
        batch.prefixes = dict(self.prefixes)
        self.builder = BatchBuilder(self.builder.syntax, self.builder.base)
        return batch

    def read_block(self, text: bytes) -> bytes:
        """Load the complete statements of `text`, and return the remainder."""
        self.block = _Block(text, self.block.first_line)
        consumed_length = self._read_valid_prefix(text) or self._read_by_statement(
            text, is_final=False
        )
        self.block.first_line += text.count(b"\n", 0, consumed_length)
        return text[consumed_length:]

    def finish(self, text: bytes) -> None:
        self.block = _Block(text, self.block.first_line)
        self._read_by_statement(text, is_final=True)
        if self.graph is not None:
            error = SyntaxError("A graph is not closed. Is the file truncated?")
            self._report_problem(len(text), error, self.graph + b" {", loaded=False)

    def _read_valid_prefix(self, text: bytes) -> int:
        """Load `text` up to its last apparent terminator. Return that length, or 0 on error."""
        graph_end = _find_last_line_end(text, b"}") if self.is_trig else 0
        end = graph_end or _find_last_line_end(text, b".")
        is_graph_open = self.graph is not None and not graph_end
        if not end or (is_graph_open and (b"{" in text or _is_final_dot_ambiguous(text[:end]))):
            return 0
        opening = b"" if self.graph is None else self.graph + b" {"
        try:
            self._load_text(opening + text[:end] + b"}" * is_graph_open)
        except SyntaxError:
            return 0
        self.graph = self.graph if is_graph_open else None
        return end

    def _read_by_statement(self, text: bytes, is_final: bool) -> int:
        statements, consumed_length, previous = [], len(text), b""
        for statement in iter_statements(text):
            if statement.terminator is None and not is_final:
                consumed_length = statement.start
            elif self.is_trig and statement.terminator == b"{" and self.graph is None:
                self._open_graph(statement)
            else:
                closes_graph = statement.terminator == b"}" and self.graph is not None
                if closes_graph:
                    statement = statement._replace(terminator=b"." if statement.body else b"")
                statements.append(_ScopedStatement(statement, self.graph, previous))
                self.graph, previous = None if closes_graph else self.graph, statement.body
        for _, run in groupby(statements, lambda scoped: scoped.graph):
            load_with_recovery(list(run), self._load_statements, self._recover_statement)
        return consumed_length

    def _open_graph(self, statement: Statement) -> None:
        # An anonymous graph needs a label, or each fragment of it would become a separate graph.
        self.graph = re.sub(rb"\[\s*\](?=\s*$)", f"_:{uuid.uuid4().hex}".encode(), statement.body)

    def _load_statements(self, statements: Sequence[_ScopedStatement]) -> None:
        text = b"\n".join(
            scoped.statement.body + (scoped.statement.terminator or b"") for scoped in statements
        )
        self._load_text(_wrap_in_graph(statements[0].graph, text))

    def _load_text(self, text: bytes) -> None:
        parser = self.builder.add_text(self._prepend_prefixes(text))
        self._register_prefixes(parser.prefixes)
        self.builder.base = parser.base_iri

    def _prepend_prefixes(self, text: bytes) -> bytes:
        is_long = len(text) > SHORT_TEXT_BYTES
        declarations = (line for name, line in self.declarations.items() if is_long or name in text)
        return b"".join((*declarations, text))

    def _register_prefixes(self, prefixes: dict[str, str]) -> None:
        for name, iri in prefixes.items() - self.prefixes.items():
            self.prefixes[name] = iri
            self.declarations.pop(f"{name}:".encode(), None)
            # One invalid namespace among the declarations would fail every fragment.
            with suppress(ValueError):
                self.declarations[f"{name}:".encode()] = f"PREFIX {name}: {NamedNode(iri)}".encode()

    def _recover_statement(self, scoped: _ScopedStatement, error: SyntaxError) -> None:
        start, body, end = scoped.statement
        clauses = list(iter_clauses(body))
        if end == b"":
            self._recover_directive(scoped.statement, error)
        elif (
            clauses
            and len(clauses[0].tokens) >= 3
            and not body.startswith((b"[", b"(", b"@", b"<<"))
        ):
            self._recover_triples(scoped, clauses, error)
        else:
            rows = self.builder.parse_leniently(
                self._prepend_prefixes(_wrap_in_graph(scoped.graph, body + b" ."))
            )
            line = self.block.get_line_number(start)
            self.builder.add_recovered_rows(rows, line, error, body + (end or b""))
            if not rows:
                # A dot instead of a semicolon separates these triples from the previous statement.
                self._mark_partial(body.split()[:1] + scoped.previous.split()[:1])

    def _recover_directive(self, statement: Statement, error: SyntaxError) -> None:
        directive = statement.body.lstrip(b"@").rstrip(b". \t")
        with suppress(SyntaxError):
            parser = self.builder.create_parser(directive, lenient=True)
            list(parser)
            self._register_prefixes(parser.prefixes)
        self._report_problem(statement.start, error, statement.body, loaded=True)

    def _recover_triples(
        self, scoped: _ScopedStatement, clauses: list[Clause], error: SyntaxError
    ) -> None:
        start, body, end = scoped.statement
        subject_and_predicate = clauses[0].tokens[:2]
        error_count = 0
        for clause in clauses:
            expected_count = _TOKEN_COUNTS_BY_SEPARATOR.get(clause.separator, 3)
            tokens = subject_and_predicate[: 3 - expected_count] + clause.tokens
            subject_and_predicate = tokens[:2]
            # A file that ends within a token must not yield the truncated token as a term.
            is_truncated = end is None and clause is clauses[-1]
            triple_error = error if is_truncated else self._try_load_triple(tokens, scoped.graph)
            if triple_error is None:
                continue
            error_count += 1
            rows = [] if is_truncated else self._parse_leniently(tokens, scoped.graph)
            if not rows and _is_terminator_missing(clause, expected_count):
                remainder = body[clause.start :]
                self._report_problem(start + clause.start, triple_error, remainder, loaded=False)
                self._mark_partial([tokens[0], *re.findall(rb"^\S+", remainder, re.MULTILINE)])
                return
            line = self.block.get_line_number(start + clause.start)
            self.builder.add_recovered_rows(rows, line, triple_error, b" ".join(tokens))
            self._mark_partial([] if rows else tokens[:1])
        if not error_count:
            self._report_problem(start, error, body, loaded=True)

    def _try_load_triple(self, tokens: list[bytes], graph: bytes | None) -> SyntaxError | None:
        """Load the triple of `tokens`, or return the syntax error."""
        try:
            self.builder.add_text(
                self._prepend_prefixes(_wrap_in_graph(graph, b" ".join(tokens) + b" ."))
            )
        except SyntaxError as error:
            return error
        return None

    def _parse_leniently(self, tokens: list[bytes], graph: bytes | None) -> list[Row]:
        triple = _wrap_in_graph(graph, b" ".join(map(self._expand_prefixed_name, tokens)) + b" .")
        return self.builder.parse_leniently(self._prepend_prefixes(triple))

    def _expand_prefixed_name(self, token: bytes) -> bytes:
        """Expand `token` to an IRI, in which dashes, brackets and apostrophes are allowed."""
        match = _PREFIXED_NAME.fullmatch(token)
        if not match or (namespace := self.prefixes.get(match[1].decode())) is None:
            return token
        return b"<%s%s>" % (namespace.encode(), re.sub(rb"\\(\W|_)", rb"\1", match[2]))

    def _mark_partial(self, tokens: list[bytes]) -> None:
        for token in tokens:
            rows = self.builder.parse_leniently(self._expand_prefixed_name(token) + b" a 0 .")
            self.builder.partial += [row[0] for row in rows]

    def _report_problem(self, offset: int, error: SyntaxError, text: bytes, loaded: bool) -> None:
        self.builder.report_problem(self.block.get_line_number(offset), error, text, loaded)


class _Block:
    def __init__(self, text: bytes, first_line: int) -> None:
        self.text, self.first_line = text, first_line

    @cached_property
    def _line_ends(self) -> Any:
        return find_line_ends(self.text)

    def get_line_number(self, offset: int) -> int:
        return self.first_line + int(self._line_ends.searchsorted(offset, side="right"))


def _find_last_line_end(text: bytes, terminator: bytes) -> int:
    """Return the offset after the last line of `text` that ends in `terminator`, or 0."""
    ending = terminator + (b"\r\n" if text.endswith(b"\r\n") else b"\n")
    position = text.rfind(ending)
    return position + len(ending) if position >= 0 else 0


def _is_final_dot_ambiguous(text: bytes) -> bool:
    """Return whether the dot that ends `text` may be escaped or in a comment.

    The parser cannot tell within a graph, where the last statement needs no dot.
    """
    last_line = text.rstrip().rpartition(b"\n")[2]
    return last_line.endswith(b"\\.") or b"#" in re.sub(rb"""<[^<>\s"']*>""", b"", last_line)


def _wrap_in_graph(graph: bytes | None, text: bytes) -> bytes:
    return text if graph is None else b"%s {%s\n}" % (graph, text)


def _is_terminator_missing(clause: Clause, expected_count: int) -> bool:
    """Return whether `clause` may lack a dot, so that the remainder may have another subject."""
    extra_count = len(clause.tokens) - expected_count
    return extra_count >= 3 or (extra_count > 0 and b"\n" in clause.text)
