from dataclasses import dataclass

from detectors.rules import KINDS, HasClass, HasValue, Implication, InInterval, InstancesOf
from detectors.rules.deserialization import RECORD_TYPES
from detectors.rules.records import Record


def test_python_names_are_not_serialized():
    @dataclass(frozen=True)
    class Renamed(Record, type_name="instances-of", rdf_class="InstancesOf", keys=("cls",)):
        class_term: str

    assert Renamed("<a:b>").to_dict() == InstancesOf("<a:b>").to_dict()
    assert Renamed.from_fields({"cls": "<a:b>"}) == Renamed("<a:b>")


def test_every_record_has_its_own_serialized_names():
    assert set(KINDS) < set(RECORD_TYPES.values())
    assert "" not in RECORD_TYPES
    assert len({record.rdf_class for record in RECORD_TYPES.values()} - {""}) == len(RECORD_TYPES)


def test_a_premise_has_the_order_that_stored_rule_ids_assume():
    premise = (
        HasClass("<a:q>", "<a:C>"),
        HasValue("<a:p>", '"x"'),
        HasValue("<a:p>", '"x"@en'),
        InInterval("<a:p>", 10),
        InInterval("<a:p>", 9),
        InInterval("<a:p>", None, 1),
    )
    assert Implication(InstancesOf("<a:C>"), "<a:p>", "<a:v>", premise[::-1]).premise == premise
    assert list(premise) == sorted(premise, key=repr)
