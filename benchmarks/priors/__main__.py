"""Fit the table of prior coefficients, and evaluate it on held-out sets.

    python -m benchmarks.priors COMMAND [--only DETECTOR,...] [--sets NAME,...]

extract   Run the detectors on the datasets, and cache their features.
fit       Rewrite the detectors' rows of the table from the cache. With --without SET and
          --output FILE, write a table for TRIPLESIFT_PRIORS that never saw SET.
validate  Print the calibration of the cached reasons, each set scored by a fit on the others.
evaluate  The same for the findings of whole runs on the labelled sets, with F1 and R-precision.
sample    Print unlabelled findings of each model, to be labelled in model_labels.csv.
"""

import argparse
import os
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import pandas as pd

import detectors
from benchmarks.priors import evaluation
from benchmarks.priors.datasets import DATASETS, Dataset, LabelledSet, ModelLabelledSet
from benchmarks.priors.features import FeatureCache
from benchmarks.priors.fitting import expand_features, fit_table, write_table
from detectors.priors import DEFAULT_TABLE_PATH, CoefficientTable, load_table
from detectors.registry import select_detectors

type Examples = dict[str, pd.DataFrame]


def refit_table(examples: Examples, excluded_name: str | None) -> CoefficientTable:
    """Return the default table with new rows for each detector in `examples`."""
    table = load_table(DEFAULT_TABLE_PATH)
    table = {key: row for key, row in table.items() if key[0].partition(".")[0] not in examples}
    for rows in examples.values():
        table |= fit_table(
            evaluation.exclude_dataset(rows, excluded_name) if excluded_name else rows
        )
    return table


def print_validation(examples: Examples) -> None:
    for name, rows in examples.items():
        held_out = evaluation.predict_held_out(rows)
        for dataset, dataset_rows in held_out.groupby("dataset"):
            print(name, dataset, evaluation.summarize_calibration(dataset_rows).round(2), sep="\n")


def print_evaluation(
    cache: FeatureCache, datasets: list[Dataset], examples: Examples, only: list[str] | None
) -> None:
    pooled = []
    for dataset in (dataset for dataset in datasets if isinstance(dataset, LabelledSet)):
        table_path = cache.directory / f"without-{dataset.name}.csv"
        write_table(refit_table(examples, dataset.name), table_path)
        with mock.patch.dict(os.environ, TRIPLESIFT_PRIORS=str(table_path)):
            path, _ = dataset.prepare_graph(cache.data_directory, cache.directory)
            findings = detectors.detect(path, only, min_score=0).to_pandas()
        gold = dataset.read_gold(cache.data_directory)
        findings = dataset.add_labels(findings, cache.data_directory)
        findings = findings.sort_values("score", ascending=False).drop_duplicates(list(gold))
        metrics = evaluation.measure_findings(findings, int(gold["is_error"].sum()))
        print(dataset.name, *(f"{name} {value:.3f}" for name, value in metrics.items()))
        print(evaluation.summarize_calibration(findings).round(2), flush=True)
        pooled += [findings] * (dataset.name in evaluation.COMPLETE_SETS)
    if pooled:
        print("pooled", evaluation.summarize_calibration(pd.concat(pooled)).round(2), sep="\n")


def print_sample(cache: FeatureCache, datasets: list[Dataset], name: str, count: int) -> None:
    """Print up to `count` unlabelled findings of each dataset, model and side of the threshold."""
    for dataset in (dataset for dataset in datasets if isinstance(dataset, ModelLabelledSet)):
        rows = cache.load_reasons(dataset, name)
        rows = rows[~rows["family"].isin(dataset.add_labels(rows, cache.data_directory)["family"])]
        if len(rows):
            rows = expand_features(rows.sample(frac=1, random_state=0).drop_duplicates("family"))
            rows = rows.groupby(["model", rows["score"].round()]).head(count).sort_values("model")
            columns = ["id", "kind", "subject", "predicate", "object", "message"]
            print(rows[columns].set_axis([dataset.name] * len(rows)).to_csv(header=False), end="")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=["extract", "fit", "validate", "evaluate", "sample"])
    parser.add_argument("--only", type=lambda text: text.split(","))
    parser.add_argument("--sets", type=lambda text: text.split(","))
    parser.add_argument("--without", choices=[dataset.name for dataset in DATASETS])
    parser.add_argument("--output", type=Path, default=DEFAULT_TABLE_PATH)
    parser.add_argument("--count", type=int, default=3, help="the size of each stratum of a sample")
    data_directory = os.environ.get("TRIPLESIFT_TEST_DATA")
    parser.add_argument("--data", type=Path, default=data_directory, required=not data_directory)
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir(), "triplesift-priors")
    )
    args = parser.parse_args()
    if unknown := set(args.sets or ()) - {dataset.name for dataset in DATASETS}:
        parser.error(f"--sets names unknown datasets: {', '.join(sorted(unknown))}")
    warnings.filterwarnings("ignore", category=UserWarning, module="benchmarks")
    cache, selected = FeatureCache(args.data, args.cache), select_detectors(args.only)
    datasets = [dataset for dataset in DATASETS if not args.sets or dataset.name in args.sets]
    if args.command == "extract":
        for dataset in datasets:
            cache.extract(dataset, selected)
            print(dataset.name, flush=True)
    elif args.command == "sample":
        for detector in selected:
            print_sample(cache, datasets, detector.name, args.count)
    else:
        loaded = {item.name: cache.load_examples(DATASETS, item.name) for item in selected}
        examples = {name: rows for name, rows in loaded.items() if len(rows)}
        for name, rows in loaded.items():
            names = ", ".join(rows["dataset"].unique()) if len(rows) else "none, so it is unchanged"
            print(f"{name}: {len(rows):,} labelled reasons in the cache, from {names}")
        if args.command == "fit":
            write_table(refit_table(examples, args.without), args.output)
        elif args.command == "validate":
            print_validation(examples)
        else:
            print_evaluation(cache, datasets, examples, args.only)


if __name__ == "__main__":
    main()
