"""Find resources by name, and rank them as values of a property."""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from curation.presentation.graph_statistics import get_graph_statistics
from curation.presentation.term_display import DisplayTerm, display_ids
from detectors.graph.labels import derive_name
from detectors.graph.property_paths import decode_path, is_path
from detectors.graph.store import Graph, format_id_list
from detectors.graph.terms import get_lexical_form

MAX_SEARCH_RESULTS = 30
MAX_QUERY_WORDS = 8
# Below this fraction of a property's values, a class or a namespace is not typical of it.
MIN_TYPICAL_FRACTION = 0.05

# Makes a match independent of case, accents, punctuation and spaces.
_KEY_SQL = (
    r"coalesce(nullif(regexp_replace(lower(strip_accents({0})), '[^\pL\pN]', '', 'g'), ''), {0})"
)
# Includes a prefix such as "Category:", which is all that marks a category in DBpedia.
_NAMESPACE_PATTERN = "^.*[/#](Category:)?|^[a-z]+:"
_INDEX_LOCK = threading.Lock()


@dataclass(frozen=True)
class ResourceMatch:
    """A search result. `name` is the label, in any language, or the IRI's end that matched.

    `use_count` is how often it is a value of the property searched for, and `is_typical` whether
    it resembles that property's values.
    """

    id: int
    resource: DisplayTerm
    name: str
    is_label: bool
    is_described: bool
    use_count: int
    is_typical: bool


def search_resources(graph: Graph, text: str, languages: Sequence[str] = ()) -> list[DisplayTerm]:
    """Return the resources whose label or IRI contains the words of `text`, closest first."""
    return [match.resource for match in match_resources(graph, text, languages)]


def match_resources(
    graph: Graph, text: str, languages: Sequence[str] = (), predicate_id: int | None = None
) -> list[ResourceMatch]:
    """Search like `search_resources`. Typical values of `predicate_id` come first."""
    words = [word for word in text.split() if re.search(r"[^\W_]", word)][:MAX_QUERY_WORDS]
    parameters = {f"word{index}": word for index, word in enumerate(words or [text.strip()])}
    word_keys = [_KEY_SQL.format(f"${name}") for name in parameters]
    # Further words may match the IRI, which narrows thousands of resources with one name.
    has_any_word = " OR ".join(f"contains(key, {key})" for key in word_keys)
    has_all_words = " AND ".join(f"contains(concat(key, ' ', iri_key), {key})" for key in word_keys)
    query_key = _KEY_SQL.format("$text")
    # Not `get_or_compute`, whose lock would block every card while a large index is built.
    with _INDEX_LOCK:
        name_index = _build_name_index(graph)
    rows = graph.fetch_rows(
        f"""
        WITH matches AS MATERIALIZED (
            SELECT node, any_value(namespace) AS namespace, bool_or(is_described) AS is_described,
                max(closeness) AS closeness, min(length(name)) AS name_length,
                arg_max((name, iri_key IS NULL), (closeness, -length(name), name)) AS best
            FROM (
                SELECT *, CASE WHEN lower(name) = lower($text) THEN 3 WHEN key = {query_key} THEN 2
                    ELSE starts_with(key, {query_key})::INT END AS closeness
                FROM {name_index}
                WHERE (({has_any_word}) AND {has_all_words}) OR suffix(iri_key, {query_key})
                    OR ($is_address AND contains(iri_key, {query_key}))
            ) GROUP BY node
        ), objects AS MATERIALIZED (
            SELECT o AS node, count(*) AS use_count FROM triples WHERE p = $predicate GROUP BY o
        ), classes AS NOT MATERIALIZED (
            SELECT s AS node, o AS class FROM triples
            WHERE p = {get_graph_statistics(graph).type_id}
        ), namespace_counts AS (
            SELECT regexp_extract(lex, '{_NAMESPACE_PATTERN}') AS namespace,
                count(*) AS object_count
            FROM objects JOIN terms ON id = node WHERE kind <> 'literal' GROUP BY 1
        ), class_counts AS (
            SELECT class, count(*) AS object_count
            FROM objects JOIN terms ON id = node LEFT JOIN classes USING (node)
            WHERE kind <> 'literal' GROUP BY class
        ), similarities AS (
            SELECT node, least(
                any_value(coalesce(namespace_counts.object_count, 0)),
                avg(coalesce(class_counts.object_count, 0))
            ) / (SELECT sum(object_count) FROM namespace_counts) AS similarity
            FROM matches LEFT JOIN namespace_counts USING (namespace) LEFT JOIN classes USING (node)
            LEFT JOIN class_counts ON class_counts.class IS NOT DISTINCT FROM classes.class
            GROUP BY node
        )
        SELECT node, best[1], best[2], is_described, coalesce(use_count, 0) AS uses,
            uses > 0 OR coalesce(similarity, 0) >= {MIN_TYPICAL_FRACTION} AS is_typical
        FROM matches LEFT JOIN objects USING (node) JOIN similarities USING (node)
        ORDER BY closeness = 3 DESC, is_typical DESC, closeness DESC, uses DESC,
            similarity DESC, is_described DESC, name_length, node
        LIMIT {MAX_SEARCH_RESULTS}
        """,
        parameters | {"text": text.strip(), "is_address": "/" in text, "predicate": predicate_id},
    )
    display_terms = display_ids(graph, (node for node, *_ in rows), languages)
    matches = [ResourceMatch(node, display_terms[node], *columns) for node, *columns in rows]
    # An unused namesake without facts is usually the same resource's IRI on another site.
    described_names = {match.resource.text for match in matches if match.is_described}
    matches = [
        match
        for match in matches
        if match.is_described or match.is_typical or match.resource.text not in described_names
    ]
    # The query puts exact matches first so that its limit drops none of them.
    return sorted(matches, key=lambda match: not match.is_typical)


