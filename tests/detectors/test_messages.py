from string import Formatter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import detectors.catalog  # noqa: F401
from detectors.base import build_reasons
from detectors.messages import FORMATTERS, TEMPLATES, Message, Template

VALUES = Template(
    "test.values",
    "{name} has {count:count} value: {values:and quoted}.",
    "{name} has {count:count} values: {values:and quoted}.",
)
BECAUSE = Template("test.because", "Why? {reason}")


def test_parameters_are_formatted_by_their_type():
    assert str(VALUES(name="Ann", count=1, values=["a"])) == "Ann has 1 value: “a”."
    message = VALUES(name="{Ann}", count=np.int64(1200), values=["a", "b", "c"])
    assert str(message) == "{Ann} has 1,200 values: “a”, “b” and “c”."


@given(st.text(), st.integers(0, 10**9), st.lists(st.text()))
def test_a_stored_message_renders_the_same(name, count, values):
    message = BECAUSE(reason=VALUES(name=name, count=np.int64(count), values=values))
    assert str(Message.from_json(message.to_json())) == str(message)


def test_nested_messages_and_conjunctions_are_translated():
    german = {BECAUSE.text: "Warum? {reason}", "{first} and {last}": "{first} und {last}"}
    translations = SimpleNamespace(
        gettext=german.get, ngettext=lambda singular, plural, count: "{name} hat {values:and}."
    )
    message = BECAUSE(reason=VALUES(name="Ann", count=2, values=["a", "b"]))
    assert message.render(translations) == "Warum? Ann hat a und b."


def test_an_id_cannot_be_registered_with_another_text():
    with pytest.raises(ValueError, match=r"test\.because"):
        Template("test.because", "Another text.")


def test_every_placeholder_of_the_catalog_has_a_known_type():
    texts = [text for entry in TEMPLATES.values() for text in (entry.text, entry.plural) if text]
    specs = {spec for text in texts for _, name, spec, _ in Formatter().parse(text) if name}
    assert {word for spec in specs for word in spec.split()} <= {
        *FORMATTERS,
        *("and", "or", "sentences"),
    }


def test_a_reason_keeps_its_sentence_and_its_template():
    message, fact = BECAUSE(reason="No."), {"s": 1, "p": 2, "score": 0.5, "check": "test"}
    reasons = build_reasons(
        [fact | {"message": message}, fact | {"message": "Plain."}],
        [fact | {"message_data": message.to_json()}],
    )
    assert reasons["message"].tolist() == ["Why? No.", "Plain.", "Why? No."]
    assert reasons["message_data"].dropna().tolist() == [message.to_json()] * 2
