"""Literals outside the lexical space of their datatype (RDF 1.1 Concepts, section 3.3)."""

import re
from collections.abc import Iterator

from detectors.catalog import values as messages
from detectors.graph.literal_parsing import parse_dates_by_order
from detectors.graph.terms import LANG_STRING, NUMERIC_TYPES, XSD, get_lexical_form, make_literal
from detectors.messages import Message
from detectors.rules import Datatype
from detectors.values.candidates import Candidate
from detectors.values.datatype_names import describe_datatype
from detectors.values.lexical.datatype_conversion import convert_to_datatype
from detectors.values.value_profile import ValueProfile

_DATE, _DATE_TIME, _YEAR = (f"<{XSD}{name}>" for name in ("date", "dateTime", "gYear"))
_EXAMPLES = {_DATE: "1999-12-31", _YEAR: "1999", _DATE_TIME: "1999-12-31T23:59:00"}


def find_ill_typed_literals(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield each literal that is invalid for its datatype."""
    for row in profile.iter_rows("""
        WITH summaries AS (
            SELECT field, list(DISTINCT datatype) AS datatypes FROM literals GROUP BY field
        )
        FROM unflagged JOIN summaries USING (field) WHERE NOT valid
    """):
        defect, message, replacement = _diagnose_literal(row.lex, row.datatype)
        field = profile.fields[row.field]
        rule = Datatype(field.target, field.predicate, tuple(row.datatypes))
        # A rater who sees only the text finds nothing wrong with these.
        features = {"benign_invisible": defect in ("language", "mislabelled")}
        yield Candidate(
            row.field, row.o, f"ill_typed.{defect}", features, message, defect, rule, replacement
        )


def _diagnose_literal(text: str, datatype: str) -> tuple[str, Message, str | None]:
    """Return the name of the defect of `text`, a message and a replacement."""
    if datatype == LANG_STRING:
        return "language", messages.LANGUAGE_ABSENT(), make_literal(text)
    noun = describe_datatype(datatype)
    if repaired := convert_to_datatype(text, datatype):
        if "ydm" in parse_dates_by_order(text.partition("T")[0]):
            return "swapped", messages.DAY_MONTH_SWAPPED(value=text), repaired
        expected = get_lexical_form(repaired)
        message = messages.LEXICAL_FORM_REPAIRABLE(value=text, datatype=noun, expected=expected)
        return "rewritten", message, repaired
    if actual := _infer_datatype(text, datatype):
        actual_noun = describe_datatype(actual)
        message = messages.DATATYPE_MISLABELLED(value=text, datatype=noun, actual=actual_noun)
        return "mislabelled", message, None
    if example := _EXAMPLES.get(datatype):
        message = messages.LITERAL_INVALID_WITH_EXAMPLE(value=text, datatype=noun, example=example)
        return "invalid", message, None
    is_integer = datatype in NUMERIC_TYPES and re.fullmatch(r"[+-]?\d+", text)
    template = messages.LITERAL_OUT_OF_RANGE if is_integer else messages.LITERAL_INVALID
    return "invalid", template(value=text, datatype=noun), None


def _infer_datatype(text: str, stated_datatype: str) -> str | None:
    """Return a date datatype for which `text` is valid unchanged, unless it should be a number."""
    valid_datatypes = (
        datatype
        for datatype in (_DATE, _DATE_TIME, f"<{XSD}gYearMonth>", _YEAR)
        if convert_to_datatype(text, datatype) == make_literal(text, datatype)
    )
    return None if stated_datatype in NUMERIC_TYPES else next(valid_datatypes, None)
