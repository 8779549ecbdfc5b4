"""Read N-Triples and N-Quads.

Most lines of a dump are valid and already canonical. A pattern that matches nothing else selects
those, several times faster than parsing and on all cores. The other lines go through the parser.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import RdfFormat

from detectors.graph.store import get_thread_count
from detectors.graph.terms import RDF, XSD
from detectors.io.parsers.batches import (
    Batch,
    BatchBuilder,
    iter_blocks,
    load_with_recovery,
    split_lines,
    to_line_array,
)
from detectors.io.sources import ReadOptions, Source

# Beyond this, the one thread that reads the file and stores the batches is the bottleneck.
MAX_THREAD_COUNT = 4

_CHARACTER = r"(?:[\w!$&'()*+,;=:@~./?\x{A0}-\x{D7FF}-]|%[0-9A-Fa-f]{2})"
_AFTER_SCHEME = rf"(?://[\w.-]+(?::\d+)?(?:[/?]{_CHARACTER}*)?|\w{_CHARACTER}*)"
_IRI = rf"<[a-zA-Z][a-zA-Z0-9+.-]*:{_AFTER_SCHEME}(?:#{_CHARACTER}*)?>"
_NODE = rf"(?:{_IRI}|_:\w[\w-]*)"
_TEXT = r'"(?:[^"\\\x00-\x1f\x7f\x{FFFE}\x{FFFF}]|\\["\\nrt])*"'
_LITERAL = rf"{_TEXT}(?:@[a-z]{{2,3}}(?:-[a-z]{{2}})?|\^\^{_IRI})?"
# Virtuoso's dumps, among others, have tabs between the terms.
_WHITESPACE, _END = r"[ \t]+", r"[ \t]*\.[ \t]*\r?\n$"
_TRIPLE = rf"^{_NODE}{_WHITESPACE}{_IRI}{_WHITESPACE}(?:{_NODE}|{_LITERAL})"
_CANONICAL_LINE_PATTERNS = {
    "nt": _TRIPLE + _END,
    "nq": rf"{_TRIPLE}(?:{_WHITESPACE}{_NODE})?{_END}",
}
# The parser drops the first of these datatypes, and refuses the others.
_SPECIAL_DATATYPES = (f"^^<{XSD}string>", f"^^<{RDF}langString>", f"^^<{RDF}dirLangString>")


def read_ntriples(source: Source, options: ReadOptions) -> Iterator[Batch]:
    thread_count = min(get_thread_count(), MAX_THREAD_COUNT)
    pending_batches: deque[Future[Batch]] = deque()
    line = 1
    with ThreadPoolExecutor(thread_count) as pool:
        for block in iter_blocks(source.name, source.stream):
            lines = to_line_array(block)
            pending_batches.append(
                pool.submit(_read_block, lines, line, source.format, options.base)
            )
            line += len(lines)
            if len(pending_batches) > thread_count:
                yield pending_batches.popleft().result()
        while pending_batches:
            yield pending_batches.popleft().result()


def _read_block(lines: pa.Array, first_line: int, syntax: str, base: str | None) -> Batch:
    is_canonical, quads = _split_canonical_lines(lines, syntax)
    if is_canonical.all():
        return Batch(quads)
    line_indices = np.flatnonzero(~is_canonical)
    texts = lines.view(pa.binary()).take(line_indices).to_pylist()
    builder = BatchBuilder(RdfFormat.N_QUADS if syntax == "nq" else RdfFormat.N_TRIPLES, base)
    load_with_recovery(
        range(len(texts)),
        lambda indices: builder.add_text(b"".join(texts[indices[0] : indices[-1] + 1])),
        lambda index, error: _recover_line(
            builder, first_line + int(line_indices[index]), texts[index], error
        ),
    )
    batch = builder.build()
    batch.quads = pa.concat_tables([quads, batch.quads])
    return batch


def _split_canonical_lines(lines: pa.Array, syntax: str) -> tuple[np.ndarray, pa.Table]:
    """Return a mask of the `lines` that need no parser, and the columns of those lines."""
    try:
        lines.validate(full=True)
    except pa.ArrowInvalid:
        return np.zeros(len(lines), bool), Batch().quads
    matches = pc.match_substring_regex(lines, _CANONICAL_LINE_PATTERNS[syntax])
    is_canonical = matches.to_numpy(zero_copy_only=False)
    quads = split_lines(
        lines if is_canonical.all() else lines.filter(matches), has_graphs=syntax == "nq"
    )
    has_special_datatype = np.any(
        [pc.ends_with(quads["o"], end).to_numpy() for end in _SPECIAL_DATATYPES], 0
    )
    if has_special_datatype.any():
        is_canonical[np.flatnonzero(is_canonical)[has_special_datatype]] = False
        quads = quads.filter(~has_special_datatype)
    return is_canonical, quads


def _recover_line(builder: BatchBuilder, line: int, text: bytes, error: SyntaxError) -> None:
    # Turtle allows two triples on a line, bare numbers, and relative IRIs if there is a base.
    turtle_builder = BatchBuilder(RdfFormat.TURTLE, builder.base)
    rows = turtle_builder.parse_leniently(text) or builder.parse_leniently(text)
    builder.add_recovered_rows(rows, line, error, text)
    if not rows:
        builder.partial += [subject.decode(errors="replace") for subject in text.split(None, 1)[:1]]
