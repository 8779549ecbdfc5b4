"""IRIs that violate RFC 3987. They load here, but make other tools reject the whole file."""

import re
from collections.abc import Iterator
from urllib.parse import quote as percent_encode

from detectors.catalog import values as messages
from detectors.graph.terms import IRI_PATTERN
from detectors.messages import Message
from detectors.rules import Pattern
from detectors.rules.regexes import escape
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.value_profile import ValueProfile

_FORBIDDEN_CHARACTER = re.compile(r'[\x00-\x20<>"{}|\\^`\[\]\x7f-\x9f]|%(?![0-9a-fA-F]{2})')
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_TEMPLATES_BY_POSITION = {
    "subject": messages.INVALID_SUBJECT_IRI,
    "predicate": messages.INVALID_PREDICATE_IRI,
}


def find_invalid_iris(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield each invalid object IRI, and one fact for each other invalid IRI."""
    invalid = profile.fetch_arrow("SELECT id, lex FROM terms WHERE kind = 'iri' AND NOT valid")
    if not len(invalid):
        return
    for row in profile.iter_rows("FROM value_counts JOIN invalid ON o = id", invalid=invalid):
        defect = _describe_defect(row.lex)
        yield Candidate(
            row.field,
            row.o,
            "iri.object",
            {},
            messages.INVALID_OBJECT_IRI(defect=defect),
            str(defect),
            _build_rule(profile.fields[row.field], row.lex),
            _repair_iri(row.lex),
        )
    for row in profile.iter_rows(
        """
        FROM (
            SELECT facts.*, id, lex, 'subject' AS role FROM facts JOIN invalid ON s = id
            UNION ALL SELECT facts.*, id, lex, 'predicate' FROM facts JOIN invalid ON p = id
        ) WHERE id NOT IN (SELECT o FROM value_counts)
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY p, s, o) = 1
        """,
        invalid=invalid,
    ):
        message = _TEMPLATES_BY_POSITION[row.role](iri=row.lex, defect=_describe_defect(row.lex))
        # The fact that carries the finding may itself be true, which makes some raters reject it.
        features = {"benign_invisible": True}
        yield Candidate(row.field, row.o, "iri.subject", features, message, row.role, s=row.s)


def _build_rule(field: Field, iri: str) -> Pattern | None:
    """Return a rule that bans the first forbidden character of `iri` from `field`."""
    match = _FORBIDDEN_CHARACTER.search(iri)
    if not match or match[0] == "%" or not match[0].isprintable():
        return None
    return Pattern(field.target, field.predicate, escape(match[0]), match[0], negated=True)


def _describe_defect(iri: str) -> Message:
    if match := _FORBIDDEN_CHARACTER.search(iri):
        is_space = match[0].isspace()
        return messages.IRI_SPACE() if is_space else messages.IRI_CHARACTER(character=match[0])
    return messages.IRI_FRAGMENT() if _SCHEME.match(iri) else messages.IRI_SCHEME()


def _repair_iri(iri: str) -> str | None:
    """Return `iri` as a term with its forbidden characters percent-encoded, if that is valid."""
    iri = iri.strip()
    if iri.count("]") > iri.count("["):
        iri = iri.removesuffix("]")
    if len(re.findall("https?://", iri)) > 1:
        return None
    iri = _FORBIDDEN_CHARACTER.sub(lambda match: percent_encode(match[0], safe=""), iri)
    return f"<{iri}>" if re.fullmatch(IRI_PATTERN, iri) else None
