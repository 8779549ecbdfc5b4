"""The options that static/term_editor.js loads while a person types."""

from dataclasses import asdict

from django.http import HttpRequest, JsonResponse
from django.urls import path

from curation.permissions import get_authorized_project
from curation.presentation.property_options import list_property_options
from curation.presentation.term_options import OptionList
from curation.views.display_helpers import get_editor_context


def get_value_options(request: HttpRequest, slug: str) -> JsonResponse:
    context = get_editor_context(request, get_authorized_project(request, slug))
    if not (predicate := request.GET.get("predicate")):
        return JsonResponse(asdict(OptionList([], None, "Choose the property first.")))
    if request.GET.get("lookup"):
        editor = context.build_lookup(predicate)
    else:
        editor = context.build_editor(predicate, request.GET.get("current"))
    return JsonResponse(asdict(editor.list_options(request.GET.get("text", ""))))


def get_property_options(request: HttpRequest, slug: str) -> JsonResponse:
    context = get_editor_context(request, get_authorized_project(request, slug))
    subject, text = request.GET.get("subject", ""), request.GET.get("text", "")
    options = list_property_options(
        context.view_graph or context.graph, subject, text, context.languages
    )
    return JsonResponse(asdict(options))


urlpatterns = [
    path("options/values/", get_value_options, name="value-options"),
    path("options/properties/", get_property_options, name="property-options"),
]
