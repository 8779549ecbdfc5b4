"""Encode labels with the term IDs of one snapshot."""

from collections.abc import Sequence

import pandas as pd

from detectors.base import (
    FINDING_ID_SQL,
    MISSING,
    TOO_FEW,
    TOO_MANY,
    WRONG,
    Label,
    build_values_sql,
)
from detectors.graph.term_ids import TermIds
from detectors.learning.ranking.candidates import KEY_COLUMNS

_COLUMN_TYPES = dict.fromkeys(
    ("kind", "subject", "predicate", "object", "claim", "finding_id"), "str"
)
_COLUMN_TYPES |= {
    "accepted": "bool",
    "weight": "float64",
    "replacement": "str",
}


def encode_labels(
    labels: Sequence[Label], term_ids: TermIds, with_index: bool = False
) -> pd.DataFrame:
    """Return one row for each of `labels` whose finding still applies, with IDs for its terms.

    A label does not apply if its wrong fact was removed, its missing fact was added, or the
    values of its property have changed since the verdict. `with_index` adds each row's `index` in
    `labels`.
    """
    rows = pd.DataFrame([vars(label) for label in labels], columns=list(_COLUMN_TYPES)).astype(
        _COLUMN_TYPES
    )
    rows = term_ids.add_id_columns(rows.reset_index())
    return term_ids.graph.fetch_dataframe(
        f"""
        WITH requested AS (
            SELECT * REPLACE (CASE WHEN o >= 0 THEN '' WHEN claim <> '' THEN claim
                WHEN kind = '{MISSING}' THEN '{TOO_FEW}' ELSE '{TOO_MANY}' END AS claim)
            FROM rows WHERE greatest(s, p, o) < {term_ids.first_unknown_id}
        )
        SELECT {", ".join(KEY_COLUMNS)}, accepted, weight, replacement {', "index"' * with_index}
        FROM (FROM requested LEFT JOIN ({build_values_sql("requested")}) USING (s, p))
        LEFT JOIN (SELECT *, true AS is_asserted FROM triples) USING (s, p, o)
        WHERE if(o >= 0, (is_asserted IS NOT NULL) = (kind = '{WRONG}'),
            finding_id IN ('', {FINDING_ID_SQL}))
        QUALIFY row_number() OVER (PARTITION BY {", ".join(KEY_COLUMNS)} ORDER BY "index" DESC) = 1
        ORDER BY p, s, o, kind, claim
        """,
        rows=rows,
    )
