"""Build the text that findings are searched by, and the SQL that searches it.

A finding has three texts: of its owner or subject, its path or predicate, and its values and
message. Each distinct text is stored once, so a search scans far less than a string per finding.
"""

import re
import unicodedata
from typing import TYPE_CHECKING, Any

from curation.presentation.term_display import derive_display_text
from detectors.graph.labels import PLAIN_NAMES
from detectors.graph.store import Graph, format_id_list, quote_sql_string
from detectors.graph.terms import get_lexical_form, is_literal

if TYPE_CHECKING:
    import pyarrow as pa

# The IDs of a finding's texts, from its other columns.
TEXT_ID_COLUMNS_SQL = """
    hash(coalesce(owner, subject)) AS subject_text_id,
    hash(coalesce(path, predicate)) AS predicate_text_id,
    hash(object, replacement, "values", message) AS detail_text_id
"""
# Each token takes one bit of a BIGINT.
MAX_TOKEN_COUNT = 60
MAX_SOURCE_LENGTH = 1000
_BATCH_SIZE = 50_000

_COMBINING_MARK = re.compile("[\u0300-\u036f]")
# Apostrophes, the periods of abbreviations, and thousands separators.
_IGNORED_PUNCTUATION = re.compile(r"['’ʼ]|(?<=[^\W\d])\.|(?<=\d),(?=\d{3})")
# A number keeps its inner punctuation, so that 2010-12-31 does not match 2010-31-12.
_TOKEN = re.compile(r"\d+(?:[-.,:/]\d+)*|[^\W\d_]+")

_PARTS_SQL = """
    SELECT DISTINCT subject_text_id AS text_id, coalesce(owner, subject) AS source, true AS is_term
    FROM {findings}
    UNION SELECT predicate_text_id, coalesce(path, predicate), true FROM {findings}
    UNION SELECT detail_text_id, message, false FROM {findings}
    UNION SELECT detail_text_id, unnest(terms), true FROM (
        SELECT DISTINCT detail_text_id, [object, replacement] || coalesce("values", []) AS terms
        FROM {findings}
    )
"""
# Labels in every language, because each reader sees those in their own.
_SOURCES_SQL = """
    WITH sources AS (SELECT DISTINCT source, is_term FROM parts WHERE source IS NOT NULL)
    SELECT source, is_term, coalesce(labels, '') AS labels FROM sources LEFT JOIN (
        SELECT resource.term AS source, string_agg(DISTINCT label.lex, ' ') AS labels
        FROM triples JOIN terms resource ON resource.id = s JOIN terms label ON label.id = o
        WHERE p IN {label_properties} AND label.kind = 'literal'
            AND resource.term IN (SELECT source FROM sources)
        GROUP BY ALL
    ) USING (source)
"""


def tokenize(text: str) -> list[str]:
    """Split `text` into words and numbers, without case, accents or punctuation."""
    if not text.isascii():
        text = _COMBINING_MARK.sub("", unicodedata.normalize("NFKD", text))
    return _TOKEN.findall(_IGNORED_PUNCTUATION.sub("", text.casefold()))


def build_search_texts(graph: Graph, findings: str, **tables: Any) -> pa.Table:
    """Return the table (text_id, text) for the relation `findings`, which may read `tables`."""
    import pyarrow as pa

    parts = graph.fetch_arrow(_PARTS_SQL.format(findings=findings), **tables)
    sql = _SOURCES_SQL.format(label_properties=format_id_list(graph.label_properties))
    sources = graph.fetch_arrow(sql, parts=parts)
    chunks = [
        pa.array([_build_source_text(graph, **row) for row in batch.to_pylist()], pa.string())
        for batch in sources.to_batches(_BATCH_SIZE)
    ]
    return graph.fetch_arrow(
        """
        SELECT text_id, ' ' || string_agg(text, ' ') || ' ' AS text
        FROM parts JOIN sources USING (source, is_term) GROUP BY text_id
        """,
        parts=parts,
        sources=sources.append_column("text", pa.chunked_array(chunks, pa.string())),
    )


def _build_source_text(graph: Graph, source: str, is_term: bool, labels: str) -> str:
    """Return the distinct tokens of a message, or of a term as displayed and as written."""
    forms = [source]
    if is_term:
        written = get_lexical_form(source) if is_literal(source) else PLAIN_NAMES.get(source, "")
        forms = [derive_display_text(graph, source), written]
    text = " ".join([*(form[:MAX_SOURCE_LENGTH] for form in forms), labels])
    return " ".join(dict.fromkeys(tokenize(text)))


def build_search_sql(query: str, findings: str, texts: str) -> str:
    """Return the rows of the relation `findings` that match every word of `query`.

    `texts` is a relation from `build_search_texts`. A word with a slash may also match the
    IRI of the subject or its owner. Other words do not, because a namespace would match all.
    """
    bits: dict[str, int] = {}
    conditions = []
    for word in query.split():
        if tokens := tokenize(word)[: MAX_TOKEN_COUNT - len(bits)]:
            mask = sum({bits.setdefault(token, 1 << len(bits)) for token in tokens})
            in_iri = (
                f" OR contains(lower(concat(subject, owner)), {quote_sql_string(word.lower())})"
            )
            conditions.append(f"(token_mask & {mask} = {mask}{in_iri if '/' in word else ''})")
    if not conditions:
        # Punctuation alone, such as the placeholder "?", is looked for in the values.
        return f"(FROM {findings} WHERE contains(object, {quote_sql_string(query.strip())}))"
    mask_sql = " + ".join(
        f"if({_build_token_test(t)}, {bit}, 0)::BIGINT" for t, bit in bits.items()
    )
    return f"""(
        WITH hits AS MATERIALIZED (SELECT text_id, {mask_sql} AS mask FROM {texts} WHERE mask > 0)
        FROM (
            SELECT findings.*,
                coalesce(s.mask, 0) | coalesce(p.mask, 0) | coalesce(d.mask, 0) AS token_mask
            FROM {findings} AS findings LEFT JOIN hits s ON s.text_id = subject_text_id
            LEFT JOIN hits p ON p.text_id = predicate_text_id
            LEFT JOIN hits d ON d.text_id = detail_text_id
        ) WHERE {" AND ".join(conditions)}
    )"""


def _build_token_test(token: str) -> str:
    """Match `token` as a substring, unless it is so short that it would match nearly anything.

    A short number, such as a day of the month, must match whole, and a short word as a prefix.
    """
    if len(token) > 2 or not token.isascii():
        return f"contains(text, {quote_sql_string(token)})"
    if token.isdecimal():
        return f"(contains(text, ' {token} ') OR contains(text, ' {token}.'))"
    return f"contains(text, {quote_sql_string(' ' + token)})"
