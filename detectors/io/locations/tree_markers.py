"""Rewrite RDF/XML and JSON-LD so that each node states its line in an added triple."""

import mmap
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat

from detectors.io.locations.markers import (
    SUBJECT_MARKER_NAME,
    SUBJECT_MARKER_NAMESPACE,
    StatementFilter,
    format_suffix,
)

_NAMESPACE, _NAME = SUBJECT_MARKER_NAMESPACE.encode(), SUBJECT_MARKER_NAME.encode()
_JSON_TOKEN = re.compile(rb'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[{}]', re.DOTALL)
# With the usual aliases. A node without any of these is located by the link to it.
_ID_KEYS, _TYPE_KEYS = {b'"@id"', b'"id"'}, {b'"@type"', b'"type"'}
_CONTEXT_KEY, _VALUE_KEY = b'"@context"', b'"@value"'


class _Copier:
    """Copies `text` to `output`, with insertions at ascending offsets."""

    def __init__(self, text: bytes | mmap.mmap, output: IO[bytes]) -> None:
        self.text, self._output, self._offset = text, output, 0

    def insert(self, offset: int, insertion: bytes) -> None:
        self._output.write(self.text[self._offset : offset] + insertion)
        self._offset = offset


@dataclass
class _JsonObject:
    line: int
    is_context: bool
    keys: list[bytes] = field(default_factory=list)


def mark_jsonld(stream: IO[bytes], output: IO[bytes], statement_filter: StatementFilter) -> None:
    """Give each node object the line of its identifier, or else of its opening brace."""
    text = stream.read()
    copier, line, offset = _Copier(text, output), 1, 0
    objects = [_JsonObject(1, is_context=False)]
    for match in _JSON_TOKEN.finditer(text):
        line += text.count(b"\n", offset, match.start())
        offset, current = match.start(), objects[-1]
        if match[0] == b"{":
            objects.append(
                _JsonObject(line, current.is_context or current.keys[-1:] == [_CONTEXT_KEY])
            )
        elif match[2]:
            current.keys.append(match[1])
            current.line = line if match[1] in _ID_KEYS else current.line
        elif match[0] == b"}" and len(objects) > 1:
            keys = set(objects.pop().keys)
            is_node = keys & _TYPE_KEYS or (keys & _ID_KEYS and len(keys) > 1)
            if is_node and not current.is_context and _VALUE_KEY not in keys:
                suffix = format_suffix(current.line, current.line)
                copier.insert(offset, b',"%s%s%s":0' % (_NAMESPACE, _NAME, suffix))
    copier.insert(len(text), b"")


def mark_rdfxml(stream: IO[bytes], output: IO[bytes], statement_filter: StatementFilter) -> None:
    """Give each node element and property element the line of its start tag."""
    with tempfile.TemporaryFile() as file:
        shutil.copyfileobj(stream, file)
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            copier = _Copier(text, output)
            file.seek(0)
            _XmlMarker(copier).parser.ParseFile(file)
            copier.insert(len(text), b"")


@dataclass
class _XmlElement:
    """`child_kind` is "node", "property", or empty within an XML literal."""

    child_kind: str
    subject_line: int = 0
    suffix: bytes = b""


class _XmlMarker:
    """Follows the alternation of node and property elements (RDF/XML, section 7.2)."""

    def __init__(self, copier: _Copier) -> None:
        self._copier, self._elements = copier, [_XmlElement("node")]
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._handle_start_tag
        self.parser.EndElementHandler = self._handle_end_tag

    def _handle_start_tag(self, tag: str, attributes: dict[str, str]) -> None:
        parent, line = self._elements[-1], self.parser.CurrentLineNumber
        local_name = tag.rpartition(":")[2]
        if len(self._elements) == 1 and local_name == "RDF":
            element = _XmlElement("node")
        elif parent.child_kind == "node":
            element = _XmlElement("property", line)
            attribute = b' xmlns:tsL="%s" tsL:%s%s="0"'
            self._append_to_tag(
                f"<{tag}", attribute % (_NAMESPACE, _NAME, format_suffix(line, line))
            )
        elif parent.child_kind == "property":
            types = (value for key, value in attributes.items() if key.endswith(":parseType"))
            kinds = {"Resource": "property", "Collection": "node"}
            # A suffix would keep rdf:li from being numbered, and would be copied by rdf:ID.
            is_special = local_name == "li" or any(key.endswith(":ID") for key in attributes)
            suffix = b"" if is_special else format_suffix(line, parent.subject_line)
            element = _XmlElement(kinds.get(next(types, "Collection"), ""), line, suffix)
            self._append_to_tag(f"<{tag}", suffix)
        else:
            element = _XmlElement("")
        self._elements.append(element)

    def _handle_end_tag(self, tag: str) -> None:
        self._append_to_tag(f"</{tag}", self._elements.pop().suffix)

    def _append_to_tag(self, opening: str, insertion: bytes) -> None:
        """Insert after `opening`, which is absent for an empty element's end and in an entity."""
        start = self.parser.CurrentByteIndex
        end = start + len(opening.encode())
        if (
            self._copier.text[start:end] == opening.encode()
            and self._copier.text[end] in b"/> \t\r\n"
        ):
            self._copier.insert(end, insertion)
