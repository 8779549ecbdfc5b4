import pytest
from pyoxigraph import DefaultGraph, NamedNode

from detectors.errors import InputError
from detectors.io.sparql import download

ROW_LIMIT = 10
DATASET = "<a:s> <a:p> 1 . <a:g> { <a:s> <a:p> 2 }"
TRUNCATIONS = {
    "an announced row cap": lambda response: {
        "rows": response.rows[:ROW_LIMIT],
        "headers": {"X-SPARQL-MaxRows": ROW_LIMIT},
    },
    "a silent row cap": lambda response: {"rows": response.rows[:ROW_LIMIT]},
    "a partial result on timeout": lambda response: {
        "rows": response.rows[5:],
        "headers": {"X-SQL-State": "S1TAT"},
    },
    "status 206": lambda response: {"rows": response.rows[5:], "status": 206},
    "a stack trace after half the JSON": lambda response: {
        "body": response.serialize_rows()[:200] + b"\njava.util.concurrent.TimeoutException"
    },
    "comment lines after half the JSON": lambda response: {
        "body": response.serialize_rows()[:200] + b"\n## Query cancelled due to timeout"
    },
    "429 for a timeout": lambda _: {"status": 429, "body": b'{"exception": "Operation timed out"}'},
    "a memory limit": lambda _: {"status": 500, "body": b'{"exception": "Tried to allocate 2 GB"}'},
    "a gateway timeout": lambda _: {"status": 504},
}


def truncate_large_responses(name):
    def inject_fault(response, query):
        if len(response.rows) > ROW_LIMIT:
            response.update(**TRUNCATIONS[name](response))

    return inject_fault


@pytest.mark.parametrize("truncation", TRUNCATIONS)
def test_a_truncated_response_is_requested_in_smaller_pages(
    start_endpoint, fetch_graph, canonical, retry_delays, truncation
):
    server = start_endpoint(truncate_large_responses(truncation))
    assert canonical(fetch_graph(server.url)) == canonical(server.store)
    assert not retry_delays
    assert not any("OFFSET" in request.query for request in server.requests)


def test_an_endpoint_that_truncates_every_page_fails(start_endpoint, fetch_graph):
    def drop_row(response, query):
        if query.startswith("SELECT DISTINCT ?s ?p"):
            response.rows.pop()

    with pytest.raises(InputError, match="no complete response"):
        fetch_graph(start_endpoint(drop_row).url)


def test_an_import_resumes_after_a_failure(start_endpoint, fetch_graph, canonical, monkeypatch):
    monkeypatch.setattr(download, "RESOURCES_PER_PAGE", 4)
    server = start_endpoint(
        lambda response, query: "<a:s9>" in query and response.update(status=503)
    )
    with pytest.raises(InputError, match="Import again to resume"):
        fetch_graph(server.url)
    server.inject_fault = lambda response, query: None
    server.requests.clear()
    assert canonical(fetch_graph(server.url)) == canonical(server.store)
    assert not any("<a:s0>" in request.query for request in server.requests)


def test_a_server_error_on_the_graph_probe_loses_no_named_graph(
    start_endpoint, fetch_graph, canonical, retry_delays
):
    server = start_endpoint(
        lambda response, _: retry_delays or response.update(status=500), DATASET
    )
    assert canonical(fetch_graph(server.url)) == canonical(server.store)

    server.inject_fault = lambda response, query: "GRAPH" in query and response.update(status=500)
    with pytest.raises(InputError, match="status 500"):
        fetch_graph(server.url)
    assert fetch_graph(server.url, graph="default").triple_count == 1


@pytest.mark.parametrize(
    ("status", "body"), [(400, b"Unsupported"), (500, b"QuadsOperationInTriplesModeException")]
)
def test_a_store_that_rejects_the_graph_keyword_is_read(start_endpoint, fetch_graph, status, body):
    server = start_endpoint(
        lambda response, query: "GRAPH" in query and response.update(status=status, body=body)
    )
    assert fetch_graph(server.url).triple_count == len(server.store)


