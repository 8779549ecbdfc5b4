"""Recognize RDF formats, compression and archives from file names and from leading bytes."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from compression import zstd
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO, Any

from pyoxigraph import RdfFormat, parse

from detectors.errors import InputError

FORMATS = {
    "nt": "N-Triples",
    "nq": "N-Quads",
    "ttl": "Turtle",
    "trig": "TriG",
    "rdf": "RDF/XML",
    "jsonld": "JSON-LD",
}
_ALIASES = {
    "nt": ("ntriples", "n-triples"),
    "nq": ("nquads", "n-quads"),
    "ttl": ("turtle", "n3"),
    "rdf": ("xml", "owl", "rdfs", "rdfxml", "rdf/xml"),
    "jsonld": ("json", "json-ld"),
}
_FORMATS_BY_ALIAS = {name: name for name in FORMATS} | {
    alias: name for name, aliases in _ALIASES.items() for alias in aliases
}
DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
# The number of leading bytes from which a file's content is recognized.
HEAD_BYTES = 64 << 10

# Extensions that suggest RDF, or an archive that may contain it, whatever the leading bytes are.
_RDF_EXTENSIONS = {
    *(_FORMATS_BY_ALIAS.keys() - {"xml", "json"}),
    *("brf", "hdt", "jelly", "ofn", "omn", "owx", "rj", "trdf", "trix", "yamlld"),
    *("7z", "rar", "tar", "tgz", "zip"),
}
_UNSUPPORTED_COMPRESSION_PATTERN = re.compile(r"\.(br|lz|lz4|lzma|lzo|snappy|sz|z|zstd)$")
_JSON_RDF_KEY_PATTERN = re.compile(rb'"(@context|@graph|@id|(https?|urn):[^"]*)"\s*:')
_XML_RDF_ROOT_PATTERN = re.compile(rb"(\w+:)?(RDF|TriX|Ontology)\b|[^>]*\srdf:(about|ID)\s*=")
_COMMENTS = rb"(?:\s++|#[^\n]*+)*+"
_NODE = rb"(?:<[^<>\s]*>|_:[\w.-]+)"
# A pattern of leading bytes, a description of such content, and the formats that may start so.
_SIGNATURES: tuple[tuple[bytes, str, tuple[str, ...]], ...] = (
    (rb"\x1f\x8b", "compressed with gzip: add .gz to its name", ()),
    (rb"BZh\d", "compressed with bzip2: add .bz2 to its name", ()),
    (rb"\xfd7zXZ", "compressed with xz: add .xz to its name", ()),
    (rb"\x28\xb5\x2f\xfd", "compressed with Zstandard: add .zst to its name", ()),
    (rb"PK\x03\x04", "a zip archive: add .zip to its name", ()),
    (rb"(?s).{256}\0ustar", "a tar archive: use the extension .tar", ()),
    (rb"\$HDT", "HDT, which is not supported: convert it to N-Triples", ()),
    (rb"\xff\xfe|\xfe\xff|.\x00.\x00", "UTF-16 text: save it as UTF-8", ("jsonld",)),
    (rb"(?i)\s*<(!doctype html|html[\s>])", "a web page", ()),
    (rb"\s*<(\?xml|!DOCTYPE|!--|\w+:RDF\s)", "XML: use the extension .rdf", ("rdf",)),
    (rb'\s*(\[\s*)?\{\s*"', "JSON: use the extension .jsonld", ("jsonld",)),
    (
        _COMMENTS + rb"(Prefix|Ontology)(\(|:\s+[\w-]*:\s*<)",
        "OWL functional or Manchester syntax, which is not supported: convert it to Turtle",
        (),
    ),
    (_COMMENTS + rb"(?i:@?prefix|@?base)\s", "Turtle: use the extension .ttl", ("ttl", "trig")),
    (
        _COMMENTS + rb'%s %s (?:%s|"[^"\n]*"\S*) %s ?\.' % ((_NODE,) * 4),
        "N-Quads: use the extension .nq",
        ("nq",),
    ),
    (
        _COMMENTS + rb"%s\s+<" % _NODE,
        "Turtle: use the extension .ttl",
        ("nt", "nq", "ttl", "trig"),
    ),
)


def parse_format_name(name: str) -> str:
    """Return the key in `FORMATS` for `name`, which may be an alias such as "turtle"."""
    if (format_key := _FORMATS_BY_ALIAS.get(name.lower().lstrip("."))) is None:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, got {name!r}.")
    return format_key


def get_compression_suffix(file_name: str) -> str:
    """Return the key in `DECOMPRESSORS` that `file_name` ends in, or an empty string."""
    suffix = PurePosixPath(file_name).suffix.lower()
    return suffix if suffix in DECOMPRESSORS else ""


def get_extension(file_name: str) -> str:
    """Return the extension of `file_name` after decompression, in lower case and without a dot."""
    if (suffix := get_compression_suffix(file_name)) == ".tgz":
        return "tar"
    return PurePosixPath(file_name.lower().removesuffix(suffix)).suffix[1:]


def is_archive(file_name: str) -> bool:
    return file_name.lower().endswith(".zip") or get_extension(file_name) == "tar"


def find_format(file_name: str) -> str | None:
    """Return the key in `FORMATS` that the extension of `file_name` indicates, if any."""
    return _FORMATS_BY_ALIAS.get(get_extension(file_name))


def check_file_name(file_name: str) -> None:
    """Raise InputError unless `file_name` has the extension of an RDF format or an archive."""
    if not (find_format(file_name) or is_archive(file_name)):
        raise InputError(
            f"The extension of {file_name} indicates no RDF format. Use one of "
            f".{', .'.join(FORMATS)}, .zip or .tar, followed by .gz, .bz2, .xz or .zst if the "
            "file is compressed."
        )


def check_signature(file_name: str, format_key: str, head: bytes) -> None:
    """Raise InputError if `head`, the leading bytes of a file, contradicts `format_key`."""
    for pattern, description, format_keys in _SIGNATURES:
        if re.match(pattern, head):
            if format_key in format_keys:
                return
            raise InputError(f"{file_name} is not {FORMATS[format_key]}. It is {description}.")


def may_contain_rdf(file_name: str, head: bytes) -> bool:
    """Return whether the extension of a file or `head`, its leading bytes, suggests RDF."""
    extension = get_extension(_UNSUPPORTED_COMPRESSION_PATTERN.sub("", file_name.lower()))
    # Without NUL bytes and a byte order mark, UTF-16 text matches the same patterns as UTF-8.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if extension in _RDF_EXTENSIONS or _starts_as_turtle(text):
        return True
    if extension == "json" or text.startswith((b"{", b"[")):
        # The context of a long document may follow its data.
        is_undecided = extension == "json" and len(head) >= HEAD_BYTES
        return is_undecided or bool(_JSON_RDF_KEY_PATTERN.search(text))
    if extension == "xml" and b"22-rdf-syntax-ns#" in text:
        return True
    root = re.search(rb"<(\w.*)", re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", text), re.DOTALL)
    return bool(text.startswith(b"<") and root and _XML_RDF_ROOT_PATTERN.match(root[1]))


def _starts_as_turtle(text: bytes) -> bool:
    """Return whether `text` starts with a Turtle directive, a triple or a quad."""
    # SPARQL queries start with PREFIX too, but never with @prefix.
    if re.match(_COMMENTS + rb"@(prefix|base|version)\s", text):
        return True
    # Deeply nested triple terms would overflow the parser's stack.
    text = re.sub(rb"(?s)<<\(.*", b"<a:o> .\n", text)
    for rdf_format in (RdfFormat.TRIG, RdfFormat.N_QUADS):
        with suppress(SyntaxError):
            if next(parse(text, rdf_format, lenient=True), None) is not None:
                return True
    return False
