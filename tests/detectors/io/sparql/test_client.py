from base64 import b64encode
from urllib.request import urlopen

import pytest

from detectors.errors import InputError
from detectors.io.sparql import Endpoint, client, download_graph


def redirect_to(url, status):
    return lambda response, _: response.update(status=status, headers={"Location": url})


@pytest.mark.parametrize("retry_after", ["7", "Thu, 01 Jan 1970 00:00:07 GMT"])
def test_retry_after_sets_the_delay(start_endpoint, fetch_graph, retry_delays, retry_after):
    def reject_first_request(response, query):
        if not retry_delays:
            response.update(status=429, headers={"Retry-After": retry_after})

    server = start_endpoint(reject_first_request)
    assert fetch_graph(server.url).triple_count == len(server.store)
    assert retry_delays == [7]
    assert server.requests[0].headers["User-Agent"].startswith("Triplesift")


def test_a_stalled_response_is_requested_in_smaller_pages(start_endpoint, fetch_graph, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.5)
    server = start_endpoint(
        lambda response, _: response.update(delay_seconds=len(response.rows) > 40)
    )
    assert fetch_graph(server.url).triple_count == len(server.store)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_keeps_the_query_and_drops_the_credentials(start_endpoint, fetch_graph, status):
    target = start_endpoint()
    origin = start_endpoint(redirect_to(target.url, status))
    assert fetch_graph(origin.url, user="admin", password="secret").triple_count == len(
        target.store
    )
    assert origin.requests[0].headers["Authorization"].startswith("Basic ")
    assert not any("Authorization" in request.headers for request in target.requests)


def test_a_user_without_a_password_is_sent(start_endpoint, fetch_graph):
    server = start_endpoint()
    fetch_graph(server.url, user="key")
    expected = f"Basic {b64encode(b'key:').decode()}"
    assert {request.headers["Authorization"] for request in server.requests} == {expected}


def test_comments_never_turn_a_query_into_an_update(start_endpoint, fetch_graph, facts):
    query = "# First\n# Add the hub\nSELECT # its name\n?hub { ?hub <a:has> [] }"
    assert "<a:hub> <a:has> <a:s3>" in facts(fetch_graph(start_endpoint().url, select=query))


def test_a_file_url_is_refused_also_as_a_redirect_target(start_endpoint, fetch_graph, tmp_path):
    file_url = (tmp_path / "result.json").as_uri()
    for url in (file_url, start_endpoint(redirect_to(file_url, 302)).url):
        with pytest.raises(InputError, match="http:// or https://"):
            fetch_graph(url)


def test_a_private_address_is_refused_unless_allowed(start_endpoint, tmp_path):
    server = start_endpoint()
    with pytest.raises(InputError, match="private or local"):
        download_graph(Endpoint(server.url), tmp_path)
    assert not server.requests
    # The guard applies to the client's requests only, not to the rest of the process.
    with urlopen(server.url, b"query=SELECT+*+{}") as response:
        assert response.status == 200


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500, 503])
def test_an_error_names_its_cause_and_no_credentials(start_endpoint, fetch_graph, status):
    server = start_endpoint(lambda response, _: response.update(status=status, body=b"a secret"))
    url = server.url.replace("//", "//admin:secret@") + "?key=secret"
    with pytest.raises(InputError, match=r"status|SPARQL JSON") as caught:
        fetch_graph(url)
    assert "secret" not in f"{caught.value} {Endpoint(url, password='secret')!r}"


def test_the_legacy_typed_literal_is_parsed(start_endpoint, fetch_graph, canonical):
    def use_legacy_type(response, query):
        response.body = response.serialize_rows().replace(b'"literal"', b'"typed-literal"')

    server = start_endpoint(use_legacy_type)
    assert canonical(fetch_graph(server.url)) == canonical(server.store)


def test_a_base_direction_and_an_invalid_iri_are_kept(start_endpoint, fetch_graph, facts):
    expected = {'<a:b c> <a:p> "1"', '<a:d> <a:p> "x"@ar--rtl', '<a:d> <a:p> "x"@ar'}
    server = start_endpoint(trig="".join(f"{triple} .\n" for triple in expected))
    assert facts(fetch_graph(server.url)) == expected
