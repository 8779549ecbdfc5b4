"""Look up the locations of facts."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from detectors.errors import InputError
from detectors.graph.store import Graph, ignore_progress
from detectors.graph.terms import is_blank
from detectors.io.locations import markers
from detectors.io.locations.source_files import SourceFiles
from detectors.io.locations.tree_markers import mark_jsonld, mark_rdfxml
from detectors.io.locations.turtle_markers import mark_turtle
from detectors.io.parsers.batches import QUAD_SCHEMA, Batch
from detectors.io.reader import READERS, escape_surrogates, filter_graphs, prefix_blank_nodes
from detectors.io.snapshot_writer import write_batches
from detectors.io.sources import Source, open_sources

_MARK_FUNCTIONS = {
    "nt": markers.mark_ntriples,
    "nq": markers.mark_ntriples,
    "ttl": mark_turtle,
    "trig": mark_turtle,
    "rdf": mark_rdfxml,
    "jsonld": mark_jsonld,
}
_SUBJECT_MARKER = f"<{markers.SUBJECT_MARKER_NAMESPACE}{markers.SUBJECT_MARKER_NAME}>"
# In place of a quad's graph, a term with its document's index and its own and its subject's line.
_POSITION_PATTERN = r"^<p:(?P<document>\d+):(?P<line>\d+):(?P<subject_line>\d+)>$"
_LINE_BITS = 40
# Bounds the passes over a batch that has long lists. Deeper nodes stay without a line.
MAX_INHERITANCE_DEPTH = 50


class Fact(NamedTuple):
    """What to locate. Without `object` it is a property, and without `predicate` a resource."""

    subject: str
    predicate: str | None = None
    object: str | None = None


class Location(NamedTuple):
    """`file` is the path as given, followed by the member's if it is an archive."""

    file: str
    line: int


def locate_facts(source_files: SourceFiles, facts: Iterable[Fact]) -> dict[Fact, Location]:
    """Map each of `facts` to its first occurrence, or else to that of its property or subject.

    A resource that is never a subject is located where it is first an object.
    """
    locations: dict[Fact, Location] = {}
    remaining = set(facts)
    for includes_objects in (False, True):
        if remaining:
            locations |= _search_files(source_files, remaining, includes_objects)
            remaining -= locations.keys()
    return locations


def _search_files(
    source_files: SourceFiles, facts: set[Fact], includes_objects: bool
) -> dict[Fact, Location]:
    terms = {term for fact in facts for term in (fact.subject, fact.object) if term}
    statement_filter = markers.StatementFilter(
        {fact.subject for fact in facts}, any(map(is_blank, terms)), includes_objects
    )
    file_names: list[str] = []
    tables = _iter_positioned_quads(source_files, statement_filter, file_names)
    if statement_filter.includes_blank_nodes:
        quads = _label_blank_nodes(tables, statement_filter.subjects)
    else:
        quads = pa.concat_tables([QUAD_SCHEMA.empty_table(), *tables]).drop_null()
    parts = pc.extract_regex(quads["g"], _POSITION_PATTERN)
    document, line, subject_line = (pc.struct_field(parts, i).cast(pa.int64()) for i in range(3))
    offset = pc.shift_left(document, _LINE_BITS)
    quads = quads.append_column("position", pc.add(offset, line))
    quads = quads.append_column("subject_position", pc.add(offset, subject_line))
    ordered_facts = list(facts)
    requests = pa.table(
        [pa.array(column, pa.string()) for column in zip(*ordered_facts, strict=True)],
        names=list("spo"),
    ).append_column("index", pa.array(range(len(facts))))
    positions: dict[int, int] = {}
    # From the least specific match to the most specific one, which overwrites it.
    levels = [("s", "s", "subject_position"), ("sp", "sp", "position"), ("spo", "spo", "position")]
    for request_keys, quad_keys, column in [("s", "o", "position")] * includes_objects + levels:
        first = quads.group_by(list(quad_keys)).aggregate([(column, "min")])
        matches = requests.join(first, list(request_keys), list(quad_keys), join_type="inner")
        positions |= zip(
            matches["index"].to_pylist(), matches[f"{column}_min"].to_pylist(), strict=True
        )
    return {
        ordered_facts[index]: Location(
            file_names[position >> _LINE_BITS], position % (1 << _LINE_BITS)
        )
        for index, position in positions.items()
    }


