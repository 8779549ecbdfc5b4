"""Text that does not match the dominant formats of its field.

A format is an outline, such as `9:9 a.a.` for times of day. Codes of a fixed width also have a
mask, such as `AA-999`, with one symbol for each character.
"""

import re
from collections.abc import Iterator
from typing import Any

from detectors.catalog import values as messages
from detectors.graph.labels import is_code
from detectors.graph.terms import NUMBER_PATTERN, make_literal
from detectors.messages import Template
from detectors.priors import compute_consistency
from detectors.rules import Pattern
from detectors.rules.regexes import escape, expand_shorthands
from detectors.thresholds import (
    COMMON_FRACTION,
    MAJORITY_FRACTION,
    MAX_FORMATTED_LENGTH,
    MIN_FREQUENT_COUNT,
    MIN_SAMPLE_SIZE,
    MIN_SUPPORT,
    RARE_FRACTION,
)
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.lexical.datatype_conversion import has_same_symbols, normalize_number
from detectors.values.value_profile import MASK_SQL, ValueProfile

# A number within this factor of the others, or of the next width, continues their sequence.
MAX_SEQUENCE_RATIO = 1.1
DATE_DIGIT_COUNT = 8

_WORD_REGEX = r"[^0-9!-/:-@\[-`{-~ ]+"
_MASK_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}


def build_outline_regex(outline: str) -> str:
    """Return a regex, valid in XPath, RE2 and Python, for the values that have `outline`."""
    if outline == "9":
        return expand_shorthands(NUMBER_PATTERN)
    with_signs = re.sub("(^| )9", "\\1\0", outline)
    regexes = {"\0": "-?[0-9]+", "9": "[0-9]+", "a": _WORD_REGEX}
    return "".join(regexes.get(symbol) or escape(symbol) for symbol in with_signs)


