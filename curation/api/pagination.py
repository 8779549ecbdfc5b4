"""The default pagination of the API's lists."""

from typing import Any

from django.http import HttpRequest
from ninja.pagination import LimitOffsetPagination

# Past the end of any list, and within the 64-bit integers that the databases accept.
MAX_OFFSET = 2**62


class BoundedPagination(LimitOffsetPagination):
    def paginate_queryset(
        self, queryset: Any, pagination: Any, request: HttpRequest, **params: Any
    ) -> Any:
        pagination.offset = min(pagination.offset, MAX_OFFSET)
        return super().paginate_queryset(queryset, pagination, request, **params)
