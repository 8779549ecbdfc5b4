"""The suffix that carries line numbers through a parser, and its insertion into N-Triples."""

import re
from collections.abc import Iterable
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectors.io.parsers.batches import iter_blocks, to_line_array

# An added triple with this predicate, plus the suffix, gives the line of its subject.
SUBJECT_MARKER_NAMESPACE = "urn:triplesift:"
SUBJECT_MARKER_NAME = "line"
MARKED_PREDICATE_PATTERN = r"^(?P<iri>.*)_tsL(?P<line>[0-9]+)_(?P<subject_line>[0-9]+)>$"
# A longer run of letters and digits is compared by its end only.
MAX_KEY_LENGTH = 16

_NTRIPLES_LINE = r"(?s)^(?P<head>\s*(?:<[^>]*>|_:[^\s<]+)\s*<[^>]*)(?P<tail>>.*)$"
_WORD = re.compile(rb"[A-Za-z0-9]+")


def format_suffix(line: int, subject_line: int) -> bytes:
    """Return text that is valid at the end of an IRI, a prefixed name and an XML name."""
    return b"_tsL%d_%d" % (line, subject_line)


class StatementFilter:
    """A fast test for statements that cannot be about `subjects`, which are then not parsed.

    With `includes_blank_nodes` or `includes_objects`, more statements are relevant.
    """

    def __init__(
        self, subjects: Iterable[str], includes_blank_nodes: bool, includes_objects: bool
    ) -> None:
        self.subjects = pa.array(list(subjects), pa.string())
        self.includes_blank_nodes, self.includes_objects = includes_blank_nodes, includes_objects
        self._suffixes: set[bytes] = set()

    def may_match_turtle(self, subject_token: bytes, statement: bytes) -> bool:
        if not self._suffixes:
            # A prefix or a base may end anywhere in the IRI, so the token has some suffix of it.
            keys = {_get_key(term.encode()) for term in self.subjects.to_pylist()}
            self._suffixes = {key[start:] for key in keys for start in range(len(key) + 1)}
        if self.includes_blank_nodes and any(mark in statement for mark in (b"[", b"(", b"_:")):
            return True
        if self.includes_objects:
            words = (word[-MAX_KEY_LENGTH:] for word in _WORD.findall(statement))
            if not self._suffixes.isdisjoint(words):
                return True
        local_part = (
            subject_token if subject_token[:1] == b"<" else subject_token.partition(b":")[2]
        )
        return b"\\" in local_part or _get_key(local_part) in self._suffixes

    def match_ntriples(self, lines: pa.Array) -> pa.Array:
        subjects = pc.struct_field(pc.extract_regex(lines, r"^\s*(?P<s><[^>\\]*>)"), "s")
        is_match = pc.or_(pc.is_null(subjects), pc.is_in(subjects, self.subjects.cast(pa.binary())))
        if self.includes_blank_nodes:
            is_match = pc.or_(is_match, pc.match_substring(lines, "_:"))
        return pc.or_(is_match, self.includes_objects)


def _get_key(text: bytes) -> bytes:
    """Return the end of the last run of ASCII letters and digits in `text`."""
    words = _WORD.findall(text)
    return words[-1][-MAX_KEY_LENGTH:] if words else b""


def mark_ntriples(stream: IO[bytes], output: IO[bytes], statement_filter: StatementFilter) -> None:
    """Copy the relevant lines of N-Triples or N-Quads to `output`, with marked predicates."""
    first_line = 1
    for block in iter_blocks("", stream):
        lines = to_line_array(block).view(pa.binary())
        is_match = statement_filter.match_ntriples(lines)
        numbers = np.arange(first_line, first_line + len(lines))
        texts = pa.array(numbers).filter(is_match).cast(pa.string()).cast(pa.binary())
        parts = pc.extract_regex(lines.filter(is_match), _NTRIPLES_LINE)
        head, tail = (pc.struct_field(parts, name) for name in ("head", "tail"))
        marked = pc.binary_join_element_wise(head, b"_tsL", texts, b"_", texts, tail, b"")
        output.write(b"".join(marked.drop_null().to_pylist()))
        first_line += len(lines)
