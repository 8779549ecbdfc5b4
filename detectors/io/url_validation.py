"""Restrict requests to http and https, and to public hosts unless private ones are allowed."""

import http.client
import ipaddress
import socket
from collections.abc import Sequence
from typing import Any
from urllib import request
from urllib.parse import urlsplit

from detectors.errors import InputError

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
_IPV4_EMBEDDING_NETWORKS = tuple(
    map(ipaddress.ip_network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96"))
)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _IPV4_EMBEDDING_NETWORKS):
            ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.is_site_local:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def parse_origin(url: str) -> tuple[str, str, int]:
    """Return the scheme, host and port of `url`. Errors omit `url`: it may contain a password."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise InputError("The URL is not valid.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("The URL must start with http:// or https:// and have a host.")
    return parts.scheme, parts.hostname, port or (443 if parts.scheme == "https" else 80)


def check_url(url: str, allow_private: bool = False) -> None:
    """Raise InputError unless `url` may be fetched."""
    _, host, port = parse_origin(url)
    if not allow_private:
        try:
            _resolve_public_addresses(host, port)
        except (OSError, UnicodeError) as error:
            raise InputError(f"The host {host} cannot be resolved.") from error


def build_guarded_opener(allow_private: bool = False) -> request.OpenerDirector:
    """Build an opener that follows no redirect, and connects only to addresses that it has checked.

    An earlier check is not enough, as a name may resolve differently the second time. A proxy
    would resolve it again too, so one is used only with `allow_private`.
    """
    transports: Sequence[request.BaseHandler] = (
        (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler())
        if allow_private
        else (_PublicHTTPHandler(), _PublicHTTPSHandler())
    )
    opener = request.OpenerDirector()
    error_handlers = (request.HTTPDefaultErrorHandler(), request.HTTPErrorProcessor())
    for handler in (*transports, *error_handlers, request.UnknownHandler()):
        opener.add_handler(handler)
    return opener


def _resolve_public_addresses(host: str, port: int) -> list[str]:
    addresses = [
        str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    ]
    if not all(map(is_public, addresses)):
        raise InputError(
            f"{host} is a private or local address. The operator of this server has not allowed "
            "those; the command line may use them."
        )
    return addresses


def _connect_to_public_address(target: tuple[str, int], *options: Any) -> socket.socket:
    host, port = target
    *preferred_addresses, last_address = _resolve_public_addresses(host, port)
    for address in preferred_addresses:
        try:
            return socket.create_connection((address, port), *options)
        except OSError:
            continue
    return socket.create_connection((last_address, port), *options)


class _PublicAddressHandler(request.AbstractHTTPHandler):
    def do_open(self, http_class: Any, req: request.Request, **arguments: Any) -> Any:
        def create_connection(host: str, **options: Any) -> http.client.HTTPConnection:
            connection: http.client.HTTPConnection = http_class(host, **options)
            connection._create_connection = _connect_to_public_address  # type: ignore[attr-defined]
            return connection

        return super().do_open(create_connection, req, **arguments)


class _PublicHTTPHandler(_PublicAddressHandler, request.HTTPHandler):
    pass


class _PublicHTTPSHandler(_PublicAddressHandler, request.HTTPSHandler):
    pass
