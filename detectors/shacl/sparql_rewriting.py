"""Correct the places where the validator's SPARQL engine departs from the standard."""

import re
from collections.abc import Collection, Iterator, Mapping

from pyoxigraph import RdfFormat, parse

from detectors.graph.terms import INTEGER_BOUNDS, XSD, get_lexical_form, make_literal
from detectors.shacl.vocabulary import INTERNAL_PREFIX
from detectors.shacl.xpath_regex import translate_pattern

# For these, the engine's DATATYPE() returns the base type: xsd:integer or xsd:dateTime.
DERIVED_DATATYPES = frozenset(
    f"<{XSD}{name}>" for name in (*INTEGER_BOUNDS, "dateTimeStamp") if name != "integer"
)
# The subject of one added triple for each literal of those types, with the datatype as predicate.
DATATYPE_INDEX = f"{INTERNAL_PREFIX}-datatypes>"

_IRI = r"""<[^<>"{}|^`\\\x00-\x20]*>"""
_STRING = "|".join(
    rf"{quote * 3}(?:\\.|[^\\])*?{quote * 3}|{quote}(?:\\.|[^\\{quote}])*{quote}" for quote in "\"'"
)
_TOKEN = re.compile(
    rf"#[^\r\n]*|(?:{_STRING})(?:\^\^{_IRI})?|{_IRI}|[?$]?[\w:]+|\s+|\\?.", re.DOTALL
)
# The index of the flags among each function's arguments. The pattern is the second.
_FLAGS_INDEX = {"REGEX": 2, "REPLACE": 3}


def has_datatype_call(query: str) -> bool:
    return "DATATYPE" in map(str.upper, _TOKEN.findall(query))


def rewrite_query(
    query: str, derived_datatypes: Collection[str], substitutes: Mapping[str, str]
) -> str:
    """Return `query` with XPath patterns translated, and DATATYPE() and constants corrected.

    `derived_datatypes` are those in `DATATYPE_INDEX`. `substitutes` are the terms replaced in the
    data. Raises ValueError for a pattern that cannot be translated, since the engine would treat
    it as an expression error, which passes a FILTER silently.
    """
    tokens = [substitutes.get(token, token) for token in _TOKEN.findall(query)]
    for index, token in enumerate(tokens):
        if (name := token.upper()) in _FLAGS_INDEX:
            arguments = list(_iter_arguments(tokens, index))
            _translate_arguments(tokens, [*arguments[1:2], *arguments[_FLAGS_INDEX[name] :]])
        elif name == "DATATYPE" and derived_datatypes:
            match list(_iter_arguments(tokens, index)):
                case [[position]] if tokens[position][0] in "?$":
                    _look_up_datatype(tokens, index, position, derived_datatypes)
    return "".join(tokens)


def _iter_arguments(tokens: list[str], name_index: int) -> Iterator[list[int]]:
    """Yield the token indices of each argument of the call at `name_index`."""
    argument: list[int] = []
    depth = 0
    for index in range(name_index + 1, len(tokens)):
        token = tokens[index]
        if token.isspace() or token.startswith("#"):
            continue
        depth += (token == "(") - (token == ")")
        if depth == 0 or (depth == 1 and token == ","):
            yield argument
            argument = []
        elif depth > 1 or token != "(":
            argument.append(index)
        if depth <= 0:
            return


def _translate_arguments(tokens: list[str], arguments: list[list[int]]) -> None:
    """Translate the pattern and flags in `arguments`, if they are string constants."""
    if not arguments or any(len(a) != 1 or tokens[a[0]][0] not in "\"'" for a in arguments):
        return
    pattern, *flags = (_parse_string(tokens[index]) for (index,) in arguments)
    try:
        tokens[arguments[0][0]] = make_literal(translate_pattern(pattern, "".join(flags)))
    except ValueError as error:
        raise ValueError(f'the pattern "{pattern}" cannot be used: {error}') from error
    for (index,) in arguments[1:]:
        tokens[index] = '""'


def _parse_string(token: str) -> str:
    try:
        return get_lexical_form(str(next(parse(f"<a:s> <a:p> {token} .", RdfFormat.TURTLE)).object))
    except SyntaxError as error:
        raise ValueError(f"{token} is not a SPARQL string") from error


def _look_up_datatype(
    tokens: list[str], name_index: int, variable_index: int, datatypes: Collection[str]
) -> None:
    """Wrap a DATATYPE() call in look-ups, since triple patterns do match the exact term."""
    variable = tokens[variable_index]
    for datatype in sorted(datatypes):
        is_indexed = f"isLiteral({variable}) && EXISTS {{ {DATATYPE_INDEX} {datatype} {variable} }}"
        tokens[name_index] = f"IF({is_indexed}, {datatype}, {tokens[name_index]}"
    tokens[variable_index] += ")" * len(datatypes)
