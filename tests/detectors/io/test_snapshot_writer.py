import gzip

import pytest

from detectors import load
from detectors.graph.terms import VOCABULARY, XSD
from detectors.io import dictionary_encoding
from detectors.io.parsers import batches
from detectors.io.snapshot_writer import format_warnings, write_snapshot


def test_terms_are_numbered_in_order_and_triples_are_distinct(read, monkeypatch):
    monkeypatch.setattr(batches, "BLOCK_BYTES", 100)
    graph = read("".join(f"<a:{n % 7}> <a:p> _:b{n % 5} .\n" for n in range(100)), "g.nt")
    ids, terms = zip(*graph.fetch_rows("SELECT id, term FROM terms ORDER BY term"), strict=True)
    assert ids == tuple(range(7 + 1 + 5 + len(VOCABULARY)))
    assert set(VOCABULARY) < set(terms)
    assert graph.triple_count == graph.fetch_scalar("SELECT count(*) FROM triples") == 35


def test_lexical_forms_stay_exact(read):
    forms = [
        f'"007"^^<{XSD}integer>',
        f'"yes"^^<{XSD}boolean>',
        '"a\\u0000b"',
        f'"1.50"^^<{XSD}decimal>',
    ]
    graph = read(f"<a:s> <a:p> {', '.join(forms)} .")
    assert all(graph.id_of(form) is not None for form in forms)


def test_anchors_are_the_paths_that_reach_one_blank_node(read):
    graph = read("<a:s> <a:one> [ <a:next> [ <a:v> 1 ] ] ; <a:two> [ <a:v> 2 ], [ <a:v> 3 ] .")
    anchors = {
        tuple(graph.get_terms([root, *path])) for _, root, path in graph.fetch_rows("FROM anchors")
    }
    assert anchors == {("<a:s>", "<a:one>"), ("<a:s>", "<a:one>", "<a:next>")}


def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(dictionary_encoding.DictionaryEncoder, "_write_anchors", raise_disk_full)
    (tmp_path / "g.nt").write_text("<a:s> <a:p> <a:o> .")
    with pytest.raises(OSError, match="No space"):
        write_snapshot([tmp_path / "g.nt"], tmp_path / "snapshots" / "1")
    assert list((tmp_path / "snapshots").iterdir()) == []


def test_progress_is_monotonic(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BLOCK_BYTES", 50_000)
    text = "".join(f"<a:s> <a:p> <a:{n}> .\n" for n in range(20_000))
    (tmp_path / "g.nt.gz").write_bytes(gzip.compress(text.encode()))
    fractions = []
    load(tmp_path / "g.nt.gz", progress=lambda _, fraction: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < fractions[-1] <= 1


def test_warnings_name_file_and_line_with_lost_facts_first(read):
    lines = format_warnings(read("<a:s> <a:p> <a:b c> .\n<a:s> <a:p> .\n", "g.nt"))
    assert [line.split(":")[0] for line in lines[:2]] == ["g.nt, line 2", "g.nt, line 1"]
    assert lines[2] == "Problems in the files: 2. Statements or files that could not be read: 1."


def test_a_published_graph_with_syntax_errors_loads_completely(data):
    graph = load(data / "graphs" / "dbpedia-regions.ttl.gz")
    assert graph.fetch_scalar("SELECT count(DISTINCT line) FROM problems") >= 270
    assert graph.manifest["unread"] == graph.fetch_scalar("SELECT count(*) FROM partial") == 0
