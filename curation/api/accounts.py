from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from curation.api.schemas import NO_CONTENT
from curation.models import Token
from curation.permissions import get_request_user
from curation.services import accounts

router = Router()


class Me(Schema):
    name: str = Field(alias="username")
    site_admin: bool = Field(alias="is_superuser")


class PasswordIn(Schema):
    old: str
    new: str


class TokenIn(Schema):
    name: str = Field("", max_length=100)


class TokenOut(Schema):
    id: int
    name: str
    prefix: str
    created_at: datetime
    last_used_at: datetime | None


class NewToken(Schema):
    id: int
    token: str = Field(description="Shown only this once")


@router.get("/me", response=Me)
def who_am_i(request: HttpRequest) -> User:
    return get_request_user(request)


@router.put("/me/password", response=NO_CONTENT)
def change_password(request: HttpRequest, body: PasswordIn) -> Status[None]:
    accounts.change_password(request, get_request_user(request), body.old, body.new)
    return Status(204, None)


@router.get("/me/tokens", response=list[TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet[Token]:
    return get_request_user(request).tokens.all()


@router.post("/me/tokens", response=NewToken)
def create_token(request: HttpRequest, body: TokenIn) -> NewToken:
    token, secret = accounts.create_api_token(get_request_user(request), body.name)
    return NewToken(id=token.pk, token=secret)


@router.delete("/me/tokens/{id}", response=NO_CONTENT)
def revoke_token(request: HttpRequest, id: int) -> Status[None]:
    accounts.revoke_api_token(get_request_user(request).tokens.get(pk=id))
    return Status(204, None)