def find_format_errors(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the text values whose outline or mask is not a dominant one of their field."""
    yield from _find_outline_mismatches(profile)
    yield from _find_mask_mismatches(profile)


def _find_outline_mismatches(profile: ValueProfile) -> Iterator[Candidate]:
    for row in profile.iter_rows(f"""
        WITH outlines AS (
            SELECT field, outline, sum(n)::INT AS count, arg_max(lex, (n, -o)) AS example,
                count(*) AS distinct_count, sum(count) OVER (PARTITION BY field)::INT AS size,
                bool_or(suffix(lex, 'X') AND suffix(outline, '9')) AS has_check_digits
            FROM unflagged WHERE is_text GROUP BY field, outline
        ), summaries AS (
            SELECT field, size, sum(count)::INT AS dominant_count,
                bool_or(has_check_digits) AS has_check_digits,
                list(outline ORDER BY count DESC, outline) AS dominant_outlines,
                first(example ORDER BY count DESC, outline) AS example
            FROM outlines WHERE count >= {COMMON_FRACTION} * size AND contains(outline, '9')
            GROUP BY field, size
            HAVING size >= {MIN_SAMPLE_SIZE} AND dominant_count >= {MAJORITY_FRACTION} * size
                AND (sum(distinct_count) >= {MIN_FREQUENT_COUNT} OR dominant_outlines = ['9'])
        )
        SELECT unflagged.*, summaries.* EXCLUDE (field),
            count(*) OVER same_format AS distinct_count, sum(n) OVER same_format AS format_count
        FROM unflagged JOIN summaries USING (field)
        WHERE is_text AND NOT list_contains(dominant_outlines, outline)
        WINDOW same_format AS (PARTITION BY field, regexp_replace(outline, '^[a9]+$', 'a'))
    """):
        field = profile.fields[row.field]
        regex = "|".join(map(build_outline_regex, row.dominant_outlines))
        repaired = _repair_format(row, row.field in profile.integer_fields)
        has_format = repaired or re.search(rf"(?<!\S)(?:{regex})(?!\S)", row.lex)
        features = {
            "repairable": bool(repaired),
            "extra_words": bool(has_format and not repaired),
            "no_digits": not re.search(r"\d", row.lex),
            "letter_for_digit": _has_letter_for_digit(row),
            "benign_second_format": not has_format and _is_second_format(row, field),
        }
        is_numeric = row.dominant_outlines == ["9"]
        template = messages.NOT_PLAIN_NUMBER if is_numeric else messages.OTHER_FORMAT
        yield _build_candidate(
            field, row, "outline", features, template, row.outline, regex, repaired
        )


def _build_candidate(
    field: Field,
    row: Any,
    model: str,
    features: dict[str, bool],
    template: Template,
    actual_format: str,
    expected_regex: str,
    repaired: str | None,
) -> Candidate:
    rule = Pattern(field.target, field.predicate, f"^({expected_regex})$", row.example)
    return Candidate(
        row.field,
        row.o,
        f"format.{model}",
        {
            **features,
            "consistency": compute_consistency(row.dominant_count, row.size),
            "benign_label": field.is_label,
        },
        template(
            value=row.lex,
            count=row.dominant_count,
            total=row.size,
            property=field.name,
            example=row.example,
            width=len(row.example),
        ),
        actual_format,
        # The regex would reject the check digit X.
        None if row.has_check_digits else rule,
        make_literal(repaired, lang=row.lang) if repaired else None,
        {"usual": row.dominant_count, "values": row.size},
    )


def _is_second_format(row: Any, field: Field) -> bool:
    """Return whether so many distinct values share the format of `row` that it is intended.

    All alphanumeric strings count as one format, since codes mix letters and digits freely.
    Upper-case codes that recur, as for regions, are intended even among numbers.
    """
    min_count = RARE_FRACTION * row.size
    min_code_count = max(min_count, MIN_SUPPORT * row.distinct_count)
    if re.fullmatch("[A-Z0-9]+", row.lex) and row.format_count >= min_code_count:
        return bool(row.distinct_count >= MIN_SAMPLE_SIZE)
    # A typo brings one letter into a number, and a code of another scheme several.
    has_letters = "9" in row.outline and len(set(filter(str.isalpha, row.lex))) > 1
    is_possible = row.dominant_outlines != ["9"] or (has_letters and is_code(field.name))
    return bool(is_possible and row.distinct_count >= max(MIN_SAMPLE_SIZE, min_count))


def _has_letter_for_digit(row: Any) -> bool:
    """Return whether `row` would have a dominant format if its letters were digits, as "19x7"."""
    as_digits = re.sub("[9a]+", "9", row.outline)
    return as_digits in row.dominant_outlines and len(row.lex) == len(row.example)


def _repair_format(row: Any, is_integer: bool) -> str | None:
    """Return the digits of `row` with the punctuation of its field, if that keeps their meaning."""
    text, example, outlines = row.lex, row.example, row.dominant_outlines
    if outlines == ["9"]:
        return normalize_number(text, is_integer)
    # Words, signs, decimal points and the order of a date's components all carry meaning.
    groups, expected_groups = (re.findall(r"^[+-]|\d+", value) for value in (text, example))
    has_same_groups = [*map(len, groups)] == [*map(len, expected_groups)] or text.isdigit()
    digits = re.findall(r"\d", text)
    is_identifier = len(digits) == len(re.findall(r"\d", example)) > DATE_DIGIT_COUNT
    has_words = any(map(str.isalpha, text + example)) or "." in outlines[0]
    if len(outlines) == 1 and is_identifier and has_same_groups and not has_words:
        return re.sub(r"\d", lambda _: digits.pop(0), example)
    return None


def _find_mask_mismatches(profile: ValueProfile) -> Iterator[Candidate]:
    for row in profile.iter_rows(f"""
        WITH fixed_width_fields AS (
            SELECT field FROM (
                SELECT field, strlen(lex) AS width, sum(n) AS count, count(*) AS distinct_count
                FROM unflagged WHERE is_text GROUP BY ALL
            ) GROUP BY field
            HAVING sum(count) >= {MIN_SAMPLE_SIZE}
                AND max(count) >= {MAJORITY_FRACTION} * sum(count)
                AND arg_max(width, count) <= {MAX_FORMATTED_LENGTH // 2}
                AND arg_max(distinct_count, count) >= {MIN_FREQUENT_COUNT}
        ), masked AS (
            SELECT *, {MASK_SQL} AS mask FROM unflagged SEMI JOIN fixed_width_fields USING (field)
            WHERE is_text
        ), summaries AS (
            SELECT field, mask AS dominant_mask, sum(n)::INT AS dominant_count, min(lex) AS example,
                arg_min(outline, o) AS dominant_outline, min(number) AS low, max(number) AS high,
                bool_or(suffix(lex, 'X') AND suffix(mask, '9')) AS has_check_digits,
                sum(dominant_count) OVER (PARTITION BY field)::INT AS size
            FROM masked GROUP BY field, mask QUALIFY dominant_count >= {MAJORITY_FRACTION} * size
        )
        FROM masked JOIN summaries USING (field)
        WHERE ltrim(mask, '-') <> dominant_mask AND mask <> dominant_mask
            AND (outline = dominant_outline OR NOT contains(dominant_mask, '9'))
    """):
        if _is_sequence_number(row):
            continue
        field, width = profile.fields[row.field], len(row.dominant_mask)
        regex = "".join(_MASK_CLASSES.get(symbol) or escape(symbol) for symbol in row.dominant_mask)
        variants = [row.lex.upper(), row.lex.lower(), row.lex.strip()]
        variants = [text for text in variants if has_same_symbols(text, row.lex)]
        if row.lex.isdigit() and row.example.startswith("0"):
            # A spreadsheet parsed the code as a number, and dropped its leading zeros.
            variants.append(row.lex.zfill(width))
        repaired = next((text for text in variants if re.fullmatch(regex, text)), None)
        features = {"repairable": bool(repaired)}
        template = messages.OTHER_MASK if len(row.lex) == width else messages.OTHER_WIDTH
        yield _build_candidate(field, row, "mask", features, template, row.mask, regex, repaired)


def _is_sequence_number(row: Any) -> bool:
    """Return whether the width of `row` differs only as that of a quantity or a counter does."""
    mask = row.dominant_mask
    if row.number is not None and row.low is not None:
        if not mask.isdigit() or len(mask) < 4:
            return True
        smallest = 10 ** (len(mask) - 1)
        is_next = row.high < row.number < MAX_SEQUENCE_RATIO * row.high
        return bool(is_next or row.number < smallest <= row.low < MAX_SEQUENCE_RATIO * smallest)
    if re.sub("9+", "9", row.mask) != re.sub("9+", "9", mask):
        return False
    runs = list(zip(re.findall("9+", row.mask), re.findall("9+", mask), strict=True))
    changed_lengths = [len(expected) for actual, expected in runs if actual != expected]
    is_padded = re.search(r"(?<!\d)0\d", row.example)
    return not is_padded and (len(runs) == 1 or max(changed_lengths) <= 2)
