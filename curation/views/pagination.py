from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 30


def get_page(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """Return the page of `items` that the query parameter `page` selects."""
    return Paginator(items, size).get_page(request.GET.get("page"))
