"""Summarize resources in one line each, for lists."""

from collections.abc import Iterable, Sequence

from curation.presentation.fact_selection import MIN_PROSE_LENGTH
from curation.presentation.term_display import display_ids, get_cached_term_ids
from detectors.graph.store import Graph, format_id_list

MAX_SUMMARY_FACTS = 4


def summarize_resources(
    graph: Graph, terms: Iterable[str], languages: Sequence[str] = ()
) -> dict[str, str]:
    """Return each term's prose in the first of `languages` or, without prose, a few facts."""
    term_by_id = {id_: term for term, id_ in get_cached_term_ids(graph, terms).items()}
    rows = graph.fetch_rows(
        f"""
        SELECT s, bool_or(prose),
            list([p, o] ORDER BY prose DESC, language, is_date DESC, value_count, p, o)
                [:{MAX_SUMMARY_FACTS}]
        FROM (
            SELECT s, p, o, kind = 'literal' AND length(lex) > {MIN_PROSE_LENGTH} AS prose,
                moment IS NOT NULL AS is_date,
                list_position(?, split_part(coalesce(lang, ''), '-', 1)) * prose::INT AS language,
                count(*) OVER (PARTITION BY s, p) AS value_count
            FROM triples JOIN terms ON o = id
            WHERE s IN {format_id_list(term_by_id)} AND kind <> 'blank'
                AND p NOT IN {format_id_list(graph.label_properties)}
        ) GROUP BY s
        """,
        [[*languages, "en", ""]],
    )
    displayed = display_ids(
        graph, (id_ for *_, facts in rows for fact in facts for id_ in fact), languages
    )
    return {
        term_by_id[s]: displayed[facts[0][1]].text
        if has_prose
        else " · ".join(f"{displayed[p].property_name}: {displayed[o].text}" for p, o in facts)
        for s, has_prose, facts in rows
    }
