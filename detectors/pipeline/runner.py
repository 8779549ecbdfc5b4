"""One run over a snapshot: detect, enforce constraints, rank, and write the results."""

import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from detectors.base import DECISION_THRESHOLD, Label, build_reasons
from detectors.errors import InputError
from detectors.filesystem import write_atomically
from detectors.graph.store import Graph, ProgressCallback, ignore_progress, to_parquet_relation
from detectors.graph.term_ids import TermIds
from detectors.io.input_adapters import RdfSource
from detectors.io.loader import load
from detectors.learning.label_encoding import encode_labels
from detectors.learning.ranking.reason_filter import build_reason_filter_sql
from detectors.learning.ranking.scoring import Scorer
from detectors.partitioning.partitions import Partition
from detectors.pipeline.artifacts import write_artifacts
from detectors.pipeline.cache import get_or_run_detection
from detectors.pipeline.replacements import drop_invalid_replacements
from detectors.pipeline.result_writer import write_run
from detectors.pipeline.results import Findings, Results
from detectors.pipeline.rule_violations import assign_rule_ids, write_rule_violations
from detectors.pipeline.tasks import DetectionTask, plan_tasks, run_tasks
from detectors.pipeline.view_mapping import keep_one_fact_per_finding, move_labels_to_view
from detectors.registry import select_detectors, validate_option_names
from detectors.rules import Constraint
from detectors.view.resource_view import ResourceView, find_used_aliases, open_view
from detectors.view.wikibase import find_statement_conflicts

if TYPE_CHECKING:
    from detectors.shacl.enforcement import ShapesOutcome

# A project's run keeps a fact that has no reason only from this score up.
MIN_RETAINED_SCORE = 0.03


