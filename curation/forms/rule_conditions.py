"""The rows of the rule form that state an implication's conditions, and numeric bounds."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from django import forms

from curation.forms.term_fields import EditorContext, TermField, TermInput, TermWidget
from detectors import rules as library
from detectors.errors import InputError
from detectors.graph.literal_parsing import parse_numbers
from detectors.graph.terms import TYPE
from detectors.rules.intervals import MOMENT, NUMBER

OPERATOR_CHOICES = {"value": "is", "class": "is a", NUMBER: "is between", MOMENT: "is in the years"}
# style.css displays one of the last three, by the selected operator.
CONDITION_PARTS = ("property", "test", "value", "class", "bounds")


def get_field_names(row_index: int) -> list[str]:
    return [f"if{row_index}-{part}" for part in CONDITION_PARTS]


def build_condition_fields(
    context: EditorContext, row_index: int, build_property_field: Callable[..., forms.Field]
) -> dict[str, forms.Field]:
    names = get_field_names(row_index)
    value_widget = TermWidget(context, {"lookup": "1"}, {"predicate": names[0]})
    class_widget = TermWidget(context, {"lookup": "1", "predicate": TYPE})
    fields = (
        build_property_field("And" if row_index else "If", required=False),
        forms.ChoiceField(label="Test", choices=OPERATOR_CHOICES, required=False),
        TermField(label="Value", required=False, widget=value_widget),
        TermField(label="Kind of thing", required=False, widget=class_widget),
        forms.CharField(
            label="Bounds", required=False, help_text="As in “1963 to 1967”. One may be left out."
        ),
    )
    return dict(zip(names, fields, strict=True))


def iter_initial_values(row_index: int, condition: library.Condition) -> Iterator[tuple[str, Any]]:
    property_name, operator_name, value_name, class_name, bounds_name = get_field_names(row_index)
    yield property_name, condition.predicate
    if isinstance(condition, library.InInterval):
        yield operator_name, condition.scale
        yield bounds_name, f"{format_bound(condition.minimum)} to {format_bound(condition.maximum)}"
    elif isinstance(condition, library.HasClass):
        yield operator_name, "class"
        yield class_name, TermInput(terms=(condition.cls,))
    else:
        yield operator_name, "value"
        yield value_name, TermInput(terms=(condition.value,))


def parse_condition(
    context: EditorContext, row_index: int, cleaned_data: dict[str, Any]
) -> library.Condition | None:
    """Return the condition in row `row_index`, or None if the row has no property."""
    predicate, operator, value, class_, bounds = map(
        cleaned_data.__getitem__, get_field_names(row_index)
    )
    if not predicate:
        return None
    if operator == "class":
        return library.HasClass(predicate, class_.resolve_term(context.build_lookup(TYPE)))
    if operator not in (NUMBER, MOMENT):
        return library.HasValue(predicate, value.resolve_term(context.build_lookup(predicate)))
    ends = re.split(r"to|\band\b", bounds)
    if len(ends) != 2 or not "".join(ends).strip():
        raise InputError(f"Write “{bounds}” as two bounds, such as 1963 to 1967.")
    minimum, maximum = map(parse_bound, ends)
    if minimum is not None and maximum is not None and minimum > maximum:
        raise InputError(f"In “{bounds}”, the first bound must not exceed the second.")
    return library.InInterval(predicate, minimum, maximum, operator)


def parse_bound(text: str) -> float | None:
    """Return the number in `text`, or None if it is blank. Refuse an ambiguous separator."""
    if not (text := text.strip()):
        return None
    numbers = parse_numbers(text)
    # A bound is displayed back with a decimal point, so that notation is never ambiguous.
    if text in numbers or len(numbers) == 1:
        return float(numbers[0])
    if numbers:
        raise InputError(f"“{text}” can be read in two ways. Write {' or '.join(numbers)}.")
    raise InputError(f"“{text:.80}” is not a number.")


def format_bound(bound: float | None) -> str:
    return "" if bound is None else repr(bound).removesuffix(".0")
