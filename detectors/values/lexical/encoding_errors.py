"""Text that was decoded with the wrong encoding, escaped twice, or left with its markup."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import ftfy

from detectors.catalog import values as messages
from detectors.graph.terms import make_literal
from detectors.messages import Template
from detectors.rules import Pattern
from detectors.thresholds import MAJORITY_FRACTION, MAX_FORMATTED_LENGTH
from detectors.values.candidates import Candidate
from detectors.values.fields import Field
from detectors.values.value_profile import ValueProfile

# The number of characters that are quoted on each side of a defect.
EXCERPT_CONTEXT_LENGTH = 22

# The bytes 0x80 to 0xBF, which continue a UTF-8 character, decoded as Latin-1 or Windows-1252.
_TRAIL = f"[\x80-\xbf{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}]"
# Only sequences that correct text is unlikely to contain. ftfy's own heuristic also rewrites
# “Å³” and “ášš”, and cannot be exported as a SHACL pattern.
_MOJIBAKE_PATTERN = (
    f"[ÂÃ]{_TRAIL}|â[€‚„ˆ\x80]{_TRAIL}|[a-z][ÄÅ]{_TRAIL}|[ÄÅ]{_TRAIL}[a-z]|([Î-Ù]{_TRAIL}){{2}}|"
    f"([à-í]{_TRAIL}{{2}}){{2}}|ð{_TRAIL}{{3}}|ï»¿|ï¿½"
)
_CONTROL_PATTERN = r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]"


def _repair_mojibake(text: str) -> str | None:
    """Return `text` decoded as UTF-8, or None if characters were lost."""
    repaired = ftfy.fix_encoding(text, decode_inconsistent_utf8=False, fix_c1_controls=False)
    # In text that mixes encodings, only the certain sequences are repaired.
    repaired = re.sub(
        f"([ÂÃ]{_TRAIL}|â{_TRAIL}{{2}})+", lambda match: ftfy.fix_encoding(match[0]), repaired
    )
    return None if "\ufffd" in repaired else repaired


def _unescape_entities(text: str) -> str:
    unescaped = ftfy.fixes.unescape_html(text)
    return text if unescaped == text else _unescape_entities(unescaped)


def _decode_unicode_escapes(text: str) -> str | None:
    decoded = re.sub(r"\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), text)
    return decoded if decoded.isprintable() else None


@dataclass(frozen=True)
class TextDefect:
    name: str
    pattern: str
    template: Template
    repair: Callable[[str], str | None] | None = None
    may_be_intentional: bool = False


# The first defect that matches is reported.
TEXT_DEFECTS = (
    TextDefect("encoding", _MOJIBAKE_PATTERN, messages.MOJIBAKE, _repair_mojibake),
    TextDefect("lost", "\ufffd", messages.LOST_CHARACTER),
    TextDefect("control", _CONTROL_PATTERN, messages.CONTROL_CHARACTER),
    TextDefect("code", r"\\u[0-9a-fA-F]{4}", messages.UNICODE_ESCAPE, _decode_unicode_escapes),
    TextDefect(
        "entity",
        "&([a-zA-Z]{2,8}|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});",
        messages.HTML_ENTITY,
        _unescape_entities,
        may_be_intentional=True,
    ),
    TextDefect(
        "markup",
        r"</(p|b|i|a|em|span|div|li|ref|small|strong)>|<br ?/?>|\[\[[^\]]+\]\]|\{\{[a-zA-Z ]+\|",
        messages.MARKUP,
        may_be_intentional=True,
    ),
)


def find_encoding_errors(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the text values that match one of `TEXT_DEFECTS`."""
    patterns = [defect.pattern for defect in TEXT_DEFECTS]
    cases = " ".join(f"WHEN regexp_matches(lex, ?) THEN {index}" for index in range(len(patterns)))
    for row in profile.iter_rows(
        f"""
        WITH sizes AS (SELECT field, greatest(sum(n), 1)::DOUBLE AS size FROM literals GROUP BY 1)
        SELECT *, sum(n) OVER (PARTITION BY field, defect_index) / size AS fraction FROM (
            SELECT *, CASE {cases} END AS defect_index FROM unflagged
            WHERE is_text AND regexp_matches(lex, ?)
        ) JOIN sizes USING (field)
        """,
        [*patterns, "|".join(patterns)],
    ):
        defect, text = TEXT_DEFECTS[row.defect_index], row.lex
        repaired = defect.repair(text) if defect.repair else None
        match = re.search(defect.pattern, text)
        is_intentional = defect.may_be_intentional and row.fraction > 1 - MAJORITY_FRACTION
        if match and repaired != text and not is_intentional:
            yield Candidate(
                row.field,
                row.o,
                f"garbled.{defect.name}",
                # In a long text a defect is a smaller part, and fewer raters call the whole wrong.
                {"benign_long_text": len(text) > 2 * MAX_FORMATTED_LENGTH},
                defect.template(excerpt=_extract_excerpt(match)),
                defect.name,
                _build_rule(profile.fields[row.field], defect, match[0]),
                make_literal(repaired, lang=row.lang) if repaired else None,
            )


def _extract_excerpt(match: re.Match[str]) -> str:
    """Return the text of `match` with the whole words around it."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if len(before) > EXCERPT_CONTEXT_LENGTH:
        before = "…" + before[-EXCERPT_CONTEXT_LENGTH:].split(" ", 1)[-1]
    if len(after) > EXCERPT_CONTEXT_LENGTH:
        after = after[:EXCERPT_CONTEXT_LENGTH].rsplit(" ", 1)[0] + "…"
    return before + match[0] + after


def _build_rule(field: Field, defect: TextDefect, example: str) -> Pattern | None:
    """Return the rule against `defect`. SHACL patterns cannot contain control characters."""
    if defect.pattern == _CONTROL_PATTERN:
        return None
    return Pattern(field.target, field.predicate, defect.pattern, example, negated=True)
