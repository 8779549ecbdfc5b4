"""Property paths through dependent nodes, written as terms so that they can stand as predicates."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from detectors.graph.labels import format_property_name, to_sentence_case
from detectors.graph.terms import LABEL, RDF

# Stored in runs and rules. The steps follow, percent-encoded and separated by slashes.
PATH_PREFIX = "<urn:triplesift:path:"

# Steps that only lead to a value, and say nothing about it.
_GENERIC_STEP = re.compile(
    rf"{re.escape(RDF)}value>|schema\.org/value>|/prop/statement/P\d+>"
    r"|/P(4_has_time-span|90_has_value|190_has_symbolic_content)>"
)
_OPAQUE_NAME = re.compile(r"\d{5}")
_NAME_STEP = re.compile(
    r"(?i)/P(1|131)_is_identified_by>|/P102_has_title>|[/#](has|pref)?_?(name|title|label)>"
)


class Step(NamedTuple):
    """A `predicate`, limited to the objects whose `qualifier` has the value `qualifier_value`."""

    predicate: str
    qualifier: str | None = None
    qualifier_value: str | None = None


def is_path(term: str) -> bool:
    return term.startswith(PATH_PREFIX)


def encode_path(steps: Iterable[Step]) -> str:
    """Return the term of the path with these `steps`."""
    parts = (";".join(quote(term, safe="") for term in step if term) for step in steps)
    return f"{PATH_PREFIX}{'/'.join(parts)}>"


def decode_path(term: str) -> list[Step]:
    """Return the steps of `term`. A term that is no path is a single step."""
    if not is_path(term):
        return [Step(term)]
    parts = term.removeprefix(PATH_PREFIX).removesuffix(">").split("/")
    return [Step(*map(unquote, part.split(";"))) for part in parts]


def format_path_name(term: str, get_name: Callable[[str], str]) -> str:
    """Return a name for the path `term`, such as "birth, earliest date".

    `get_name` names the terms of its steps. A qualifier's value stands in place of its predicate,
    unless it is named by a number.
    """
    names = []
    for index, (predicate, _, qualifier_value) in enumerate(decode_path(term)):
        kind = get_name(qualifier_value) if qualifier_value else ""
        if kind and not _OPAQUE_NAME.search(kind):
            names.append(to_sentence_case(kind))
        elif index and predicate == LABEL:
            names.append("as written")
        elif not (index and _GENERIC_STEP.search(predicate)):
            names.append(format_property_name(predicate, get_name(predicate)).removeprefix("has "))
    return ", ".join(dict.fromkeys(names))


def is_name_path(term: str) -> bool:
    """Return whether the path `term` leads through a name or appellation node to its text."""
    first, *others = (step.predicate for step in decode_path(term))
    return (
        len(others) == 1
        and bool(_NAME_STEP.search(first))
        and (others[0] == LABEL or bool(_GENERIC_STEP.search(others[0])))
    )
