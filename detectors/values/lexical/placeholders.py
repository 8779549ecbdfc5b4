"""Placeholders and sentinel values: "N/A", -999, 9999-12-31."""

from collections.abc import Iterator
from typing import Any

from detectors.catalog import values as messages
from detectors.graph.terms import make_literal
from detectors.messages import Message
from detectors.rules import BannedValue
from detectors.thresholds import (
    MAJORITY_FRACTION,
    MAX_FORMATTED_LENGTH,
    MIN_DOMINANCE_RATIO,
    MIN_EXAMPLE_COUNT,
    MIN_FREQUENT_COUNT,
    MIN_SUPPORT,
    MIN_WORD_LENGTH,
)
from detectors.values.candidates import Candidate
from detectors.values.value_profile import MASK_SQL, ValueProfile

# These mean "no value" in any field.
EMPTY_PATTERN = (
    r"|n/a|n\.a\.?|#n/a|#(ref|value|num|div/0)!|#name\?|null|\(null\)|<null>|\\n|undefined|"
    r"\[object object\]|not (available|applicable|specified|given|provided|stated|set)|"
    r"no (data|value|information)|tb[ad]|to be (determined|announced)|\?\?+|--+|xxx+|"
    r"lorem ipsum.*|0000-00-00.*"
)
# These are also words, names, codes or valid answers: "NA" is Namibia, and "none" may be true.
AMBIGUOUS_PATTERN = r"na|nan|none|nil|empty|blank|missing|n\.?d\.?|todo|[-–—?.*_/]|\.\.\.?"
UNKNOWN_PATTERN = (
    r"[(\[]?(unknown|not known|unspecified|unavailable|unbekannt|inconnue?|desconocid[oa]|"
    r"onbekend|sconosciut[oa]|desconhecid[oa])[)\]]?"
)
# The zero dates of clocks, databases and spreadsheets.
EPOCHS = ("1970-01-01", "1900-01-01", "1899-12-30", "1899-12-31", "1753-01-01", "1601-01-01")
# A date from this year on, or the first day of year 1, is a sentinel if no peer is near it.
MIN_SENTINEL_YEAR, MIN_SENTINEL_YEAR_GAP = 2900, 500

# A row, its model and features, and a message.
type Match = tuple[Any, str, dict[str, Any], Message]


