"""List and create projects."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curation.models import Project
from curation.permissions import get_request_user
from curation.services import projects


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=200, label="Name of the new project")


def redirect_to_home(request: HttpRequest) -> HttpResponse:
    """Redirect to the user's only project, or else to the list of projects."""
    visible = list(Project.objects.filter_visible_to(get_request_user(request))[:2])
    return redirect("overview", visible[0].slug) if len(visible) == 1 else redirect("projects")


def list_projects(request: HttpRequest) -> HttpResponse:
    user = get_request_user(request)
    form = NewProjectForm(request.POST or None)
    if request.method == "POST" and not user.is_superuser:
        raise PermissionDenied("Only a site admin can make a project.")
    if form.is_valid():
        return redirect("data", projects.create_project(form.cleaned_data["name"], user).slug)
    visible = Project.objects.filter_visible_to(user).select_related("snapshot")
    return render(request, "projects/list.html", {"projects": visible, "form": form})


urlpatterns = [
    path("", redirect_to_home, name="home"),
    path("projects/", list_projects, name="projects"),
]
