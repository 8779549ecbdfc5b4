"""Read settings from environment variables."""

import os
from collections.abc import Callable

from detectors.errors import InputError


def read_variable[T](
    name: str, default: T, parse: Callable[[str], T], expected: str, *, is_secret: bool = False
) -> T:
    """Return `parse` of the variable `name`, or `default` if it is unset or empty.

    If `parse` rejects the value, raise InputError that says what was `expected`, and quotes the
    value unless it `is_secret`.
    """
    if not (text := os.environ.get(name, "").strip()):
        return default
    try:
        return parse(text)
    except ValueError, LookupError, OSError, OverflowError:
        actual = "" if is_secret else f", got {text!r}"
        raise InputError(f"{name} must be {expected}{actual}.") from None


def read_positive_number[T: (int, float)](name: str, default: T) -> T:
    """Return the variable `name` as a positive number of the type of `default`."""

    def parse_number(text: str) -> T:
        number = type(default)(text)
        if not 0 < number < 2**31:
            raise ValueError(text)
        return number

    expected = "a positive integer" if isinstance(default, int) else "a positive number"
    return read_variable(name, default, parse_number, expected)
