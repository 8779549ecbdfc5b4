"""Sign in by password or link, join a project, and manage one's account."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from curation.forms.accounts import (
    JoinForm,
    SignInForm,
    ThrottledPasswordChangeForm,
    simplify_labels,
)
from curation.permissions import get_request_user
from curation.services import accounts, memberships
from curation.views.errors import is_same_origin
from curation.views.secrets import pop_secret, store_secret
from detectors.errors import InputError


def _redirect_to_next(request: HttpRequest) -> HttpResponse:
    target = request.GET.get("next", "")
    return redirect(
        target if target.startswith("/") and is_same_origin(request, target) else "home"
    )


def _render_expired_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/expired.html", status=404)


@login_not_required
@never_cache
@sensitive_post_parameters()
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST or None)
    if form.is_valid():
        try:
            accounts.sign_in(request, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return _redirect_to_next(request)
    return render(request, "accounts/sign_in.html", {"form": form})


@login_not_required
@never_cache
def sign_in_with_link(request: HttpRequest, token: str) -> HttpResponse:
    user = accounts.get_user_by_sign_in_token(token)
    if user is None:
        return _render_expired_link(request)
    auth.login(request, user)
    return _redirect_to_next(request)


@login_not_required
@never_cache
@sensitive_post_parameters()
def join_project(request: HttpRequest, token: str) -> HttpResponse:
    invitation = memberships.get_valid_invitation(token)
    if invitation is None:
        return _render_expired_link(request)
    form = simplify_labels(JoinForm(request.POST or None))
    if not request.user.is_authenticated and (user := form.get_or_create_user(request)):
        auth.login(request, user)
    if request.user.is_authenticated and request.method == "POST":
        memberships.accept_invitation(invitation, get_request_user(request))
        return redirect("review", invitation.project.slug)
    context = {"invitation": invitation, "form": form}
    return render(request, "accounts/invitation.html", context)


@login_not_required
@never_cache
@sensitive_post_parameters()
def reset_password(request: HttpRequest, token: str) -> HttpResponse:
    user = accounts.get_user_by_reset_token(token)
    if user is None:
        return _render_expired_link(request)
    form = simplify_labels(SetPasswordForm(user, request.POST or None))
    if form.is_valid():
        auth.login(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form, "person": user})


@never_cache
@sensitive_post_parameters()
def show_account(request: HttpRequest) -> HttpResponse:
    user = get_request_user(request)
    if "token" in request.POST:
        idempotency_key = request.POST.get("key", "")
        _, secret = accounts.create_api_token(user, request.POST["token"], idempotency_key)
        store_secret(request, "Your new token", secret)
        return redirect("account")
    data = request.POST or None
    # Someone who came by a sign-in link has no old password to give.
    form = simplify_labels(
        ThrottledPasswordChangeForm(request, data)
        if user.has_usable_password()
        else SetPasswordForm(user, data)
    )
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    context = {"form": form, "tokens": user.tokens.all(), **pop_secret(request)}
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    accounts.revoke_api_token(get_object_or_404(get_request_user(request).tokens, pk=pk))
    messages.success(request, "The token no longer works.")
    return redirect("account")


urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("welcome/<token>/", sign_in_with_link, name="sign-in-link"),
    path("join/<token>/", join_project, name="invitation"),
    path("password/<token>/", reset_password, name="password-link"),
    path("account/", show_account, name="account"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
]
