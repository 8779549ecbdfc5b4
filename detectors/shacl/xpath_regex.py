"""Translate XPath regular expressions to the validator's dialect, that of Rust's regex crate.

The syntax is that of XPath and XQuery Functions and Operators 3.1, section 5.6.1. The dialects
read the same text differently: `[a-z-[aeiou]]` is a subtraction in XPath and a union in Rust.
"""

import re
from collections import deque

# Each nested one takes a level of recursion.
MAX_SUBTRACTION_COUNT = 200

_TOKEN = re.compile(r"\\[pP]\{[^}]*\}|\\.|.", re.DOTALL)
_REPETITION = re.compile(r"\{([0-9]+)(?:,([0-9]*))?\}")
_CATEGORY = re.compile(
    r"\\[pP]\{(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|Z[slp]?|S[mcko]?|C[cfon]?)\}"
)
_CONTROL_CHARACTERS = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}
_WHITESPACE = " \t\n\r"
# NameStartChar and NameChar of XML 1.0, section 2.3.
_NAME_START = (
    r":A-Z_a-z\xC0-\xD6\xD8-\xF6\xF8-\u02FF\u0370-\u037D\u037F-\u1FFF\u200C\u200D\u2070-\u218F"
    r"\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD\U00010000-\U000EFFFF"
)
_SHORTHANDS = {
    "d": r"\p{Nd}",
    "s": r"[ \t\n\r]",
    "w": r"[^\p{P}\p{Z}\p{C}]",
    "i": f"[{_NAME_START}]",
    "c": rf"[{_NAME_START}\-.0-9\xB7\u0300-\u036F\u203F\u2040]",
}


def translate_pattern(pattern: str, flags: str = "") -> str:
    """Return the equivalent of `pattern` with `flags`, which needs no flags of its own.

    Raises ValueError if `pattern` is not XPath, or has a back-reference or a Unicode block.
    """
    if unknown_flags := set(flags) - set("smixq"):
        raise ValueError(f"XPath has no flag {min(unknown_flags)!r}")
    inline_flags = "".join(flag for flag in "im" if flag in flags)
    prefix = f"(?{inline_flags})" if inline_flags else ""
    if "q" in flags:
        return prefix + "".join(map(_escape_character, pattern))
    if pattern.count("-[") > MAX_SUBTRACTION_COUNT:
        raise ValueError(f"it has over {MAX_SUBTRACTION_COUNT} character class subtractions")
    tokens = deque(_TOKEN.findall(pattern))
    if "i" in flags and any(re.fullmatch(r"\\[pP]\{L[ult]\}", token) for token in tokens):
        raise ValueError("the flag 'i' is not supported together with a case category")
    return prefix + _translate_branches(_remove_whitespace(tokens, flags), flags)


def _remove_whitespace(tokens: deque[str], flags: str) -> deque[str]:
    """Apply the flag `x`, which removes whitespace outside character classes."""
    retained: deque[str] = deque()
    class_depth = 0
    for token in tokens:
        class_depth = max(0, class_depth + (token == "[") - (token == "]"))
        if "x" not in flags or class_depth or token not in _WHITESPACE:
            retained.append(token)
    return retained


def _translate_branches(tokens: deque[str], flags: str) -> str:
    parts, group_depth, is_repeatable = [], 0, False
    while tokens:
        token = tokens.popleft()
        if token in "?*+{":
            if not is_repeatable:
                raise ValueError(f"{token!r} has nothing to repeat")
            parts.append(_pop_repetition(tokens) if token == "{" else token)
            parts.append("?" * _pop_prefix(tokens, "?"))
        elif token == "(":
            parts.append("(?:" if _pop_prefix(tokens, "?:") else "(")
            if _pop_prefix(tokens, "?"):
                raise ValueError("XPath has no lookaround, inline flags or named groups: '(?'")
        elif token == "[":
            parts.append(_translate_class(tokens))
        elif token == ".":
            parts.append("(?s:.)" if "s" in flags else r"[^\n\r]")
        else:
            parts.append(token if token in ")|^$" else _translate_atom(token))
        is_repeatable = token not in "?*+{(|"
        group_depth += (token == "(") - (token == ")")
        if group_depth < 0:
            break
    if group_depth:
        raise ValueError("its parentheses are unbalanced")
    return "".join(parts)


def _pop_prefix(tokens: deque[str], prefix: str) -> bool:
    """Remove `prefix` from `tokens` if they start with it, and return whether they did."""
    if len(tokens) < len(prefix) or any(tokens[i] != c for i, c in enumerate(prefix)):
        return False
    for _ in prefix:
        tokens.popleft()
    return True


def _pop_repetition(tokens: deque[str]) -> str:
    text = "{"
    while tokens and not text.endswith("}"):
        text += tokens.popleft()
    match = _REPETITION.fullmatch(text)
    if not match or (match[2] and int(match[2]) < int(match[1])):
        raise ValueError(f"{text!r} is not a repetition such as {{2}} or {{2,5}}")
    return text


def _translate_class(tokens: deque[str]) -> str:
    """Translate the character class whose opening bracket was just removed from `tokens`."""
    opening = "[^" if _pop_prefix(tokens, "^") else "["
    members = ""
    while len(tokens) > 1 or (tokens and members):
        if members and _pop_prefix(tokens, "]"):
            return f"{opening}{members}]"
        if members and _pop_prefix(tokens, "-["):
            subtracted = _translate_class(tokens)
            if not _pop_prefix(tokens, "]"):
                break
            return f"[{opening}{members}]--{subtracted}]"
        token = tokens.popleft()
        if token in "[]":
            raise ValueError(f"{token!r} must be escaped in a character class")
        members += _translate_atom(token)
        start = _get_character(token)
        is_range = start and len(tokens) > 1 and tokens[0] == "-" and tokens[1] not in "[]"
        if start and is_range and (end := _get_character(tokens[1])):
            if end < start:
                raise ValueError(f"the range {start}-{end} is in descending order")
            members += tokens.popleft() + _translate_atom(tokens.popleft())
    raise ValueError("a character class is not closed")


def _get_character(token: str) -> str | None:
    """Return the one character that `token` matches, or None.

    XPath does not allow `\\/` and other needless escapes of punctuation. They have one possible
    meaning, and are common in published shapes.
    """
    if token == "\\":
        return None
    if len(token) == 1 or (len(token) == 2 and not token[1].isalnum()):
        return token[-1]
    return _CONTROL_CHARACTERS.get(token)


def _translate_atom(token: str) -> str:
    if character := _get_character(token):
        return _escape_character(character)
    if _CATEGORY.fullmatch(token):
        return token
    if members := _SHORTHANDS.get(token[1:].lower()):
        return f"[^{members}]" if token[1].isupper() else members
    if token[1:].isdigit() or token[2:].startswith("{Is"):
        raise ValueError(f"back-references and Unicode blocks are not supported: {token}")
    raise ValueError(f"XPath has no escape {token}")


def _escape_character(character: str) -> str:
    return character if character.isalnum() else f"\\x{{{ord(character):X}}}"
