import gzip
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from detectors import load
from detectors.errors import InputError
from detectors.io.reader import stream_quads

LINE = b"<a:s> <a:p> <a:o> .\n"


def write_files(directory, contents_by_name):
    for name, content in contents_by_name.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def test_a_directory_gives_each_rdf_file_once_at_any_depth(tmp_path):
    write_files(tmp_path, {"data/one.nt": LINE, "other/two.ttl.gz": gzip.compress(b"[] <a:p> 2 .")})
    (tmp_path / "data/linked").symlink_to(tmp_path / "other")
    (tmp_path / "data/cycle").symlink_to(tmp_path / "data")
    (tmp_path / "data/latest").symlink_to(tmp_path / "data/one.nt")
    graph = load(tmp_path / "data", tmp_path / "other/two.ttl.gz")
    assert (graph.triple_count, len(graph.manifest["files"])) == (2, 2)
    assert graph.manifest["problems"] == 0


def test_every_skipped_entry_is_named_and_only_rdf_counts_as_unread(tmp_path):
    other_files = {f"note{number}.txt": b"Hello" for number in range(12)}
    other_files |= {"package.json": b'{"name": "x"}', os.fsdecode(b"caf\xe9.txt"): b"Hello"}
    rdf_files = {"part.txt": LINE, ".hidden.nt": LINE, "part.gz": gzip.compress(LINE)}
    rdf_files |= {"corrupt.gz": b"x", "g.hdt": b"$HDT"}
    write_files(tmp_path, {"g.nt": LINE, ".git/g.nt": LINE} | other_files | rdf_files)
    (tmp_path / "dangling.nt").symlink_to(tmp_path / "absent")
    with pytest.warns(UserWarning, match="Skipped") as warnings:
        graph = load(tmp_path)
    unread_files = {
        name for (name,) in graph.fetch_rows("SELECT file FROM problems WHERE NOT loaded")
    }
    assert unread_files == {*rdf_files, "dangling.nt"}
    assert graph.manifest["files"] == ["g.nt"]

    stream_warnings = []
    list(stream_quads([tmp_path], warn=stream_warnings.append))
    for name in (*unread_files, *other_files, ".git/"):
        escaped_name = name.encode(errors="backslashreplace").decode()
        assert escaped_name in str(warnings[0].message)
        assert escaped_name in "\n".join(stream_warnings)


def test_standard_input_is_read(monkeypatch):
    stdin = SimpleNamespace(buffer=io.BufferedReader(io.BytesIO(b"PREFIX : <a:> :s :p 1, 2 .")))
    monkeypatch.setattr(sys, "stdin", stdin)
    assert load(Path("-")).triple_count == 2


def test_the_format_option_overrides_the_extension(tmp_path):
    write_files(tmp_path, {"dump.txt": LINE})
    for path in (tmp_path, tmp_path / "dump.txt"):
        assert load(path, format="N-Triples").triple_count == 1
    with pytest.raises(InputError, match="indicates no RDF format"):
        load(tmp_path / "dump.txt")


def test_a_missing_file_and_a_directory_without_rdf_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"no file .*absent\.nt"):
        load(tmp_path / "absent.nt")
    with pytest.raises(InputError, match="is empty"):
        load(tmp_path)
    write_files(tmp_path, {"README": b"Hello"})
    with pytest.raises(InputError, match=r"No triples could be read\. README: Skipped"):
        load(tmp_path)
