"""Frozen dataclasses that convert to JSON and compare by meaning."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

from detectors.graph.property_paths import decode_path, is_path
from detectors.graph.terms import is_blank, is_iri

type TermIdMap = Mapping[str, int]

# The keys of the fields that hold RDF terms, or tuples of them.
TERM_FIELDS = frozenset(
    {
        "by",
        "classes",
        "cls",
        "datatypes",
        "hierarchy_properties",
        "other",
        "predicate",
        "resource",
        "term",
        "type_properties",
        "value",
        "values",
    }
)


@dataclasses.dataclass(frozen=True)
class Record:
    """The base of rules, targets, conditions and exemptions.

    A subclass states its serialized names as class keywords. Rule IDs, stored rules and exported
    shapes contain them, so they must never change. `type_name` is the type in JSON and in forms,
    and `rdf_class` the local name of the `ts:` class. `keys` are the JSON keys and `ts:` properties
    of the fields that the subclass adds, in their order.
    """

    type_name: ClassVar[str]
    rdf_class: ClassVar[str]
    field_keys: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(
        cls, type_name: str = "", rdf_class: str = "", keys: tuple[str, ...] = ()
    ) -> None:
        cls.type_name, cls.rdf_class = type_name, rdf_class
        cls.field_keys = sum((getattr(base, "field_keys", ()) for base in cls.__bases__), ()) + keys

    @classmethod
    def from_fields(cls, values_by_key: Mapping[str, Any]) -> Self:
        """Invert `get_fields`. Raises KeyError for an unknown key."""
        attributes = cls._get_attribute_names()
        return cls(**{attributes[key]: value for key, value in values_by_key.items()})

    @classmethod
    @functools.cache
    def _get_attribute_names(cls) -> dict[str, str]:
        names = (field.name for field in dataclasses.fields(cls))
        return dict(zip(cls.field_keys, names, strict=True))

    def get_fields(self) -> dict[str, Any]:
        """Return the values by their serialized keys."""
        return {key: getattr(self, name) for key, name in self._get_attribute_names().items()}

    def to_dict(self) -> dict[str, Any]:
        values = {name: _to_json_value(value) for name, value in self.get_fields().items()}
        return {"type": self.type_name, **values}

    def iter_terms(self) -> Iterator[str]:
        """Yield every RDF term in the record and in its nested records."""
        for name, value in self.get_fields().items():
            for item in value if isinstance(value, tuple) else (value,):
                if isinstance(item, Record):
                    yield from item.iter_terms()
                elif name in TERM_FIELDS:
                    yield item

    def _set_fields(self, **fields: object) -> None:
        """Normalize `fields` after construction, so that equal statements get one ID."""
        for name, value in fields.items():
            object.__setattr__(self, name, value)


def _to_json_value(value: object) -> object:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_to_json_value(item) for item in value]
    return value


def normalize_terms(terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({str(term) for term in terms}))


def to_optional_int(bound: float | None) -> int | None:
    return None if bound is None else int(bound)


def is_valid_path(term: str) -> bool:
    """Return whether the path `term` has valid steps, of which the last has no qualifier."""
    try:
        steps = decode_path(term)
    except TypeError:
        return False
    return not steps[-1].qualifier and all(
        bool(qualifier) == bool(value)
        and all(is_iri(iri) and not is_path(iri) for iri in (predicate, qualifier or predicate))
        and all(
            is_valid_term(part) and not is_blank(part)
            for part in (predicate, qualifier, value)
            if part
        )
        for predicate, qualifier, value in steps
    )


def is_valid_term(term: str) -> bool:
    """Return whether `term` is one term in canonical N-Triples. Imports also take invalid IRIs."""
    from pyoxigraph import RdfFormat, parse

    try:
        quads = parse(f"<a:s> <a:p> {term} .".encode(), RdfFormat.N_TRIPLES)
        return [str(quad.object) for quad in quads] == [term]
    except SyntaxError, UnicodeError:
        return False