def test_a_selection_reads_the_unnamed_part_of_a_union_default_graph(
    start_endpoint, fetch_graph, facts
):
    filler = "".join(f"<a:x{number}> <a:p> 0 ." for number in range(1001))
    trig = f'<a:g> {{ {filler} <a:s> a <a:C> }} <a:s> <a:p> "unnamed" .'
    server = start_endpoint(trig=trig, default_graph=[NamedNode("a:g"), DefaultGraph()])
    assert '<a:s> <a:p> "unnamed"' in facts(fetch_graph(server.url, classes=["a:C"]))


@pytest.mark.parametrize("variable", ["top", "link", "root", "selected", "s", "sort_key", "count"])
def test_the_variables_of_a_selection_are_isolated(
    start_endpoint, fetch_graph, canonical, variable
):
    server = start_endpoint(trig="<a:s> a <a:C> ; <a:q> [ <a:v> [ <a:w> 1 ] ] .")
    for query in (f"SELECT ?{variable} {{ ?{variable} a [] }}", f"SELECT * {{ ?x a ?{variable} }}"):
        assert canonical(fetch_graph(server.url, select=query)) == canonical(server.store)


def test_blank_instances_of_a_class_are_fetched(start_endpoint, fetch_graph, canonical):
    server = start_endpoint(trig="[ a <a:C> ; <a:q> [ <a:v> 1 ] ] . <a:s> a <a:C> .")
    assert canonical(fetch_graph(server.url, classes=["a:C"])) == canonical(server.store)


@pytest.mark.parametrize("fields", [{}, {"classes": ["a:C"]}])
def test_triple_terms_are_fetched_in_partitioned_pages(
    start_endpoint, fetch_graph, canonical, fields
):
    values = ", ".join(map(str, range(ROW_LIMIT + 2)))
    blank_nodes = ", ".join(f"[ <a:v> {n} ; <a:r> <<( <a:s> <a:p> {n} )>> ]" for n in range(4))
    trig = f"<a:s> a <a:C> ; <a:p> {values}, <<( <a:s> <a:p> 1 )>> ; <a:q> {blank_nodes} ."
    server = start_endpoint(truncate_large_responses("an announced row cap"), trig)
    graph = fetch_graph(server.url, **fields)
    assert canonical(graph) == canonical(server.store)


def test_a_blank_node_keeps_its_identity_within_a_triple_term(start_endpoint, fetch_graph):
    server = start_endpoint(trig="<a:s> <a:p> [ <a:v> 1 ] ~ <a:r> .")
    graph = fetch_graph(server.url)
    [(blank_node,)] = graph.fetch_rows("SELECT term FROM terms WHERE kind = 'blank'")
    assert graph.id_of(f"<<( <a:s> <a:p> {blank_node} )>>") is not None


def test_a_selection_includes_the_annotations_of_its_triples(
    start_endpoint, fetch_graph, canonical
):
    trig = "<a:s> a <a:C> ; <a:p> 1 {| <a:source> <a:x> |}, 2 ~ <a:r> {| <a:confidence> 0.5 |} ."
    server = start_endpoint(trig=trig)
    assert canonical(fetch_graph(server.url, classes=["a:C"])) == canonical(server.store)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"select": "DELETE WHERE { ?s ?p ?o }"}, "must be a SELECT"),
        ({"select": "SELECT ?s { ?s a <a:Absent> }"}, "no resource"),
        ({"classes": ["a:x> } DROP ALL #"]}, "not an absolute IRI"),
        ({"classes": ["a:C", "a:Absent"]}, "no instance of the class a:Absent"),
        ({"graph": "a:absent"}, "no triples"),
    ],
)
def test_an_invalid_selection_is_refused(start_endpoint, fetch_graph, fields, cause):
    with pytest.raises(InputError, match=cause):
        fetch_graph(start_endpoint(trig="<a:s> a <a:C> .").url, **fields)
