"""RDF terms, which are N-Triples strings everywhere outside SQL."""

import json
import re
from typing import NamedTuple

from detectors.graph.triple_terms import TRIPLE_TERM_PREFIX, is_triple_term

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
DCT = "http://purl.org/dc/terms/"

TYPE = f"<{RDF}type>"
LABEL = f"<{RDFS}label>"
SUBCLASS_OF = f"<{RDFS}subClassOf>"
SAME_AS = f"<{OWL}sameAs>"
BROADER = f"<{SKOS}broader>"
FIRST, REST, NIL = (f"<{RDF}{name}>" for name in ("first", "rest", "nil"))
STRING = f"<{XSD}string>"
LANG_STRING = f"<{RDF}langString>"

# Every snapshot has ids for these, so that a detector can suggest them to a graph that lacks them.
VOCABULARY = (TYPE, SUBCLASS_OF, SAME_AS)

_ESCAPE = re.compile(r"\\(?:u([0-9a-f]{4})|.)")
# An invalid IRI has these in place of control characters, quotes, brackets and backslashes.
_IRI_ESCAPE = re.compile(r"\\u(00[0-7][0-9A-F])")


class Literal(NamedTuple):
    lex: str
    datatype: str
    lang: str | None


def is_literal(term: str) -> bool:
    return term.startswith('"')


def is_blank(term: str) -> bool:
    return term.startswith("_:")


def is_iri(term: str) -> bool:
    return term.startswith("<") and not is_triple_term(term)


def make_literal(lex: str, datatype: str | None = None, lang: str | None = None) -> str:
    """Return the term for the text `lex`, escaped as by the parser. `datatype` is a term."""
    quoted = json.dumps(lex, ensure_ascii=False)
    for character in "\x7f\ufffe\uffff":
        quoted = quoted.replace(character, f"\\u{ord(character):04X}")
    if "\\u00" in quoted:
        quoted = _convert_escapes_to_uppercase(quoted)
    if lang:
        return f"{quoted}@{lang}"
    return quoted if datatype in (None, STRING) else f"{quoted}^^{datatype}"


def _convert_escapes_to_uppercase(quoted: str) -> str:
    return _ESCAPE.sub(lambda match: f"\\u{match[1].upper()}" if match[1] else match[0], quoted)


def split_literal(term: str) -> Literal:
    end = term.rindex('"') + 1
    lex, suffix = json.loads(term[:end], strict=False), term[end:]
    if suffix.startswith("@"):
        return Literal(lex, LANG_STRING, suffix[1:])
    return Literal(lex, suffix[2:] or STRING, None)


def get_lexical_form(term: str) -> str:
    """Return a literal's text, an IRI without its brackets, or any other term unchanged."""
    if is_literal(term):
        return split_literal(term).lex
    if not is_iri(term):
        return term
    return _IRI_ESCAPE.sub(lambda match: chr(int(match[1], 16)), term[1:-1])


# Lexical spaces of XML Schema 1.1 Part 2, section 3.
_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
NUMBER_PATTERN = rf"{_DECIMAL}([eE][+-]?\d+)?"
_ZONE = r"(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))"
_YEAR = r"-?([1-9]\d{3,}|0\d{3})"
_MONTH = r"(0[1-9]|1[0-2])"
_DAY = r"(0[1-9]|[12]\d|3[01])"
_DATE = f"{_YEAR}-{_MONTH}-{_DAY}"
_TIME = r"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?|24:00:00(\.0+)?)"
_SECONDS = r"\d+(\.\d+)?S"
_CLOCK_SPAN = rf"T(\d+H(\d+M)?({_SECONDS})?|\d+M({_SECONDS})?|{_SECONDS})"
_DAY_SPAN = rf"(\d+D({_CLOCK_SPAN})?|{_CLOCK_SPAN})"
_MONTH_SPAN = r"(\d+Y(\d+M)?|\d+M)"

