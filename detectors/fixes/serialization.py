"""Serializes the source with edits as RDF. Every lexical form stays as it was read."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc
from pyoxigraph import NamedNode, RdfFormat, parse, serialize

from detectors.errors import InputError
from detectors.fixes.edits import NO_EDITS, Edits, compute_pending_edits, iter_edited_quads
from detectors.graph.store import Graph
from detectors.graph.terms import (
    LANG_STRING,
    STRING,
    get_lexical_form,
    is_iri,
    make_literal,
    split_literal,
)
from detectors.graph.triple_terms import is_triple_term, make_triple_term, split_triple_term
from detectors.io.formats import FORMATS, parse_format_name
from detectors.io.parsers.batches import is_writable

_SYNTAXES = {
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "ttl": RdfFormat.TURTLE,
    "trig": RdfFormat.TRIG,
}
# Prefixes an IRI that has no scheme, because no syntax can hold one without resolving it.
RELATIVE_IRI_PREFIX = "urn:triplesift:relative:"
TERMS_PER_CHECK = 1000
_FORBIDDEN_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`\[\]\x7f-\x9f]|%(?![0-9a-fA-F]{2})')


def serialize_graph(
    graph: Graph, format: str | None = None, edits: Edits = NO_EDITS, partial: bool = False
) -> Iterator[bytes]:
    """Return the source of the snapshot `graph` after `edits`, in chunks of `format`.

    Raises InputError at once if the output would lack named graphs or, unless `partial`, the
    statements that could not be parsed.
    """
    pending_edits = compute_pending_edits(graph, edits)
    has_named_graphs = graph.manifest["graphs"] or any(quad.graph for quad in pending_edits.added)
    syntax = parse_format_name(format or ("nq" if has_named_graphs else "nt"))
    if syntax not in _SYNTAXES:
        raise InputError(f"format must be one of {', '.join(_SYNTAXES)}, got {format!r}.")
    if has_named_graphs and syntax in ("nt", "ttl"):
        raise InputError(
            f"{FORMATS[syntax]} cannot hold this graph's named graphs. Use nq or trig."
        )
    if (unparsed_count := graph.manifest["unread"]) and not partial:
        raise InputError(
            f"The cleaned graph would lack what could not be read in {unparsed_count:,} places. "
            "Export the fixes as a patch and apply it to your own copy, or pass --partial to do "
            "without."
        )
    return _iter_serialized_chunks(graph, pending_edits, _SYNTAXES[syntax])


def _to_well_formed_term(term: str) -> str:
    """Return the term closest to `term` that a strict parser accepts."""
    if is_writable(term):
        return term
    if is_triple_term(term):
        return make_triple_term(*map(_to_well_formed_term, split_triple_term(term)))
    if not is_iri(term):
        lex, datatype, lang = split_literal(term)
        if lang:
            return make_literal(lex, lang="und")
        lacks_language = datatype in (LANG_STRING, LANG_STRING.replace("#lang", "#dirLang"))
        return make_literal(lex, STRING if lacks_language else _to_well_formed_term(datatype))
    prefix, separator, fragment = get_lexical_form(term).partition("#")
    escaped = _FORBIDDEN_IN_IRI.sub(
        lambda match: quote(match[0]), prefix + separator + fragment.replace("#", "%23")
    )
    scheme, _, remainder = escaped.partition(":")
    candidates = (
        escaped,
        f"{scheme}:{quote(remainder, safe='/%')}",
        RELATIVE_IRI_PREFIX + quote(escaped),
    )
    return next(f"<{iri}>" for iri in candidates if is_writable(f"<{iri}>"))


def _iter_serialized_chunks(graph: Graph, edits: Edits, syntax: RdfFormat) -> Iterator[bytes]:
    if unparsed_count := graph.manifest["unread"]:
        yield f"# Partial: unreadable text is left out in {unparsed_count:,} places.\n".encode()
    substitutions = _find_term_substitutions(graph, edits)
    for term, substitute in substitutions.items():
        yield f"# Not valid RDF, and so written as {substitute}: {term}\n".encode()
    prefixes = _get_valid_prefixes(graph)
    for batch_index, quads in enumerate(iter_edited_quads(graph, edits)):
        text = format_nquads(_substitute_terms(quads, substitutions))
        if syntax in (RdfFormat.TURTLE, RdfFormat.TRIG):
            output = io.BytesIO()
            serialize(parse(text, RdfFormat.N_QUADS), output, syntax, prefixes=prefixes)
            text = output.getvalue()
            if batch_index:
                text = re.sub(rb"\A(@prefix [^\n]*\n)*", b"", text)
        yield text


def _find_term_substitutions(graph: Graph, edits: Edits) -> dict[str, str]:
    """Map each term of `graph` or `edits` that is not valid RDF to a valid one."""
    # Only a file with parse errors can have given such a term.
    if not graph.manifest["problems"]:
        return {}
    query = """
        SELECT term FROM terms WHERE kind <> 'blank'
        UNION SELECT unnest([s, p, o, g]) FROM added ORDER BY term
    """
    substitutions: dict[str, str] = {}
    for batch in graph.iter_batches(query, TERMS_PER_CHECK, **edits.to_tables()):
        terms = batch["term"].drop_null().to_pylist()
        if not is_writable(*terms):
            invalid_terms = (term for term in terms if not is_writable(term))
            substitutions |= {term: _to_well_formed_term(term) for term in invalid_terms}
    return substitutions


def _get_valid_prefixes(graph: Graph) -> dict[str, str]:
    prefixes = {}
    for name, iri in graph.manifest["prefixes"].items():
        if re.fullmatch(r"([A-Za-z][\w-]*)?", name, re.ASCII):
            with suppress(ValueError):
                prefixes[name] = NamedNode(iri).value
    return prefixes


def _substitute_terms(quads: pa.RecordBatch, substitutions: dict[str, str]) -> pa.RecordBatch:
    if not substitutions:
        return quads
    old_terms, new_terms = pa.array(substitutions.keys()), pa.array(substitutions.values())
    columns = [
        pc.coalesce(new_terms.take(pc.index_in(column, old_terms)), column)
        for column in quads.columns
    ]
    return pa.record_batch(columns, quads.schema.names)


def format_nquads(quads: pa.RecordBatch) -> bytes:
    """Return `quads`, which has four columns of terms, as lines of N-Quads."""
    lines = pc.binary_join_element_wise(*quads.columns, ".\n", " ", null_handling="skip")
    text: bytes = (
        pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_py().encode()
    )
    return text
