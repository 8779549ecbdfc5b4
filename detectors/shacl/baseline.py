"""Results that are already known, so that a gate on data with old errors fails only on new ones."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from detectors.errors import InputError
from detectors.graph.terms import is_blank
from detectors.shacl.results import ResultRecord, ValidationResult

type BaselineKey = tuple[str | int | None, ...]


def read_baseline(path: Path) -> Counter[BaselineKey]:
    """Count the results in `path`, an output of `validate --format jsonl`."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return Counter(get_baseline_key(json.loads(line)) for line in lines if line.strip())
    except OSError as error:
        raise InputError(f"The baseline {path} cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise InputError(
            f"{path} is not a baseline. Create one with validate --format jsonl, saved as UTF-8."
        ) from error


def filter_new_results(
    results: Iterable[ValidationResult], baseline: Counter[BaselineKey]
) -> list[ValidationResult]:
    """Return the `results` beyond `baseline`, each of whose entries matches one result."""
    remaining_counts = baseline.copy()
    new_results = []
    for result in results:
        remaining_counts[key := get_baseline_key(result.to_record())] -= 1
        if remaining_counts[key] < 0:
            new_results.append(result)
    return new_results


def get_baseline_key(record: ResultRecord) -> BaselineKey:
    """Return the identity of `record`, without blank node labels, which change with the file."""
    terms = (record.get("place") or record["focus"], record["value"], record["root"])
    unlabelled_terms = ("_:" if is_blank(str(term)) else term for term in terms)
    return (*unlabelled_terms, record["path"], record["component"])
