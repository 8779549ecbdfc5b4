"""A third-party package that provides a detector through the entry point group."""

import json
import re
import sys
from pathlib import Path

import pytest

from detectors import registry

ARCHITECTURE = Path(__file__).parents[2] / "docs" / "architecture.md"
GRAPH = '<urn:a> <urn:note> "TODO: check" . <urn:b> <urn:note> "FIXME soon" .'


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Install a distribution whose module is the example in the docs, and use only plugins."""

    def install_plugin(target="notes_plugin:DETECTOR"):
        site = tmp_path / "site-packages"
        metadata = site / "notes_plugin-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Name: notes-plugin\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[triplesift.detectors]\nnotes = {target}\n")
        source = re.search(r"```python\n(.*?)```", ARCHITECTURE.read_text("utf-8"), re.DOTALL)[1]
        (site / "notes_plugin.py").write_text(source, encoding="utf-8")
        monkeypatch.syspath_prepend(site)
        monkeypatch.setattr(registry, "BUILT_IN_DETECTORS", ())
        registry.load_plugins.cache_clear()
        (tmp_path / "graph.ttl").write_text(GRAPH)
        return tmp_path / "graph.ttl"

    yield install_plugin
    registry.load_plugins.cache_clear()
    sys.modules.pop("notes_plugin", None)


def test_a_plugins_finding_appears_on_a_card(install_plugin, cli, project, admin, client):
    cli("import", project.slug, install_plugin())
    cli("run", project.slug)
    client.force_login(admin)
    finding = project.findings.get(score__gte=0.5)
    card = client.get(f"/p/{project.slug}/findings/{finding.key}/").text
    assert finding.detectors == ["notes"]
    assert "Text that starts with “TODO” is usually a note to an editor." in card


def test_a_plugins_option_can_be_set(install_plugin, cli):
    output = cli("detect", install_plugin(), "--option", 'prefix="FIXME"', "--format", "jsonl").out
    assert json.loads(output)["object"] == '"FIXME soon"'


@pytest.mark.parametrize(
    ("target", "cause"),
    [("absent_module:DETECTOR", "No module named"), ("notes_plugin:NOTE", "got Template")],
)
def test_a_broken_plugin_is_reported_as_a_failed_detector(install_plugin, cli, target, cause):
    result = cli("detect", install_plugin(target))
    assert result.status != 0
    assert cause in result.err
