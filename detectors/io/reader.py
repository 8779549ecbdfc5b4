"""Read RDF files as a stream of batches, in bounded memory."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import NamedNode

from detectors.errors import InputError
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.graph.triple_terms import LABELS_AND_LITERAL_PATTERN, TRIPLE_TERM_PREFIX
from detectors.io.formats import FORMATS, check_signature
from detectors.io.parsers.batches import Batch, Problem
from detectors.io.parsers.jsonld import read_jsonld
from detectors.io.parsers.ntriples import read_ntriples
from detectors.io.parsers.rdfxml import read_rdfxml
from detectors.io.parsers.turtle import read_turtle
from detectors.io.sources import (
    DEFAULT_OPTIONS,
    InputFile,
    ReadOptions,
    SkippedFile,
    Source,
    find_files,
    open_sources,
)

# A file with this name lists, one term per line, the resources that were fetched only in part.
PARTIAL_TERMS_FILE = "partial.terms"
# This many syntax errors have one common cause, and fixing it is faster than reading on.
MAX_UNREAD_COUNT = 100_000

READERS = {
    "nt": read_ntriples,
    "nq": read_ntriples,
    "ttl": read_turtle,
    "trig": read_turtle,
    "rdf": read_rdfxml,
    "jsonld": read_jsonld,
}


def stream_quads(
    sources: Sequence[Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
    warn: Callable[[str], None] = lambda message: None,
) -> Iterator[pa.Table]:
    """Yield the readable quads of `sources` as tables of terms s, p, o and g, with duplicates.

    `warn` is called for each problem of a whole file, and once for all unreadable statements.
    """
    unread_count, first_error = 0, ""
    for name, batch in require_triples(read_batches(sources, options, progress)):
        for problem in batch.problems:
            if not problem.text:
                warn(describe_problem(name, problem))
            elif not problem.loaded:
                unread_count += 1
                first_error = first_error or describe_problem(name, problem)
        if len(batch.quads):
            yield batch.quads
    if unread_count:
        warn(f"{unread_count:,} statements could not be read. The first problem: {first_error}")


def read_batches(
    paths: Sequence[Path], options: ReadOptions, progress: ProgressCallback
) -> Iterator[tuple[str, Batch]]:
    """Yield each batch of `paths` with its document's name. Blank node labels are per document."""
    _check_base(options.base)
    return filter_graphs(_read_files(find_files(paths), options, progress), options.graphs)


def filter_graphs(
    batches: Iterator[tuple[str, Batch]], graphs: Sequence[str]
) -> Iterator[tuple[str, Batch]]:
    """Keep only the quads in `graphs`, each of which must occur. If it is empty, keep all."""
    unseen_graphs = set(map(_to_graph_term, graphs))
    graph_terms = pa.array(list(unseen_graphs), pa.string())
    for name, batch in batches:
        if graphs:
            batch.quads = batch.quads.filter(pc.is_in(batch.quads["g"], graph_terms))
            unseen_graphs -= set(batch.quads["g"].unique().to_pylist())
        yield name, batch
    if unseen_graphs:
        names = ", ".join(sorted(graph or "default" for graph in unseen_graphs))
        raise InputError(f"The files have no triples in the graph {names}.")


def require_triples(batches: Iterable[tuple[str, Batch]]) -> Iterator[tuple[str, Batch]]:
    """Yield `batches`, then raise InputError if they had a problem and no quad."""
    has_quads = False
    first_problems: dict[bool, str] = {}
    for name, batch in batches:
        has_quads |= len(batch.quads) > 0
        for problem in () if has_quads else batch.problems:
            first_problems.setdefault(problem.loaded, describe_problem(name, problem))
        yield name, batch
    if first_problems and not has_quads:
        cause = first_problems.get(False) or first_problems[True]
        raise InputError(f"No triples could be read. {cause}")


