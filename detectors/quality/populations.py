"""The populations that metrics count over. One query runs on a population or on its sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from detectors.graph.labels import LABEL_PROPERTIES
from detectors.graph.terms import (
    LEXICAL_SPACES,
    TYPE,
    XSD,
    build_ids_sql,
    build_terms_sql,
    format_sql_list,
)

_CHECKED_TYPES = format_sql_list(tuple(f"<{XSD}{name}>" for name in LEXICAL_SPACES))
IS_LABEL_SQL = (
    f"""(p IN {format_sql_list(LABEL_PROPERTIES)} AND prefix(o, '"') AND NOT prefix(o, '""'))"""
)


def build_web_iri_sql(column: str) -> str:
    return f"(prefix({column}, '<http://') OR prefix({column}, '<https://'))"


def _build_term_ids_sql(condition: str) -> str:
    return f"(SELECT id FROM terms WHERE {condition})"


IS_TYPE_SQL = f"p = {build_ids_sql(TYPE)}"
NAMES_SQL = f"""
    SELECT s, p, o FROM triples
    WHERE p IN {build_ids_sql(*LABEL_PROPERTIES)}
    AND o IN {_build_term_ids_sql("kind = 'literal' AND lex <> ''")}
"""


@dataclass(frozen=True)
class Population:
    """One set of rows, selected from a stream's relation `facts(s, p, o)` or from a snapshot.

    Rows that agree on `unit` are sampled together. `snapshot_sql` works on term ids as far as
    possible, which is several times faster.
    """

    name: str
    unit: str
    stream_sql: str
    snapshot_sql: str = ""


FACTS = Population(
    "all_facts",
    "s, p, o",
    # A digest replaces a long literal, which bounds the sample's size in bytes.
    """SELECT s, p, if(strlen(o) > 400 AND prefix(o, '"'), '"' || md5(o) || '"', o) AS o,
        1 AS weight FROM facts""",
    # One weighted triple represents all that use a property in the same way.
    build_terms_sql(
        f"""(SELECT min(s) AS s, p, arg_min(o, s) AS o, count(*) AS weight FROM triples
        GROUP BY p, o IN {_build_term_ids_sql("kind = 'literal'")}, if({IS_TYPE_SQL}, o, NULL))""",
        "weight",
    ),
)
TYPED_VALUES = Population(
    "typed_values",
    "s, p, o",
    f"""SELECT s, p, o FROM facts WHERE prefix(o, '"') AND suffix(o, '>')
        AND split_part(o, '"^^', -1) IN {_CHECKED_TYPES}""",
    build_terms_sql("triples") + f"WHERE c.datatype IN {_CHECKED_TYPES}",
)
DESCRIBED = Population(
    "described",
    "s",
    f"SELECT s, {IS_LABEL_SQL} AS named FROM facts WHERE prefix(s, '<')",
    f"""SELECT term AS s, id IN (SELECT s FROM ({NAMES_SQL})) AS named FROM terms
        WHERE kind = 'iri' AND id IN (SELECT s FROM triples)""",
)
CLASSIFIED = Population(
    "classified",
    "s",
    # A resource may have dozens of classes, whose hashes take a tenth of the memory.
    f"SELECT s, hash(o) AS class_hash FROM facts WHERE p = '{TYPE}'",
    build_terms_sql(f"(FROM triples WHERE {IS_TYPE_SQL})", "hash(c.term) AS class_hash"),
)
TARGETS = Population(
    "targets",
    "o",
    "SELECT o FROM facts WHERE prefix(o, '<')",
    "SELECT term AS o FROM terms WHERE kind = 'iri' AND id IN (SELECT o FROM triples)",
)
WEB_IRIS = Population(
    "web_iris",
    "iri",
    f"SELECT iri FROM (SELECT unnest([s, o]) AS iri FROM facts) WHERE {build_web_iri_sql('iri')}",
    f"""SELECT term AS iri FROM terms
        WHERE {build_web_iri_sql("term")} AND id IN (SELECT unnest([s, o]) FROM triples)""",
)


@dataclass(frozen=True)
class UnitSample:
    """The rows of a population, or of a random `fraction` of its units.

    Queries see them as `units`, beside `axioms(s, p, o)` and, for typed values, `terms`.
    """

    run: Callable[[str], list[tuple[Any, ...]]]
    tables: str
    fraction: float = 1.0

    def fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.run(f"WITH {self.tables} FROM ({sql})")
