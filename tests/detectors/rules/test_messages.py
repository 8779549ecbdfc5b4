from gettext import NullTranslations

import pytest

from detectors.graph.labels import derive_name
from detectors.messages import Message
from detectors.rules import BannedValue, Count, InstancesOf, Range, RequiredValue

VASES = InstancesOf("<http://example.org/Vase>")


@pytest.mark.parametrize(
    ("local", "counted", "valued"),
    [
        ("topSpeed", "one top speed", "top speed “x”"),
        ("hasCurrentOwner", "one current owner", "current owner “x”"),
        ("accessRights", "one value for access rights", "access rights “x”"),
        ("wasProducedBy", "one value for “was produced by”", "“x” for “was produced by”"),
        ("issued", "one value for “issued”", "“x” for “issued”"),
    ],
)
def test_a_sentence_reads_well_whatever_the_property_is_called(local, counted, valued):
    predicate = f"<http://example.org/{local}>"
    count, required = Count(VASES, predicate, minimum=1), RequiredValue(VASES, predicate, '"x"')
    assert count.format_sentence(derive_name) == f"Every vase has at least {counted}."
    assert required.format_sentence(derive_name) == f"Every vase has {valued}."


def test_an_empty_value_is_called_blank():
    rule = BannedValue(VASES, "<http://example.org/title>", '""@en')
    assert rule.format_sentence(derive_name) == "For every vase, title is never blank."


def test_a_stored_sentence_can_be_translated_with_another_word_order():
    class German(NullTranslations):
        def gettext(self, message):
            return {
                "For {target}, {statement}.": "Für {target} gilt: {statement}.",
                "every {class_name}": "jedes Objekt der Klasse {class_name}",
                "{property} is at most {maximum}": "höchstens {maximum} ist für {property} erlaubt",
            }[message]

    stored = Range(VASES, "<http://example.org/height>", None, 5).describe(derive_name).to_json()
    expected = "Für jedes Objekt der Klasse vase gilt: höchstens 5 ist für height erlaubt."
    assert Message.from_json(stored).render(German()) == expected
