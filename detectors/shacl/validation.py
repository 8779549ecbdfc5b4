"""Validate a graph against shapes files, as a gate for CI."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from detectors.errors import InputError
from detectors.graph.labels import derive_name
from detectors.graph.terms import is_blank
from detectors.io.input_adapters import RdfSource
from detectors.io.locations.source_files import SourceFiles
from detectors.io.sources import DEFAULT_OPTIONS, ReadOptions
from detectors.shacl import validator
from detectors.shacl.baseline import filter_new_results, read_baseline
from detectors.shacl.direct_input import read_rdf_text
from detectors.shacl.inspection import check_shapes
from detectors.shacl.messages import create_describer
from detectors.shacl.owl_imports import read_shapes_graph
from detectors.shacl.results import RECORD_KEYS, ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph
from detectors.shacl.targets import find_targets

if TYPE_CHECKING:
    import pandas as pd

    from detectors.graph.store import Graph, ProgressCallback


@dataclass(frozen=True)
class ValidationReport:
    """The outcome of `validate`.

    `checked` counts the focus nodes, and `checked_by` those of each shape. `unread` counts the
    statements and files of the data that could not be parsed, and so were not checked. `warnings`
    name them, and whatever else was skipped. `known` counts the results that a baseline left out.
    """

    results: list[ValidationResult]
    checked: int
    checked_by: dict[str, int]
    validator_output: validator.ValidatorOutput
    unread: int = 0
    warnings: Sequence[str] = ()
    known: int = 0

    @property
    def conforms(self) -> bool:
        """Whether there is no result of any severity. Never true of a partly read graph."""
        return not self.results and not self.known and not self.unread

    @property
    def violations(self) -> int:
        """The number of results with the severity `sh:Violation` or a custom one."""
        return sum(result.is_violation for result in self.results)

    def summary(self) -> str:
        counts = Counter(_get_severity_noun(result) for result in self.results)
        outcome = ", ".join(_format_count(count, noun) for noun, count in sorted(counts.items()))
        empty_outcome = "nothing new" if self.known else "nothing found"
        unused_count = sum(not count for count in self.checked_by.values())
        sentences = [
            f"Checked {_format_count(self.checked, 'resource')} against "
            f"{_format_count(len(self.checked_by), 'shape')}: {outcome or empty_outcome}."
        ]
        if self.known:
            sentences.append(
                f"Left out {_format_count(self.known, 'result')} that the baseline has."
            )
        if not self.checked:
            sentences.append(
                "No shape targets anything in the data. Is a class or prefix misspelt?"
            )
        elif unused_count:
            sentences.append(f"{_format_count(unused_count, 'shape')} had nothing to check.")
        if self.unread:
            nouns = "statement or file" if self.unread == 1 else "statements or files"
            sentences.append(f"{self.unread:,} {nouns} could not be read or checked.")
        return " ".join(sentences)

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame([result.to_record() for result in self], columns=list(RECORD_KEYS))

    def __iter__(self) -> Iterator[ValidationResult]:
        return iter(self.results)

    def __repr__(self) -> str:
        return f"<Report: {self.summary()}>"


def validate(
    source: Graph | RdfSource,
    shapes: RdfSource,
    *,
    baseline: str | Path | None = None,
    ignore_imports: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: ProgressCallback | None = None,
) -> ValidationReport:
    """Check `source`, a graph or whatever `load` takes, against `shapes` in any of those forms.

    The results in `baseline`, an earlier report in JSON lines, are left out. Raises InputError
    if a part of the shapes cannot be evaluated. With `ignore_imports`, an `owl:imports` that cannot
    be followed is only a warning.
    """
    known_results = read_baseline(Path(baseline)) if baseline else Counter()
    shapes_graph = read_shapes_graph(shapes)
    warnings = check_shapes(shapes_graph, ignore_imports)
    # Loading takes a pass over the data, which one well-formed file may not need.
    get_graph = cache(partial(_load_graph, source, options, progress))
    path = _get_single_path(source) if options == DEFAULT_OPTIONS else None
    text_report = _validate_text(path, shapes_graph) if path else None
    report = text_report or _validate_snapshot(get_graph(), shapes_graph)
    if not report.results and not find_targets(shapes_graph):
        raise InputError("No shape has a target, such as sh:targetClass, so nothing was checked.")
    results = filter_new_results(report.results, known_results) if known_results else report.results
    known_count = len(report.results) - len(results)
    if results:
        from detectors.io.loader import get_source_files
        from detectors.shacl.result_locations import locate_results

        files = (
            SourceFiles.from_paths([path], options)
            if path and text_report
            else get_source_files(get_graph())
        )
        results = locate_results(results, shapes_graph, files, get_graph)
    return replace(
        report, results=results, known=known_count, warnings=[*warnings, *report.warnings]
    )


def _get_single_path(source: Graph | RdfSource) -> Path | None:
    path = source[0] if isinstance(source, list) and len(source) == 1 else source
    return Path(path) if isinstance(path, str | Path) else None


def _load_graph(
    source: Graph | RdfSource, options: ReadOptions, progress: ProgressCallback | None
) -> Graph:
    from detectors.graph.store import ignore_progress
    from detectors.io.loader import as_graph

    return as_graph(source, options, progress or ignore_progress)


def _validate_text(path: Path, shapes: ShapesGraph) -> ValidationReport | None:
    """Validate one well-formed file without building a snapshot, or return None."""
    text = read_rdf_text(path)
    if not text or validator.needs_snapshot(text, shapes):
        return None
    try:
        output = validator.run_validator(text, shapes)
    except InputError:
        return None
    # Only a snapshot can explain a syntax error or an empty file, or identify a blank node.
    terms = (term for result in output.results for term in (result.focus, result.value or ""))
    if not output.focus_count or any(map(is_blank, terms)):
        return None
    return _build_report(output, shapes)


def _validate_snapshot(graph: Graph, shapes: ShapesGraph) -> ValidationReport:
    from detectors.io.snapshot_writer import format_warnings
    from detectors.shacl.blank_node_paths import find_identifying_facts, locate_blank_nodes

    report = _build_report(validator.run_validator(graph, shapes), shapes)
    results = report.results
    if blank_nodes := {result.focus for result in results if is_blank(result.focus)}:
        paths = locate_blank_nodes(graph, blank_nodes)
        facts = find_identifying_facts(graph, blank_nodes)
        results = [replace(r, place=paths.get(r.focus), fact=facts.get(r.focus)) for r in results]
    warnings = [*report.warnings, *format_warnings(graph)]
    return replace(report, results=results, unread=graph.manifest["unread"], warnings=warnings)


def _build_report(output: validator.ValidatorOutput, shapes: ShapesGraph) -> ValidationReport:
    describe = create_describer(shapes, derive_name)
    results = [replace(result, message=str(describe(result))) for result in output.results]
    return ValidationReport(
        results, output.focus_count, output.focus_counts_by_shape, output, warnings=output.warnings
    )


def _get_severity_noun(result: ValidationResult) -> str:
    return "violation" if result.is_violation else result.severity.lower()


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
