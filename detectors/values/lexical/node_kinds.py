"""Literals in a field of links, and links in a field of literals."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from detectors.catalog import values as messages
from detectors.graph.store import format_id_list
from detectors.graph.terms import IRI_PATTERN
from detectors.priors import compute_consistency
from detectors.rules import NodeKind
from detectors.thresholds import MAJORITY_FRACTION, MIN_EXAMPLE_COUNT, MIN_WORD_LENGTH
from detectors.values.candidates import Candidate
from detectors.values.value_profile import ValueProfile

# Text is matched against the names of a field's most used links, and of others of their class.
MAX_NAMED_LINK_COUNT = 2000

_FIELD_COUNTS_SQL = f"""
    WITH literal_counts AS (
        SELECT field, sum(n)::INT AS literal_count,
            sum(n * (number IS NOT NULL OR moment IS NOT NULL)::INT)
                > {MAJORITY_FRACTION} * literal_count AS is_numeric
        FROM literals GROUP BY field
    )
    SELECT field, literal_count, is_numeric, sum(n)::INT AS size, size - literal_count AS link_count
    FROM value_counts JOIN literal_counts USING (field) GROUP BY field, literal_count, is_numeric
    HAVING size >= {MIN_EXAMPLE_COUNT}
"""


def find_node_kind_mismatches(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the values whose node kind is a small minority in their field."""
    field_counts = profile.fetch_arrow(_FIELD_COUNTS_SQL)
    yield from _find_literals_among_links(profile, field_counts)
    for row in profile.iter_rows(
        f"""
        FROM value_counts JOIN field_counts USING (field) ANTI JOIN literals USING (field, o)
        WHERE literal_count >= {MAJORITY_FRACTION} * size
        """,
        field_counts=field_counts,
    ):
        field = profile.fields[row.field]
        template = messages.LINK_AMONG_NUMBERS if row.is_numeric else messages.LINK_AMONG_TEXTS
        yield Candidate(
            row.field,
            row.o,
            "node_kind.link",
            {
                "consistency": compute_consistency(row.literal_count, row.size),
                # A link conveys as much as a name, but cannot stand for a number or a date.
                "among_numbers": row.is_numeric,
            },
            template(count=row.literal_count, total=row.size, property=field.name),
            "link",
            NodeKind(field.target, field.predicate, "literal"),
        )


def _find_literals_among_links(
    profile: ValueProfile, field_counts: pa.Table
) -> Iterator[Candidate]:
    sql = f"""
        WITH texts AS (
            FROM unflagged JOIN field_counts USING (field)
            WHERE link_count >= {MAJORITY_FRACTION} * size
        )
        FROM texts JOIN (
            SELECT field, o, if(count(*) = 1, min(term), NULL) AS only_subject
            FROM facts SEMI JOIN texts USING (field, o) JOIN terms ON s = id GROUP BY ALL
        ) USING (field, o)
    """
    rows = list(profile.iter_rows(sql, field_counts=field_counts))
    links_by_name = _index_links_by_name(profile, rows) if rows else {}
    for row in rows:
        field = profile.fields[row.field]
        link = links_by_name.get((row.field, _normalize_name(row.lex.strip())))
        # A resource that repeats its own name should not link to itself.
        link = None if link == row.only_subject else link
        if re.match("https?://|mailto:", row.lex) and re.fullmatch(IRI_PATTERN, row.lex):
            link = f"<{row.lex}>"
        template = messages.TEXT_AMONG_LINKS if row.number is None else messages.NUMBER_AMONG_LINKS
        message = template(value=row.lex, count=row.link_count, total=row.size, property=field.name)
        yield Candidate(
            row.field,
            row.o,
            "node_kind.literal",
            {
                "consistency": compute_consistency(row.link_count, row.size),
                "repairable": bool(link),
            },
            messages.LINKABLE_LITERAL(reason=message) if link else message,
            "linkable" if link else "text",
            NodeKind(field.target, field.predicate, "link"),
            link,
            {"links": row.link_count, "values": row.size},
        )


def _normalize_name(name: str) -> str:
    """Return `name` case-folded, unless it is short enough to be a symbol, such as "mW"."""
    return name.casefold() if len(name) >= MIN_WORD_LENGTH else name


def _index_links_by_name(
    profile: ValueProfile, rows: list[Any]
) -> dict[tuple[int, str], str | None]:
    """Map (field, normalized name) to the IRI with that name, or to None if it is ambiguous."""
    names = {"field": [row.field for row in rows], "lex": [row.lex.strip() for row in rows]}
    sql = f"""
        WITH linked AS MATERIALIZED (
            SELECT field, o FROM value_counts SEMI JOIN names USING (field) JOIN terms ON o = id
            WHERE kind = 'iri'
            QUALIFY row_number() OVER (PARTITION BY field ORDER BY n DESC, o)
                <= {MAX_NAMED_LINK_COUNT}
        ), dominant_classes AS (
            SELECT field, class FROM linked JOIN instances ON s = o GROUP BY field, class
            QUALIFY rank() OVER (PARTITION BY field ORDER BY count(*) DESC) = 1
        ), labelled AS (
            SELECT DISTINCT field, s
            FROM names JOIN terms USING (lex) JOIN context_triples ON o = id
            WHERE p IN {format_id_list(profile.graph.label_properties)}
        )
        SELECT field, o, term FROM (
            FROM linked
            UNION
            SELECT field, s
            FROM labelled JOIN instances USING (s) JOIN dominant_classes USING (field, class)
        ) JOIN terms ON o = id WHERE kind = 'iri'
    """
    links = list(profile.iter_rows(sql, names=pa.table(names)))
    link_names = profile.graph.get_display_names(link.o for link in links)
    links_by_name: dict[tuple[int, str], str | None] = {}
    for link, name in zip(links, link_names, strict=True):
        key = (link.field, _normalize_name(name))
        links_by_name[key] = None if key in links_by_name else link.term
    return links_by_name
