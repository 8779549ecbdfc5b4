"""Parse numbers and dates as people write them. Every function returns all interpretations.

The separators, month names and field orders below are all that depends on a locale.
"""

import calendar
import re
from contextlib import suppress
from datetime import date

from detectors.graph.term_validation import is_valid_term
from detectors.graph.terms import XSD, make_literal

# (decimal separator, digit group separators). The first is the convention that pages display.
_NUMBER_CONVENTIONS = ((".", ", '’_"), (",", ". '’_"))
_DATE_ORDERS = ("ymd", "ydm", "dmy", "mdy")
MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(calendar.month_name[1:], start=1)
    for spelling in (name.lower(), name[:3].lower())
} | {"sept": 9}

_ISO_DATATYPES = ("date", "dateTime", "gYearMonth", "gYear", "gMonthDay", "gMonth", "gDay", "time")
_MINUS_SIGNS = str.maketrans("−–‐‑", "----")
_TIME = re.compile(
    r"(?:(?P<date>.*?)(?:,? at |,? |(?<=\d)T))?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?P<second>:\d\d(?:\.\d+)?)? ?(?P<period>[ap]m)? ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_YEAR_WITH_ERA = re.compile(r"(?:(?:ad|ce) )?([1-9]\d{0,3})(?: ?(ad|ce|bc|bce))?")
# No date or number is longer, and the limit bounds the time of the regular expressions.
_MAX_LENGTH = 400


def parse_numbers(text: str) -> list[str]:
    """Return each lexical form that `text` can mean: "95,654" gives "95654" and "95.654"."""
    text = _normalize_characters(text)
    lexical_forms = []
    for decimal_separator, group_separators in _NUMBER_CONVENTIONS:
        # Groups of three digits, or the Indian grouping of 12,34,567.
        grouped = (
            rf"[1-9]\d{{0,2}}(?P<separator>[{group_separators}])\d{{3}}(?:(?P=separator)\d{{3}})*"
            rf"|[1-9]\d?(?:,\d\d)+,\d{{3}}"
        )
        match = re.fullmatch(
            rf"(?:\+|(?P<sign>-))? ?(?P<integer>\d*|{grouped})"
            rf"(?:[{decimal_separator}](?P<fraction>\d+))?(?P<exponent>[eE][+-]?\d{{1,3}})?",
            text,
        )
        if match and (match["integer"] or match["fraction"]):
            if decimal_separator in match["integer"]:
                continue
            digits = re.sub(r"\D", "", match["integer"]) or "0"
            fraction = f".{match['fraction']}" if match["fraction"] else ""
            lexical_forms.append(
                f"{match['sign'] or ''}{digits}{fraction}{match['exponent'] or ''}"
            )
    return list(dict.fromkeys(lexical_forms))


def parse_dates(text: str) -> list[str]:
    """Return each date or time literal that `text` can mean, at the precision that it gives.

    "3/4/2012" gives two xsd:date terms, "Aug 2012" an xsd:gYearMonth, "12 Aug" an xsd:gMonthDay.
    """
    text = _normalize_characters(text)
    if iso_terms := _build_valid_terms([(text, name) for name in _ISO_DATATYPES]):
        return iso_terms[:1]
    if match := _TIME.fullmatch(text):
        time = _format_time(match)
        if match["date"] is None:
            return _build_valid_terms([(time, "time")])
        days = parse_dates_by_order(match["date"]).values()
        return _build_valid_terms([(f"{day}T{time}", "dateTime") for day in days])
    if days_by_order := parse_dates_by_order(text):
        return _build_valid_terms([(str(day), "date") for day in days_by_order.values()])
    return _build_valid_terms(_parse_partial_dates(text))


def parse_dates_by_order(text: str) -> dict[str, date]:
    """Return the calendar dates that `text` can mean, by field order: ymd, ydm, dmy or mdy."""
    fields = _split_date(text)
    dates = {}
    for order in _DATE_ORDERS if len(fields) == 3 else ():
        year, month, day = (fields[order.index(letter)] for letter in "ymd")
        month = str(MONTH_NUMBERS.get(month, month))
        if re.fullmatch(r"\d{4} \d\d? \d\d?", f"{year} {month} {day}"):
            with suppress(ValueError):
                dates[order] = date(int(year), int(month), int(day))
    # A date that starts with its year follows ISO 8601 if it can.
    return {"ymd": dates["ymd"]} if "ymd" in dates else dates


def _parse_partial_dates(text: str) -> list[tuple[str, str]]:
    """Return (lexical form, datatype name) for a year, a month of a year or a day of a month."""
    if match := _YEAR_WITH_ERA.fullmatch(text.lower()):
        # XML Schema 1.1 has a year 0, which is 1 BC.
        year = 1 - int(match[1]) if (match[2] or "").startswith("b") else int(match[1])
        # One or two digits alone may abbreviate a year of any century.
        is_abbreviated = len(text) < 3
        return [] if is_abbreviated else [(f"{'-' * (year < 0)}{abs(year):04}", "gYear")]
    fields = _split_date(text)
    candidates = []
    for other, month in (fields, fields[::-1]) if len(fields) == 2 else ():
        month = f"{MONTH_NUMBERS.get(month, month):0>2}"
        candidates += [(f"{other}-{month}", "gYearMonth"), (f"--{month}-{other:0>2}", "gMonthDay")]
    return candidates


def _split_date(text: str) -> list[str]:
    without_ordinals = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of\b)?", "", text.strip(" .").lower())
    return re.split(r"[-/., ]+", without_ordinals)


def _format_time(match: re.Match[str]) -> str:
    hour = int(match["hour"])
    if match["period"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (match["period"].lower() == "pm")
    zone = re.sub(r"(\d\d)(\d\d)", r"\1:\2", (match["zone"] or "").upper().replace("UTC", "Z"))
    return f"{hour:02}:{match['minute']}{match['second'] or ':00'}{zone}"


def _build_valid_terms(candidates: list[tuple[str, str]]) -> list[str]:
    literals = (make_literal(lex, f"<{XSD}{name}>") for lex, name in candidates)
    return list(dict.fromkeys(filter(is_valid_term, literals)))


def _normalize_characters(text: str) -> str:
    """Convert the digits, minus signs and spaces of `text` to ASCII. Drop overlong text."""
    if len(text) > _MAX_LENGTH:
        return ""
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return " ".join(text.translate(_MINUS_SIGNS).split())