def run_task(
    graph: Graph,
    task: DetectionTask,
    labels: Sequence[Label] = (),
    options: Mapping[str, Any] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Run `task` and cache its detection, for `run_pipeline` to reuse."""
    view = open_view(graph, options)
    with closing(Partition(view.graph, *task.partition_key)) as partition:
        encoded_labels = encode_labels(move_labels_to_view(view, labels), TermIds(view.graph))
        get_or_run_detection(partition, task.detector, encoded_labels, options or {}, progress)


def run_pipeline(
    graph: Graph,
    output_directory: Path,
    labels: Sequence[Label] = (),
    constraints: Sequence[Constraint] = (),
    retired_rule_ids: Collection[str] = (),
    only: Collection[str] | None = None,
    options: Mapping[str, Any] | None = None,
    external_reasons: Mapping[str, pd.DataFrame] | None = None,
    external_notes: Mapping[str, list[str]] | None = None,
    external_failures: Mapping[str, str] | None = None,
    progress: ProgressCallback = ignore_progress,
    min_score: float = MIN_RETAINED_SCORE,
    with_query_strategy: bool = True,
) -> Results:
    """Run the detectors named in `only`, or all, and write the new `output_directory` atomically.

    `external_reasons` maps the name of another source to its reasons, which have the columns
    subject, predicate and object in place of ids. Its notes and failures join the summary.
    """
    view = open_view(graph, options)
    term_ids, view_labels = TermIds(view.graph), move_labels_to_view(view, labels)
    encoded_labels = encode_labels(view_labels, term_ids)
    tasks = plan_tasks(graph, select_detectors(only))
    detected = run_tasks(view.graph, tasks, encoded_labels, options or {}, progress)
    summary = {
        "facts": graph.triple_count,
        "notes": {**detected.notes, **(external_notes or {})},
        "failures": {**detected.failures, **(external_failures or {})},
    }
    with write_atomically(output_directory) as staging_directory:
        work_directory = Path(tempfile.mkdtemp(dir=staging_directory.parent))
        progress("Checking rules", None)
        aliases = find_used_aliases(graph, options)
        violations = write_rule_violations(
            term_ids, constraints, view_labels, aliases, work_directory / "rules.parquet"
        )
        sources = detected.reasons | {"rules": view.locate_in_view(violations)}
        for name, table in _list_other_reasons(view, term_ids, external_reasons or {}).items():
            table.to_parquet(path := work_directory / f"{name}.parquet")
            sources[name] = view.locate_in_view(to_parquet_relation(path))
        filtered = view.graph.write_parquet(
            work_directory / "filtered.parquet",
            build_reason_filter_sql(sources),
            labels=encoded_labels,
        )
        filtered = keep_one_fact_per_finding(view, filtered, work_directory / "distinct.parquet")
        enforced_rule_ids = {constraint.rule.id for constraint in constraints}
        reasons = assign_rule_ids(
            term_ids,
            drop_invalid_replacements(graph, filtered),
            view_labels,
            enforced_rule_ids,
            set(retired_rule_ids),
            aliases,
            work_directory / "reasons.parquet",
        )
        progress("Ranking", None)
        scorer = Scorer(view.graph, reasons, detected.evidence, encoded_labels, work_directory)
        write_run(
            staging_directory,
            view,
            term_ids,
            scorer,
            view_labels,
            summary,
            min_score,
            with_query_strategy,
        )
        write_artifacts(staging_directory, detected.artifacts)
        shutil.rmtree(output_directory, ignore_errors=True)
    return Results(output_directory)


def _list_other_reasons(
    view: ResourceView, term_ids: TermIds, external_reasons: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Return the reasons, on facts of the snapshot, of each source besides detectors and rules."""
    conflicts = find_statement_conflicts(view.snapshot) if view.manifest["is_wikibase"] else []
    # Even when empty, this table has every column of a reason.
    return {"wikibase": build_reasons(conflicts)} | {
        name: build_reasons(term_ids.add_id_columns(table))
        for name, table in external_reasons.items()
        if len(table)
    }


def detect(
    source: Graph | RdfSource,
    only: Iterable[str] | None = None,
    verdicts: str | Path | pd.DataFrame | Sequence[Label] | None = None,
    shapes: RdfSource | None = None,
    min_score: float = DECISION_THRESHOLD,
    eps: float | None = None,
    min_points: int | None = None,
    progress: ProgressCallback = ignore_progress,
    options: Mapping[str, Any] | None = None,
    ignore_imports: bool = False,
) -> Findings:
    """Return the findings on `source`, a graph or anything that `load` takes, best first.

    `verdicts` is a table of earlier labels to learn from, and `shapes` SHACL to enforce. `options`
    sets the options that detectors declare, of which `eps` and `min_points` are two. With
    `ignore_imports`, an `owl:imports` in the shapes that cannot be followed is only a note.
    """
    names = None if only is None else tuple(only.split(",") if isinstance(only, str) else only)
    options = {"eps": eps, "min_points": min_points, **(options or {})}
    select_detectors(names)
    validate_option_names(name for name, value in options.items() if value is not None)
    if not 0 <= min_score <= 1:
        raise InputError(f"min_score must be between 0 and 1, got {min_score}.")
    graph = load(source, progress=progress)
    labels, label_notes = _load_labels(graph, () if verdicts is None else verdicts)
    constraints, outcome = (
        ((), None) if shapes is None else _load_shapes(graph, shapes, ignore_imports)
    )
    temporary_directory = Path(tempfile.mkdtemp(prefix="triplesift-"))
    findings = Findings(graph, Results(temporary_directory / "run"), min_score)
    weakref.finalize(findings, shutil.rmtree, temporary_directory, ignore_errors=True)
    run_pipeline(
        graph,
        findings.results.directory,
        labels,
        constraints,
        only=names,
        options=options,
        external_reasons={"shapes": outcome.reasons} if outcome else None,
        external_notes=label_notes | (outcome.notes if outcome else {}),
        external_failures=outcome.failures if outcome else None,
        progress=progress,
        min_score=min_score,
        with_query_strategy=False,
    )
    return findings


def _load_labels(
    graph: Graph, verdicts: str | Path | pd.DataFrame | Sequence[Label]
) -> tuple[Sequence[Label], dict[str, list[str]]]:
    """Return the labels in `verdicts`, and a note on each row of a table that is not used."""
    from detectors.learning.label_io.table import read_table

    if isinstance(verdicts, pd.DataFrame):
        table = read_table(verdicts.to_csv(index=False).encode(), graph)
    elif isinstance(verdicts, str | Path):
        table = read_table(Path(verdicts), graph)
    else:
        return verdicts, {}
    notes = [f"line {line} is not used in full. {reason}" for line, reason in table.unused.items()]
    return [row.label for row in table.rows], {"verdicts": notes} if notes else {}


def _load_shapes(
    graph: Graph, source: RdfSource, ignore_imports: bool
) -> tuple[Sequence[Constraint], ShapesOutcome]:
    """Return the constraints that Triplesift exported, and the violations of all other shapes."""
    from detectors.shacl.enforcement import enforce_shapes
    from detectors.shacl.shapes_reader import read_shapes

    shapes = read_shapes(source, graph, ignore_imports)
    return shapes.constraints, enforce_shapes(graph, {"": shapes.third_party_text})
