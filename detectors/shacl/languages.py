"""Choose among texts in several languages, such as the values of `sh:message`."""

import os
import re
from collections.abc import Iterable
from functools import cache

from detectors.graph.terms import get_lexical_form, is_literal, split_literal
from detectors.rules.shape_nodes import sh
from detectors.shacl.shapes_graph import ShapesGraph

_PLACEHOLDER = re.compile(r"\{[?$]\w+\}")


def get_user_languages() -> list[str]:
    """Return language tags in order of preference, from the variables that gettext reads."""
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locales = next(filter(None, map(os.environ.get, variables)), "").split(":")
    tags = (re.split("[.@]", locale)[0].replace("_", "-").lower() for locale in locales)
    return [tag for tag in tags if tag]


def sort_by_language(terms: Iterable[str]) -> list[str]:
    """Return `terms` with the user's languages first, then English, then untagged ones."""
    languages = [*get_user_languages(), "en", ""]

    def get_rank(term: str) -> tuple[int, bool]:
        tag = (split_literal(term).lang or "").lower() if is_literal(term) else ""
        ranks = (
            (index, tag != language)
            for index, language in enumerate(languages)
            if tag.partition("-")[0] == language.partition("-")[0]
        )
        return min(ranks, default=(len(languages), False))

    return sorted(terms, key=get_rank)


class MessageSelector:
    """Selects among a result's messages, which the validator returns without language tags."""

    def __init__(self, shapes: ShapesGraph) -> None:
        terms = sort_by_language(shapes.get_all_objects(sh("message")))
        self._texts = list(map(get_lexical_form, terms))
        self.select = cache(self._select)
        self._templates = [
            (rank, _compile_template(text))
            for rank, text in enumerate(self._texts)
            if _PLACEHOLDER.search(text) and _PLACEHOLDER.sub("", text).strip()
        ]

    def _select(self, *messages: str) -> str | None:
        return (
            min(messages, key=self._get_rank) if len(messages) > 1 else next(iter(messages), None)
        )

    def _get_rank(self, message: str) -> int:
        if message in self._texts:
            return self._texts.index(message)
        # Several templates may match, and the one with the most constant text is the source.
        matches = [(len(p.pattern), -rank) for rank, p in self._templates if p.fullmatch(message)]
        return -max(matches)[1] if matches else len(self._texts)


def _compile_template(text: str) -> re.Pattern[str]:
    """Return a pattern for the messages that `text` produces. Atomic groups keep it linear."""
    first, *middle, last = map(re.escape, _PLACEHOLDER.split(text))
    return re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}", re.DOTALL)
