"""Members and invitations."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation.models import Role
from curation.permissions import get_authorized_project, get_request_user
from curation.services import accounts, memberships, rater_statistics
from curation.views.secrets import pop_secret, store_secret


class InviteForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
    days = forms.TypedChoiceField(
        label="The link lasts",
        choices=[(1, "A day"), (7, "A week"), (30, "30 days")],
        coerce=int,
        initial=7,
    )


def _build_absolute_link(request: HttpRequest, name: str, token: str) -> str:
    return request.build_absolute_uri(reverse(name, args=[token]))


@never_cache
def show_team(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    form = InviteForm(request.POST or None)
    if form.is_valid():
        invitation, token = memberships.create_invitation(
            project,
            get_request_user(request),
            idempotency_key=request.POST.get("key", ""),
            **form.cleaned_data,
        )
        link = _build_absolute_link(request, "invitation", token)
        store_secret(request, f"Anyone with this link can join as {invitation.role}", link)
        return redirect("team", slug)
    context = {
        "project": project,
        "raters": rater_statistics.get_rater_statistics(project),
        "roles": Role.choices,
        "form": form,
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()),
    }
    return render(request, "team/team.html", context | pop_secret(request))


@require_POST
def update_member(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_authorized_project(request, slug, Role.ADMIN)
    member = get_object_or_404(project.memberships, user=pk).user
    action = request.POST.get("action")
    if action == "reset":
        token = accounts.create_reset_token(get_request_user(request), member)
        link = _build_absolute_link(request, "password-link", token)
        store_secret(request, f"{member} can set a password here, once", link)
        return redirect("team", slug)
    if action == "remove":
        withdrawn_count = memberships.remove_member(project, member)
        messages.success(request, f"{member} has left the project. Their verdicts stay.")
    else:
        role = request.POST.get("role", "")
        withdrawn_count = memberships.set_role(project, member, role)
        messages.success(request, f"The role of {member} is now {role}.")
    if withdrawn_count:
        messages.info(request, f"Invitation links that {member} made or used are withdrawn.")
    return redirect("home") if member == request.user else redirect("team", slug)


@require_POST
def revoke_invitation(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    memberships.revoke_invitation(
        get_object_or_404(get_authorized_project(request, slug, Role.ADMIN).invitations, pk=pk)
    )
    messages.success(request, "The link no longer works.")
    return redirect("team", slug)


urlpatterns = [
    path("team/", show_team, name="team"),
    path("team/members/<int:pk>/", update_member, name="member"),
    path("team/invitations/<int:pk>/revoke/", revoke_invitation, name="revoke-invitation"),
]
