import html
import re

import pytest
from django.test import Client

from detectors.registry import list_detectors


@pytest.fixture
def demo(db, cli, monkeypatch):
    """The command's output, with the server left out."""
    monkeypatch.setattr("curation.management.server.serve", lambda *arguments: arguments[-1](""))
    return cli("demo").out


def test_the_overview_leads_to_every_detector_a_suggestion_a_rule_and_quality(demo):
    visitor = Client()
    overview = visitor.get(re.search(r"admin +(\S+)", demo)[1], follow=True)

    def follow(url):
        link = re.search(f'href="(/p/demo/{url}[^"]*)"', overview.text)[1]
        return html.unescape(visitor.get(html.unescape(link)).text)

    examples = {row.name: row.example.finding for row in overview.context["detectors"]}
    assert {name: finding.detectors for name, finding in examples.items()} == {
        detector.name: [detector.name] for detector in list_detectors()
    }
    cards = {name: follow(f"findings/{finding.key}") for name, finding in examples.items()}
    assert all(examples[name].message in card for name, card in cards.items())
    assert "Are these two the same thing?" in cards["metrics"]
    assert overview.context["suggestion"].subject.text in follow("categories/category/")
    assert overview.context["proposed_rule"].sentence in follow(r"rules/\w")
    assert "1992 Summer Olympics" in follow("quality/")

    as_text = overview.context["project"].findings.get(object='"Lima"')
    assert "Is this stored the wrong way?" in visitor.get(f"/p/demo/findings/{as_text.key}/").text
