"""Sentences as data: a template id and typed parameters, rendered when they are shown."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from gettext import NullTranslations
from string import Formatter
from typing import Any, Protocol

from detectors.graph import labels

type Parameter = str | int | float | Message | Sequence[Parameter]

MAX_QUOTED_LENGTH = 60


class Translations(Protocol):
    """The gettext interface, as `gettext.translation` and `django.utils.translation` have it."""

    def gettext(self, message: str, /) -> str: ...
    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...


ENGLISH: Translations = NullTranslations()
TEMPLATES: dict[str, Template] = {}


@dataclass(frozen=True)
class Template:
    """A translatable sentence with `{name}` or `{name:type}` placeholders. See `FORMATTERS`.

    `id` is stored with findings: give a template a new one when its parameters change. With a
    `plural`, the parameter `count` selects between it and `text`.
    """

    id: str
    text: str
    plural: str | None = None

    def __post_init__(self) -> None:
        if TEMPLATES.setdefault(self.id, self) != self:
            raise ValueError(f"The template id {self.id!r} is registered with another text.")

    def __call__(self, **parameters: Parameter) -> Message:
        return Message(self.id, parameters)


@dataclass(frozen=True, slots=True)
class Message:
    """A template's id and its parameters. `str(message)` is the English sentence."""

    template_id: str
    parameters: Mapping[str, Any]

    def __str__(self) -> str:
        return self.render()

    def render(self, translations: Translations = ENGLISH) -> str:
        """Return the sentence in the language of `translations`."""
        template = TEMPLATES[self.template_id]
        if template.plural is None:
            text = translations.gettext(template.text)
        else:
            count = int(self.parameters["count"])
            text = translations.ngettext(template.text, template.plural, count)
        return "".join(
            literal + _format_parameter(self.parameters[name], type_name, translations)
            if name
            else literal
            for literal, name, type_name in _parse_template(text)
        )

    def to_json(self) -> str:
        """Return the stored form, `{"template": id, "parameters": {...}}`."""
        return _encode_json(self)

    @staticmethod
    def from_json(text: str) -> Message:
        """Parse the output of `to_json`."""
        message: Message = _decode_json(text)
        return message


def _to_json_value(value: Any) -> Any:
    if isinstance(value, Message):
        return {"template": value.template_id, "parameters": value.parameters}
    return value.tolist()  # A NumPy scalar or array.


def _from_json_object(fields: dict[str, Any]) -> Any:
    is_message = fields.keys() == {"template", "parameters"}
    return Message(fields["template"], fields["parameters"]) if is_message else fields


_encode_json = json.JSONEncoder(
    ensure_ascii=False, default=_to_json_value, separators=(",", ":")
).encode
_decode_json = json.JSONDecoder(object_hook=_from_json_object).decode


@cache
def _parse_template(text: str) -> list[tuple[str, str | None, str]]:
    return [(literal, name, spec or "") for literal, name, spec, _ in Formatter().parse(text)]


def _format_parameter(value: Any, type_name: str, translations: Translations) -> str:
    """Format `value` as `type_name`. A list's type is a conjunction, then its items' type."""
    conjunction, _, item_type = type_name.partition(" ")
    if conjunction in _CONJUNCTIONS:
        items = [_format_parameter(item, item_type, translations) for item in value]
        if len(items) < 2:
            return "".join(items)
        separator, template = _CONJUNCTIONS[conjunction]
        return template(first=separator.join(items[:-1]), last=items[-1]).render(translations)
    if isinstance(value, Message):
        value = value.render(translations)
    return FORMATTERS[type_name](value)


def quote_text(text: str) -> str:
    """Return a user's `text` in quotation marks, on one line and short enough for a sentence."""
    line = text.replace("\n", " ⏎ ").replace("\r", "").replace("\t", " ")
    is_long = len(line) > MAX_QUOTED_LENGTH
    return f"“{line[: MAX_QUOTED_LENGTH - 1]}…”" if is_long else f"“{line}”"


def add_article(noun: str) -> str:
    """Return `noun` after the English indefinite article."""
    return f"an {noun}" if re.match("(?i)(?!uni)[aeiou]", noun) else f"a {noun}"


_CONJUNCTIONS = {
    "and": (", ", Template("list.and", "{first} and {last}")),
    "or": (", ", Template("list.or", "{first} or {last}")),
    "sentences": (" ", Template("list.sentences", "{first} {last}")),
}
# `noun`, `plural` and `article` inflect in English; a translation leaves them out.
FORMATTERS: dict[str, Callable[[Any], str]] = {
    "": str,
    "count": "{:,.0f}".format,
    "number": labels.format_number,
    "percent": "{:.0%}".format,
    "year": labels.format_year,
    "quoted": quote_text,
    "noun": labels.as_noun,
    "plural": labels.to_plural,
    "article": add_article,
    "capitalized": lambda text: text[:1].upper() + text[1:],
}