INTEGER_BOUNDS: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
    **{
        name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        for name, bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64))
    },
    **{
        f"unsigned{name}": (0, 2**bits - 1)
        for name, bits in (("Byte", 8), ("Short", 16), ("Int", 32), ("Long", 64))
    },
}
LEXICAL_SPACES = {
    **dict.fromkeys(INTEGER_BOUNDS, r"[+-]?\d+"),
    "decimal": _DECIMAL,
    "double": f"{NUMBER_PATTERN}|[+-]?INF|NaN",
    "float": f"{NUMBER_PATTERN}|[+-]?INF|NaN",
    "boolean": "true|false|0|1",
    "date": f"{_DATE}{_ZONE}?",
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}?",
    "dateTimeStamp": f"{_DATE}T{_TIME}{_ZONE}",
    "time": f"{_TIME}{_ZONE}?",
    "gYear": f"{_YEAR}{_ZONE}?",
    "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}?",
    "gMonth": f"--{_MONTH}{_ZONE}?",
    "gMonthDay": f"--(02-(0[1-9]|[12]\\d)|(0[469]|11)-(0[1-9]|[12]\\d|30)|(0[13578]|1[02])-{_DAY})"
    f"{_ZONE}?",
    "gDay": f"---{_DAY}{_ZONE}?",
    "duration": f"-?P({_MONTH_SPAN}{_DAY_SPAN}?|{_DAY_SPAN})",
    "yearMonthDuration": f"-?P{_MONTH_SPAN}",
    "dayTimeDuration": f"-?P{_DAY_SPAN}",
    "hexBinary": "([0-9a-fA-F]{2})*",
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
}
NUMERIC_TYPES = tuple(f"<{XSD}{name}>" for name in (*INTEGER_BOUNDS, "decimal", "double", "float"))
DATE_TYPES = tuple(
    f"<{XSD}{name}>" for name in ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")
)

# RFC 3987, as far as real faults go: a scheme, no forbidden character, whole percent escapes,
# one fragment, and square brackets only around a host.
_IRI_CHARACTER = r'([^\x00-\x20<>"{}|\\^`%#\[\]\x7f-\x9f]|%[0-9a-fA-F]{2})'
IRI_PATTERN = (
    rf"[a-zA-Z][a-zA-Z0-9+.-]*:(//([^/@\s]*@)?\[[0-9a-fA-F:.]+\])?"
    rf"{_IRI_CHARACTER}*(#{_IRI_CHARACTER}*)?"
)


def build_ids_sql(*terms: str) -> str:
    """Return a subquery for the ids of those of `terms` that the snapshot has."""
    return f"(SELECT id FROM terms WHERE term IN {format_sql_list(terms)})"


def build_terms_sql(triples: str, *extra_columns: str) -> str:
    """Return a query for the terms s, p and o of the relation `triples`, aliased as `t`."""
    return f"""
        SELECT {", ".join(["a.term AS s", "b.term AS p", "c.term AS o", *extra_columns])}
        FROM {triples} t
        JOIN terms a ON a.id = t.s JOIN terms b ON b.id = t.p JOIN terms c ON c.id = t.o
    """


def format_sql_list(terms: tuple[str, ...]) -> str:
    """Return the constant `terms` as a SQL list. Users' terms must be passed as parameters."""
    return "(" + ", ".join(f"'{term}'" for term in terms) + ")"


def _build_literal_validity_sql() -> str:
    cases = []
    for name, pattern in LEXICAL_SPACES.items():
        tests = [f"regexp_full_match(lex, '{pattern}')"]
        low, high = INTEGER_BOUNDS.get(name, (None, None))
        integer_value = (
            "coalesce(try_cast(lex AS HUGEINT), if(lex[1] = '-', -1, 1) * (2::HUGEINT << 70))"
        )
        tests += [f"{integer_value} >= {low}"] * (low is not None)
        tests += [f"{integer_value} <= {high}"] * (high is not None)
        tests += ["day_exists"] * name.startswith("date")
        cases.append(f"WHEN '<{XSD}{name}>' THEN coalesce({' AND '.join(tests)}, false)")
    return f"CASE datatype WHEN '{STRING}' THEN true WHEN '{LANG_STRING}' THEN lang IS NOT NULL \
        {' '.join(cases)} ELSE true END"