def _build_name_index(graph: Graph) -> str:
    """Return a relation with a row for each label and each IRI, and their search keys."""
    return graph.cache_query(
        "names",
        f"""
        WITH resources AS (
            SELECT id AS node, regexp_extract(lex, '{_NAMESPACE_PATTERN}') AS namespace,
                id IN (SELECT s FROM triples) AS is_described, kind,
                coalesce(try(url_decode(replace(lex, '+', '%2B'))), lex) AS iri
            FROM terms WHERE kind <> 'literal'
                AND (is_described OR id IN (SELECT o FROM triples))
        ), names AS (
            SELECT node, namespace, is_described, NULL AS iri, lex AS name
            FROM resources JOIN triples ON s = node JOIN terms ON id = o
            WHERE p IN {format_id_list(graph.label_properties)} AND terms.kind = 'literal'
            UNION ALL
            SELECT node, namespace, is_described, iri,
                replace(regexp_replace(rtrim(iri, '/#'), '{_NAMESPACE_PATTERN}', ''), '_', ' ')
            FROM resources WHERE kind = 'iri' AND node NOT IN (SELECT p FROM triples)
        )
        SELECT node, namespace, is_described, name, {_KEY_SQL.format("name")} AS key,
            {_KEY_SQL.format("iri")} AS iri_key
        FROM names
        """,
    )


def disambiguate_names(names: dict[str, str]) -> dict[str, str]:
    """Return a qualifier for each term: a short part of its IRI that its namesakes lack.

    It is "" for a unique name, and for the first term with a shared name.
    """
    namesakes = defaultdict(list)
    for term, name in names.items():
        namesakes[name.casefold()].append(term)
    qualifiers = dict.fromkeys(names, "")
    for first, *others in namesakes.values():
        differences = [_find_distinct_segment(term, first) for term in others]
        is_distinct = all(differences) and len(set(differences)) == len(others)
        qualifiers |= zip(
            others, differences if is_distinct else map(get_lexical_form, others), strict=True
        )
    return qualifiers


def _find_distinct_segment(term: str, other: str) -> str:
    """Return the last segment of `term` that `other` lacks, preferring words in the namespace."""
    if is_path(term):
        steps = [step for step in decode_path(term) if step not in decode_path(other)]
        return derive_name(steps[-1].qualifier_value or steps[-1].predicate) if steps else "direct"
    other_segments = re.split("[/#]+", get_lexical_form(other))
    *namespace, local_name = re.split("[/#]+", get_lexical_form(term))
    words = [segment for segment in namespace[1:] if re.search("[a-z]{2}", segment)]
    return next((s for s in (*reversed(words), local_name) if s not in other_segments), "")


def qualify_names(names: dict[str, str]) -> dict[str, str]:
    """Return `names`, made distinct by qualifiers. List the most used of namesakes first."""
    return {
        term: f"{names[term]} ({qualifier})" if qualifier else names[term]
        for term, qualifier in disambiguate_names(names).items()
    }
