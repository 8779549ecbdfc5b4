"""The output of the readers: quads as columns of terms, with the problems found."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import (
    DefaultGraph,
    Literal,
    NamedNode,
    QuadParser,
    RdfFormat,
    Triple,
    parse,
    serialize,
)

from detectors.errors import InputError
from detectors.graph.terms import make_literal
from detectors.graph.triple_terms import make_triple_term

QUAD_SCHEMA = pa.schema([(name, pa.string()) for name in "spog"])
# Large enough to amortise the calls into Arrow, small enough for a few to be in memory.
BLOCK_BYTES = 2 << 20
# A country's border as one literal takes tens of megabytes.
MAX_STATEMENT_BYTES = 256 << 20
# Real data nests a few dozen deep. Some thousands stall the parser or overflow its stack.
MAX_NESTING_DEPTH = 500

_ERROR_POSITION_PATTERN = re.compile(r"^Parser error (at|between) .*?\d: ")

Row = tuple[str, str, str, str | None]


class Problem(NamedTuple):
    """A defect in a file. `loaded` is true if no triple was lost to it.

    `text` is the defective statement, or empty if the problem concerns the whole file.
    """

    line: int | None
    message: str
    text: str
    loaded: bool


@dataclass
class Batch:
    """Part of a document. `partial` lists the resources that lost triples to a problem."""

    quads: pa.Table = field(default_factory=QUAD_SCHEMA.empty_table)
    problems: list[Problem] = field(default_factory=list)
    partial: list[str] = field(default_factory=list)
    prefixes: dict[str, str] = field(default_factory=dict)


class BatchBuilder:
    """Accumulate one batch from fragments of text."""

    def __init__(self, syntax: RdfFormat, base: str | None) -> None:
        self.syntax, self.base = syntax, base
        self.partial: list[str] = []
        self._problems: list[Problem] = []
        self._nquad_chunks: list[bytes] = []
        self._rows: list[Row] = []

    def create_parser(self, text: bytes, lenient: bool = False) -> QuadParser:
        if text.count(b"<<(") > MAX_NESTING_DEPTH:
            depth_changes = (
                1 if bracket == b"<<(" else -1 for bracket in re.findall(rb"<<\(|\)>>", text)
            )
            if max(accumulate(depth_changes)) > MAX_NESTING_DEPTH:
                raise SyntaxError(f"Triple terms are nested more than {MAX_NESTING_DEPTH} deep")
        return parse(text, self.syntax, base_iri=self.base, lenient=lenient)

    def add_text(self, text: bytes) -> QuadParser:
        """Add the quads of `text`. If it is invalid, add nothing and raise SyntaxError."""
        parser = self.create_parser(text)
        self.add_nquads(serialize_quads(parser))
        return parser

    def add_nquads(self, lines: bytes) -> None:
        self._nquad_chunks.append(lines)

    def add_recovered_rows(
        self, rows: list[Row], line: int | None, error: SyntaxError, text: bytes
    ) -> None:
        """Add the `rows` that `parse_leniently` recovered from `text`, and report `error`."""
        self._rows += rows
        self.report_problem(line, error, text, loaded=bool(rows))

    def parse_leniently(self, text: bytes) -> list[Row]:
        """Parse `text`, accepting invalid IRIs and language tags. Other errors give no rows."""
        try:
            return [
                (
                    format_term(s),
                    format_term(p),
                    format_term(o),
                    None if g == DefaultGraph() else format_term(g),
                )
                for s, p, o, g in self.create_parser(text, lenient=True)
            ]
        except SyntaxError:
            return []

    def report_problem(
        self, line: int | None, error: SyntaxError, text: bytes, loaded: bool
    ) -> None:
        message = _ERROR_POSITION_PATTERN.sub("", error.msg)
        if "UTF-8" in message:
            message = "The text is not UTF-8. Save the file as UTF-8"
        elif message.startswith("Unexpected end"):
            message = "The statement is not terminated. Is the file truncated?"
        statement = text.decode(errors="backslashreplace").strip()
        self._problems.append(Problem(line, message, statement, loaded))

    def build(self) -> Batch:
        tables = [split_lines(to_line_array(b"".join(self._nquad_chunks)))]
        if self._rows:
            tables.append(pa.table(list(zip(*self._rows, strict=True)), schema=QUAD_SCHEMA))
        return Batch(pa.concat_tables(tables), self._problems, self.partial)


def serialize_quads(parser: QuadParser) -> bytes:
    """Return the output of `parser` as N-Quads, or raise SyntaxError."""
    return serialize(parser, format=RdfFormat.N_QUADS) or b""


def load_with_recovery[T](
    fragments: Sequence[T],
    load: Callable[[Sequence[T]], object],
    recover: Callable[[T, SyntaxError], None],
) -> None:
    """Call `load` on the valid runs of `fragments`, in order, and `recover` on each other one."""
    try:
        load(fragments)
    except SyntaxError as error:
        if len(fragments) == 1:
            recover(fragments[0], error)
            return
        step = -(-len(fragments) // 32)
        for start in range(0, len(fragments), step):
            load_with_recovery(fragments[start : start + step], load, recover)


def format_term(node: Any) -> str:
    """Return `node` as a term. Unlike `str`, escape characters that would end the term early."""
    if isinstance(node, NamedNode):
        return format_iri(node.value)
    if isinstance(node, Literal):
        tag = node.language and str(node).rpartition('"@')[2]
        return make_literal(
            node.value, format_iri(node.datatype.value), tag and re.sub(r"\W", "-", tag)
        )
    if isinstance(node, Triple):
        return make_triple_term(format_term(node[0]), format_term(node[1]), format_term(node[2]))
    return str(node)


def format_iri(iri: str) -> str:
    """Return the term for `iri`, in which a character that would end the term early is escaped.

    Percent-encoding would make the invalid IRI equal to a different, valid one.
    """
    return "<" + re.sub(r'[\x00-\x1f<>"\\]', lambda match: f"\\u{ord(match[0]):04X}", iri) + ">"


def is_writable(*terms: str) -> bool:
    """Return whether a strict parser accepts `terms`. Files and stores contain invalid ones."""
    try:
        list(parse("".join(f"<a:s> <a:p> {term} .\n" for term in terms), RdfFormat.N_TRIPLES))
    except SyntaxError:
        return False
    return True


def iter_blocks(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    """Yield `stream` in blocks of complete lines, each ending in a line feed."""
    block = stream.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
    while block:
        remainder = stream.readline(MAX_STATEMENT_BYTES)
        check_statement_size(name, len(remainder))
        block += remainder
        yield block if block.endswith(b"\n") else block + b"\n"
        block = stream.read(BLOCK_BYTES)


def check_statement_size(name: str, size: int) -> None:
    if size >= MAX_STATEMENT_BYTES:
        raise InputError(
            f"{name} has a line or statement over {MAX_STATEMENT_BYTES >> 20} MB long."
        )


def find_line_ends(text: bytes) -> Any:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1


def to_line_array(text: bytes) -> pa.Array:
    """Return the lines of `text`, which ends in a line feed, without copying or validating them."""
    offsets = np.concatenate([[0], find_line_ends(text)]).astype(np.int32)
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def split_lines(lines: pa.Array, has_graphs: bool = True) -> pa.Table:
    """Split `lines`, whose terms are canonical and separated by whitespace, into columns."""
    parts = pc.ascii_split_whitespace(lines, max_splits=2)
    s, p, remainder = (pc.list_element(parts, index) for index in range(3))
    o, g = pc.ascii_rtrim(remainder, " \t.\r\n"), pa.nulls(len(lines), pa.string())
    if has_graphs:
        head_and_tail = pc.ascii_split_whitespace(o, max_splits=1, reverse=True)
        last_token = head_and_tail.values.take(pc.subtract(head_and_tail.offsets[1:], 1))
        # The last token of a literal contains its closing quote, and that of a triple term is
        # ")>>". A graph name contains neither.
        has_graph_name = pc.and_not(
            pc.equal(pc.list_value_length(head_and_tail), 2),
            pc.match_substring_regex(last_token, r'"|\)>>'),
        )
        if has_graph_name.true_count:
            o, g = (
                pc.if_else(has_graph_name, pc.list_element(head_and_tail, 0), o),
                pc.if_else(has_graph_name, last_token, g),
            )
    return pa.table([s, p, o, g], schema=QUAD_SCHEMA)
