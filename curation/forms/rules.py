"""One form for every rule kind. Its fields follow those of the kind's dataclass."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from curation.forms import rule_conditions
from curation.forms.rule_choices import Choices, build_choices, read_vocabulary
from curation.forms.term_fields import EditorContext, TermField, TermInput, TermWidget
from detectors import rules as library
from detectors.errors import InputError
from detectors.graph.term_lookup import build_namer
from detectors.rules.aliases import apply_aliases
from detectors.rules.deserialization import MAX_COUNT, validate_rule
from detectors.rules.intervals import MOMENT, NUMBER
from detectors.rules.kinds.node_kind import LINK, LITERAL
from detectors.rules.messages import describe_datatype

RULE_KINDS = {kind.type_name: kind for kind in library.KINDS}
TARGET_KINDS = {
    target.type_name: target
    for target in (library.InstancesOf, library.SubjectsOf, library.Resource)
}
# The target that stands for the subjects of whichever property is chosen.
SUBJECTS_OF_PREDICATE = "any"
# Definitions with more conditions than this are rare, and hard to read.
MIN_CONDITION_ROWS = 3
# Check boxes are easier than a list, as long as they fit on a few lines.
MAX_CHECKBOX_COUNT = 16
VALUE_HELP = "A name, a value, or a term in N-Triples syntax."
VALUES_HELP = "Add each with Enter, or paste a list with one value on each line."


class RuleForm(forms.Form):
    """After `is_valid()`, `rule` holds the entered rule. `original` is the rule being edited.

    `aliases` are the graph's own type and hierarchy properties, which a class target follows.
    """

    rule: library.Rule

    def __init__(
        self,
        context: EditorContext,
        data: QueryDict | None,
        original: library.Rule | None,
        aliases: Mapping[str, str],
    ) -> None:
        super().__init__(data, label_suffix="", use_required_attribute=False)
        self._context, self._original, graph = context, original, context.graph
        self._aliases = aliases
        self._vocabulary = (context.view_graph or graph).get_or_compute(read_vocabulary)
        rule_terms = list(original.iter_terms()) if original else []
        get_name = build_namer(graph, rule_terms)
        self._names = {term: get_name(term) for term in rule_terms} | self._vocabulary.names
        default_kind = type(original) if original else library.Count
        self.kind = RULE_KINDS.get(data.get("type", "") if data else "", default_kind)
        self._parameters = [field.name for field in dataclasses.fields(self.kind)][2:]
        row_count = max(MIN_CONDITION_ROWS, len(getattr(original, "premise", ())))
        self._row_indices = range(row_count if "premise" in self._parameters else 0)
        self.fields.update(self._build_common_fields())
        for parameter in self._parameters:
            if parameter != "premise":
                self.fields[parameter] = self._build_field(parameter)
        for row_index in self._row_indices:
            self.fields |= rule_conditions.build_condition_fields(
                context, row_index, self._build_property_field
            )
        self.initial = dict(self._iter_initial_values(original)) if original else {}

    @property
    def parameter_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._parameters if name != "premise"]

    @property
    def condition_rows(self) -> list[list[forms.BoundField]]:
        return [
            [self[name] for name in rule_conditions.get_field_names(index)]
            for index in self._row_indices
        ]

    def _build_term_choices(self, graph_terms: list[str], *fields: str) -> Choices:
        """Return `graph_terms` and the edited rule's `fields`, whose terms the graph may lack."""
        records = [self._original, *getattr(self._original, "premise", ())]
        rule_values = [getattr(record, field, ()) for record in records for field in fields]
        terms = [
            term for item in rule_values for term in (item if isinstance(item, tuple) else [item])
        ]
        return build_choices([*graph_terms, *terms], self._names)

    def _build_property_field(self, label: str, **options: Any) -> forms.ChoiceField:
        choices = self._build_term_choices(self._vocabulary.properties, "predicate", "other", "by")
        return forms.ChoiceField(label=label, choices=[("", "Choose…"), *choices], **options)

    def _build_common_fields(self) -> dict[str, forms.Field]:
        classes = build_choices(self._vocabulary.classes, self._names)
        properties = build_choices(self._vocabulary.properties, self._names)
        targets: list[tuple[str, Any]] = [
            (SUBJECTS_OF_PREDICATE, "Everything that has the property"),
            ("Every…", [(f"instances-of {term}", name) for term, name in classes]),
            ("Everything with…", [(f"subjects-of {term}", name) for term, name in properties]),
        ]
        if self._original:
            target = self._original.target
            targets.insert(
                0, (_encode_target(target), str(target.describe(self._names.__getitem__)))
            )
        titles = [(name, kind.title) for name, kind in RULE_KINDS.items()]
        return {
            "type": forms.ChoiceField(label="Kind of rule", choices=titles),
            "target": forms.ChoiceField(label="Applies to", choices=targets),
            "predicate": self._build_property_field("Property"),
        }

    def _build_field(self, name: str) -> forms.Field:
        match name:
            case "minimum" | "maximum" if self.kind is library.Range:
                return forms.CharField(required=False)
            case "minimum" | "maximum":
                return forms.IntegerField(required=False, min_value=0, max_value=MAX_COUNT)
            case "scale":
                scales = [(NUMBER, "numbers"), (MOMENT, "dates, by their year")]
                return forms.ChoiceField(label="The values are", choices=scales)
            case "kind":
                kinds = [(LINK, "a link"), (LITERAL, "a plain value")]
                return forms.ChoiceField(label="Each value is", choices=kinds)
            case "datatypes":
                choices = self._build_term_choices(self._vocabulary.datatypes, name)
                return _build_multiple_choice_field(
                    "Each value is one of",
                    [(term, str(describe_datatype(term))) for term, _ in choices],
                )
            case "classes":
                return _build_multiple_choice_field(
                    "Each value is one of", self._build_term_choices(self._vocabulary.classes, name)
                )
            case "other":
                return self._build_property_field("Is below")
            case "by":
                return self._build_property_field("Is determined by")
            case "or_equal":
                return forms.BooleanField(label="They may be equal", required=False)
            case "negated":
                return forms.BooleanField(label="Values must not match", required=False)
            case "regex":
                hint = "A regular expression, such as ^[0-9]{5}$ for five digits."
                return forms.CharField(
                    label="Pattern", help_text=hint, strip=False, max_length=2000
                )
            case "example":
                return forms.CharField(required=False, help_text="Shown in place of the pattern.")
        is_multiple = name == "values"
        widget = TermWidget(
            self._context, {"lookup": "1"}, {"predicate": "predicate"}, is_multiple=is_multiple
        )
        return TermField(widget=widget, help_text=VALUES_HELP if is_multiple else VALUE_HELP)

    def _iter_initial_values(self, rule: library.Rule) -> Iterator[tuple[str, object]]:
        yield from rule.get_fields().items()
        yield "type", rule.type_name
        yield "target", _encode_target(rule.target)
        if isinstance(rule, library.Range):
            yield from {
                "minimum": rule_conditions.format_bound(rule.minimum),
                "maximum": rule_conditions.format_bound(rule.maximum),
            }.items()
        if isinstance(rule, library.AllowedValues):
            yield "values", TermInput(terms=rule.values)
        if value := getattr(rule, "value", None):
            yield "value", TermInput(terms=(value,))
        for row_index, condition in enumerate(getattr(rule, "premise", ())):
            yield from rule_conditions.iter_initial_values(row_index, condition)

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        kind, _, term = data["target"].partition(" ")
        target = TARGET_KINDS[kind](term) if term else library.SubjectsOf(data["predicate"])
        try:
            arguments = {name: self._parse_argument(name) for name in self._parameters}
            rule = self.kind(target, data["predicate"], **arguments)
            self.rule = validate_rule(apply_aliases(rule, self._aliases))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def _parse_argument(self, name: str) -> Any:
        data = self.cleaned_data
        match name:
            case "premise":
                conditions = (
                    rule_conditions.parse_condition(self._context, row_index, data)
                    for row_index in self._row_indices
                )
                return tuple(filter(None, conditions))
            case "values":
                return data[name].resolve_terms(self._context.build_lookup(data["predicate"]))
            case "value":
                return data[name].resolve_term(self._context.build_lookup(data["predicate"]))
            case "minimum" | "maximum" if self.kind is library.Range:
                return rule_conditions.parse_bound(data[name])
        return data[name]


def _build_multiple_choice_field(label: str, choices: Choices) -> forms.Field:
    widget = (
        forms.CheckboxSelectMultiple
        if len(choices) <= MAX_CHECKBOX_COUNT
        else forms.SelectMultiple({"size": 8})
    )
    return forms.MultipleChoiceField(label=label, choices=choices, widget=widget)


def _encode_target(target: library.Target) -> str:
    is_class = isinstance(target, library.InstancesOf)
    return f"{(library.InstancesOf if is_class else target).type_name} {next(target.iter_terms())}"
