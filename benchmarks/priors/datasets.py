"""The datasets that the coefficients are fitted on, and the label that each gives a finding."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from benchmarks.labelled_accuracy import read_table
from benchmarks.priors.generated import (
    Cell,
    write_reports,
    write_scenarios,
    write_students,
    write_tables,
)

CELL = ["subject", "predicate"]
TRIPLE = ["kind", *CELL, "object"]
MODEL_LABELS_PATH = Path(__file__).with_name("model_labels.csv")

# The path of a graph, and its planted errors if it is generated.
type PreparedGraph = tuple[Path, set[Cell] | None]


@dataclass(frozen=True)
class LabelledSet:
    """A graph with `gold.tsv`, whose labels apply to the `key` columns of a finding.

    With `is_closed`, an unlisted finding on a predicate that has errors is wrong. `is_complete` is
    false if many findings that count as wrong are in fact errors.
    """

    name: str
    key: Literal["cell", "triple"]
    is_closed: bool = False
    is_complete: bool = True

    def prepare_graph(self, data_directory: Path, output_directory: Path) -> PreparedGraph:
        return data_directory / "labelled" / self.name / "graph.nt.gz", None

    def read_gold(self, data_directory: Path) -> pd.DataFrame:
        """Return the key columns and `is_error`, for the kind of finding that the set labels."""
        gold = read_table(data_directory / "labelled" / self.name / "gold.tsv")
        kind = "wrong" if (gold["label"] == "wrong").any() else "missing"
        gold = gold[gold["label"].isin([kind, "right"])]
        gold = gold.assign(kind=kind, is_error=gold["label"] == kind)
        columns = CELL if self.key == "cell" else TRIPLE
        return gold.drop_duplicates(columns)[[*columns, "is_error"]]

    def add_labels(self, findings: pd.DataFrame, data_directory: Path) -> pd.DataFrame:
        gold = self.read_gold(data_directory)
        if not self.is_closed:
            return findings.merge(gold)
        # owl:sameAs is symmetric.
        same = gold[gold["predicate"].str.endswith("#sameAs>")]
        gold = pd.concat([gold, same.assign(subject=same["object"], object=same["subject"])])
        in_scope = findings.dropna(subset="object").merge(
            gold[["kind", "predicate"]].drop_duplicates()
        )
        labelled = in_scope.merge(gold.drop_duplicates(), how="left")
        return labelled.assign(is_error=labelled["is_error"].notna())


@dataclass(frozen=True)
class GeneratedSet:
    """A generated graph. Every finding outside the cells that `write` returns is wrong."""

    name: str
    write: Callable[[Path], set[Cell]]
    is_complete = True

    def prepare_graph(self, data_directory: Path, output_directory: Path) -> PreparedGraph:
        path = output_directory / f"{self.name}.nt"
        return path, self.write(path)

    def add_labels(self, findings: pd.DataFrame, data_directory: Path) -> pd.DataFrame:
        """Return `findings`, which were labelled when they were extracted."""
        return findings


@dataclass(frozen=True)
class ModelLabelledSet:
    """A graph without gold labels, of whose findings a language model labelled a sample."""

    name: str
    is_complete = True

    def prepare_graph(self, data_directory: Path, output_directory: Path) -> PreparedGraph:
        return next((data_directory / "graphs").glob(f"{self.name}.*")), None

    def add_labels(self, findings: pd.DataFrame, data_directory: Path) -> pd.DataFrame:
        labels = pd.read_csv(MODEL_LABELS_PATH, dtype={"id": str, "is_error": bool})
        return findings.merge(labels.loc[labels["dataset"] == self.name, ["id", "is_error"]])


type Dataset = LabelledSet | GeneratedSet | ModelLabelledSet

# The universities have labels for resources, not findings, so nothing is fitted on them.
DATASETS: tuple[Dataset, ...] = (
    *(LabelledSet(name, "cell") for name in ("beers", "flights", "rayyan")),
    *(LabelledSet(name, "triple", is_complete=False) for name in ("qudt", "wikidata")),
    *(LabelledSet(name, "triple") for name in ("codex-s", "nell")),
    *(LabelledSet(name, "triple", is_closed=True) for name in ("wn18rr", "fb15k237", "dblp-acm")),
    LabelledSet("films", "triple", is_closed=True, is_complete=False),
    GeneratedSet("scenarios", write_scenarios),
    GeneratedSet("tables", write_tables),
    GeneratedSet("reports", write_reports),
    GeneratedSet("students", write_students),
    *map(
        ModelLabelledSet,
        (
            *("dbpedia-regions-small", "dbpedia-films", "dbpedia-untyped", "museum", "dcat"),
            *("qudt-units", "portraits-crm", "heraldry-skos", "llm-films", "physh"),
        ),
    ),
)
# Datasets, each with the prefix of the models whose coefficients its labels would bias.
UNSUITABLE_MODELS = (
    # Half of its labelled links are wrong by construction, whatever their score.
    ("codex-s", "links"),
    # Its categories are hidden at random, whereas real omissions depend on the category's name.
    ("films", "completion"),
)
