"""Convert in-memory sources, such as streams and rdflib graphs, to RDF files."""

import io
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from detectors.errors import InputError

# A path, an open file, an rdflib graph, a pyoxigraph store, a DataFrame of terms, or a list of
# those. They are recognized by their methods, so that none of those libraries is imported.
type RdfSource = Any

_COLUMNS = ["subject", "predicate", "object"]
_RDF_TEXT_PATTERN = re.compile(r"\n|^\s*(@prefix|prefix\s|<[^<>]+>\s|\{\s*\")", re.IGNORECASE)


@contextmanager
def as_files(source: RdfSource) -> Iterator[list[Path]]:
    """Yield a path for each item of `source`. Temporary files exist until the context exits."""
    with tempfile.TemporaryDirectory(prefix="triplesift-") as directory:
        yield [
            _to_file(item, Path(directory, str(index)))
            for index, item in enumerate(_flatten_sources(source))
        ]


def _flatten_sources(source: RdfSource) -> Iterable[RdfSource]:
    is_collection = isinstance(source, list | tuple | set | Iterator) and not hasattr(
        source, "read"
    )
    return (
        [item for part in source for item in _flatten_sources(part)] if is_collection else [source]
    )


def _to_file(source: RdfSource, directory: Path) -> Path:
    if isinstance(source, str) and _RDF_TEXT_PATTERN.search(source):
        raise InputError("A string is read as a path. Pass RDF text as io.StringIO(text).")
    if isinstance(source, str | os.PathLike):
        return Path(os.path.expanduser(source))  # noqa: PTH111, as pathlib's raises on "~name.ttl"
    name, content = _serialize_source(source)
    directory.mkdir()
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory / name


def _serialize_source(source: RdfSource) -> tuple[str, str | bytes]:
    """Return a file name whose extension indicates the format, and the content of `source`."""
    if hasattr(source, "to_csv"):
        return "table.nt", _serialize_dataframe(source)
    if hasattr(source, "read"):
        return _get_stream_name(source), source.read()
    if hasattr(source, "namespace_manager"):
        return "graph.nq", source.serialize(format="nquads" if source.context_aware else "nt")
    if hasattr(source, "quads_for_subject") or hasattr(source, "quads_for_pattern"):
        return "graph.nq", "".join(f"{quad} .\n" for quad in source)
    raise InputError(
        f"An object of the type {type(source).__name__} cannot be read as RDF. Pass a path, an "
        "open file, an rdflib graph, a pyoxigraph store or a DataFrame."
    )


def _get_stream_name(stream: Any) -> str:
    name = getattr(stream, "name", None)
    name = Path(name).name if isinstance(name, str) else ""
    if not isinstance(stream, io.BufferedReader):
        # A stream such as that of `gzip.open` is decompressed already.
        name = re.sub(r"\.(gz|bz2|xz|zst)$", "", name)
    # TriG includes Turtle and N-Triples.
    return name if "." in name else "stream.trig"


def _serialize_dataframe(table: Any) -> str:
    if not set(_COLUMNS) <= set(getattr(table, "columns", ())):
        raise InputError("A DataFrame of triples needs the columns subject, predicate and object.")
    subject, predicate, value = (table[name].astype("str") for name in _COLUMNS)
    lines = subject + " " + predicate + " " + value + " .\n"
    is_valid = lines.str.match(r'(<[^<>]*>|_:\S+) <[^<>]*> [<"_]', na=False)
    if not is_valid.all():
        raise InputError(
            f"Row {table.index[is_valid.argmin()]} is not in N-Triples syntax. Write each cell as "
            '<http://example.org/name>, "text" or "5"^^<http://www.w3.org/2001/XMLSchema#integer>.'
        )
    return str(lines.str.cat())
