"""A project's settings."""

import unicodedata
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curation.forms.fields import IriListField
from curation.models import Project, Role
from curation.permissions import get_authorized_project
from curation.services import projects
from detectors.errors import InputError


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    category_properties = IriListField(
        help_text="IRIs, one a line. Empty means dct:subject, rdf:type and the like."
    )
    type_properties = IriListField(help_text="Read as rdf:type. Wikidata’s P31 always is.")
    hierarchy_properties = IriListField(
        help_text="Read as rdfs:subClassOf. Wikidata’s P279 always is."
    )

    class Meta:
        model = Project
        fields = projects.SETTING_FIELDS
        widgets = {"guidelines": forms.Textarea({"rows": 5})}
        labels = {
            "categories_to_raters": "Ask raters about category suggestions too",
            "eps": "Outlier distance (eps)",
            "min_points": "Cluster size (MinPts)",
        }
        help_texts = {
            "guidelines": "Raters see these beside every card.",
            "raters_per_finding": "One more is asked when they disagree.",
        }

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in projects.PROPERTY_LIST_FIELDS:
            if name in self.cleaned_data:
                self.cleaned_data[name] = [f"<{iri}>" for iri in self.cleaned_data[name]]
        return self.cleaned_data


def edit_settings(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    # A form changes its instance even when it is not valid, so it gets a copy.
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        projects.configure_project(project, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("settings", slug)
    return render(request, "projects/settings.html", {"project": project, "form": form})


def _normalize_name(name: str) -> list[str]:
    """Ignore the differences that a page does not show: white space and Unicode normalization."""
    return unicodedata.normalize("NFKC", name).split()


@require_POST
def delete_project(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    if _normalize_name(request.POST.get("name", "")) != _normalize_name(project.name):
        raise InputError("That is not the project's name, so nothing was deleted.")
    projects.delete_project(project)
    messages.success(request, f"{project.name} is deleted.")
    return redirect("projects")


urlpatterns = [
    path("settings/", edit_settings, name="settings"),
    path("settings/delete/", delete_project, name="delete-project"),
]
