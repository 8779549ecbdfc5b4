"""The conditions that the premise of an implication can place on a resource.

Each has a relative clause, query arguments and a property shape.
"""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.labels import to_sentence_case
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import BROADER, DCT, SUBCLASS_OF, TYPE, is_iri, is_literal
from detectors.messages import Message
from detectors.rules.intervals import NUMBER, Bounded
from detectors.rules.messages import (
    format_property_name,
    is_quoted,
)
from detectors.rules.path_shapes import (
    build_some_value_shape,
)
from detectors.rules.records import Record, TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node

_VARIANTS = {TYPE: "class", f"<{DCT}subject>": "category"}


@dataclass(frozen=True)
class HasValue(Record, type_name="has-value", rdf_class="HasValue", keys=("predicate", "value")):
    """The resource has `value`, or a descendant of it among classes or categories."""

    predicate: str
    value: str

    def describe(self, get_name: NameLookup, target: Message | None = None) -> Message:
        """Return the relative clause, or with a `target` the statement about it."""
        property_name, value = format_property_name(get_name(self.predicate)), get_name(self.value)
        variant = _VARIANTS.get(self.predicate, "verb" if is_quoted(property_name) else "noun")
        return (templates.HAS_VALUE if target else templates.IF_HAS_VALUE)[variant](
            target=target or "",
            property=property_name,
            value=value,
            class_name=to_sentence_case(value),
        )

    @property
    def _hierarchy_predicate(self) -> str:
        """The predicate from a child to its parent. Empty for a literal."""
        if is_literal(self.value):
            return ""
        return SUBCLASS_OF if self.predicate == TYPE else BROADER

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {
            "test": "value",
            "term_id": ids[self.value],
            "parent_predicate": self._hierarchy_predicate,
        }

    def build_shape(self, builder: ShapeBuilder) -> Node:
        if self.predicate == TYPE and is_iri(self.value):
            return build_node(class_=self.value)
        return builder.build_has_value(self.predicate, self.value, self._hierarchy_predicate)


@dataclass(frozen=True)
class HasClass(Record, type_name="has-class", rdf_class="HasClass", keys=("predicate", "cls")):
    """Some value is an instance of `cls`."""

    predicate: str
    cls: str

    def describe(self, get_name: NameLookup) -> Message:
        return templates.IF_HAS_CLASS(
            class_name=to_sentence_case(get_name(self.cls)),
            property=format_property_name(get_name(self.predicate)),
        )

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"test": "class", "term_id": ids[self.cls]}

    def build_shape(self, builder: ShapeBuilder) -> Node:
        return build_some_value_shape(self.predicate, build_node(class_=self.cls))


@dataclass(frozen=True)
class InInterval(
    Bounded,
    type_name="in-interval",
    rdf_class="InInterval",
    keys=("predicate", "minimum", "maximum", "scale"),
):
    """Some value lies within the bounds."""

    predicate: str
    minimum: float | None = None
    maximum: float | None = None
    scale: str = NUMBER

    def describe(self, get_name: NameLookup) -> Message:
        return self.interval.describe(
            templates.IF_IN_RANGE, format_property_name(get_name(self.predicate))
        )

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"test": self.scale, **self.interval.get_query_arguments()}

    def build_shape(self, builder: ShapeBuilder) -> Node:
        value_shape = self.interval.build_value_shape(builder.get_notations(self.predicate))
        return build_some_value_shape(self.predicate, value_shape)


type Condition = HasValue | HasClass | InInterval
