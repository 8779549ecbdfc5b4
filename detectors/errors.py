"""Errors that the library reports to its callers."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """The user's input cannot be used. The message names the cause."""


@contextmanager
def translate_interrupt() -> Iterator[None]:
    """Raise KeyboardInterrupt for the RuntimeError that DuckDB makes of a signal during a query."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
