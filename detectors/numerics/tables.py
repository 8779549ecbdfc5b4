"""Access to DataFrames whose columns hold values that pandas's type stubs do not describe."""

from collections.abc import Iterator
from typing import Any

import pandas as pd


def iter_records(table: pd.DataFrame) -> Iterator[Any]:
    """Yield each row of `table` as a named tuple."""
    return table.itertuples(index=False)


def add_columns(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    """Return `table` with further `columns`, which may hold any objects."""
    return table.assign(**columns)
