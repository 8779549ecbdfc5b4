import runpy

import pytest

from curation import settings
from detectors.errors import InputError


def load_settings():
    return runpy.run_path(settings.__file__)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRIPLESIFT_MAX_UPLOAD_MB", "10GB"),
        ("TRIPLESIFT_MAX_UPLOAD_MB", "0"),
        ("TRIPLESIFT_JOB_PATIENCE", "nan"),
        ("TRIPLESIFT_JOB_PATIENCE", "-1"),
        ("TRIPLESIFT_JOB_PATIENCE", "1e300"),
        ("TRIPLESIFT_URL", "triplesift.example.org"),
        ("TRIPLESIFT_URL", "https://example.org/triplesift"),
        ("TRIPLESIFT_URL", "https://example.org:port"),
        ("TRIPLESIFT_PROXY", "proxy.example.org"),
        ("TRIPLESIFT_TIME_ZONE", "Mars/Olympus"),
        ("TRIPLESIFT_TIME_ZONE", "Europe"),
        ("TRIPLESIFT_LOG_LEVEL", "loud"),
        ("TRIPLESIFT_ALLOW_PRIVATE_ADDRESSES", "yes"),
        ("DATABASE_URL", "user:secret@host/name"),
        ("DATABASE_URL", "mysql://user:secret@host/name"),
        ("DATABASE_URL", "postgresql://user:secret#1@host/name"),
        ("REDIS_URL", "host:secret"),
    ],
)
def test_a_malformed_variable_is_named_without_its_password(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{name} must be") as caught:
        load_settings()
    assert "secret" not in str(caught.value)


def test_an_empty_variable_takes_the_default_and_case_is_ignored(monkeypatch):
    monkeypatch.setenv("TRIPLESIFT_MAX_UPLOAD_MB", "")
    monkeypatch.setenv("TRIPLESIFT_LOG_LEVEL", "info")
    monkeypatch.setenv("TRIPLESIFT_URL", "HTTPS://Example.org/")
    values = load_settings()
    assert (values["MAX_UPLOAD_BYTES"], values["LOGGING"]["root"]["level"]) == (10 << 30, 20)
    assert values["CSRF_TRUSTED_ORIGINS"] == ["https://example.org"]
    assert values["SESSION_COOKIE_SECURE"]


@pytest.mark.parametrize("name", ["TRIPLESIFT_MEMORY", "TRIPLESIFT_THREADS"])
@pytest.mark.parametrize("value", ["many", "2.5", "200%"])
def test_a_malformed_limit_stops_a_command_at_startup(cli, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = cli("adduser", "rater1")
    assert result.status == 2
    assert result.err.startswith(f"triplesift adduser: {name} must be")
