import pytest

from detectors.errors import InputError
from detectors.graph.store import Graph
from detectors.io.parallel_parsing import merge_parts, write_part
from detectors.io.sources import ReadOptions

FILES = {
    "one.trig": "@prefix : <a:> . :g { _:x :p 1 ; :q unknown:prefix . } :s :p 3 .",
    "two.nq": '_:x <a:p> "2" <a:h> .',
    "empty.nt": "",
}


@pytest.mark.parametrize("graphs", [(), ("a:g", "a:h")])
def test_merged_parts_equal_a_sequential_import(read, tmp_path, graphs):
    options = ReadOptions(graphs=graphs)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
        write_part(tmp_path / name, tmp_path / f"{name}.part", options=options)
    merge_parts([tmp_path / f"{name}.part" for name in FILES], tmp_path / "merged", options=options)
    merged, expected = Graph(tmp_path / "merged"), read(FILES, graphs=graphs)
    assert merged.manifest == expected.manifest
    for table in Graph.TABLES:
        assert merged.fetch_rows(f"FROM {table} ORDER BY ALL") == expected.fetch_rows(
            f"FROM {table} ORDER BY ALL"
        )


def test_a_file_that_fails_leaves_no_part(tmp_path):
    (tmp_path / "g.rdf").write_text("<?xml version='1.0'?><cut")
    with pytest.raises(InputError, match="truncated"):
        write_part(tmp_path / "g.rdf", tmp_path / "part")
    assert [path.name for path in tmp_path.iterdir()] == ["g.rdf"]
