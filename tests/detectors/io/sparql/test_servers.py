"""Imports from a real Oxigraph and a real Virtuoso, each started on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import pytest
from pyoxigraph import RdfFormat, Store, parse

from detectors import load
from detectors.io.sparql import Endpoint, download_graph

EX = "http://example.org/"
GRAPH = f"{EX}towns"
ROW_CAP = 1000
VIRTUOSO_SETTINGS = """
[Database]
DatabaseFile = store.db
TransactionFile = store.trx
ErrorLogFile = store.log
xa_persistent_file = store.pxa
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
O_DIRECT = 0
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = {row_cap}
"""


def build_sample():
    """More resources, links of one resource, and blank nodes than fit under the row cap."""
    lines = [f"@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    for n in range(1100):
        town = f":{('town', 'Städtchen', '町')[n % 3]}{n}"
        lines.append(f'{town} a :Town ; :people {n} ; rdfs:label "Tówn \\"{n}\\"\\n"@en .')
        lines.append(f":land :has {town} .")
        if n < 300:
            lines.append(f'{town} :hall [ a :Hall ; :at [ :street "{n} High St" ] ] .')
    lines += [
        ':land a :Land ; rdfs:label "Land" ; :area 7 ; :ranking (1 2 3) .',
        ':Land rdfs:label "land" .',
        ':port a :Port ; :near :town0 ; :office _:shared ; rdfs:label "Port" .',
        ":town3 :serves :port .",
        ':town0 :office _:shared . _:shared :phone "12" . [ :about :port ; :note "busy" ] .',
    ]
    return "\n".join(lines)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def run_server(command, url, directory):
    process = subprocess.Popen(
        command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        for _ in range(1200):
            assert process.poll() is None, f"{command[0]} stopped"
            try:
                urlopen(f"{url}?query=ASK%7B%7D", timeout=30).close()
                break
            except OSError:
                time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory, program):
    directory = tmp_path_factory.mktemp("oxigraph")
    (directory / "sample.ttl").write_text(build_sample(), encoding="utf-8")
    (directory / "more.nt").write_text(f"<{EX}a> <{EX}b> <{EX}c> .")
    bundled_executable = Path(sys.executable).with_name("oxigraph")
    server = bundled_executable if bundled_executable.exists() else program("oxigraph")
    for arguments in (["sample.ttl", "--graph", GRAPH], ["more.nt"]):
        subprocess.run([server, "load", "-l", "db", "-f", *arguments], cwd=directory, check=True)
    address = f"127.0.0.1:{find_free_port()}"
    command = [server, "serve-read-only", "-l", "db", "--bind", address]
    with run_server(command, f"http://{address}/query", directory) as url:
        yield url


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory, program):
    directory = tmp_path_factory.mktemp("virtuoso")
    ports = {"sql_port": find_free_port(), "http_port": find_free_port()}
    (directory / "virtuoso.ini").write_text(VIRTUOSO_SETTINGS.format(row_cap=ROW_CAP, **ports))
    (directory / "sample.ttl").write_text(build_sample(), encoding="utf-8")
    command = [program("virtuoso-t"), "+foreground", "+configfile", "virtuoso.ini"]
    with run_server(command, f"http://127.0.0.1:{ports['http_port']}/sparql", directory) as url:
        statement = f"exec=DB.DBA.TTLP(file_to_string_output('sample.ttl'), '', '{GRAPH}', 255);"
        client = [program("isql-vt"), f"127.0.0.1:{ports['sql_port']}", "dba", "dba", statement]
        result = subprocess.run(client, check=True, capture_output=True, text=True)
        assert "Error" not in result.stderr
        yield url


@pytest.fixture(params=["oxigraph", "virtuoso"])
def fetch(request, tmp_path):
    url = request.getfixturevalue(request.param)
    return lambda **fields: load(
        *download_graph(Endpoint(url, allow_private=True, **fields), tmp_path)
    )


def build_expected_store():
    store = Store()
    store.extend(
        parse(f"{build_sample()}".replace("\n", f"\n<{GRAPH}> {{", 1) + "}", RdfFormat.TRIG)
    )
    return store


def test_a_named_graph_equals_its_source_file(fetch, canonical):
    assert canonical(fetch(graph=GRAPH)) == canonical(build_expected_store())


def test_each_triple_is_imported_once_with_its_graph(fetch, canonical):
    triples = canonical(fetch())
    assert len([quad for quad in triples if quad.endswith(f"<{GRAPH}>")]) == len(
        build_expected_store()
    )
    assert not [quad for quad in triples if "Town" in quad and not quad.endswith(f"<{GRAPH}>")]


def test_the_default_graph_is_read_beside_the_named_ones(oxigraph, tmp_path, canonical):
    graph = load(*download_graph(Endpoint(oxigraph, allow_private=True), tmp_path))
    assert f"<{EX}a> <{EX}b> <{EX}c>" in canonical(graph)


@pytest.mark.parametrize(
    "fields",
    [
        {"classes": [f"{EX}Port"]},
        {
            "select": f"PREFIX : <{EX}>\nSELECT ?s WHERE {{ ?s :near ?town }} # ports",
            "graph": GRAPH,
        },
    ],
)
def test_selected_resources_have_their_description_and_labelled_neighbors(fetch, facts, fields):
    graph = fetch(**fields)
    triples = "\n".join(facts(graph)).replace(EX, "")
    for part in (
        "<port> <near> <town0>",
        "<town3> <serves> <port>",
        '<phone> "12"',
        '"busy"',
        'Tówn \\"3\\"',
        "type> <Town>",
    ):
        assert part in triples
    assert "<people>" not in triples
    partial = {
        term for (term,) in graph.fetch_rows("SELECT term FROM partial JOIN terms ON id = s")
    }
    assert {f"<{EX}town0>", f"<{EX}town3>"} <= partial
    assert f"<{EX}port>" not in partial


def test_a_class_larger_than_the_row_cap_is_complete(fetch, facts):
    triples = facts(fetch(classes=[f"{EX}Town"]))
    counts = [
        sum(f"<{EX}{name}>" in fact for fact in triples) for name in ("people", "has", "street")
    ]
    assert counts == [1100, 1100, 300]
