"""RDF 1.2 triple terms, which are stored as opaque objects in N-Triples syntax: `<<( s p o )>>`.

A triple term nests only in its object, so a literal can only be its last component. All of its
blank node labels therefore precede the first quote.
"""

import re

TRIPLE_TERM_PREFIX = "<<("
# Groups for the subject, predicate and object. An invalid IRI may contain a space.
COMPONENTS_PATTERN = r"^<<\( (<[^>]*>|_:\S+) (<[^>]*>) (.*) \)>>$"
# Groups for the part that may contain blank node labels, and for the literal and what follows it.
LABELS_AND_LITERAL_PATTERN = r'^(?P<head>[^"]*)(?P<tail>.*)$'


def is_triple_term(term: str) -> bool:
    return term.startswith(TRIPLE_TERM_PREFIX)


def make_triple_term(subject: str, predicate: str, object: str) -> str:
    return f"{TRIPLE_TERM_PREFIX} {subject} {predicate} {object} )>>"


def split_triple_term(term: str) -> tuple[str, ...]:
    """Return the subject, predicate and object of the triple term `term`."""
    match = re.match(COMPONENTS_PATTERN, term)
    assert match, term
    return match.groups()
