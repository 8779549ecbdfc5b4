"""The built-in message templates. Importing this package registers all of them."""

from detectors.catalog import (  # noqa: F401
    completion,
    duplicates,
    learning,
    links,
    outliers,
    patterns,
    pipeline,
    prediction,
    quality,
    rules,
    shacl,
    values,
)
