"""Middleware that requires authentication, and keeps the API's errors in JSON."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase, JsonResponse

Handler = Callable[[HttpRequest], HttpResponseBase]


class SignInRequired(LoginRequiredMiddleware):
    """Redirect anonymous users to sign in, except in the API, which responds with 401."""

    def process_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return None if _is_api_request(request) else super().process_view(request, *args, **kwargs)


def convert_405_to_json(get_response: Handler) -> Handler:
    """Convert the plain-text 405 of django-ninja, which bypasses its error handlers, to JSON."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code != 405 or not _is_api_request(request):
            return response
        detail = f"This route takes {response['Allow']}, not {request.method}."
        return JsonResponse({"detail": detail}, status=405, headers={"Allow": response["Allow"]})

    return respond


def _is_api_request(request: HttpRequest) -> bool:
    return request.resolver_match is not None and request.resolver_match.namespace == "api"
