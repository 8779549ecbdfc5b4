"""Parsers for the environment variables in `settings`. Each raises ValueError or LookupError."""

import ipaddress
import logging
from typing import Any
from urllib.parse import urlsplit

import dj_database_url


def parse_flag(text: str) -> bool:
    return {"1": True, "0": False, "false": False, "no": False, "off": False}[text.lower()]


def parse_public_url(text: str) -> str:
    url = urlsplit(text)
    has_host = url.scheme in ("http", "https") and url.hostname and url.port != 0
    if not has_host or url.path.strip("/") or url.query or url.fragment or url.username:
        raise ValueError(text)
    return f"{url.scheme}://{url.netloc.lower()}"


def parse_proxy_address(text: str) -> str:
    # Waitress takes "*" to trust any peer.
    return text if text == "*" else str(ipaddress.ip_address(text))


def parse_redis_url(text: str) -> str:
    url = urlsplit(text)
    if not text.startswith(("redis://", "rediss://", "unix://")) or url.port == 0:
        raise ValueError(text)
    return text


def parse_database_url(text: str) -> dict[str, Any]:
    database = dict(dj_database_url.parse(text))
    if not str(database["ENGINE"]).endswith(("postgresql", "sqlite3")):
        raise ValueError(text)
    return database


def parse_log_level(text: str) -> int:
    return logging.getLevelNamesMapping()[text.upper()]
