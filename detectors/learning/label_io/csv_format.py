"""The text format of label tables: read as spreadsheets save it, written to read back the same."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from detectors.errors import InputError
from detectors.learning.label_io.cells import is_resource

# A line number, and the cells of that line by column name.
type Record = tuple[int, dict[str, str]]

REQUIRED_COLUMNS = ("subject", "predicate", "object", "label")
OPTIONAL_COLUMNS = ("replacement", "rater", "time", "fix", "picked", "seen_values", "blank_nodes")
COLUMNS = REQUIRED_COLUMNS + OPTIONAL_COLUMNS
# About two million labels.
MAX_BYTES = 500_000_000
# Titles and notes above the header take a few lines at most.
MAX_LINES_ABOVE_HEADER = 50

_SEPARATORS = "\t,;|"
# A spreadsheet evaluates a cell that starts like a formula, unless an apostrophe comes first.
_NEEDS_APOSTROPHE = re.compile(r"""'*["=+\-@]""")
_SPREADSHEET_QUOTING = re.compile(
    r'(^|\t) *"""|\t"[\[{]""|"<[^\t]*>"\t"<[^\t]*>"|"subject"\t"predicate"', re.I
)


def iter_records(source: Path | bytes) -> Iterator[Record]:
    """Yield each row below the header of `source`, with an empty cell for each absent column."""
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(_read_text(source), newline="").readlines()
    header_index, separator, names = _find_header(lines)
    # In exported TSV, quotation marks belong to the literals. A spreadsheet quotes them again.
    is_raw = separator == "\t" and not any(map(_SPREADSHEET_QUOTING.search, lines[header_index:]))
    reader = csv.reader(
        lines[header_index + 1 :],
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
    )
    for row in reader:
        line = header_index + 1 + reader.line_num
        row = [cell.strip() for cell in row]
        if any(row[len(names) :]):
            raise InputError(f"line {line} has more cells than the header. Is a quote missing?")
        cells = dict.fromkeys(COLUMNS, "") | dict(zip(names, row, strict=False))
        if any("\n" in cells[name] for name in OPTIONAL_COLUMNS):
            raise InputError(f"a cell runs on to line {line}. Is a quote missing?")
        if len(row) <= names.index("label") and is_resource(cells["subject"]):
            raise InputError(f"line {line} ends before its label. Is it cut short?")
        is_repeated_header = cells["label"].lower() == "label"
        if any(cells[name] for name in REQUIRED_COLUMNS) and not is_repeated_header:
            yield line, cells


def format_line(cells: Iterable[str], format: str) -> str:
    """Return `cells` as one line in the `format` "tsv" or "csv"."""
    if format == "tsv":
        return "\t".join(cells) + "\n"
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def escape_formula(text: str) -> str:
    """Return `text` as one line that a spreadsheet will not evaluate."""
    text = " ".join(text.split())
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _NEEDS_APOSTROPHE.match(text) else text


def _read_text(source: Path | bytes) -> str:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it as “CSV UTF-8”.") from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the index of the header in `lines`, its separator and its column names."""
    for index, line in enumerate(lines[:MAX_LINES_ABOVE_HEADER]):
        for separator in _SEPARATORS:
            row = next(csv.reader([line], delimiter=separator))
            names = [name.strip().lower().strip('"') for name in row]
            if set(REQUIRED_COLUMNS) <= set(names):
                if duplicates := [name for name in COLUMNS if names.count(name) > 1]:
                    raise InputError(f"line {index + 1} has two columns named “{duplicates[0]}”.")
                return index, separator, names
    raise InputError("no line names the columns subject, predicate, object and label.")
