"""Every address. Each module of views lists its own."""

from django.urls import include, path

# In order: groups come before findings, whose keys would also match their paths.
PROJECT_PAGES = (
    "overview",
    "jobs",
    "review",
    "groups",
    "finding_list",
    "findings",
    "resources",
    "term_options",
    "quality",
    "categories",
    "rules",
    "data",
    "label_uploads",
    "history",
    "team",
    "exports",
    "settings",
)

urlpatterns = [
    path("", include("curation.api.urls")),
    path("", include("curation.views.accounts")),
    path("", include("curation.views.projects")),
    *(path("p/<slug:slug>/", include(f"curation.views.{name}")) for name in PROJECT_PAGES),
]
