"""The base classes of rule kinds. Each kind has a sentence, a SQL query and a SHACL shape."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.messages import (
    format_property_name,
)
from detectors.rules.path_shapes import (
    build_all_values_shape,
)
from detectors.rules.records import Record, TermIdMap, normalize_terms
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_disjunction, build_node, sh
from detectors.rules.targets import SubjectsOf, Target

TOO_MANY = "too-many"
TOO_FEW = "too-few"
TS_NAMESPACE = "urn:triplesift:"
RULE_NAMESPACE = f"{TS_NAMESPACE}rule:"


@dataclass(frozen=True)
class Exemption(Record, type_name="excuse", rdf_class="Excuse", keys=("resource", "values")):
    """The `values` of `resource` that are correct although a rule flags them.

    If the violation is about the property as a whole, `values` are all that the resource had (none
    for "has no country"), and the exemption holds only while it has exactly those.
    """

    resource: str
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._set_fields(values=normalize_terms(self.values))


@dataclass(frozen=True)
class Rule(Record, keys=("target", "predicate")):
    """A statement about one property of the target's resources."""

    title: ClassVar[str]
    statement_names_target: ClassVar[bool] = False

    target: Target
    predicate: str

    @cached_property
    def id(self) -> str:
        """The hash of the statement, which is equal in every run and project."""
        statement = {key: value for key, value in self.to_dict().items() if key != "example"}
        return hashlib.sha256(json.dumps(statement, sort_keys=True).encode()).hexdigest()[:16]

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    def describe(self, get_name: NameLookup) -> Message:
        """Return the sentence that states this rule, with terms named by `get_name`."""
        statement = self.build_statement(format_property_name(get_name(self.predicate)), get_name)
        # "For everything with an age, age is…" says no more than "Age is…".
        if self.statement_names_target or self.target == SubjectsOf(self.predicate):
            return templates.SENTENCE(statement=statement)
        return templates.SCOPED_SENTENCE(target=self.target.describe(get_name), statement=statement)

    def format_sentence(self, get_name: NameLookup) -> str:
        return str(self.describe(get_name))

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        """Return the main clause of the sentence."""
        raise NotImplementedError

    def get_validation_error(self) -> str | None:
        """Return why a user may not save this rule, or None."""
        return None

    def build_query(self) -> str:
        """Return SQL for the violations: rule, s, o, kind, claim. Equal queries run as a batch.

        It can read `rules` (rule, p and the query arguments), `focus` (rule, p, s), `asserted` (the
        triples with the rules' predicates) and `facts` (rule, s, o: those of the focus nodes).
        """
        raise NotImplementedError

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        """Return a node shape's constraints, which flag what the query does, less `exemptions`."""
        raise NotImplementedError


@dataclass(frozen=True)
class ValueRule(Rule):
    """A rule that each value satisfies or violates independently of the others."""

    def build_sql_condition(self) -> str:
        """Return SQL that holds for a valid value, over its row of `terms` and the arguments."""
        raise NotImplementedError

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        raise NotImplementedError

    def build_query(self) -> str:
        return f"""
            SELECT rule, s, o, 'wrong', '' FROM facts JOIN rules USING (rule) JOIN terms ON o = id
            WHERE NOT coalesce({self.build_sql_condition()}, false)
        """

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        value_shape = self.build_value_shape(builder)
        if not exemptions:
            # On a property shape, these two would be about the wrong node.
            if value_shape.get_objects(sh("sparql")) or value_shape.get_objects(sh("property")):
                value_shape = build_node(node=value_shape)
            return build_node(property=build_all_values_shape(self.predicate, value_shape))
        value_shape = Node(value_shape.pairs, f"<{RULE_NAMESPACE}{self.id}-value>")
        branches = [build_all_values_shape(self.predicate, build_node(node=value_shape))]
        for values, resources in _group_resources_by_values(exemptions).items():
            allowed = build_disjunction(value_shape, builder.build_enumeration(values))
            property_shape = build_all_values_shape(self.predicate, allowed)
            branches.append(
                builder.build_enumeration(resources) + build_node(property=property_shape)
            )
        return build_disjunction(*branches)


def _group_resources_by_values(exemptions: Sequence[Exemption]) -> dict[tuple[str, ...], list[str]]:
    """Group the resources with equal exempted values, which share one branch of the shape."""
    values_by_resource: dict[str, set[str]] = defaultdict(set)
    for exemption in exemptions:
        values_by_resource[exemption.resource].update(exemption.values)
    resources = defaultdict(list)
    for resource, values in values_by_resource.items():
        resources[tuple(sorted(values))].append(resource)
    return resources


def build_exemption_filters(builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> list[str]:
    """Return SPARQL filters that drop the exempted pairs of `$this` and `?value`."""
    return [
        f"FILTER (!({builder.build_same_term_sparql('$this', exemption.resource)}"
        f" && {builder.build_same_term_sparql('?value', value)}))"
        for exemption in exemptions
        for value in exemption.values
    ]


def get_bounds_error(minimum: float | None, maximum: float | None) -> str | None:
    if minimum is None and maximum is None:
        return "Give a minimum, a maximum or both."
    if minimum is not None and maximum is not None and minimum > maximum:
        return f"The minimum ({minimum:.12g}) must not exceed the maximum ({maximum:.12g})."
    return None


def build_sql_constant(text: str) -> str:
    """Return `text` as a SQL constant. A regex is much faster as a constant than as a column."""
    return f"decode(unhex('{text.encode().hex()}'))"
