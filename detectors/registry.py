"""The built-in detectors, and those that installed packages provide."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Never

from detectors import completion, duplicates, links, outliers, patterns, prediction, values
from detectors.base import Detector
from detectors.errors import InputError
from detectors.view.resource_view import ALIAS_OPTIONS

ENTRY_POINT_GROUP = "triplesift.detectors"
BUILT_IN_DETECTORS = (
    outliers.DETECTOR,
    values.DETECTOR,
    prediction.DETECTOR,
    completion.DETECTOR,
    links.DETECTOR,
    patterns.DETECTOR,
    duplicates.DETECTOR,
)
# Findings list these among their detectors too: rules, imported SHACL, dead links, statements that
# contradict their direct values, and the ranker.
OTHER_SOURCES = ("rules", "shapes", "quality", "wikibase", "learning")
# A name is also a directory's, and an item of the list that `--only` takes.
_NAME_PATTERN = "[a-z][a-z0-9_-]*"


def list_detectors() -> list[Detector]:
    """Return the built-in detectors, followed by the plugins in order of name."""
    return [*BUILT_IN_DETECTORS, *load_plugins()]


def select_detectors(names: Collection[str] | None) -> list[Detector]:
    """Return the detectors with these `names`, or all of them if `names` is None."""
    available = {detector.name: detector for detector in list_detectors()}
    if unknown := sorted(set(names or ()) - set(available)):
        raise InputError(f"Unknown detector “{unknown[0]}”. Choose from {', '.join(available)}.")
    return [detector for name, detector in available.items() if names is None or name in names]


def validate_option_names(names: Iterable[str]) -> None:
    """Raise `InputError` unless some detector declares each of the option `names`."""
    declared = sorted(
        {name for detector in list_detectors() for name in detector.options} | {*ALIAS_OPTIONS}
    )
    if unknown := sorted(set(names) - set(declared)):
        raise InputError(f"Unknown option “{unknown[0]}”. Choose from {', '.join(declared)}.")


@cache
def load_plugins() -> tuple[Detector, ...]:
    """Load each entry point of `ENTRY_POINT_GROUP`.

    One that cannot be used becomes a detector that fails with the cause. Each run then names it,
    and the other detectors and the pages keep working.
    """
    plugins: list[Detector] = []
    used_names = {*OTHER_SOURCES, *(detector.name for detector in BUILT_IN_DETECTORS)}
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=str):
        try:
            plugins.append(_load_plugin(entry_point, used_names))
        except Exception as error:
            plugins.append(_build_failing_detector(entry_point, error))
        used_names.add(plugins[-1].name)
    return tuple(plugins)


def _load_plugin(entry_point: EntryPoint, used_names: Collection[str]) -> Detector:
    detector = entry_point.load()
    if not isinstance(detector, Detector):
        raise TypeError(f"expected a detectors.base.Detector, got {type(detector).__name__}")
    if not re.fullmatch(_NAME_PATTERN, detector.name) or detector.name in used_names:
        raise ValueError(f"name must be unused and match {_NAME_PATTERN}, got {detector.name!r}")
    return detector


def _build_failing_detector(entry_point: EntryPoint, error: Exception) -> Detector:
    description = f"The plugin {entry_point.value} could not be loaded: {error}"

    def raise_load_error(*_: object) -> Never:
        raise ImportError(description) from error

    return Detector(
        re.sub(r"\W", "-", f"plugin-{entry_point.value}"), description, raise_load_error
    )
