"""Settings, all from the environment. docs/reference.md lists the variables."""

import logging
import os
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.utils.csp import CSP

from curation import environment, home
from detectors.environment import read_positive_number, read_variable


def _read_flag(name: str) -> bool:
    return read_variable(name, False, environment.parse_flag, "1 or 0")


def _find_asset_directory(name: str) -> Path:
    """Find the directory `name`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def _find_package_directory(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


HOME = home.get_directory()
FIXTURES = _find_asset_directory("fixtures")
PUBLIC_URL = read_variable(
    "TRIPLESIFT_URL", "", environment.parse_public_url, "a URL without a path, such as https://host"
)
TRUSTED_PROXY = read_variable(
    "TRIPLESIFT_PROXY", "", environment.parse_proxy_address, "an IP address"
)
REDIS_URL = read_variable(
    "REDIS_URL", "", environment.parse_redis_url, "like redis://host:6379", is_secret=True
)
ALLOW_PRIVATE_ADDRESSES = _read_flag("TRIPLESIFT_ALLOW_PRIVATE_ADDRESSES")
MAX_UPLOAD_BYTES = read_positive_number("TRIPLESIFT_MAX_UPLOAD_MB", 10240) * 2**20
JOB_HEARTBEAT_TIMEOUT = timedelta(seconds=read_positive_number("TRIPLESIFT_JOB_PATIENCE", 60.0))

SECRET_KEY = home.get_secret_key()
DEBUG = _read_flag("TRIPLESIFT_DEBUG")
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, *os.environ.get("TRIPLESIFT_HOSTS", "").replace(",", " ").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_CSP: dict[str, list[str]] = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_tasks_db",
    "ninja",
    "curation",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "curation.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "curation.middleware.convert_405_to_json",
    "curation.views.errors.ExplainInputErrors",
]
ROOT_URLCONF = "curation.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_find_asset_directory("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "curation.templatetags.curation_tags",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATIC_ROOT = None
STATICFILES_DIRS = [
    _find_asset_directory("static"),
    ("plotly", _find_package_directory("plotly") / "package_data"),
]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

_SQLITE_DATABASE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "triplesift.sqlite3",
    "OPTIONS": {
        # A deferred transaction that has read cannot wait for the write lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # With FULL, an acknowledged verdict survives a power failure.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {
    "default": read_variable(
        "DATABASE_URL",
        _SQLITE_DATABASE,
        environment.parse_database_url,
        "like postgresql://user:password@host/name, with special characters percent-encoded",
        is_secret=True,
    )
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

JOB_REGISTRY = "curation.services.tasks.registry.JOB_FUNCTIONS"
# Workers empty the queues in this order, so a rerank does not wait behind imports and detectors.
JOB_QUEUES = ["quick", "default"]
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": JOB_QUEUES}}
if REDIS_URL:
    INSTALLED_APPS.append("django_rq")
    TASKS["default"]["BACKEND"] = "django_tasks_rq.RQBackend"
    # No time limit (RQ's own is 180 s): heartbeats tell a slow job from a dead one.
    RQ_QUEUES = {
        name: {
            "URL": REDIS_URL,
            "DEFAULT_TIMEOUT": -1,
            "SERIALIZER": "rq.serializers.JSONSerializer",
        }
        for name in JOB_QUEUES
    }

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# Cookies ignore the port, and other Django sites on localhost use the default name.
SESSION_COOKIE_NAME = "triplesift"
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
FILE_UPLOAD_HANDLERS = ["curation.uploads.SharedFileUploadHandler"]
NINJA_PAGINATION_CLASS = "curation.api.pagination.BoundedPagination"
NINJA_PAGINATION_MAX_LIMIT = 1000

TIME_ZONE = read_variable(
    "TRIPLESIFT_TIME_ZONE", "UTC", lambda name: ZoneInfo(name).key, "an IANA time zone"
)
USE_I18N = False

_LOG_LEVEL = read_variable(
    "TRIPLESIFT_LOG_LEVEL",
    logging.WARNING,
    environment.parse_log_level,
    "DEBUG, INFO, WARNING or ERROR",
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": _LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings repeat the URL of each refused request, and some URLs contain tokens.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
