"""Time limits for users' regular expressions.

RE2 never backtracks, but nested repetitions such as (a.{0,30}){30} are still slow on long texts.
"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from detectors.errors import InputError
from detectors.graph.property_paths import decode_path
from detectors.rules import regexes
from detectors.rules.base import Rule
from detectors.rules.kinds.pattern import Pattern

if TYPE_CHECKING:
    import pyarrow as pa

    from detectors.graph.store import Graph

REGEX_TIMEOUT_SECONDS = 3
# RE2 cannot be interrupted within one value.
MAX_VALUE_LENGTH = 10_000
# An ordinary pattern scans this much in a twentieth of the timeout.
TRIAL_CHARACTER_COUNT = 5_000_000
# A pattern of no more steps is fast on any text, and needs no trial.
MAX_STEPS_WITHOUT_TRIAL = 100


def iter_chunks_until_deadline(values: pa.Table, error_message: str) -> Iterator[pa.Table]:
    """Yield `values`, sorted longest first, in chunks. Raises InputError at the timeout.

    DuckDB cannot be interrupted within a batch of rows. The chunks double in size, so each takes
    at most about as long as all earlier ones.
    """
    deadline, offset = time.monotonic() + REGEX_TIMEOUT_SECONDS, 0
    while offset < len(values):
        if time.monotonic() > deadline:
            raise InputError(error_message)
        chunk = values.slice(offset, offset + 1)
        yield chunk
        offset += len(chunk)


def check_regex_timeout(graph: Graph, rule: Rule) -> None:
    if error_message := get_regex_timeout_error(graph, rule):
        raise InputError(error_message)


def get_regex_timeout_error(graph: Graph, rule: Rule) -> str | None:
    """Return the error message if evaluating `rule` on `graph` would time out, or None."""
    if not isinstance(rule, Pattern) or regexes.count_steps(rule.regex) <= MAX_STEPS_WITHOUT_TRIAL:
        return None
    errors_by_rule = graph.get_or_compute(_create_timeout_cache)
    if rule.id not in errors_by_rule:
        errors_by_rule[rule.id] = _run_trial(graph, rule)
    return errors_by_rule[rule.id]


def _create_timeout_cache(graph: Graph) -> dict[str, str | None]:
    return {}


def _run_trial(graph: Graph, rule: Pattern) -> str | None:
    """Time `rule` on the longest values only, since a large graph may validly take longer."""
    longest_values = graph.fetch_arrow(
        f"""
        SELECT kind, left(lex, {MAX_VALUE_LENGTH}) AS lex FROM terms
        WHERE id IN (SELECT o FROM triples WHERE p = ?)
        QUALIFY sum(least(length(terms.lex), {MAX_VALUE_LENGTH}))
            OVER (ORDER BY length(terms.lex) DESC, id) <= {TRIAL_CHARACTER_COUNT}
        ORDER BY length(terms.lex) DESC
        """,
        [graph.id_of(decode_path(rule.predicate)[-1].predicate)],
    )
    error_message = f"The pattern {rule.regex} takes too long on this graph. Give it fewer repeats."
    try:
        for chunk in iter_chunks_until_deadline(longest_values, error_message):
            graph.fetch_scalar(
                f"SELECT count_if({rule.build_sql_condition()}) FROM chunk", chunk=chunk
            )
    except InputError:
        return error_message
    return None
