"""The name that a sentence gives each datatype."""

from detectors.catalog import values as messages
from detectors.graph.labels import derive_name, to_sentence_case
from detectors.graph.terms import (
    DATE_TYPES,
    INTEGER_BOUNDS,
    LANG_STRING,
    NUMERIC_TYPES,
    STRING,
    XSD,
)
from detectors.messages import Message

_TEMPLATES_BY_DATATYPE = {
    **dict.fromkeys(NUMERIC_TYPES, messages.NUMBER),
    **{f"<{XSD}{name}>": messages.INTEGER for name in INTEGER_BOUNDS},
    **dict.fromkeys(DATE_TYPES, messages.DATE_TIME),
    f"<{XSD}date>": messages.DATE,
    f"<{XSD}gYear>": messages.YEAR,
    f"<{XSD}gYearMonth>": messages.YEAR_MONTH,
    f"<{XSD}gMonthDay>": messages.MONTH_DAY,
    f"<{XSD}gMonth>": messages.MONTH,
    f"<{XSD}gDay>": messages.DAY,
    f"<{XSD}time>": messages.TIME,
    f"<{XSD}boolean>": messages.BOOLEAN,
    f"<{XSD}anyURI>": messages.URI,
    f"<{XSD}duration>": messages.DURATION,
    STRING: messages.STRING,
    LANG_STRING: messages.LANG_STRING,
}


def describe_datatype(datatype: str) -> Message:
    """Return the noun by which a rater knows a value of `datatype`."""
    if template := _TEMPLATES_BY_DATATYPE.get(datatype):
        return template()
    return messages.CUSTOM_DATATYPE(name=to_sentence_case(derive_name(datatype)))


def describe_literal(datatype: str) -> Message:
    """Return a noun phrase for one literal of `datatype`, such as "a date" or "text"."""
    noun = describe_datatype(datatype)
    return noun if datatype in (STRING, LANG_STRING) else messages.WITH_ARTICLE(noun=noun)
