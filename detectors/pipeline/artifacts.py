"""The detectors' artifacts in a run's directory."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_FILE_NAME = "artifacts.json"


def write_artifacts(run_directory: Path, artifacts: Mapping[str, list[dict[str, Any]]]) -> None:
    """Write `artifacts`: by detector name, `Detection.artifacts` of each partition."""
    (run_directory / _FILE_NAME).write_text(json.dumps(artifacts), encoding="utf-8")


def read_artifacts(
    run_directory: Path, snapshot_directory: Path, detector_name: str, name: str
) -> list[Any]:
    """Return the artifact `name` from each partition in which the detector produced it."""
    if (path := run_directory / _FILE_NAME).exists():
        partitions = json.loads(path.read_bytes()).get(detector_name, [])
        return [artifacts[name] for artifacts in partitions if name in artifacts]
    # Version 0.1 stored a run's artifacts in the snapshot.
    patterns = f"{name}.json", f"blocks/*/*/{name}.json"
    paths = [path for pattern in patterns for path in sorted(snapshot_directory.glob(pattern))]
    return [json.loads(path.read_bytes()) for path in paths]
