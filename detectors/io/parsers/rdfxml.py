"""Read RDF/XML in runs of top-level elements, after an XML parser has checked the document."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urljoin
from xml.etree import ElementTree
from xml.parsers import expat

import pyarrow.compute as pc
from pyoxigraph import RdfFormat

from detectors.errors import InputError
from detectors.graph.terms import RDF, get_lexical_form, make_literal
from detectors.io.parsers.batches import (
    BLOCK_BYTES,
    MAX_NESTING_DEPTH,
    Batch,
    BatchBuilder,
    check_statement_size,
    format_iri,
    load_with_recovery,
)
from detectors.io.sources import ReadOptions, Source

# Entities abbreviate namespaces. Longer ones indicate an entity expansion attack.
MAX_ENTITY_LENGTH = 10_000
_XML_LITERAL = f"<{RDF}XMLLiteral>"
_OTHER_XML_FORMATS = {
    "http://www.w3.org/2002/07/owl#": "OWL/XML",
    "http://www.w3.org/2004/03/trix/trix-1/": "TriX",
    "http://www.w3.org/2005/sparql-results#": "a SPARQL query result",
}


class _Element(NamedTuple):
    """A child of rdf:RDF, with the text up to the start of the next child."""

    start: int
    line: int
    about: str | None
    text: bytes = b""


def read_rdfxml(source: Source, options: ReadOptions) -> Iterator[Batch]:
    splitter = _ElementSplitter(source.name)
    while True:
        block = source.stream.read(BLOCK_BYTES)
        if elements := splitter.feed(block):
            yield _read_elements(elements, splitter, options.base or source.base_iri)
        if not block:
            return


def _read_elements(elements: list[_Element], splitter: _ElementSplitter, base: str) -> Batch:
    builder = BatchBuilder(RdfFormat.RDF_XML, base)
    errors: list[SyntaxError] = []

    def load_elements(run: Sequence[_Element]) -> None:
        try:
            builder.add_text(splitter.build_document(run))
        except SyntaxError as error:
            errors.append(error)
            raise

    def recover_element(element: _Element, error: SyntaxError) -> None:
        errors.clear()
        rows = builder.parse_leniently(splitter.build_document([element]))
        builder.add_recovered_rows(rows, element.line, error, element.text)
        if not rows and element.about is not None:
            builder.partial.append(format_iri(urljoin(base, element.about)))

    load_with_recovery(elements, load_elements, recover_element)
    if errors:
        # Each element is valid by itself, as when two have the same rdf:ID.
        builder.report_problem(None, errors[0], b"", loaded=True)
    batch = builder.build()
    batch.prefixes = splitter.prefixes
    if pc.any(pc.ends_with(batch.quads["o"], _XML_LITERAL)).as_py():
        objects = [_canonicalize_xml_literal(term) for term in batch.quads["o"].to_pylist()]
        batch.quads = batch.quads.set_column(2, "o", [objects])
    return batch


def _canonicalize_xml_literal(term: str) -> str:
    """Remove the unused namespaces that the parser adds to `term` (RDF/XML section 7.2.17)."""
    if not term.endswith(_XML_LITERAL) or RDF not in (content := get_lexical_form(term)):
        return term
    try:
        wrapped = ElementTree.canonicalize(f"<a>{content}</a>", with_comments=True)
    except ElementTree.ParseError:
        return term
    return make_literal(wrapped.removeprefix("<a>").removesuffix("</a>"), _XML_LITERAL)


class _ElementSplitter:
    """Split a streamed document into its top-level elements, without fetching anything."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.prefixes: dict[str, str] = {}
        self._document_header = self._root_end_tag = self._buffer = b""
        self._offset = self._depth = 0
        self._pending_elements: list[_Element] = []
        self._entity_lengths: dict[str, int] = {}
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._handle_start_tag
        self._parser.EndElementHandler = self._handle_end_tag
        self._parser.EntityDeclHandler = self._handle_entity_declaration

    def build_document(self, elements: Sequence[_Element]) -> bytes:
        text = b"".join(
            (self._document_header, *(element.text for element in elements), self._root_end_tag)
        )
        # XML 1.0 section 2.11, which the RDF parser does not implement.
        return text.replace(b"\r\n", b"\n")

    def feed(self, block: bytes) -> list[_Element]:
        """Return the elements that `block` completes. An empty `block` ends the document."""
        try:
            self._parser.Parse(block, not block)
        except (expat.ExpatError, ValueError, LookupError) as error:
            cause = "is not well-formed XML" if block else "is truncated"
            raise InputError(f"{self.name} {cause}: {error}.") from error
        self._buffer += block
        if not self._root_end_tag and not block:
            return [_Element(0, 1, None, self._buffer)]
        elements = [
            element._replace(
                text=self._buffer[element.start - self._offset : next_element.start - self._offset]
            )
            for element, next_element in zip(
                self._pending_elements, self._pending_elements[1:], strict=False
            )
        ]
        if elements:
            self._document_header = self._document_header or self._buffer[: elements[0].start]
            del self._pending_elements[:-1]
            self._buffer = self._buffer[self._pending_elements[0].start - self._offset :]
            self._offset = self._pending_elements[0].start
        check_statement_size(self.name, len(self._buffer))
        return elements

    def _handle_start_tag(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 1:
            self._handle_root_tag(tag, attributes)
        elif self._depth == 2 and self._root_end_tag:
            self._record_element_start(attributes.get("rdf:about"))
        elif self._depth > MAX_NESTING_DEPTH:
            raise InputError(f"{self.name} nests elements more than {MAX_NESTING_DEPTH} deep.")

    def _handle_root_tag(self, tag: str, attributes: dict[str, str]) -> None:
        namespaces = {key[6:]: iri for key, iri in attributes.items() if key.startswith("xmlns")}
        self.prefixes = {name: iri for name, iri in namespaces.items() if name}
        prefix, _, local_name = tag.rpartition(":")
        namespace = namespaces.get(prefix, "")
        if local_name == "RDF" and namespace == RDF:
            self._root_end_tag = f"</{tag}>".encode()
        else:
            self._check_node_element(tag, namespace, attributes)

    def _check_node_element(self, tag: str, namespace: str, attributes: dict[str, str]) -> None:
        """Refuse a root of another XML format, which would parse as meaningless triples.

        RDF/XML section 7.2.1 allows a node element as the root, without rdf:RDF.
        """
        has_iri = any(name.endswith((":about", ":ID")) for name in attributes)
        if (format_name := _OTHER_XML_FORMATS.get(namespace)) and not has_iri:
            raise InputError(
                f"{self.name} is {format_name}, which is not supported. Convert it to RDF/XML, "
                "Turtle or N-Quads."
            )
        is_vocabulary = namespace.endswith(("#", "/", ":")) or RDF in attributes.values()
        if ":" not in namespace or not is_vocabulary:
            raise InputError(f"{self.name} is XML but not RDF/XML: its root element is <{tag}>.")

    def _handle_end_tag(self, tag: str) -> None:
        self._depth -= 1
        if self._depth == 0 and self._root_end_tag:
            self._record_element_start(None)

    def _record_element_start(self, about: str | None) -> None:
        parser = self._parser
        self._pending_elements.append(
            _Element(parser.CurrentByteIndex, parser.CurrentLineNumber, about)
        )

    def _handle_entity_declaration(
        self, name: str, is_parameter_entity: bool, value: str | None, *_: str | None
    ) -> None:
        if value is None:
            raise InputError(
                f"{self.name} takes the entity {name} from another file, which is never read. "
                "Put its text into the file."
            )
        references = re.findall(r"&([^;&]+);", value)
        self._entity_lengths[name] = len(value) + sum(
            self._entity_lengths.get(reference, 0) for reference in references
        )
        if self._entity_lengths[name] > MAX_ENTITY_LENGTH:
            raise InputError(
                f"{self.name}: the entity {name} expands to over {MAX_ENTITY_LENGTH:,} characters."
            )
