"""One row of a label table, and its conversion from and to cells."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from detectors.base import MISSING, TOO_FEW, TOO_MANY, WRONG, Label, compute_finding_id
from detectors.errors import InputError
from detectors.graph.terms import is_blank, is_literal
from detectors.learning.label_io.cells import parse_object, parse_resource
from detectors.learning.label_io.csv_format import escape_formula, unescape_formula

LABEL_MEANINGS = {
    "wrong": (WRONG, True),
    "right": (WRONG, False),
    "missing": (MISSING, True),
    "absent": (MISSING, False),
}
ADD, REMOVE, REPLACE, NO_FIX = FIX_NAMES = ("add", "remove", "replace", "none")

_LABEL_NAMES = {meaning: name for name, meaning in LABEL_MEANINGS.items()}


@dataclass(frozen=True)
class LabelRow:
    """A `label`, with the free text `rater` and `time`, and the `fix` if the table states one.

    A label on a whole property was given when the property had `values`, and its fix removes or
    replaces the `picked` one.
    """

    label: Label
    rater: str = ""
    time: str = ""
    fix: str = ""
    picked: str | None = None
    values: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)
    # Whether "wrong" or "right" on a property without values was read as "missing" or "absent".
    labels_empty_cell: bool = field(default=False, compare=False)

    @property
    def wrong_value(self) -> str | None:
        label = self.label
        return (label.object or self.picked) if label.accepted and label.kind == WRONG else None

    @property
    def added_value(self) -> str | None:
        label = self.label
        value = label.replacement or (label.object if label.kind == MISSING else None)
        return value if label.accepted and self.fix != NO_FIX else None

    @property
    def has_fix(self) -> bool:
        return bool(self.wrong_value or self.added_value) and self.fix != NO_FIX

    def list_terms(self) -> list[str]:
        label = self.label
        terms = (label.subject, label.predicate, label.object, label.replacement, *self.values)
        return [term for term in terms if term]


def parse_row(
    line: int,
    cells: Mapping[str, str],
    current_values: list[str],
    map_term: Callable[[str], str],
) -> LabelRow:
    """Return the row for `cells`, or raise InputError with the reason why they cannot be used.

    `current_values` are the graph's for the row's property, to which plain text may refer.
    `map_term` translates each term to the graph's form of it.
    """
    kind, is_accepted = LABEL_MEANINGS[cells["label"].lower()]
    subject, predicate = (map_term(parse_resource(cells[key])) for key in ("subject", "predicate"))

    def parse_cell(name: str, values: list[str], template: str | None = None) -> str | None:
        return map_term(parse_object(cells[name], values, template)) if cells[name] else None

    value, picked, values, claim = parse_cell("object", current_values), None, [], ""
    stated_kind = kind
    if value is None:
        values = current_values
        if cells["seen_values"]:
            texts = parse_json_cell(cells, "seen_values", list)
            values = [map_term(parse_object(text, current_values)) for text in texts]
        picked = parse_cell("picked", values)
        # In a table of cells, an empty one is labelled wrong or right too.
        kind = kind if values else MISSING
        claim = TOO_FEW if kind == MISSING else TOO_MANY
        if kind == WRONG and len(values) == 1 and is_accepted and not cells["seen_values"]:
            # The label may date from when there were too many values, of which this one is right.
            raise InputError("The property has only one value. If it is wrong, give it as object.")
    old_value = value or picked
    template = old_value if old_value and is_literal(old_value) else None
    replacement = parse_cell("replacement", [], template)
    finding_id = compute_finding_id(kind, subject, predicate, value, claim, values)
    label = Label(kind, subject, predicate, value, is_accepted, claim, finding_id, replacement)
    rater, time = unescape_formula(cells["rater"]), unescape_formula(cells["time"])
    fix, sorted_values = cells["fix"].lower(), tuple(sorted(values))
    return LabelRow(label, rater, time, fix, picked, sorted_values, line, kind != stated_kind)


def parse_json_cell(cells: Mapping[str, str], name: str, container: type) -> Any:
    """Return the JSON `container` (list or dict) of strings in the cell `name`."""
    try:
        parsed = json.loads(cells[name])
    except ValueError, RecursionError:
        parsed = None
    items = parsed.values() if isinstance(parsed, dict) else parsed
    if not (isinstance(parsed, container) and all(isinstance(item, str) for item in items)):
        raise InputError(f"The cell {name} is not as it was exported: “{cells[name]:.60}”.")
    return parsed


def format_row(row: LabelRow, signatures: Mapping[str, str]) -> list[str]:
    """Return the cells of `row` in the order of COLUMNS. `signatures` identifies blank nodes."""
    label = row.label
    blank_nodes = {term: signatures.get(term, "") for term in row.list_terms() if is_blank(term)}
    return [
        label.subject,
        label.predicate,
        label.object or "",
        _LABEL_NAMES[label.kind, label.accepted],
        label.replacement or "",
        escape_formula(row.rater),
        escape_formula(row.time),
        row.fix,
        row.picked or "",
        "" if label.object else json.dumps(row.values, ensure_ascii=False),
        json.dumps(blank_nodes) if blank_nodes else "",
    ]
