from typing import Any

from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema

from curation.api.schemas import FindingOut, mask_hidden_statuses
from curation.permissions import get_authorized_project, get_request_user
from curation.presentation import resource_search, resources
from curation.presentation.term_display import DisplayTerm
from curation.services.common import storage
from curation.services.findings import queries

router = Router()


class LabelledTerm(Schema):
    term: str
    text: str


class Property(Schema):
    predicate: LabelledTerm
    values: list[LabelledTerm]
    more: int = Field(description="How many further values it has")


class Resource(Schema):
    resource: LabelledTerm
    facts: list[Property]
    mentions: list[Property] = Field(description="Facts that point at it, with their subjects")
    findings: list[FindingOut]


@router.get("/projects/{slug}/resources", response=list[LabelledTerm])
def search_resources(
    request: HttpRequest, slug: str, text: str, lang: str = "en"
) -> list[DisplayTerm]:
    """The closest matches by label or address."""
    return resource_search.search_resources(
        storage.get_project_graph(get_authorized_project(request, slug)), text, [lang]
    )


@router.get("/projects/{slug}/resource", response=Resource)
def get_resource(request: HttpRequest, slug: str, term: str, lang: str = "en") -> dict[str, Any]:
    project = get_authorized_project(request, slug)
    description = resources.describe_resource(storage.get_project_graph(project), term, [lang])
    if description is None:
        raise Http404("The latest snapshot does not mention that resource.")
    findings = mask_hidden_statuses(
        get_request_user(request), queries.list_subject_findings(project, term)
    )
    return vars(description) | {"findings": findings}
