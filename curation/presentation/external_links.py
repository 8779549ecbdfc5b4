"""Find the web pages on which a rater can look a resource up."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from detectors.graph.store import Graph
from detectors.graph.terms import RDFS, SAME_AS, SKOS, format_sql_list

MAX_LINK_COUNT = 3
# A well-known resource has a page in each of several hundred Wikipedias.
MAX_CANDIDATE_COUNT = 1000

_SCHEMA_NAMESPACES = ("http://schema.org/", "https://schema.org/")
# In order of preference: pages for people come before identifiers.
_OUTGOING_PROPERTIES = (
    *(f"<http://xmlns.com/foaf/0.1/{name}>" for name in ("isPrimaryTopicOf", "page", "homepage")),
    *(f"<{namespace}{name}>" for name in ("url", "sameAs") for namespace in _SCHEMA_NAMESPACES),
    SAME_AS,
    f"<{SKOS}exactMatch>",
    f"<{RDFS}seeAlso>",
)
# Wikibase's site links point from the article to the item.
_INCOMING_PROPERTIES = tuple(f"<{namespace}about>" for namespace in _SCHEMA_NAMESPACES)


class ExternalLink(NamedTuple):
    url: str
    host: str


def list_external_links(
    graph: Graph, term: str, languages: Sequence[str] = ()
) -> list[ExternalLink]:
    """Return links to pages about `term`, one for each site, Wikipedia in `languages` first."""
    rows = graph.snapshot.fetch_rows(
        f"""
        WITH resource AS (SELECT id FROM terms WHERE term = $term), links AS (
            SELECT p, o AS page, true AS is_outgoing FROM triples WHERE s = (FROM resource)
            UNION ALL SELECT p, s, false FROM triples WHERE o = (FROM resource)
        )
        SELECT b.lex FROM links JOIN terms AS a ON a.id = p JOIN terms AS b ON b.id = page
        WHERE b.kind = 'iri' AND b.valid AND regexp_matches(b.lex, '^https?://[\\w.-]+(:\\d+)?(/|$)')
            AND if(is_outgoing, a.term IN {format_sql_list(_OUTGOING_PROPERTIES)},
                a.term IN {format_sql_list(_INCOMING_PROPERTIES)}
                    AND contains(b.lex, '.wikipedia.org/'))
        ORDER BY list_position($properties, a.term), b.lex LIMIT {MAX_CANDIDATE_COUNT}
        """,
        {"term": term, "properties": list(_OUTGOING_PROPERTIES)},
    )
    # A Wikibase entity's IRI redirects to its page.
    if re.fullmatch(r"<https?://[\w.-]+/entity/[PQ]\d+>", term):
        rows.insert(0, (term[1:-1],))
    wikipedias = [f"{language}.wikipedia.org" for language in (*languages, "en")]
    links = [
        ExternalLink(url, (urlsplit(url).hostname or "").removeprefix("www.")) for (url,) in rows
    ]
    links.sort(
        key=lambda link: wikipedias.index(link.host) if link.host in wikipedias else len(wikipedias)
    )
    by_site: dict[str, ExternalLink] = {}
    for link in links:
        # Language editions, such as de.dbpedia.org and fr.dbpedia.org, are one site.
        by_site.setdefault(
            re.sub(r"^([a-z]{2,3}(-[a-z-]+)?|simple)\.(?=.+\.)", "", link.host), link
        )
    return list(by_site.values())[:MAX_LINK_COUNT]
