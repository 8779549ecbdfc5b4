"""Enforce third-party shapes in a run, where no shapes file may stop the other findings."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from detectors.errors import InputError
from detectors.graph.store import Graph
from detectors.shacl.inspection import inspect_shapes
from detectors.shacl.owl_imports import merge_stored_imports
from detectors.shacl.result_conversion import COLUMNS, drop_duplicate_rows, find_shape_violations
from detectors.shacl.shapes_graph import ShapesGraph

# Stored with runs, as the source of these reasons, notes and failures.
SOURCE_NAME = "shapes"


@dataclass(frozen=True)
class ShapesOutcome:
    """The reasons, and the `notes` and `failures` in the form of a run's summary."""

    reasons: pd.DataFrame
    notes: dict[str, list[str]]
    failures: dict[str, str]


def enforce_shapes(graph: Graph, texts_by_name: Mapping[str, str]) -> ShapesOutcome:
    """Validate `graph` against each stored shapes file, together with those that it imports.

    A file may have been stored before a feature in it was refused. The rest of it is evaluated,
    and the feature is named in a note.
    """
    graphs = {name: ShapesGraph.from_text(text) for name, text in texts_by_name.items() if text}
    tables, notes, errors = [], [], []
    for name in graphs:
        shapes = merge_stored_imports([name], graphs)
        warnings = [problem.message for problem in inspect_shapes(shapes, ignore_imports=True)]
        prefix = f"{name}: " if name else ""
        try:
            tables.append(find_shape_violations(graph, shapes, warnings.append))
        except InputError as error:
            errors.append(f"{prefix}{error}")
        notes += [prefix + warning for warning in warnings]
    reasons = pd.concat(
        [table for table in tables if len(table)] or [pd.DataFrame(columns=COLUMNS)]
    )
    return ShapesOutcome(
        drop_duplicate_rows(reasons),
        {SOURCE_NAME: notes} if notes else {},
        {SOURCE_NAME: " ".join(errors)} if errors else {},
    )
