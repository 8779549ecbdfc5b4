"""List the terms that the rule form's menus offer."""

from collections.abc import Iterable
from dataclasses import dataclass

from curation.presentation.resource_search import qualify_names
from curation.presentation.term_display import display_terms
from detectors.graph.labels import to_sentence_case
from detectors.graph.store import Graph
from detectors.graph.terms import get_lexical_form

# A longer list is no use in a menu. The API takes any term.
MAX_CHOICE_COUNT = 3000

Choices = list[tuple[str, str]]


@dataclass(frozen=True)
class Vocabulary:
    """The terms in use, most used first."""

    classes: list[str]
    properties: list[str]
    datatypes: list[str]
    names: dict[str, str]


def read_vocabulary(graph: Graph) -> Vocabulary:
    """Return the terms of the resource view `graph`, with its paths and its snapshot's terms."""

    def fetch_by_frequency(relation: str, source: Graph) -> list[str]:
        rows = source.fetch_rows(f"""
            SELECT term FROM ({relation} GROUP BY 1) AS used(id, n) JOIN terms USING (id)
            WHERE kind = 'iri' AND valid ORDER BY n DESC, term LIMIT {MAX_CHOICE_COUNT}
        """)
        return [term for (term,) in rows]

    def fetch_from_both(relation: str) -> list[str]:
        sources = dict.fromkeys([graph, graph.snapshot])
        return list(
            dict.fromkeys(t for source in sources for t in fetch_by_frequency(relation, source))
        )

    classes = fetch_from_both("SELECT class, count(*) FROM instances")
    properties = fetch_from_both("SELECT p, count(*) FROM triples")
    datatypes = graph.fetch_rows("""
        SELECT datatype FROM terms WHERE kind = 'literal'
        GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 200
    """)
    displayed = display_terms(graph, [*classes, *properties])
    names = {term: to_sentence_case(display_term.text) for term, display_term in displayed.items()}
    return Vocabulary(classes, properties, [term for (term,) in datatypes], names)


def build_choices(terms: Iterable[str], names: dict[str, str]) -> Choices:
    """Return (term, label) in alphabetical order. Equal `names` get a qualifier."""
    choices = qualify_names(
        {term: names.get(term) or get_lexical_form(term) for term in terms}
    ).items()
    return sorted(choices, key=lambda choice: choice[1].casefold())
