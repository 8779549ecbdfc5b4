"""Read JSON-LD in runs of top-level nodes. Remote contexts come from user-supplied files."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat

from detectors.errors import InputError
from detectors.graph.terms import get_lexical_form, is_iri, is_literal, split_literal
from detectors.io.parsers.batches import (
    MAX_NESTING_DEPTH,
    Batch,
    BatchBuilder,
    Problem,
    Row,
    load_with_recovery,
    serialize_quads,
)
from detectors.io.sources import ReadOptions, Source

# A document is held in memory, at several times its size, as its context may come last.
MAX_DOCUMENT_BYTES = 512 << 20
NODES_PER_BATCH = 5000

# JSON-LD 1.1 section 1.7. Processors ignore any other key of this form.
_UNKNOWN_KEYWORD_PATTERN = re.compile(
    rb'"(@(?!(?:base|container|context|direction|graph|id|import|included|index|json|language|list'
    rb'|nest|none|prefix|propagate|protected|reverse|set|type|value|version|vocab)")[a-zA-Z]+)"\s*:'
)


def read_jsonld(source: Source, options: ReadOptions) -> Iterator[Batch]:
    text = source.stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(text) > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{source.name} is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit for JSON-LD. "
            "Split it, or convert it to N-Quads."
        )
    document = _parse_json(source.name, text, options)
    if _is_rdf_json(document):
        raise InputError(
            f"{source.name} is RDF/JSON, which is not supported. Convert it to JSON-LD or Turtle."
        )
    envelope, nodes = _split_document(document)
    dropped_keys = {key.decode() for key in _UNKNOWN_KEYWORD_PATTERN.findall(text)}
    for start in range(0, len(nodes), NODES_PER_BATCH):
        reader = _JsonLdReader(envelope, options.base or source.base_iri)
        load_with_recovery(
            nodes[start : start + NODES_PER_BATCH], reader.load_nodes, reader.recover_node
        )
        batch = reader.builder.build()
        batch.prefixes = reader.prefixes
        dropped_keys |= reader.dropped_keys
        yield batch
    if dropped_keys:
        names = ", ".join(json.dumps(key, ensure_ascii=False) for key in sorted(dropped_keys))
        message = f'Keys dropped, because no "@context" maps them to an IRI: {names}'
        yield Batch(problems=[Problem(None, message, "", loaded=True)])


def _is_rdf_json(document: Any) -> bool:
    """Return whether `document` maps subjects to predicates to lists of {type, value} objects."""
    if not isinstance(document, dict) or not all(":" in key for key in document):
        return False
    description = next(iter(document.values()), None)
    match next(iter(description.values()), None) if isinstance(description, dict) else None:
        case [{"type": _, "value": _}, *_]:
            return True
    return False


class _JsonLdReader:
    def __init__(self, envelope: dict[str, Any], base: str) -> None:
        self.envelope = envelope
        self.builder = BatchBuilder(RdfFormat.JSON_LD, base)
        self.prefixes: dict[str, str] = {}
        self.dropped_keys: set[str] = set()

    def _serialize_nodes(self, nodes: Sequence[Any]) -> bytes:
        return json.dumps({**self.envelope, "@graph": nodes} if self.envelope else nodes).encode()

    def load_nodes(self, nodes: Sequence[Any]) -> None:
        """Load `nodes`. Compare with a lenient parse, as JSON-LD silently drops invalid IRIs."""
        builder, text = self.builder, self._serialize_nodes(nodes)
        parser = builder.create_parser(text)
        strict_nquads = serialize_quads(parser)
        lenient_nquads = serialize_quads(builder.create_parser(text, lenient=True))
        if lenient_nquads.count(b"\n") > strict_nquads.count(b"\n"):
            for row in self._parse_leniently(text):
                _check_terms(row)
        builder.add_nquads(strict_nquads)
        self.prefixes.update(parser.prefixes)

    def recover_node(self, node: Any, error: SyntaxError) -> None:
        rows = self._parse_leniently(self._serialize_nodes([node]))
        self.builder.add_recovered_rows(rows, None, error, json.dumps(node).encode())
        if not rows and isinstance(node, dict):
            identifier = {key: node[key] for key in ("@id", "id") if key in node}
            subject_rows = self._parse_leniently(
                self._serialize_nodes([{**identifier, "urn:p": 0}])
            )
            self.builder.partial += [row[0] for row in subject_rows]

    def _parse_leniently(self, text: bytes) -> list[Row]:
        """Parse `text`, and move the keys that expand to no IRI from the rows to `dropped_keys`."""
        rows = self.builder.parse_leniently(text)
        predicates = {row[1] for row in rows}
        dropped = {term for term in predicates if ":" not in term or term.startswith("<_:")}
        self.dropped_keys.update(map(get_lexical_form, dropped))
        return [row for row in rows if row[1] not in dropped]


def _check_terms(row: Row) -> None:
    for term in filter(None, row):
        try:
            if is_iri(term):
                NamedNode(get_lexical_form(term))
            elif is_literal(term):
                Literal("", language=split_literal(term).lang)
        except ValueError as error:
            raise SyntaxError(f"{error} in {term}") from error


def _split_document(document: Any) -> tuple[dict[str, Any], list[Any]]:
    """Split `document` into the envelope that each node needs, and the top-level nodes."""
    if isinstance(document, list):
        return {}, document
    if document.keys() <= {"@context", "@graph"} and "@graph" in document:
        return {"@context": document.get("@context")}, _as_list(document["@graph"])
    return {}, [document]


def _parse_json(name: str, text: bytes, options: ReadOptions) -> Any:
    def inline_contexts(node: dict[str, Any]) -> dict[str, Any]:
        if "@context" in node:
            parts = [_resolve_context(name, part, options) for part in _as_list(node["@context"])]
            node["@context"] = [context for part in parts for context in part]
        return node

    nesting_error = InputError(f"{name} nests more than {MAX_NESTING_DEPTH} deep.")
    try:
        document = json.loads(text, object_hook=inline_contexts)
    except RecursionError as error:
        raise nesting_error from error
    except ValueError as error:
        is_truncated = text.lstrip()[:1] in b"{[" and text.rstrip()[-1:] not in b"}]"
        cause = "is truncated" if is_truncated else "is not valid JSON"
        raise InputError(f"{name} {cause}: {error}.") from error
    if not isinstance(document, dict | list):
        raise InputError(f"{name} is JSON but not JSON-LD: it contains no object.")
    if _is_nested_too_deeply(document):
        raise nesting_error
    return document


def _is_nested_too_deeply(document: Any) -> bool:
    level = [document]
    for _ in range(MAX_NESTING_DEPTH):
        members = (node.values() if isinstance(node, dict) else node for node in level)
        level = [value for values in members for value in values if isinstance(value, dict | list)]
        if not level:
            return False
    return True


def _resolve_context(name: str, context: Any, options: ReadOptions) -> list[Any]:
    """Return `context` as a list of contexts, none of which refers to another document."""
    if isinstance(context, dict) and isinstance(context.get("@import"), str):
        return [*_resolve_context(name, context.pop("@import"), options), context]
    if not isinstance(context, str):
        return [context]
    if context not in options.contexts:
        raise InputError(
            f"{name} takes its JSON-LD context from {context}, and reading a file never uses the "
            f"network. Save that document and pass --context {context}=FILE, or paste its "
            '"@context" into the file.'
        )
    path = Path(options.contexts[context])
    try:
        context_document = _parse_json(str(path), path.read_bytes(), options)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if "@context" not in context_document:
        raise InputError(f'{path} has no "@context".')
    return _as_list(context_document["@context"])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
