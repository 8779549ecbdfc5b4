"""The cache of each detector's features on each dataset, which makes a fit take seconds."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

import detectors
from benchmarks.priors.datasets import CELL, UNSUITABLE_MODELS, Dataset
from benchmarks.priors.fitting import expand_features
from detectors.base import (
    DECISION_THRESHOLD,
    NO_OBJECT,
    TOO_FEW,
    Context,
    Detector,
    compute_finding_id,
)
from detectors.graph.store import Graph
from detectors.numerics.tables import iter_records
from detectors.view.resource_view import open_view

# Far below the default, so that the examples of a fit do not depend on the previous fit.
MIN_SCORE = 0.001
LENGTH_MODEL = "outliers.numeric.length"
KIND_AND_CELL = ["kind", *CELL]


@dataclass(frozen=True)
class FeatureCache:
    data_directory: Path
    directory: Path

    def get_path(self, dataset: Dataset, detector_name: str) -> Path:
        return self.directory / f"{dataset.name}.{detector_name}.parquet"

    def extract(self, dataset: Dataset, selected: Sequence[Detector]) -> None:
        """Run the `selected` detectors on `dataset`, and store their reasons that have features."""
        self.directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as name:
            path, errors = dataset.prepare_graph(self.data_directory, Path(name))
            with closing(detectors.load(path)) as graph:
                for detector in selected:
                    table = _describe_reasons(graph, _run_detector(graph, detector, Path(name)))
                    # Planted errors are stored with the reasons, since generators change.
                    if errors is not None:
                        table["is_error"] = pd.MultiIndex.from_frame(table[CELL]).isin(errors)
                    table.to_parquet(self.get_path(dataset, detector.name))

    def load_examples(self, datasets: Sequence[Dataset], detector_name: str) -> pd.DataFrame:
        """Return the detector's cached reasons that have a label, with expanded features."""
        tables = [
            dataset.add_labels(
                self.load_reasons(dataset, detector_name), self.data_directory
            ).assign(dataset=dataset.name, is_complete=dataset.is_complete)
            for dataset in datasets
            if self.get_path(dataset, detector_name).exists()
        ]
        tables = [table for table in tables if len(table)]
        if not tables:
            return pd.DataFrame()
        examples = expand_features(pd.concat(tables, ignore_index=True))
        for name, prefix in UNSUITABLE_MODELS:
            is_biased = (examples["dataset"] == name) & examples["model"].str.startswith(prefix)
            examples = examples[~is_biased]
        return examples

    def load_reasons(self, dataset: Dataset, detector_name: str) -> pd.DataFrame:
        """Return the detector's cached reasons, without those that a reason of `values` supersedes.

        A run drops the claim that a value is absent if a value is suggested. And a text that is
        wrong for a lexical reason would lend its label to its unusual length.
        """
        reasons = pd.read_parquet(self.get_path(dataset, detector_name))
        if not (path := self.get_path(dataset, "values")).exists():
            return reasons
        likely = pd.read_parquet(path).query(f"score >= {DECISION_THRESHOLD}")
        cells, likely_cells = (
            pd.MultiIndex.from_frame(rows[KIND_AND_CELL]) for rows in (reasons, likely)
        )
        is_unspecific = (reasons["claim"] == TOO_FEW) | reasons["features"].str.contains(
            LENGTH_MODEL, regex=False
        )
        return reasons[~(is_unspecific & cells.isin(likely_cells))]


def _run_detector(graph: Graph, detector: Detector, model_directory: Path) -> pd.DataFrame:
    """Return the reasons of `detector` on the resource view, with the ids of the real triples."""
    view = open_view(graph)
    view.graph.load_into_memory()
    context = Context(
        options=detector.options, model_directory=model_directory, min_score=MIN_SCORE
    )
    return view.graph.fetch_dataframe(
        f"""
        SELECT * REPLACE (source_s AS s, source_p AS p, source_o AS o)
        FROM {view.locate_in_snapshot("reasons")} WHERE features IS NOT NULL
        """,
        reasons=pa.table(detector.run(view.graph, context).reasons),
    )


def _describe_reasons(graph: Graph, reasons: pd.DataFrame) -> pd.DataFrame:
    """Return `reasons` with terms for ids. `id` omits the values of a claim about a property."""
    ids = sorted({*reasons["s"], *reasons["p"], *reasons["o"]} - {NO_OBJECT})
    terms = dict(zip(ids, graph.get_terms(ids), strict=True))
    claims = [
        (row.kind, terms[row.s], terms[row.p], terms.get(row.o), row.claim)
        for row in reasons[["kind", "s", "p", "o", "claim"]].astype(object).pipe(iter_records)
    ]
    table = pd.DataFrame(claims, columns=["kind", "subject", "predicate", "object", "claim"])
    return table.astype("str").assign(
        id=pd.Series([compute_finding_id(*claim) for claim in claims], dtype="str"),
        family=(reasons["p"].astype(str) + " " + reasons["cluster"]).to_numpy(),
        **{name: reasons[name].to_numpy() for name in ("score", "features", "message")},
    )
