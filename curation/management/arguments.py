"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from detectors.io.formats import FORMATS
from detectors.io.sources import ReadOptions


def parse_existing_path(text: str) -> Path:
    """Return `text` as a path, and refuse a missing file before a long import starts."""
    if text != "-" and not Path(text).exists():
        raise ArgumentTypeError(f"there is no file {text}")
    return Path(text)


def parse_score(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"a score must be between 0 and 1, got {text}")
    return float(text)


def add_file_arguments(parser: ArgumentParser, nargs: str = "+") -> None:
    help_text = "an RDF file, a directory or archive of them, or - for standard input"
    parser.add_argument("files", nargs=nargs, type=Path, metavar="FILE", help=help_text)


def add_shapes_option(parser: ArgumentParser, purpose: str, required: bool = False) -> None:
    parser.add_argument(
        "--shapes",
        type=parse_existing_path,
        metavar="FILE",
        action="append",
        required=required,
        help=f"{purpose} (repeatable)",
    )
    parser.add_argument(
        "--ignore-imports",
        action="store_true",
        help="only warn of an owl:imports in the shapes that is not supplied or beside them",
    )


def add_read_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--input-format",
        choices=list(FORMATS),
        help="by default, the file's extension decides",
    )
    group.add_argument("--base", metavar="IRI", help="resolve relative IRIs against this")
    group.add_argument(
        "--graph",
        metavar="IRI",
        action="append",
        default=[],
        help="keep only this named graph, or 'default' (repeatable)",
    )
    group.add_argument(
        "--context",
        metavar="URL=FILE",
        type=_parse_context,
        action="append",
        default=[],
        help="a local copy of a remote JSON-LD context (repeatable)",
    )


def build_read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        options["input_format"], options["base"], tuple(options["graph"]), dict(options["context"])
    )


def _parse_context(text: str) -> tuple[str, Path]:
    url, _, file = text.rpartition("=")
    if not url:
        raise ArgumentTypeError(f"expected URL=FILE, got {text}")
    return url, Path(file)
