"""Enforce that no detector suggests an invalid term."""

from detectors.graph.store import Graph
from detectors.graph.term_validation import is_valid_replacement


def drop_invalid_replacements(graph: Graph, reasons: str) -> str:
    """Return the relation `reasons` with NULL for each replacement that the validator refuses."""
    rows = graph.fetch_rows(
        f"SELECT DISTINCT replacement::VARCHAR FROM {reasons} WHERE replacement IS NOT NULL"
    )
    # Hexadecimal, because SQL text cannot hold every character that an invalid term can.
    invalid = [term.encode().hex() for (term,) in rows if not is_valid_replacement(term, graph)]
    if not invalid:
        return reasons
    return f"""(
        SELECT * REPLACE (if(
            lower(hex(replacement::VARCHAR)) IN (SELECT unnest({invalid})), NULL, replacement
        ) AS replacement) FROM {reasons}
    )"""
