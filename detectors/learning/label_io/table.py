"""Reads and writes tables of labels. No row is dropped without a reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from detectors.base import MISSING
from detectors.errors import InputError
from detectors.fixes.blank_node_versions import compute_source_signatures
from detectors.graph.store import Graph
from detectors.graph.term_lookup import get_values
from detectors.graph.term_validation import validate_replacement
from detectors.graph.terms import is_blank
from detectors.learning.label_io import matching, rows
from detectors.learning.label_io.cells import is_resource, parse_ntriples_term, parse_resource
from detectors.learning.label_io.csv_format import COLUMNS, Record, format_line, iter_records
from detectors.learning.label_io.rows import LABEL_MEANINGS, LabelRow

_TERM_COLUMNS = ("subject", "predicate", "object", "replacement", "picked")


@dataclass(frozen=True)
class LabelTable:
    """One of `rows` for each finding. `unused` says, by line, what else was left out and why."""

    rows: list[LabelRow]
    unused: dict[int, str]


def read_table(source: Path | bytes, graph: Graph) -> LabelTable:
    """Return the labels in `source` that are about `graph`, in the order of their lines.

    Raises InputError if the table as a whole is malformed or contradicts itself.
    """
    try:
        records = list(iter_records(source))
        _validate_labels(records)
        unused = {line: "It has no label." for line, cells in records if not cells["label"]}
        parsed = _parse_records([item for item in records if item[1]["label"]], graph, unused)
        distinct_rows = _resolve_duplicates(parsed, unused)
    except InputError as error:
        name = source.name if isinstance(source, Path) else "The table"
        raise InputError(f"{name}: {error}") from None
    unmatched = matching.find_unmatched_rows(graph, distinct_rows)
    unmatched_ids = {
        row.label.finding_id: unmatched[row.line] for row in distinct_rows if row.line in unmatched
    }
    for row in parsed:
        if reason := unmatched_ids.get(row.label.finding_id):
            unused[row.line] = reason
    matched_rows = [row for row in distinct_rows if row.line not in unmatched]
    return LabelTable(matched_rows, dict(sorted(unused.items())))


def iter_table_lines(
    table_rows: Sequence[LabelRow], graph: Graph | None, format: str
) -> Iterator[str]:
    """Yield `table_rows`, which are about `graph`, in the `format` "tsv" or "csv"."""
    has_blank_nodes = any(is_blank(term) for row in table_rows for term in row.list_terms())
    signatures = compute_source_signatures(graph) if graph and has_blank_nodes else {}
    yield format_line(COLUMNS, format)
    for row in table_rows:
        yield format_line(rows.format_row(row, signatures), format)


def _validate_labels(records: list[Record]) -> None:
    names = ", ".join(LABEL_MEANINGS)
    if records and not any(cells["label"] for _, cells in records):
        raise InputError(f"the label column is empty. Fill in {names}.")
    for line, cells in records:
        if cells["label"] and cells["label"].lower() not in LABEL_MEANINGS:
            raise InputError(f"line {line}: the label “{cells['label']:.60}” is none of {names}.")


def _parse_records(records: list[Record], graph: Graph, unused: dict[int, str]) -> list[LabelRow]:
    """Return the rows that parse, and add the reason for each of the others to `unused`."""
    texts = {cells[name] for _, cells in records for name in _TERM_COLUMNS}
    forms = matching.find_normalization_forms(graph, texts)
    signatures: dict[str, str] = {}
    for _, cells in records:
        cells.update({name: forms[cells[name]] for name in _TERM_COLUMNS if cells[name] in forms})
        if cells["blank_nodes"]:
            # The error is reported with its row below.
            with suppress(InputError):
                signatures |= rows.parse_json_cell(cells, "blank_nodes", dict)
    blank_nodes = matching.match_blank_nodes(graph, signatures)
    properties = {line: key for line, cells in records if (key := _get_property_to_fetch(cells))}
    keys = {line: (blank_nodes.get(s) or s, p) for line, (s, p) in properties.items()}
    values = get_values(graph, keys.values()) if keys else {}

    def map_term(term: str) -> str:
        if mapped := blank_nodes.get(term, term):
            return mapped
        raise InputError(f"No blank node of the graph has the owner and content of {term:.60}.")

    parsed = []
    for line, cells in records:
        try:
            if cells["blank_nodes"]:
                rows.parse_json_cell(cells, "blank_nodes", dict)
            row = rows.parse_row(line, cells, values[keys[line]] if line in keys else [], map_term)
            parsed.append(_validate_fix(row, graph, unused))
        except InputError as error:
            unused[line] = str(error)
    return parsed


def _get_property_to_fetch(cells: dict[str, str]) -> tuple[str, str] | None:
    """Return the subject and predicate of a row whose object is empty or plain text."""
    subject, predicate = cells["subject"], cells["predicate"]
    if is_resource(subject) and is_resource(predicate) and not parse_ntriples_term(cells["object"]):
        return parse_resource(subject), parse_resource(predicate)
    return None


def _validate_fix(row: LabelRow, graph: Graph, unused: dict[int, str]) -> LabelRow:
    """Return `row`, without a replacement that has no value to replace. Raises InputError."""
    label = row.label
    if not label.accepted:
        return row
    if row.fix not in ("", *rows.FIX_NAMES):
        raise InputError(f"The fix “{row.fix:.60}” is none of {', '.join(rows.FIX_NAMES)}.")
    if row.picked and (label.kind == MISSING or row.picked not in row.values):
        raise InputError(f"The picked value {row.picked:.200} is not one that can be removed.")
    if row.added_value and not is_blank(row.added_value):
        validate_replacement(row.added_value, graph)
    if row.wrong_value and row.wrong_value == label.replacement:
        unused[row.line] = "The label is used, but its replacement is the wrong value itself."
        return _drop_fix(row)
    if label.kind != MISSING and row.added_value and not row.wrong_value:
        unused[row.line] = "The label is used, but not its replacement: no value is picked."
        return _drop_fix(row)
    # The cell fix only confirms what the other cells say, except that it can remove a literal.
    expected = {
        rows.ADD: (False, True),
        rows.REMOVE: (True, False),
        rows.REPLACE: (True, True),
    }.get(row.fix)
    if expected and expected != (bool(row.wrong_value), bool(row.added_value)):
        raise InputError(f"The fix “{row.fix}” does not agree with the row's other cells.")
    return row


def _drop_fix(row: LabelRow) -> LabelRow:
    return replace(row, label=replace(row.label, replacement=None), fix=rows.NO_FIX)


def _resolve_duplicates(parsed: Iterable[LabelRow], unused: dict[int, str]) -> list[LabelRow]:
    """Return one row for each finding: the majority decides its label, and then its fix."""
    rows_by_finding = defaultdict(list)
    for row in parsed:
        rows_by_finding[row.label.finding_id].append(row)
    resolved = []
    for duplicates in rows_by_finding.values():
        accepting = [row for row in duplicates if row.label.accepted]
        rejecting = [row for row in duplicates if not row.label.accepted]
        if len(accepting) == len(rejecting):
            first, second = sorted([accepting[0].line, rejecting[0].line])
            raise InputError(f"lines {first} and {second} contradict each other. Remove one.")
        minority, majority = sorted([accepting, rejecting], key=len)
        unused |= {row.line: "More rows give this fact the opposite label." for row in minority}
        resolved.append(_select_fix(majority, unused) if len(majority) > 1 else majority[0])
    return sorted(resolved, key=lambda row: row.line)


def _select_fix(agreeing: list[LabelRow], unused: dict[int, str]) -> LabelRow:
    fixes = {
        row.line: (row.picked, row.label.replacement)
        for row in agreeing
        if row.label.accepted and (row.picked or row.label.replacement or row.fix == rows.REMOVE)
    }
    counts = Counter(fixes.values())
    lines = [line for line, fix in fixes.items() if 2 * counts[fix] > len(fixes)]
    reason = "The label is used, but not its fix: other rows give this fact a different one."
    unused |= dict.fromkeys(fixes.keys() - lines, reason)
    if lines:
        return next(row for row in agreeing if row.line == lines[-1])
    return _drop_fix(agreeing[-1]) if fixes else agreeing[-1]
