"""Downloads. Each module has `FORMATS`, whose first is its default, and `write`."""

from typing import NamedTuple


class Format(NamedTuple):
    extension: str
    media_type: str
