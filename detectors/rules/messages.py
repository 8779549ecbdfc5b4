"""Prepare the parameters of the sentences that describe rules."""

import re
from collections.abc import Iterable

from detectors.catalog import rules as templates
from detectors.graph.labels import derive_name, to_sentence_case
from detectors.messages import Message

# A longer list is no longer readable as a sentence. The edit form shows all items.
MAX_LISTED_COUNT = 6

_PREPOSITIONS = "about|as|at|by|for|from|in|into|of|on|to|with"
# Such as "was produced by", "conforms to" and "issued", but not "top speed".
_VERB_PHRASE = re.compile(
    rf"(is|are|was|were|had|{_PREPOSITIONS}) .*|.* ({_PREPOSITIONS})|(.* )?\w{{2,}}[^e\W]ed"
)


def format_property_name(name: str) -> str:
    """Return the property's `name` as a noun in a sentence. A verb phrase is quoted."""
    text = to_sentence_case(name)
    noun = text.removeprefix("has ")
    return f"“{text}”" if _VERB_PHRASE.fullmatch(noun) else noun


def is_quoted(property_name: str) -> bool:
    return property_name.startswith("“")


def describe_single_value(property_name: str) -> Message | str:
    """Return the noun that can follow "one": "capital", or "value for access rights"."""
    is_plural = property_name.endswith("s") and not property_name.endswith(("ss", "us", "is"))
    needs_noun = is_plural or is_quoted(property_name)
    return templates.VALUE_FOR(property=property_name) if needs_noun else property_name


def describe_datatype(datatype: str) -> Message:
    if template := templates.DATATYPES.get(datatype):
        return template()
    return templates.OTHER_DATATYPE(name=to_sentence_case(derive_name(datatype)))


def limit_alternatives(items: Iterable[Message | str]) -> list[Message | str]:
    """Return the distinct `items`, with a count in place of those past `MAX_LISTED_COUNT`."""
    distinct = list({str(item): item for item in items}.values())
    omitted_count = len(distinct) - MAX_LISTED_COUNT
    remainder = [templates.MORE_ITEMS(count=omitted_count)] if omitted_count > 0 else []
    return [*distinct[:MAX_LISTED_COUNT], *remainder]


def classify_bounds(minimum: float | None, maximum: float | None) -> str:
    """Return the key of the template for these bounds, either of which may be None."""
    if maximum is None:
        return "at_least"
    if minimum is None:
        return "at_most"
    return "exactly" if minimum == maximum else "between"
