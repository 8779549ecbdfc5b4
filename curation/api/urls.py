"""The API's routers, its authentication, and /healthz."""

import logging
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db import DatabaseError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger
from ninja.parser import Parser
from ninja.security import HttpBearer, SessionAuth
from pydantic_core import from_json

from curation.models import Project
from curation.services import accounts
from detectors.errors import InputError

logger = logging.getLogger(__name__)

ROUTERS = [
    "accounts",
    "projects",
    "data",
    "runs",
    "review",
    "findings",
    "groups",
    "rules",
    "resources",
    "team",
    "exports",
    "quality",
    "categories",
]
STATUS_BY_ERROR_TYPE = {
    PermissionDenied: 403,
    InputError: 400,
    Http404: 404,
    ObjectDoesNotExist: 404,
}


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := accounts.get_user_by_api_token(token):
            request.user = user
        return user


class Session(SessionAuth):
    def __call__(self, request: HttpRequest) -> Any:
        # Otherwise a caller with a bad token would be told of a failed CSRF check, not get 401.
        return super().__call__(request) if request.user.is_authenticated else None


class StrictJsonParser(Parser):
    """Reject lone surrogates, which Python's parser accepts and nothing later can encode."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body)


# Swagger writes its own styles. Scripts stay strict.
_DOCS_POLICY: dict[str, Any] = {**settings.SECURE_CSP, "style-src": [CSP.SELF, CSP.UNSAFE_INLINE]}

api = NinjaAPI(
    title="Triplesift",
    version="1",
    description="All that the pages do. Terms are in N-Triples syntax.",
    urls_namespace="api",
    auth=[BearerToken(), Session()],
    parser=StrictJsonParser(),
    docs=Swagger(settings={"validatorUrl": None, "deepLinking": False}),
    docs_decorator=csp_override(_DOCS_POLICY),
)
for router in ROUTERS:
    api.add_router("", f"curation.api.{router}.router", tags=[router])


def _handle_known_error(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    status = next(
        status for kind, status in STATUS_BY_ERROR_TYPE.items() if isinstance(error, kind)
    )
    return api.create_response(request, {"detail": str(error)}, status=status)


for kind in STATUS_BY_ERROR_TYPE:
    api.add_exception_handler(kind, _handle_known_error)


@api.exception_handler(OperationalError)
def _handle_database_error(
    request: HttpRequest, error: Exception | type[Exception]
) -> HttpResponse:
    logger.error("The database failed: %s", error)
    detail = "The database cannot be reached, or its disk is full. This was not saved: try again."
    return api.create_response(request, {"detail": detail}, status=503)


@login_not_required
def check_health(request: HttpRequest) -> JsonResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@csrf_exempt
@login_not_required
def reject_unknown_route(request: HttpRequest, rest: str = "") -> JsonResponse:
    return JsonResponse({"detail": "There is no such route. /api/docs lists them."}, status=404)


urlpatterns = [
    path("api/", reject_unknown_route),
    path("api/", api.urls),
    path("api/<path:rest>", reject_unknown_route),
    path("healthz", check_health, name="healthz"),
]
