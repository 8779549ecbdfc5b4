import pytest

SHAPES = """
:S sh:targetNode :a; sh:class :Car; sh:message "Pas bon"@fr, "Falsch"@de-AT, "Wrong"@en, "-" .
:T sh:targetNode :a; sh:sparql [
    sh:select "SELECT $this ?n { BIND (2 AS ?n) }";
    sh:message "{?n} zu viel"@de, "{?n} too many"@en, "{?n} de trop"@fr ] .
"""


@pytest.mark.parametrize(
    ("variable", "locale", "expected"),
    [
        ("LANG", "C.UTF-8", ["Wrong", "2 too many"]),
        ("LANG", "de_CH.UTF-8", ["Falsch", "2 zu viel"]),
        ("LANGUAGE", "fi:fr:de", ["Pas bon", "2 de trop"]),
    ],
)
def test_messages_are_in_the_users_language(
    validate_turtle, monkeypatch, variable, locale, expected
):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, locale)
    assert [result.message for result in validate_turtle(":a :p 1 .", SHAPES)] == expected
