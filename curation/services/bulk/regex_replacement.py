"""Find and replace in values, with users' regular expressions in RE2 syntax."""

from collections.abc import Iterable, Iterator
from typing import Any

import duckdb

from detectors.errors import InputError
from detectors.graph import terms
from detectors.graph.store import Graph
from detectors.graph.term_validation import is_valid_replacement
from detectors.rules.regex_timeouts import MAX_VALUE_LENGTH, iter_chunks_until_deadline

MAX_PATTERN_LENGTH = 500


def find_matching_terms(graph: Graph, values: Iterable[str], pattern: str) -> list[str]:
    """Return the terms among `values` whose lexical form contains a match of `pattern`."""
    _validate_pattern(graph, pattern)
    query = "SELECT term FROM chunk WHERE regexp_matches(lex, ?, 's')"
    return [term for (term,) in _query_in_chunks(graph, values, query, [pattern])]


def rewrite_literals(
    graph: Graph, values: Iterable[str], pattern: str, template: str
) -> dict[str, str]:
    """Map each literal of `values` to its rewritten term, if that is changed, valid and not blank.

    `\\1` in `template` refers to the first group of `pattern`.
    """
    if not pattern:
        raise InputError("To rewrite the values, first say what they match.")
    _validate_pattern(graph, pattern, template)
    query = f"""
        SELECT term, regexp_replace(lex, ?, ?, 'gs') AS text, datatype, lang FROM chunk
        WHERE text <> lex AND trim(text) <> '' AND length(text) <= {MAX_VALUE_LENGTH}
    """
    rows = _query_in_chunks(graph, filter(terms.is_literal, values), query, [pattern, template])
    rewritten = {
        term: terms.make_literal(text, datatype, lang) for term, text, datatype, lang in rows
    }
    return {old: new for old, new in rewritten.items() if is_valid_replacement(new, graph)}


def _validate_pattern(graph: Graph, pattern: str, template: str = "") -> None:
    if max(len(pattern), len(template)) > MAX_PATTERN_LENGTH:
        raise InputError(
            f"A pattern, and the text to put in, have at most {MAX_PATTERN_LENGTH} characters each."
        )
    _run_regex_query(graph, "SELECT regexp_replace('', ?, ?)", [pattern, template])


def _query_in_chunks(
    graph: Graph, values: Iterable[str], query: str, parameters: list[str]
) -> Iterator[tuple[Any, ...]]:
    """Run `query` on each `chunk` of `values`. Raise InputError at the deadline."""
    import pyarrow as pa

    literals = graph.fetch_arrow(
        f"""
        SELECT term, lex, datatype, lang FROM terms SEMI JOIN requested USING (term)
        WHERE length(lex) <= {MAX_VALUE_LENGTH} ORDER BY length(lex) DESC
        """,
        requested=pa.table({"term": pa.array(list(values), pa.string())}),
    )
    timeout_message = "The pattern takes too long. Make it simpler, or narrow the group."
    for chunk in iter_chunks_until_deadline(literals, timeout_message):
        yield from _run_regex_query(graph, query, parameters, chunk=chunk)


def _run_regex_query(
    graph: Graph, query: str, parameters: list[str], **tables: Any
) -> list[tuple[Any, ...]]:
    try:
        return graph.fetch_rows(query, parameters, **tables)
    except duckdb.InvalidInputException as error:
        cause = str(error).removeprefix("Invalid Input Error: ")
        if cause.startswith("Invalid replacement string"):
            raise InputError(
                r"The text to put in cannot be used. Write \1 to \9 only for brackets that the "
                r"pattern has, \0 for the whole match, and \\ for a backslash."
            ) from error
        raise InputError(f"The pattern cannot be used: {cause}") from error
