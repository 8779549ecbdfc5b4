"""No test here connects anywhere but to its own socket."""

import socket
from urllib.error import URLError

import pytest

from detectors.errors import InputError
from detectors.io.url_validation import build_guarded_opener, check_url, is_public


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fe80::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_a_private_address_is_not_public(address):
    assert not is_public(address)
    assert is_public("93.184.216.34")


@pytest.mark.parametrize(
    "url", ["file:///graph.ttl", "ftp://example.org/", "example.org", "http://[", "http://a:b/"]
)
def test_only_http_and_https_urls_pass(url):
    with pytest.raises(InputError, match="The URL"):
        check_url(url, allow_private=True)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_loopback_server_is_never_contacted_unless_allowed(host):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://{host}:{listener.getsockname()[1]}/"
        check_url(url, allow_private=True)
        with pytest.raises(InputError, match="private or local"):
            check_url(url)
        with pytest.raises(InputError, match="private or local"):
            build_guarded_opener().open(url, timeout=1)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_opener_reads_no_files(tmp_path):
    (tmp_path / "own.txt").write_text("text")
    with pytest.raises(URLError, match="unknown url type"):
        build_guarded_opener(allow_private=True).open((tmp_path / "own.txt").as_uri())
