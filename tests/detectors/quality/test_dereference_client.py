from itertools import pairwise
from urllib.parse import urlsplit

import pytest

from detectors.io import url_validation
from detectors.quality.assessment import assess
from detectors.quality.dereference_client import (
    MAX_FAILURES,
    DereferenceClient,
    DereferenceStatus,
    Dereferencing,
)


def build_local_settings(**settings):
    return Dereferencing(**{"allow_private": True, "pause": 0} | settings)


def fetch_statuses(urls, **settings):
    statuses = dict(
        DereferenceClient(build_local_settings(**settings)).dereference_iris(
            [f"<{url}>" for url in urls]
        )
    )
    return [statuses[f"<{url}>"] for url in urls]


def test_only_rdf_behind_a_303_or_a_hash_is_dereferenceable(publisher):
    expected = {
        "id/ann": DereferenceStatus.DATA,
        "id/Zoë Ng": DereferenceStatus.DATA,
        "data/people#ann": DereferenceStatus.DATA,
        "moved/id/ann": DereferenceStatus.DATA,
        f"{'moved/' * 9}id/ann": DereferenceStatus.DATA,
        f"{'moved/' * 10}id/ann": DereferenceStatus.NO_DATA,
        "data/ann": DereferenceStatus.NO_DATA,
        "moved/data/ann": DereferenceStatus.NO_DATA,
        "page/people#ann": DereferenceStatus.NO_DATA,
        "loop/ann": DereferenceStatus.NO_DATA,
        "500/ann": DereferenceStatus.NO_DATA,
        "403/ann": DereferenceStatus.NO_DATA,
        "404/ann": DereferenceStatus.DEAD,
        "moved/410/ann": DereferenceStatus.DEAD,
    }
    url = publisher().url
    statuses = fetch_statuses([f"{url}/{path}" for path in expected])
    assert dict(zip(expected, statuses, strict=True)) == expected


def test_a_document_is_fetched_once_and_cached(publisher, tmp_path):
    server, cache = publisher(), tmp_path / "cache.json"
    cache.write_text('{"cut sho')
    urls = [f"{server.url}/data/people#{index}" for index in range(20)]
    assert (
        fetch_statuses(urls, cache=cache)
        == fetch_statuses(urls, cache=cache)
        == [DereferenceStatus.DATA] * 20
    )
    assert len(server.asked) == 1


def test_a_host_gets_a_pause_between_requests(publisher):
    server = publisher()
    fetch_statuses([f"{server.url}/id/{index}" for index in range(3)], pause=0.03)
    assert len(server.asked) == 6
    assert all(later - earlier >= 0.03 for (_, earlier), (_, later) in pairwise(server.asked))


def test_a_host_gets_no_request_after_status_429(publisher):
    server = publisher()
    assert set(fetch_statuses([f"{server.url}/429/{index}" for index in range(9)])) == {
        DereferenceStatus.SKIPPED
    }
    assert len(server.asked) == 1


def test_a_host_that_never_finishes_its_response_times_out(publisher):
    server = publisher()
    statuses = fetch_statuses([f"{server.url}/drip/{index}" for index in range(9)], timeout=0.2)
    assert set(statuses) == {DereferenceStatus.UNREACHABLE}
    assert len(server.asked) <= MAX_FAILURES


def test_no_request_is_sent_after_the_deadline(publisher):
    server = publisher()
    assert fetch_statuses([f"{server.url}/id/ann"], deadline=-1) == [DereferenceStatus.SKIPPED]
    assert not server.asked


def test_a_redirect_passes_the_address_guard_too(publisher, monkeypatch):
    public, private = publisher(), publisher()
    guard = url_validation._resolve_public_addresses
    monkeypatch.setattr(
        url_validation,
        "_resolve_public_addresses",
        lambda host, port: [host] if port == urlsplit(public.url).port else guard(host, port),
    )
    urls = [f"{public.url}/id/ann", f"{public.url}/away/{private.url}/data/ann"]
    assert fetch_statuses(urls, allow_private=False) == [
        DereferenceStatus.DATA,
        DereferenceStatus.SKIPPED,
    ]
    assert not private.asked


def test_a_redirect_to_a_file_is_not_followed(publisher, tmp_path):
    (tmp_path / "ann.ttl").write_text("")
    url = f"{publisher().url}/away/{(tmp_path / 'ann.ttl').as_uri()}"
    assert fetch_statuses([url]) == [DereferenceStatus.NO_DATA]


@pytest.mark.parametrize("approximate", [False, True])
def test_a_graph_is_dereferenced_only_on_request(
    publisher, load_graph, closed_port_url, approximate
):
    server = publisher()
    url = server.url
    graph = load_graph(
        f"<{url}/id/ann> :page <{url}/404/x>, <{url}/id/bob>, <{closed_port_url}/x> ."
    )
    assert assess(graph, approximate=approximate)["dereferenceability"].value is None
    assert not server.asked
    report = assess(graph, approximate=approximate, dereference=build_local_settings())
    measure = report["dereferenceability"]
    assert (measure.low, measure.value, measure.high) == (0.5, 0.5, 0.5)
    assert report.dead == (f"<{url}/404/x>",)


def test_without_a_network_it_is_not_measured(load_graph, closed_port_url):
    graph = load_graph(f"<{closed_port_url}/ann> :knows <{closed_port_url}/bob> .")
    report = assess(graph, dereference=build_local_settings())
    assert report["dereferenceability"].value is None
    assert "No host answered" in report["dereferenceability"].note
    assert not report.dead


def test_local_addresses_are_not_requested_by_default(publisher, load_graph):
    server = publisher()
    report = assess(load_graph(f"<{server.url}/id/ann> :age 3 ."), dereference=True)
    assert report["dereferenceability"].value is None
    assert not server.asked
