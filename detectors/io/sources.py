"""Open files, directories, archives and standard input as streams of RDF documents."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple, cast
from urllib.parse import quote

from detectors.errors import InputError
from detectors.io import archives, formats

STANDARD_INPUT = Path("-")
NOT_RDF_MESSAGE = "Skipped: not RDF, or a hidden directory"


@dataclass(frozen=True)
class ReadOptions:
    """Options for reading files.

    `format` overrides the file extensions. `base` resolves relative IRIs, instead of the file's
    own URL. `graphs` are the IRIs of the graphs to keep, or "default"; if empty, all are kept.
    `contexts` maps the URL of each remote JSON-LD context to a local file.
    """

    format: str | None = None
    base: str | None = None
    graphs: Sequence[str] = ()
    contexts: Mapping[str, Path] = field(default_factory=dict)


DEFAULT_OPTIONS = ReadOptions()


class InputFile(NamedTuple):
    """A file and its name in messages. It `is_explicit` unless it was found in a directory."""

    name: str
    path: Path
    is_explicit: bool


@dataclass(frozen=True)
class Source:
    """An open RDF document. `get_read_fraction` returns the progress within its file."""

    name: str
    format: str
    base_iri: str
    stream: io.BufferedReader
    get_read_fraction: Callable[[], float | None]


class SkippedFile(NamedTuple):
    """An entry of a directory or archive that is not read.

    A hidden directory, such as .git, belongs to a tool, so it never `may_contain_rdf`.
    """

    name: str
    message: str = NOT_RDF_MESSAGE
    may_contain_rdf: bool = False


def find_files(paths: Sequence[Path]) -> list[InputFile]:
    """List each file of `paths` once, replacing a directory by its entries at any depth."""
    files: dict[str, InputFile] = {}
    for path in map(Path, paths):
        if path.is_dir() and path != STANDARD_INPUT:
            entries = sorted(_walk_directory(path))
            if not entries:
                raise InputError(f"The directory {path} is empty.")
            # A file that is linked under several names takes the one that indicates a format.
            for entry in sorted(entries, key=lambda entry: not formats.find_format(entry.name)):
                file = InputFile(entry.relative_to(path).as_posix(), entry, is_explicit=False)
                files.setdefault(os.path.realpath(entry), file)
        elif path.exists() or path == STANDARD_INPUT:
            name = "standard input" if path == STANDARD_INPUT else path.name
            files[os.path.realpath(path)] = InputFile(name, path, is_explicit=True)
        elif path.parts[0] in ("http:", "https:"):
            raise InputError("Files are not fetched from the web. Download the file first.")
        else:
            raise InputError(f"There is no file {path}.")
    if not files:
        raise InputError("Name at least one RDF file.")
    return list(files.values())


def _walk_directory(root: Path) -> Iterator[Path]:
    """Yield the files below `root`, and the directories that are hidden or cannot be listed."""
    errors: list[OSError] = []
    visited: set[Path] = set()
    for directory, subdirectories, names in root.walk(on_error=errors.append, follow_symlinks=True):
        if directory.resolve() in visited:
            subdirectories.clear()
            continue
        visited.add(directory.resolve())
        hidden_names = list(filter(_is_hidden, subdirectories))
        subdirectories[:] = sorted(set(subdirectories).difference(hidden_names))
        yield from (directory / name for name in names + hidden_names)
    yield from (Path(error.filename) for error in errors)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def open_sources(file: InputFile, options: ReadOptions) -> Iterator[Source | SkippedFile]:
    """Yield the documents and skipped entries of `file`. Each document is open until the next."""
    name, path, is_explicit = file
    if path == STANDARD_INPUT and is_explicit:
        # TriG includes Turtle and N-Triples.
        format_key = formats.parse_format_name(options.format or "trig")
        stdin = cast(io.BufferedReader, sys.stdin.buffer)
        yield Source(name, format_key, Path.cwd().as_uri() + "/", stdin, lambda: None)
    elif is_explicit or (path.is_file() and os.access(path, os.R_OK)):
        with archives.translate_read_errors(name):
            yield from _open_file(file, options)
    elif path.is_dir() and _is_hidden(path.name):
        yield SkippedFile(f"{name}/")
    else:
        yield _skip_unreadable(name, path.is_dir())


def _open_file(file: InputFile, options: ReadOptions) -> Iterator[Source | SkippedFile]:
    # The size of a pipe is unknown.
    size = file.path.stat().st_size if file.path.is_file() else archives.MAX_BYTES
    limit = archives.ByteLimit(file.name, size)
    is_archive = formats.is_archive(file.name) and (
        file.is_explicit or not _is_hidden(file.path.name)
    )
    with file.path.open("rb") as raw_file:
        members = archives.iter_members(file.name, raw_file, size) if is_archive else None
        for member_path, content in members or [("", raw_file)]:
            parts = PurePosixPath(member_path.lstrip("/")).parts
            name = "/".join((file.name, *parts))
            if hidden_depths := [i for i, part in enumerate(parts[:-1], 1) if _is_hidden(part)]:
                yield SkippedFile("/".join((file.name, *parts[: hidden_depths[0]], "")))
                continue
            if content is None:
                yield _skip_unreadable(name, is_directory=False)
                continue
            stream = archives.open_decompressed(name, content, limit)
            if is_archive or not file.is_explicit:
                if skipped := _classify_entry(name, stream, options):
                    yield skipped
                    continue
            elif not options.format:
                formats.check_file_name(name)
            url = file.path.absolute().as_uri() + quote(os.fsencode(name[len(file.name) :]))
            yield Source(
                name,
                formats.parse_format_name(options.format or formats.get_extension(name)),
                url.removesuffix(formats.get_compression_suffix(name)),
                stream,
                lambda: raw_file.tell() / size if size and raw_file.seekable() else None,
            )


def _classify_entry(
    name: str, stream: io.BufferedReader, options: ReadOptions
) -> SkippedFile | None:
    """Return why an entry of a directory or archive is skipped, or None if it is to be read."""
    base_name = PurePosixPath(name).name
    # macOS stores the metadata of "x.ttl" in "._x.ttl".
    if base_name.startswith("._"):
        return SkippedFile(name)
    try:
        if not formats.may_contain_rdf(name, stream.peek()):
            return SkippedFile(name)
    except InputError as error:
        if formats.find_format(name):
            raise
        return SkippedFile(name, f"Skipped: {str(error).rstrip('.')}", may_contain_rdf=True)
    if _is_hidden(base_name):
        cause = "a hidden file that may contain RDF. Name it explicitly, or move it"
    elif formats.is_archive(name):
        cause = "a nested archive. Extract it first"
    elif formats.find_format(name) or options.format:
        return None
    else:
        cause = "it may contain RDF, but its extension is not supported. Rename, convert or move it"
    return SkippedFile(name, f"Skipped: {cause}", may_contain_rdf=True)


def _skip_unreadable(name: str, is_directory: bool) -> SkippedFile:
    if is_directory or formats.may_contain_rdf(name, b""):
        return SkippedFile(name, "Skipped: a link, or not readable", may_contain_rdf=True)
    return SkippedFile(name)
