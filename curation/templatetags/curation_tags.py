"""Template tags and filters, available in every template."""

import json
import re
import uuid
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from django import template
from django.contrib.auth.models import User
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from curation.models import Project, Role

register = template.Library()

# The pages of a project, by the lowest role that can open them: URL name, label, icon.
PAGES_BY_ROLE = {
    Role.RATER: (
        ("overview", "Overview", "overview"),
        ("review", "Review", "review"),
        ("findings", "Findings", "findings"),
        ("resource", "Resources", "search"),
        ("quality", "Quality", "quality"),
    ),
    Role.CURATOR: (
        ("categories", "Categories", "categories"),
        ("rules", "Rules", "rules"),
        ("history", "History", "history"),
    ),
    Role.ADMIN: (
        ("data", "Data", "data"),
        ("team", "Team", "team"),
        ("export", "Export", "export"),
        ("settings", "Settings", "settings"),
    ),
}


class NavigationLink(NamedTuple):
    url: str
    label: str
    icon: str
    is_current: bool


@register.simple_tag(name="navigation", takes_context=True)
def build_navigation(context: template.RequestContext) -> list[tuple[str, list[NavigationLink]]]:
    path, project = context.request.path, context.get("project")
    if project is None:
        url = reverse("projects")
        return [("", [NavigationLink(url, "Projects", "overview", path == url)])]

    def build_link(name: str, label: str, icon: str) -> NavigationLink:
        url = reverse(name, args=[project.slug])
        return NavigationLink(
            url, label, icon, path == url if name == "overview" else path.startswith(url)
        )

    headings = {Role.RATER: project.name, Role.CURATOR: "Curate", Role.ADMIN: "Manage"}
    return [
        (headings[role], [build_link(*page) for page in pages])
        for role, pages in PAGES_BY_ROLE.items()
        if project.has_role(context.request.user, role)
    ]


@register.filter(name="curates")
def is_curator(user: User, project: Project) -> bool:
    return project.has_role(user, Role.CURATOR)


@register.filter(name="administers")
def is_admin(user: User, project: Project) -> bool:
    return project.has_role(user, Role.ADMIN)


@register.simple_tag
def generate_idempotency_key() -> str:
    """Return a key with which the server recognizes a repeated submission of one form."""
    return uuid.uuid4().hex


@register.simple_tag(name="icon")
def render_icon(name: str) -> str:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("icons.svg"), name)


@register.simple_tag(name="resource_url")
def build_resource_url(project: Project, term: str) -> str:
    return reverse("resource", args=[project.slug], query={"term": term})


@register.simple_tag(name="plot")
def render_plot(figure: dict[str, Any], label: str, size: str = "") -> str:
    """Return the element in which plots.js draws the Plotly `figure`."""
    markup = '<div class="plot {}" role="img" aria-label="{}" data-figure="{}"></div>'
    return format_html(markup, size, label, json.dumps(figure))


@register.simple_tag(name="plotly_style_ids")
@cache
def find_plotly_style_ids() -> list[str]:
    """Return the IDs of the style elements that Plotly would add. Some vary by version."""
    bundle = Path(str(finders.find("plotly/plotly.min.js"))).read_text(encoding="utf-8")
    return ["plotly.js-style-global", *re.findall(r'getElementById\("([0-9a-f]{64})"\)', bundle)]


@register.filter(name="percent")
def format_percent(fraction: float | None, digits: int = 0) -> str:
    return "–" if fraction is None else f"{fraction:.{digits}%}"


@register.filter(name="ago")
def render_time_ago(timestamp: datetime) -> str:
    is_recent = timezone.now() - timestamp < timedelta(minutes=1)
    text = "just now" if is_recent else f"{timesince(timestamp, depth=1)} ago"
    exact_time = f"{timezone.localtime(timestamp):%Y-%m-%d %H:%M %Z}"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', timestamp.isoformat(), exact_time, text
    )
