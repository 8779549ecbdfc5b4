"""Graphs built from columns of values. A graph holds many tables, since each run takes a second."""

from typing import NamedTuple

import pandas as pd

from detectors.base import DECISION_THRESHOLD, Context
from detectors.graph.terms import XSD, is_literal, make_literal
from detectors.values import DETECTOR

EX = "http://example.org/"


def make_typed(value, datatype_name):
    return make_literal(str(value), f"<{XSD}{datatype_name}>")


def make_iri(name):
    return f"<{EX}{name}>"


ROW_COUNT = 60
DATES = [make_typed(f"{1950 + i}-03-{i % 28 + 1:02}", "date") for i in range(ROW_COUNT)]
COUNTS = [100 + 7 * i for i in range(ROW_COUNT)]
COUNTS_AS_TEXT = [str(count) for count in COUNTS]
NAMES = [f"{a} {b}" for a in ("Ada", "Zoë", "Łukasz", "João", "Åsa", "Ivy") for b in "ABCDEFGHIJ"]
COLOURS = ["crimson", "turquoise", "yellow"] * 20
TOWNS = [f":{name}" for name in ("Oslo", "Bergen", "Tromso")] * 20
TIMES = [f"{i % 12 + 1}:{i:02} p.m." for i in range(ROW_COUNT)]
PHONES = [f"{201 + i}-555-{1000 + 37 * i}" for i in range(ROW_COUNT)]
POSTCODES = [f"{1000 + 997 * i:05}" for i in range(ROW_COUNT)]
CODES = [a + b for a in "ABCDEF" for b in "KLMNOPQRST"]
WEIGHTS = [f"{i + 2}.5 kg" for i in range(ROW_COUNT)]
FRACTIONS = [f"0.{10 + i}" for i in range(ROW_COUNT)]
TEXT_DATES = [f"{i % 28 + 1:02}/06/{1950 + i}" for i in range(ROW_COUNT)]


class Error(NamedTuple):
    row: int
    column: str
    replacement: str | None = None


class TableResult:
    """The reasons about one table, with the columns `row` and `column`."""

    def __init__(self, graph, detection, reasons):
        self.graph, self.detection, self.reasons = graph, detection, reasons

    def get_errors(self, kind="wrong", min_score=DECISION_THRESHOLD):
        """Return the likely errors. The `replacement` of a missing value is that value."""
        rows = self.reasons.query("score >= @min_score and kind == @kind")
        terms = rows["object" if kind == "missing" else "replacement"].fillna("")
        errors = sorted(set(zip(rows["row"], rows["column"], terms, strict=True)))
        return [Error(row, column, term or None) for row, column, term in errors]

    def get_cells(self, kind="wrong"):
        return {error[:2] for error in self.get_errors(kind)}

    @property
    def message(self):
        return self.reasons["message"].iloc[0]


def format_value(value):
    is_term = not isinstance(value, str) or is_literal(value) or value.startswith((":", "<http"))
    return str(value) if is_term else make_literal(value)


def detect_tables(load_graph, tables, turtle="", verdicts=()):
    """Run the detector once on `tables`, and return a `TableResult` for each of their names.

    A table maps a column's name to text, numbers, Turtle terms, or None for an absent value. Row N
    of table T is the resource `<EX/T/rN>`. A verdict is (table, row, column, text, is_wrong).
    """
    lines = [
        f"<{EX}{name}/r{row}> <{EX}{name}/{column}> {format_value(value)} ."
        for name, columns in tables.items()
        for column, values in columns.items()
        for row, value in enumerate(values)
        if value is not None
    ]
    graph = load_graph("\n".join([*lines, turtle]))
    context = Context(build_labels(graph, verdicts)) if verdicts else Context()
    detection = DETECTOR.run(graph, context)
    reasons = detection.reasons
    subjects, predicates, objects = (
        pd.Series(graph.get_terms(reasons[position]), dtype=str) for position in "spo"
    )
    reasons = reasons.assign(
        table=subjects.str.extract(f"{EX}([^/]+)/", expand=False),
        row=subjects.str.extract(r"/r(\d+)>", expand=False).fillna("-1").astype(int),
        column=predicates.str.extract(r"([^/#]+)>", expand=False),
        object=objects,
    )
    return {
        name: TableResult(graph, detection, reasons[reasons["table"] == str(name)])
        for name in tables
    }


def build_labels(graph, verdicts):
    rows = [
        (
            *(graph.id_of(make_iri(f"{table}/{name}")) for name in (f"r{row}", column)),
            graph.id_of(make_literal(text)),
            is_wrong,
        )
        for table, row, column, text, is_wrong in verdicts
    ]
    labels = pd.DataFrame(rows, columns=["s", "p", "o", "accepted"])
    return labels.assign(kind="wrong", claim="", weight=1.0)