def _iter_positioned_quads(
    source_files: SourceFiles, statement_filter: markers.StatementFilter, file_names: list[str]
) -> Iterator[pa.Table]:
    """Yield the relevant quads with positions as graphs. Appends each document to `file_names`."""
    options = source_files.options
    for file in source_files.list_unchanged():
        for source in open_sources(file, options):
            if not isinstance(source, Source):
                continue
            member_path = source.name[len(file.name) :]
            file_names.append(escape_surrogates(file.path.as_posix() + member_path))
            # One document may lack a selected graph. A location is never worth a failure.
            with tempfile.TemporaryFile() as copy, suppress(InputError):
                if source.stream.peek():
                    _MARK_FUNCTIONS[source.format](source.stream, copy, statement_filter)
                copy.seek(0)
                batches = READERS[source.format](
                    replace(source, stream=cast(io.BufferedReader, copy)), options
                )
                for _, batch in filter_graphs((("", batch) for batch in batches), options.graphs):
                    quads = prefix_blank_nodes(batch, len(file_names)).quads
                    yield _filter_quads(
                        _decode_markers(quads, len(file_names) - 1), statement_filter
                    )


def _decode_markers(quads: pa.Table, document_index: int) -> pa.Table:
    """Move the lines from the predicates to the graph column, and remove the added triples."""
    parts = pc.extract_regex(quads["p"], markers.MARKED_PREDICATE_PATTERN)
    iri, line, subject_line = (pc.struct_field(parts, index) for index in range(3))
    predicates = pc.coalesce(pc.binary_join_element_wise(iri, ">", ""), quads["p"])
    positions = pc.binary_join_element_wise(
        f"<p:{document_index}:", line, ":", subject_line, ">", ""
    )
    is_marker = pc.equal(predicates, _SUBJECT_MARKER)
    # An unmarked triple takes the line of its subject's node, or else of a link to that node.
    column, is_candidate = "s", is_marker
    for _ in range(MAX_INHERITANCE_DEPTH):
        if not positions.null_count:
            break
        indices = pc.index_in(quads["s"], quads[column].filter(is_candidate))
        positions = pc.coalesce(positions, positions.filter(is_candidate).take(indices))
        column, is_candidate = "o", pc.is_valid(positions)
    table = pa.table([quads["s"], predicates, quads["o"], positions], schema=QUAD_SCHEMA)
    return table.filter(pc.invert(is_marker))


def _filter_quads(quads: pa.Table, statement_filter: markers.StatementFilter) -> pa.Table:
    is_relevant = pc.is_in(quads["s"], statement_filter.subjects)
    if statement_filter.includes_objects:
        is_relevant = pc.or_(is_relevant, pc.is_in(quads["o"], statement_filter.subjects))
    if statement_filter.includes_blank_nodes:
        for column in "so":
            is_relevant = pc.or_(is_relevant, pc.starts_with(quads[column], "_"))
    return quads.filter(is_relevant)


def _label_blank_nodes(tables: Iterator[pa.Table], resources: pa.Array) -> pa.Table:
    """Return the quads that involve `resources`, with blank nodes labelled as in a snapshot.

    Those labels depend only on the triples that have a blank node, all of which are in `tables`.
    """
    with tempfile.TemporaryDirectory(prefix="triplesift-") as directory:
        path = Path(directory, "snapshot")
        write_batches((("", Batch(table)) for table in tables), path, ignore_progress, None)
        with closing(Graph(path)) as graph:
            return graph.fetch_arrow(
                """
                WITH requested AS MATERIALIZED (
                    SELECT id FROM terms SEMI JOIN resources USING (term)
                )
                SELECT a.term AS s, b.term AS p, c.term AS o, d.term AS g FROM (
                    FROM quads WHERE s IN (FROM requested) OR o IN (FROM requested)
                ) JOIN terms a ON a.id = s JOIN terms b ON b.id = p
                JOIN terms c ON c.id = o JOIN terms d ON d.id = g
                """,
                resources=pa.table({"term": resources}),
            )
