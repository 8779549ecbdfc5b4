"""The terms in the cells of a label table, in the exact form that a snapshot has them."""

import re
import unicodedata

from detectors.errors import InputError
from detectors.graph import terms
from detectors.io.parsers.batches import format_iri

_LITERAL = re.compile(r'"((?:[^"\\]|\\.)*+)"(?:@([A-Za-z0-9-]+)|\^\^(<.*>|xsd:\w+))?', re.S)
_UNQUOTED = re.compile(r'([^"\\]*)(\^\^(?:<.*>|xsd:\w+))')
_RESOURCE = re.compile(r"<.*>|_:\S+", re.S)
_BARE_IRI = re.compile(r"([a-z][a-z0-9+.-]*://|urn:|mailto:)\S+", re.I)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4}|.)", re.S)
_ESCAPED_CHARACTERS = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))


def is_resource(text: str) -> bool:
    return bool(_RESOURCE.fullmatch(text) or _BARE_IRI.fullmatch(text))


def parse_resource(text: str) -> str:
    """Return the term for `text`, which is a blank node or an IRI with or without brackets."""
    if not is_resource(text):
        raise InputError(f"“{text:.60}” is not an IRI. Write it as <http://example.org/name>.")
    if terms.is_blank(text):
        return text
    iri = text[1:-1] if _RESOURCE.fullmatch(text) else text
    return format_iri(_ESCAPE.sub(lambda m: _decode_escape(m) if len(m[1]) > 1 else m[0], iri))


def parse_ntriples_term(text: str) -> str | None:
    """Return the term for `text`, or None if it is not in N-Triples syntax."""
    if _RESOURCE.fullmatch(text):
        return parse_resource(text)
    if not (match := _LITERAL.fullmatch(text)):
        return None
    lex, lang, datatype = match.groups()
    if datatype and datatype.startswith("xsd:"):
        datatype = f"<{terms.XSD}{datatype[4:]}>"
    return terms.make_literal(_ESCAPE.sub(_decode_escape, lex), datatype, lang and lang.lower())


def list_normalization_forms(text: str) -> list[str]:
    """Return `text` and its Unicode forms NFC and NFD, between which programs convert."""
    return [text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)]


def parse_explicit_term(text: str) -> str | None:
    """Return the term for `text`, or None if only the graph could tell which one it is."""
    return parse_resource(text) if is_resource(text) else parse_ntriples_term(text)


def parse_object(text: str, current_values: list[str], template: str | None = None) -> str:
    """Return the term for `text`, or raise InputError.

    Plain text names one of `current_values`, or takes the datatype of the literal `template`.
    """
    if term := parse_ntriples_term(text):
        return term
    # A spreadsheet that opens a TSV file drops the quotation marks, and keeps what follows them.
    texts = {
        value: {terms.get_lexical_form(value) + suffix for suffix in ("", _get_suffix(value))}
        for value in current_values
    }
    matches = [value for value in texts if text in texts[value]] or [
        value
        for value in texts
        if any(text in list_normalization_forms(form) for form in texts[value])
    ]
    if len(matches) == 1:
        return matches[0]
    if unquoted := _UNQUOTED.fullmatch(text):
        return parse_object(f'"{unquoted[1]}"{unquoted[2]}', [])
    if template and not text.startswith('"'):
        _, datatype, lang = terms.split_literal(template)
        return terms.make_literal(text.removesuffix(_get_suffix(template)), datatype, lang)
    if not matches and _BARE_IRI.fullmatch(text):
        return parse_resource(text)
    problem = "could be more than one value"
    if current_values and not matches:
        example = terms.get_lexical_form(min(current_values))
        problem = f"is none of the graph's values here, such as “{example:.60}”"
    raise InputError(
        f"“{text:.60}” {problem}. Write it in N-Triples syntax: "
        f'"text", "text"@en, "5"^^xsd:integer or <http://example.org/name>.'
    )


def _get_suffix(term: str) -> str:
    """Return the language tag or datatype of the literal `term`, with its marker."""
    return term.rpartition('"')[2]


def _decode_escape(escape: re.Match[str]) -> str:
    if len(escape[1]) == 1:
        return _ESCAPED_CHARACTERS.get(escape[1], escape[0])
    code_point = int(escape[1][1:], 16)
    # A lone surrogate is no character, and could not be stored.
    return escape[0] if 0xD800 <= code_point <= 0xDFFF else chr(code_point)
