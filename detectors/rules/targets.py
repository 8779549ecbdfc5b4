"""The resources that a rule applies to (SHACL, section 2.1.3).

A target has a noun phrase, and a SPARQL pattern that restricts a variable to its members.
"""

from dataclasses import dataclass
from typing import Protocol

from detectors.catalog import rules as templates
from detectors.graph.labels import to_sentence_case
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import SUBCLASS_OF, TYPE
from detectors.messages import Message
from detectors.rules.path_shapes import (
    format_path_pattern,
)
from detectors.rules.records import Record, normalize_terms


@dataclass(frozen=True)
class InstancesOf(Record, type_name="instances-of", rdf_class="InstancesOf", keys=("cls",)):
    """The instances of a class and of its subclasses."""

    cls: str

    def describe(self, get_name: NameLookup) -> Message:
        return templates.INSTANCES_OF(class_name=to_sentence_case(get_name(self.cls)))

    def build_sparql_pattern(self, variable: str) -> str:
        return f"{variable} {TYPE}/{SUBCLASS_OF}* {self.cls} ."


@dataclass(frozen=True)
class AliasedInstancesOf(
    InstancesOf,
    type_name="aliased-instances-of",
    rdf_class="AliasedInstancesOf",
    keys=("type_properties", "hierarchy_properties"),
):
    """The instances of a class by other properties, such as Wikidata's P31 and P279."""

    type_properties: tuple[str, ...]
    hierarchy_properties: tuple[str, ...]

    def __post_init__(self) -> None:
        self._set_fields(
            type_properties=normalize_terms(self.type_properties),
            hierarchy_properties=normalize_terms(self.hierarchy_properties),
        )

    def build_sparql_pattern(self, variable: str) -> str:
        types, parents = map("|".join, (self.type_properties, self.hierarchy_properties))
        return f"{variable} ({types})/({parents})* {self.cls} ."


@dataclass(frozen=True)
class SubjectsOf(Record, type_name="subjects-of", rdf_class="SubjectsOf", keys=("predicate",)):
    """The subjects of `predicate`. This targets resources that have no type."""

    predicate: str

    def describe(self, get_name: NameLookup) -> Message:
        return templates.SUBJECTS_OF(property=to_sentence_case(get_name(self.predicate)))

    def build_sparql_pattern(self, variable: str) -> str:
        return f"{variable} {format_path_pattern(self.predicate, '[]')} ."


@dataclass(frozen=True)
class Resource(Record, type_name="resource", rdf_class="Resource", keys=("term",)):
    """One resource, whether or not the graph mentions it."""

    term: str

    def describe(self, get_name: NameLookup) -> Message:
        return templates.RESOURCE(name=get_name(self.term))

    def build_sparql_pattern(self, variable: str) -> str:
        return f"FILTER (sameTerm({variable}, $this))"


type Target = InstancesOf | AliasedInstancesOf | SubjectsOf | Resource


class PeerGroup(Protocol):
    @property
    def term(self) -> str: ...
    @property
    def typed(self) -> bool: ...


def get_group_target(group: PeerGroup) -> Target:
    return InstancesOf(group.term) if group.typed else SubjectsOf(group.term)
