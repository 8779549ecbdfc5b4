"""Reasons for the triples whose object is a dead IRI."""

from collections.abc import Sequence
from typing import Any

from detectors.base import WRONG
from detectors.catalog.quality import DEAD_LINK
from detectors.graph.store import Graph, format_id_list
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import TYPE, build_terms_sql, get_lexical_form

# The server returned 404 or 410, but some raters keep such a link as a historical record.
SCORE = 0.7
# An IRI with more incoming links than this is an identifier that needs no page.
MAX_USE_COUNT = 10


def build_dead_link_reasons(graph: Graph, dead_iris: Sequence[str]) -> list[dict[str, Any]]:
    """Return the pipeline's external reasons for links to `dead_iris`.

    Classes, and resources that `graph` describes, are identifiers that need no page.
    """
    links = f"""(
        FROM triples WHERE o IN {format_id_list(get_term_ids(graph, dead_iris).values())}
        AND o NOT IN (SELECT s FROM triples) AND p <> {graph.id_of(TYPE)}
        QUALIFY count(*) OVER (PARTITION BY o) <= {MAX_USE_COUNT}
    )"""
    return [
        {"kind": WRONG, "subject": s, "predicate": p, "object": o, "claim": ""}
        | {"score": SCORE, "check": "dead-link"}
        | {"message": str(message), "message_data": message.to_json()}
        for s, p, o in graph.fetch_rows(f"{build_terms_sql(links)} ORDER BY ALL")
        for message in [DEAD_LINK(url=get_lexical_form(o))]
    ]
