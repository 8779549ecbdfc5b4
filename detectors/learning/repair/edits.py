"""Transformations that edit a text in place: substitutions and standard normalizations."""

import html
import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from urllib.parse import unquote

from detectors.learning.repair.transformation import Signature, TextPair, Transformation

# `SequenceMatcher` is quadratic in the length of its inputs.
MAX_DIFF_LENGTH = 400
MAX_SUBSTITUTION_COUNT = 3

_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
# Each with the name of its message template.
_NORMALIZERS: dict[str, tuple[str, Callable[[str], str]]] = {
    "spaces": ("spaces", lambda text: " ".join(text.split())),
    "lower": ("case", str.lower),
    "upper": ("case", str.upper),
    "title": ("case", lambda text: string.capwords(text, " ")),
    "sentence": ("case", str.capitalize),
    "initial": ("case", lambda text: text[:1].upper() + text[1:]),
    "entities": ("markup", html.unescape),
    "tags": ("markup", lambda text: re.sub(r"</?[A-Za-z][^<>]*>", "", text)),
    "percent": ("markup", unquote),
}


@dataclass(frozen=True)
class Normalization(Transformation):
    """Applies the function that `_NORMALIZERS` has under `name`."""

    name: str
    cost = 1

    def apply(self, text: str) -> str:
        return _NORMALIZERS[self.name][1](text)

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        return _NORMALIZERS[self.name][0], {}

    def compute_signature(self, text: str) -> Signature:
        """Return the letter case of `text`, if that is what changes: "McKay" is not "MCKAY"."""
        changes_case = self.description[0] == "case"
        letter_case = f"{text.isupper()} {text.islower()}" if changes_case else ""
        return Signature(letter_case, letter_case)


@dataclass(frozen=True)
class Substitution(Transformation):
    """Replaces every occurrence of each (old, new) in `pairs`, within words too if `in_words`."""

    pairs: tuple[tuple[str, str], ...]
    in_words: bool = False

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        olds = sorted((old for old, _ in self.pairs), key=len, reverse=True)
        alternatives = "|".join(map(re.escape, olds))
        if self.in_words:
            return re.compile(alternatives)
        boundary = r"(?!(?<=[^\W\d_])[^\W\d_]|(?<=\d)\d)"
        return re.compile(f"{boundary}(?:{alternatives}){boundary}")

    def apply(self, text: str) -> str:
        replacements = dict(self.pairs)
        return self._pattern.sub(lambda match: replacements[match[0]], text)

    @property
    def cost(self) -> float:
        return 1 + len(self.pairs) + self.in_words / 2

    @property
    def min_distinct_count(self) -> int:
        """Two different corrections often change the same letter or digit by coincidence."""
        edits_word = self.in_words and any(old.isalnum() for old, _ in self.pairs)
        edits_number = any(re.search(r"\d", old + new) for old, new in self.pairs)
        return 3 if edits_word or edits_number else 2

    @property
    def description(self) -> tuple[str, dict[str, str]]:
        if len(self.pairs) > 1:
            return "substitutions", {}
        [(old, new)] = self.pairs
        return (
            ("substitution", {"before": old, "after": new})
            if new
            else ("deletion", {"before": old})
        )


def generate_edits(pairs: Sequence[TextPair]) -> Iterator[Transformation]:
    """Yield the normalizations, and the substitutions that the differences in `pairs` suggest."""
    yield from map(Normalization, _NORMALIZERS)
    deleted_symbols: set[str] = set()
    for pair in pairs:
        if max(map(len, pair)) > MAX_DIFF_LENGTH:
            continue
        for in_words, tokenize in ((False, _TOKEN.findall), (True, list)):
            differences = _find_differences(tokenize(pair.source), tokenize(pair.target))
            if 0 < len(differences) <= MAX_SUBSTITUTION_COUNT and "" not in differences:
                yield Substitution(tuple(sorted(differences.items())), in_words)
        symbols = {character for character in pair.source if not character.isalnum()}
        absent = symbols - set(pair.target)
        if pair.source.translate(dict.fromkeys(map(ord, absent))) == pair.target:
            deleted_symbols |= absent
    if deleted_symbols:
        yield Substitution(tuple((symbol, "") for symbol in sorted(deleted_symbols)))


def _find_differences(source: list[str], target: list[str]) -> dict[str, str]:
    """Map each run of tokens that `target` lacks to the text in its position in `target`."""
    opcodes = SequenceMatcher(None, source, target, autojunk=False).get_opcodes()
    return {
        "".join(source[start:end]): "".join(target[target_start:target_end])
        for operation, start, end, target_start, target_end in opcodes
        if operation != "equal"
    }