def build_term_table_sql(relation: str) -> str:
    """Return a query for the table `terms`, from a `relation` with the columns id and term.

    `kind` is 'iri', 'blank', 'literal' or 'triple'.
    `datatype` is a term. `number` is finite or null. `moment` counts years, with twelve months of
    31 days each, which keeps the order of dates in any era; time zones are applied.
    """
    calendar = (
        r"^(-?\d{4,})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d):(\d\d):([\d.]+)(?:([+-]\d\d):(\d\d))?)?)?)?"
    )
    return rf"""
        WITH cut AS (
            SELECT id, term,
                CASE term[1] WHEN '<' THEN if(prefix(term, '{TRIPLE_TERM_PREFIX}'), 'triple', 'iri')
                    WHEN '_' THEN 'blank' ELSE 'literal' END AS kind,
                CASE WHEN kind <> 'literal' OR suffix(term, '"') THEN ''
                    ELSE regexp_extract(term, '[^"]*$') END AS tail
            FROM {relation}
        ), split AS (
            SELECT id, term, kind,
                CASE WHEN kind IN ('blank', 'triple') THEN term
                    WHEN kind = 'literal' AND contains(term, '\')
                    THEN json_extract_string(left(term, length(term) - length(tail)), '$')
                    WHEN contains(term, '\')
                    THEN json_extract_string('"' || term[2:-2] || '"', '$')
                    ELSE term[2:-2 - length(tail)] END AS lex,
                CASE WHEN kind <> 'literal' THEN NULL WHEN tail = '' THEN '{STRING}'
                    WHEN tail[1] = '@' THEN '{LANG_STRING}' ELSE tail[3:] END AS datatype,
                CASE WHEN tail[1] = '@' THEN tail[2:] END AS lang
            FROM cut
        ), dated AS (
            SELECT *,
                CASE WHEN datatype IN {format_sql_list(DATE_TYPES)} OR (
                    datatype IN ('{STRING}', '{LANG_STRING}')
                    AND regexp_full_match(lex, '{_DATE}(T{_TIME})?{_ZONE}?')
                ) THEN regexp_extract(
                    regexp_replace(lex, '^([^T]*?){_ZONE}$', '\1'), '{calendar}',
                    ['year', 'month', 'day', 'hour', 'minute', 'second', 'zone', 'zone_minute']
                ) END AS part
            FROM split
        ), counted AS (
            SELECT *,
                try_cast(part.year AS BIGINT) AS year,
                coalesce(try_cast(part.month AS INT), 1) AS month,
                coalesce(try_cast(part.day AS INT), 1) AS day,
                day <= CASE WHEN month IN (4, 6, 9, 11) THEN 30 WHEN month <> 2 THEN 31
                    WHEN year % 4 = 0 AND (year % 100 <> 0 OR year % 400 = 0) THEN 29
                    ELSE 28 END AS day_exists
            FROM dated
        ), checked AS (
            SELECT *,
                CASE kind WHEN 'blank' THEN true WHEN 'triple' THEN true
                    WHEN 'iri' THEN regexp_full_match(lex, '{IRI_PATTERN}')
                    ELSE {_build_literal_validity_sql()} END AS valid,
                CASE WHEN (datatype IN {format_sql_list((*NUMERIC_TYPES, STRING))}
                        OR NOT starts_with(datatype, '<{XSD}'))
                    AND regexp_full_match(lex, '{NUMBER_PATTERN}')
                THEN try_cast(lex AS DOUBLE) END AS reading,
                coalesce(try_cast(part.hour AS INT) + try_cast(part.minute AS INT) / 60
                    + try_cast(part.second AS DOUBLE) / 3600, 0)
                - coalesce(try_cast(part.zone AS INT)
                    + try_cast(part.zone[1] || part.zone_minute AS INT) / 60, 0) AS hours
            FROM counted
        )
        SELECT id, term, kind, lex, datatype, lang, valid,
            CASE WHEN valid AND isfinite(reading) THEN reading END AS number,
            CASE WHEN valid AND day_exists
                THEN year + ((month - 1) * 31 + day - 1 + hours / 24) / 372 END AS moment
        FROM checked
    """
