"""Sanitize text before it is stored in the database."""

from typing import Any


def sanitize_for_database(value: Any) -> Any:
    """Replace NUL and lone surrogates at any depth of `value`: databases refuse them."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    if isinstance(value, list | tuple):
        return [sanitize_for_database(item) for item in value]
    if isinstance(value, dict):
        return {
            sanitize_for_database(key): sanitize_for_database(item) for key, item in value.items()
        }
    return value
