"""Follow the counts on a page to their lists."""

import re
from html import unescape

ROOT = "/p/sample/"
COUNT_LINK = re.compile(r'<a [^>]*href="([^"]*(?:findings/\?|violations/)[^"]*)"[^>]*>([\d,]+)')
LIST_LENGTH = re.compile(r'role="status">\s*([\d,]+) (?:finding|resource)')


def parse_count(text):
    return int(text.replace(",", ""))


def follow_count_links(client, page):
    """Assert that each count on `page` is the length of its list. Return the counts by query."""
    response = client.get(ROOT + page)
    assert response.status_code == 200
    counts = {}
    for url, count in dict.fromkeys(COUNT_LINK.findall(response.text)):
        url = unescape(url)
        assert LIST_LENGTH.search(client.get(url).text)[1] == count, url
        counts[url.partition("?")[2]] = parse_count(count)
    return counts
