"""The Export page and its downloads."""

from collections.abc import Collection

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from curation.exports import registry
from curation.models import Role
from curation.permissions import get_authorized_project
from curation.services.common import storage
from detectors.errors import InputError

# Title, icon and purpose, in the order shown.
EXPORTS = {
    "shapes": ("Shapes", "rules", "Rules and accepted findings as SHACL, to check new data in CI."),
    "fixes": ("Fixes", "check", "The changes that people chose, to apply to your own store."),
    "graph": ("Cleaned graph", "data", "The last import with every fix applied."),
    "findings": ("Findings", "findings", "All that were answered, and all likely open ones."),
    "verdicts": ("Verdicts", "review", "Settled outcomes, as a table that can be read back in."),
    "report": ("Report", "overview", "One page to send to someone who has no account."),
    "quality": ("Quality", "quality", "The dataset metrics, as last measured."),
}
FORMAT_NAMES = {
    "turtle": "Turtle",
    "trig": "TriG",
    "ntriples": "N-Triples",
    "nquads": "N-Quads",
    "sparql": "SPARQL Update",
    "patch": "RDF Patch",
    "jsonl": "JSON Lines",
}
# These cannot hold named graphs.
TRIPLE_FORMATS = ("ntriples", "turtle")


def _list_formats(export_name: str, excluded: Collection[str]) -> list[tuple[str, str]]:
    """Return the name and label of each format of an export that is not `excluded`."""
    names = [name for name in registry.get_formats(export_name) if name not in excluded]
    return [(name, FORMAT_NAMES.get(name, name.upper())) for name in names]


def list_exports(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    manifest = storage.get_project_graph(project).manifest if project.snapshot else {}
    unusable_formats = TRIPLE_FORMATS if manifest.get("graphs") else ()
    exports = [
        (name, *description, _list_formats(name, unusable_formats if name == "graph" else ()))
        for name, description in EXPORTS.items()
    ]
    context = {"project": project, "exports": exports, "unread_count": manifest.get("unread")}
    return render(request, "data/export.html", context)


def download_export(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    project = get_authorized_project(request, slug, Role.ADMIN)
    if name not in registry.EXPORT_NAMES:
        raise Http404
    options = {"partial": True} if name == "graph" and "partial" in request.GET else {}
    try:
        return registry.build_download_response(project, name, request.GET.get("format"), **options)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("export", slug)


urlpatterns = [
    path("export/", list_exports, name="export"),
    path("export/<name>/", download_export, name="download"),
]
