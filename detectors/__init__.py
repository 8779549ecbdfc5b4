"""Find the wrong and missing facts in an RDF graph. Imports nothing of Django."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from detectors.errors import InputError

if TYPE_CHECKING:
    from detectors.io.loader import load
    from detectors.io.sources import ReadOptions
    from detectors.pipeline.runner import detect
    from detectors.quality.assessment import assess
    from detectors.shacl.validation import validate

__all__ = ["InputError", "ReadOptions", "assess", "detect", "load", "validate"]

_LAZY_EXPORTS = {
    "ReadOptions": "detectors.io.sources",
    "assess": "detectors.quality.assessment",
    "detect": "detectors.pipeline.runner",
    "load": "detectors.io.loader",
    "validate": "detectors.shacl.validation",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one light module does not import them all.
    if name not in _LAZY_EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY_EXPORTS[name]), name)


def __dir__() -> list[str]:
    """Return the names that a notebook offers for completion."""
    return __all__