def _read_files(
    files: list[InputFile], options: ReadOptions, progress: ProgressCallback
) -> Iterator[tuple[str, Batch]]:
    document_count = 0
    for file_index, file in enumerate(files):
        if file.name == PARTIAL_TERMS_FILE and file.is_explicit:
            yield file.name, Batch(partial=file.path.read_text("utf-8", "replace").split("\n"))
            continue
        skipped_files: set[SkippedFile] = set()
        for source in open_sources(file, options):
            name = escape_surrogates(source.name)
            if isinstance(source, Source):
                document_count += 1
                for batch in _read_document(source, options):
                    yield name, prefix_blank_nodes(batch, document_count)
                    fraction = source.get_read_fraction()
                    progress(f"Reading {name}", fraction and (file_index + fraction) / len(files))
            elif source not in skipped_files:
                skipped_files.add(source)
                message = escape_surrogates(source.message)
                yield name, _build_problem_batch(message, loaded=not source.may_contain_rdf)


def escape_surrogates(text: str) -> str:
    """Escape the surrogates that represent undecodable bytes in a file name."""
    return text.encode(errors="backslashreplace").decode()


def describe_problem(name: str, problem: Problem) -> str:
    location = f"{name}, line {problem.line:,}" if problem.line else name
    return f"{location}: {problem.message}"


def _build_problem_batch(message: str, loaded: bool = True) -> Batch:
    return Batch(problems=[Problem(None, message, "", loaded)])


def _read_document(source: Source, options: ReadOptions) -> Iterator[Batch]:
    head = source.stream.peek().removeprefix(codecs.BOM_UTF8)
    if not head:
        yield _build_problem_batch("The file is empty")
        return
    check_signature(source.name, source.format, head)
    error_count, is_empty = 0, True
    for batch in READERS[source.format](source, options):
        errors = [problem for problem in batch.problems if not problem.loaded]
        error_count += len(errors)
        if error_count > MAX_UNREAD_COUNT:
            raise InputError(
                f"{source.name} has over {MAX_UNREAD_COUNT:,} statements that are not "
                f"{FORMATS[source.format]}, such as {describe_problem(source.name, errors[0])}"
            )
        is_empty = is_empty and not (len(batch.quads) or batch.problems or batch.prefixes)
        yield batch
    if is_empty:
        yield _build_problem_batch("The file contains no triples")


def _check_base(base: str | None) -> None:
    try:
        NamedNode(base or "urn:none")
    except ValueError as error:
        raise InputError(f"The base {base!r} is not an absolute IRI: {error}.") from error


def _to_graph_term(graph: str) -> str | None:
    return None if graph == "default" else f"<{graph.strip('<>')}>"


def prefix_blank_nodes(batch: Batch, document_number: int) -> Batch:
    """Prefix the blank node labels in `batch` with `document_number`, to make them unique."""
    quads, prefix = batch.quads, f"_:{document_number}x"
    for index in (0, 2, 3):
        column = quads.column(index)
        is_blank = pc.starts_with(column, "_")
        if pc.any(is_blank).as_py():
            renamed = pc.if_else(is_blank, pc.binary_replace_slice(column, 0, 2, prefix), column)
            quads = quads.set_column(index, quads.field(index), renamed)
    if pc.any(is_triple_term := pc.starts_with(quads["o"], TRIPLE_TERM_PREFIX)).as_py():
        parts = pc.extract_regex(quads["o"], LABELS_AND_LITERAL_PATTERN)
        heads = pc.replace_substring(pc.struct_field(parts, "head"), " _:", f" {prefix}")
        renamed = pc.binary_join_element_wise(heads, pc.struct_field(parts, "tail"), "")
        quads = quads.set_column(2, quads.field(2), pc.if_else(is_triple_term, renamed, quads["o"]))
    partial_terms = [re.sub("^_:", prefix, term) for term in batch.partial]
    return replace(batch, quads=quads, partial=partial_terms)
