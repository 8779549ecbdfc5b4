"""Regular expressions that mean the same in XPath (SHACL), RE2 (DuckDB) and Python."""

import re
from functools import lru_cache

# The engines define digits, whitespace and word characters differently, so these are expanded.
_SHORTHANDS = {"d": "0-9", "s": r" \t\n\r", "w": "A-Za-z0-9_"}
_ESCAPABLE = r"\|.?*+(){}[]^$-"
_TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?:|.", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_NON_PORTABLE = re.compile(r"\(\?|[*+?}]\+|\{,|(?<![0-9,])\}|\{(?![0-9])|\]")
_STEP = re.compile(rf"\{{(?:[0-9]+,)?([0-9]+),?\}}|{_TOKEN.pattern}", re.DOTALL)
# With more, a single long value may take minutes.
MAX_STEPS = 10_000
MAX_YEAR = 9999


def escape(text: str) -> str:
    return "".join(f"\\{c}" if c in _ESCAPABLE.rstrip("-") else c for c in text)


def expand_shorthands(regex: str) -> str:
    """Return `regex` without the shorthands and escapes on which the engines differ."""
    return "".join(_expand_token(token) for token in _TOKEN.findall(regex))


def _expand_token(token: str) -> str:
    if token == "(?:":
        return "("
    if token[0] == "\\" and (members := _SHORTHANDS.get(token[1:].lower())):
        return f"[{'^' * token[1].isupper()}{members}]"
    return _ESCAPED.sub(lambda match: _expand_escape(match[1]), token)


def _expand_escape(character: str) -> str:
    if character in _SHORTHANDS:
        return _SHORTHANDS[character]
    return f"\\{character}" if character in _ESCAPABLE or character.isalnum() else character


@lru_cache
def get_portability_error(regex: str) -> str | None:
    """Return why the engines would disagree on `regex`, or None."""
    regex = expand_shorthands(regex)
    for character in _ESCAPED.findall(regex):
        if character not in f"{_ESCAPABLE}nrt":
            return f"validators do not agree on \\{character}"
    tokens = _TOKEN.findall(regex)
    if any("[" in _ESCAPED.sub("", token[1:]) for token in tokens if token[0] == "["):
        return "validators do not agree on brackets within brackets"
    if match := _NON_PORTABLE.search(
        "".join(token if len(token) == 1 else "x" for token in tokens)
    ):
        return f"validators do not agree on {match[0]}"
    try:
        re.compile(regex)
    except (re.error, OverflowError) as error:
        return str(error)
    if count_steps(regex) > MAX_STEPS:
        return "it is too long, once its repeats are written out"
    return _get_re2_error(regex) if "{" in regex else None


def count_steps(regex: str) -> int:
    """Return the length of `regex` with repetitions expanded, which bounds RE2's work."""
    group_lengths, last_length = [0], 0
    for match in _STEP.finditer(regex):
        if match[0] in ("(", "(?:"):
            group_lengths.append(0)
        elif match[1]:
            group_lengths[-1] += last_length * (int(match[1]) - 1)
        else:
            last_length = group_lengths.pop() if match[0] == ")" and len(group_lengths) > 1 else 1
            group_lengths[-1] += last_length
    return sum(group_lengths)


def _get_re2_error(regex: str) -> str | None:
    """Check RE2's limit of 1,000 repetitions in total, which Python does not have."""
    import duckdb

    with duckdb.connect() as database:
        try:
            database.execute("SELECT regexp_matches('', ?)", [regex])
        except duckdb.Error:
            return "it repeats something too often"
    return None


def build_year_range_regex(first: int | None, last: int | None) -> str:
    """Return alternatives that match exactly the ISO 8601 years from `first` to `last`."""
    low = -MAX_YEAR if first is None else first
    high = MAX_YEAR if last is None else last
    long_years = "[1-9][0-9]{4,}"
    negative_years = (
        _build_digit_range_regexes(f"{max(1, -high):04}", f"{-low:04}")
        if low < 0 and low <= high
        else []
    )
    positive_years = (
        _build_digit_range_regexes(f"{max(0, low):04}", f"{high:04}")
        if high >= 0 and low <= high
        else []
    )
    negative_years += [long_years] * (first is None)
    positive_years += [long_years] * (last is None)
    return (
        "|".join([*(f"-{digits}" for digits in negative_years), *positive_years]) or "[^0-9]{4}-0"
    )


def _build_digit_range_regexes(low: str, high: str) -> list[str]:
    """Return alternatives for the numbers from `low` to `high`, which have equal lengths."""
    if low == high:
        return [low]
    if low[0] == high[0]:
        return [low[0] + rest for rest in _build_digit_range_regexes(low[1:], high[1:])]
    width = len(low) - 1
    zeros, nines = "0" * width, "9" * width
    start, end = int(low[0]) + (low[1:] != zeros), int(high[0]) - (high[1:] != nines)
    head = _build_digit_range_regexes(low, low[0] + nines) if low[1:] != zeros else []
    tail = _build_digit_range_regexes(high[0] + zeros, high) if high[1:] != nines else []
    lead = str(start) if start == end else f"[{start}-{end}]"
    rest = "[0-9]" * width if width < 2 else f"[0-9]{{{width}}}"
    return [*head, *([lead + rest] if start <= end else []), *tail]