def find_placeholders(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the words, numbers and dates that stand for an absent value."""
    for find_rows in (_find_placeholder_words, _find_sentinel_numbers, _find_sentinel_dates):
        for row, model, features, message in find_rows(profile):
            field, term = profile.fields[row.field], make_literal(row.lex, row.datatype, row.lang)
            yield Candidate(
                row.field,
                row.o,
                f"placeholder.{model}",
                features,
                message,
                row.lex.lower(),
                BannedValue(field.target, field.predicate, term),
                is_cross_property=True,
            )


def _find_placeholder_words(profile: ValueProfile) -> Iterator[Match]:
    for row in profile.iter_rows(
        rf"""
        WITH categorized AS (
            SELECT *, lower(trim(lex, $whitespace)) AS word,
                CASE WHEN regexp_full_match(word, $empty) THEN 'empty'
                    WHEN regexp_full_match(word, $unknown) THEN 'unknown'
                    WHEN regexp_full_match(word, $ambiguous) THEN 'ambiguous' END AS category
            FROM literals
            WHERE strlen(lex) < {MAX_FORMATTED_LENGTH} AND number IS NULL
                AND (is_text OR NOT valid)
        ), matches AS (
            SELECT *, {MASK_SQL} AS mask FROM categorized WHERE category IS NOT NULL
        ), other_values AS (
            FROM literals SEMI JOIN matches USING (field) ANTI JOIN matches USING (field, o)
        ), codes AS (
            SELECT field, {MASK_SQL} AS mask, max(n) AS max_code_count FROM other_values
            WHERE strlen(lex) < {MIN_WORD_LENGTH} AND contains(outline, 'a')
            GROUP BY ALL HAVING count(*) >= {MIN_FREQUENT_COUNT}
        ), summaries AS (
            SELECT field, sum(n * (NOT is_text OR outline SIMILAR TO '[^a]*9[^a]*')::INT)
                    / sum(n) AS numeric_fraction,
                avg(regexp_matches(lex, '\S \S+ \p{{Ll}}{{4}}')::INT) AS phrase_fraction
            FROM other_values GROUP BY field
        ), own_names AS (
            -- The word is valid on a resource whose IRI ends in it, such as the unit "Unknown".
            SELECT field, o FROM matches JOIN facts USING (field, o) JOIN terms ON s = id
            WHERE word <> ''
            GROUP BY ALL HAVING bool_and(lower(regexp_extract(terms.lex, '[^/#]+$')) = word)
        )
        FROM matches LEFT JOIN summaries USING (field) LEFT JOIN codes USING (field, mask)
        ANTI JOIN own_names USING (field, o)
        """,
        {
            "whitespace": " \t\n\r\xa0",
            "empty": EMPTY_PATTERN,
            "unknown": UNKNOWN_PATTERN,
            "ambiguous": AMBIGUOUS_PATTERN,
        },
    ):
        field = profile.fields[row.field]
        has_letters = any(map(str.isalpha, row.word))
        template = messages.PLACEHOLDER_WORD if has_letters else messages.PLACEHOLDER_SYMBOL
        template = template if row.word else messages.PLACEHOLDER_BLANK
        # Beside short codes with its mask, such as "W/K", "N/A" is another code, unless it is more
        # frequent than any of them.
        may_be_code = row.valid and (row.word == "n/a" or row.category == "ambiguous")
        if may_be_code and row.n <= (row.max_code_count or 0):
            continue
        features = {
            "among_numbers": not row.valid or (row.numeric_fraction or 0) > MAJORITY_FRACTION,
            # A concept may be called "Unknown", and a film "xXx".
            "benign_label": field.is_label and row.word not in ("", "n/a"),
            "benign_free_text": row.category != "empty" and (row.phrase_fraction or 0),
        }
        model = row.category if has_letters else "symbol"
        yield row, f"word.{model}", features, template(value=row.lex, property=field.name)


def _find_sentinel_numbers(profile: ValueProfile) -> Iterator[Match]:
    for row in profile.iter_rows(rf"""
        WITH numbers AS (
            SELECT *,
                number = -1 OR regexp_full_match(lex, '-?9{{3,}}(\.[09]+)?|-99(\.0+)?') AS is_code
            FROM literals WHERE number IS NOT NULL
        ), summaries AS (
            SELECT field, min(number) AS low, max(abs(number)) AS max_magnitude FROM numbers
            WHERE NOT is_code GROUP BY field
            HAVING sum(n) >= {MIN_EXAMPLE_COUNT} AND count(*) > {MIN_SUPPORT}
        )
        FROM numbers JOIN summaries USING (field)
        WHERE is_code
            AND (number < 0 AND low >= 0 OR abs(number) > {MIN_DOMINANCE_RATIO} * max_magnitude)
    """):
        is_only_negative = row.number < 0 <= row.low
        template = messages.SENTINEL_NEGATIVE if is_only_negative else messages.SENTINEL_LARGE
        message = template(value=row.lex, property=profile.fields[row.field].name)
        # -1 may simply be the next value below 0.
        yield row, "number", {"benign_adjacent": (row.number, row.low) == (-1, 0)}, message


def _find_sentinel_dates(profile: ValueProfile) -> Iterator[Match]:
    for row in profile.iter_rows(
        f"""
        WITH dates AS (
            SELECT *, list_contains($epochs, lex[:10]) AS is_epoch,
                moment >= {MIN_SENTINEL_YEAR} OR lex LIKE '0001-01-01%' AS is_extreme
            FROM literals WHERE moment IS NOT NULL
        ), summaries AS (
            SELECT field, max(n) AS max_count, max(moment) AS latest, min(moment) AS earliest
            FROM dates WHERE NOT is_epoch AND NOT is_extreme
            GROUP BY field HAVING sum(n) >= {MIN_EXAMPLE_COUNT}
        )
        FROM dates JOIN summaries USING (field)
        WHERE is_epoch AND n >= {MIN_DOMINANCE_RATIO} * max_count
            OR is_extreme
            AND greatest(earliest - moment, moment - latest) > {MIN_SENTINEL_YEAR_GAP}
        """,
        {"epochs": list(EPOCHS)},
    ):
        template = messages.SENTINEL_EPOCH if row.is_epoch else messages.SENTINEL_DATE
        yield row, "date", {}, template(value=row.lex, earliest=row.earliest, latest=row.latest)
