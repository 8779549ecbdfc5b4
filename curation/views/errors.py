"""Turn the `InputError` of a service into a message on a page, so that no view has to."""

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from detectors.errors import InputError


class ExplainInputErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ObjectDoesNotExist):
            return render(request, "404.html", status=404)
        if not isinstance(error, InputError):
            return None
        origin = request.headers.get("Referer", "")
        if request.method != "POST" or not is_same_origin(request, origin):
            return render(request, "400.html", {"problem": error}, status=400)
        messages.error(request, str(error))
        return HttpResponseClientRefresh() if "HX-Request" in request.headers else redirect(origin)


def is_same_origin(request: HttpRequest, url: str) -> bool:
    return url_has_allowed_host_and_scheme(url, {request.get_host()}, request.is_secure())
