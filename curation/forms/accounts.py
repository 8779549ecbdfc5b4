"""Forms for signing in, joining and changing a password."""

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.http import HttpRequest, QueryDict

from curation.permissions import get_request_user
from curation.services import accounts
from detectors.errors import InputError

PASSWORD_HELP = "At least 8 characters, and not a common one."
NAME_TAKEN_MESSAGE = "An account with that name already exists. Sign in, or choose another name."


class SignInForm(forms.Form):
    username = forms.CharField(
        label="Name",
        widget=forms.TextInput(
            {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
        ),
    )
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class JoinForm(UserCreationForm):  # type: ignore[type-arg]
    """Create an account. Submitted twice, it finds the account that the first request created."""

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if accounts.find_user(username):
            raise forms.ValidationError(NAME_TAKEN_MESSAGE, code="unique")
        return username

    def get_or_create_user(self, request: HttpRequest) -> User | None:
        """Return the account with the submitted name and password, or None if there are errors."""
        if self.is_valid():
            try:
                with transaction.atomic():
                    user: User = self.save()
                    return user
            except IntegrityError:
                # A concurrent request took the name after validation.
                self.add_error("username", forms.ValidationError(NAME_TAKEN_MESSAGE, code="unique"))
        if not self.has_error("username", "unique"):
            return None
        try:
            username, password = self.data["username"].strip(), self.data.get("password1", "")
            return accounts.authenticate_user(request, username, password)
        except InputError:
            return None


class ThrottledPasswordChangeForm(PasswordChangeForm):
    """Throttle guesses at the old password, which a browser left signed in would allow."""

    def __init__(self, request: HttpRequest, data: QueryDict | None) -> None:
        super().__init__(get_request_user(request), data)
        self.request = request

    def clean_old_password(self) -> str:
        old_password: str = self.cleaned_data["old_password"]
        try:
            accounts.authenticate_user(self.request, self.user.get_username(), old_password)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return old_password


def simplify_labels[Form: forms.BaseForm](form: Form) -> Form:
    """Shorten the labels and help of one of Django's account forms. Call it before validation."""
    for name, field in form.fields.items():
        field.help_text = PASSWORD_HELP if name.endswith("password1") else ""
        field.widget.attrs.pop("autofocus", None)
        if name.endswith("password2"):
            field.label = "The same password again"
        if name == "username":
            field.label, field.help_text = "Name", "One word. Your team sees it."
    return form
