import gzip
import io

import pandas as pd
import pyoxigraph
import pytest
import rdflib

import detectors

TEXT = '<a:s> <a:p> "Zoë\\n"@en .\n<a:s> <a:q> <a:o> .\n'
ROWS = [["<a:s>", "<a:p>", '"Zoë\\n"@en'], ["<a:s>", "<a:q>", "<a:o>"]]
TABLE = pd.DataFrame(ROWS, columns=["subject", "predicate", "object"])


def build_store():
    store = pyoxigraph.Store()
    store.load(TEXT, pyoxigraph.RdfFormat.N_TRIPLES)
    return store


@pytest.mark.parametrize(
    "source",
    [
        lambda path: path.parent.glob("*.gz"),
        lambda path: "~/data.nt.gz",
        lambda path: path.open("rb"),
        lambda path: gzip.open(path, "rt", encoding="utf-8"),  # noqa: SIM115
        lambda path: [io.StringIO(line) for line in TEXT.splitlines()],
        lambda path: rdflib.Graph().parse(data=TEXT),
        lambda path: rdflib.Dataset().parse(data=TEXT),
        lambda path: build_store(),
        lambda path: TABLE,
    ],
)
def test_every_source_type_gives_the_same_graph(source, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "data.nt.gz").write_bytes(gzip.compress(TEXT.encode()))
    graph = detectors.load(source(tmp_path / "data.nt.gz"))
    assert graph.to_pandas().to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (TEXT, "io.StringIO"),
        ("https://example.org/data.ttl", "Download the file first"),
        (42, "type int"),
        (TABLE[["subject"]], "needs the columns"),
        (TABLE.assign(object=["<a:o>", 5]), "Row 1 is not in N-Triples"),
        (TABLE.assign(object=[None, "<a:o>"]), "Row 0 is not in N-Triples"),
    ],
)
def test_an_invalid_source_is_refused_with_the_cause(source, cause):
    with pytest.raises(detectors.InputError, match=cause):
        detectors.load(source)


def test_an_unreadable_statement_causes_a_warning():
    with pytest.warns(UserWarning, match="line 3"):
        graph = detectors.load(io.StringIO(TEXT + "<a:s> <a:p> ."), format="nt")
    assert repr(graph).startswith("<Graph: 2 triples")
