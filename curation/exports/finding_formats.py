"""Serialize findings as lines of text, for `detect` and `export`. It needs no database."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from detectors.learning.label_io.csv_format import escape_formula
from detectors.pipeline.results import PUBLIC_FIELDS

Record = dict[str, Any]


def iter_lines(records: Iterable[Record], format: str) -> Iterator[str]:
    return {"jsonl": _iter_json_lines, "csv": _iter_csv_lines}[format](records)


def _iter_json_lines(records: Iterable[Record]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return (encode(record) + "\n" for record in records)


def _iter_csv_lines(records: Iterable[Record]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, PUBLIC_FIELDS)
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff" + ",".join(PUBLIC_FIELDS) + "\r\n"
    for record in records:
        # Terms start with <, _ or a quotation mark, so only the message could be a formula.
        cells = {
            "detectors": " ".join(record["detectors"]),
            "message": escape_formula(record["message"]),
        }
        writer.writerow(record | cells)
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()
