import random

import pyarrow as pa

from curation.presentation.term_display import format_term
from curation.services.findings import search_text
from detectors.graph.terms import XSD, make_literal

EX = "<http://example.org/{}>".format
LABELS = """
    :church rdfs:label "St. Mary's Église, Saint-Jean"@en, "Marienkirche"@de .
    :perth rdfs:label "Perth (Western Australia)" .
"""
OBJECTS = {
    "church": make_literal("2010-12-31", f"<{XSD}date>"),
    "early": make_literal("2010-12-03", f"<{XSD}date>"),
    "swapped": make_literal("2010-31-12", f"<{XSD}date>"),
    "town": make_literal("95654", f"<{XSD}integer>"),
    "valley": make_literal("-3.9", f"<{XSD}double>"),
    "suburb": EX("perth"),
    "unknown": '"?"',
    "city": '"東京都"@ja',
}


def build_searcher(graph, objects):
    """Return a function from a query to the names of the matching subjects."""
    table = pa.table({"name": list(objects), "object": list(objects.values())})
    findings = f"""(
        SELECT *, {search_text.TEXT_ID_COLUMNS_SQL} FROM (
            SELECT *, '<http://example.org/' || name || '>' AS subject, 'Looks odd.' AS message,
                NULL::TEXT AS owner, NULL::TEXT AS path,
                '{EX("birthPlace")}' AS predicate, NULL::TEXT AS replacement, []::TEXT[] AS "values"
            FROM objects
        )
    )"""
    texts = search_text.build_search_texts(graph, findings, objects=table)

    def search(query):
        sql = f"SELECT name FROM {search_text.build_search_sql(query, findings, 'texts')}"
        return {name for (name,) in graph.fetch_rows(sql, objects=table, texts=texts)}

    return search


def test_search_ignores_case_accents_and_punctuation(load_graph):
    search = build_searcher(load_graph(LABELS), OBJECTS)
    expected = {
        "st marys eglise": {"church"},
        "ST. MARY’S, saint jean": {"church"},
        "marienkirche": {"church"},
        "31 December 2010": {"church"},
        "3 December 2010": {"early"},
        "2010-12-31": {"church"},
        "-31-12": {"swapped"},
        "95,654": {"town"},
        "95654": {"town"},
        "−3.9": {"valley"},
        "perth, western australia": {"suburb"},
        "東京": {"city"},
        "?": {"unknown"},
        "example.org/town": {"town"},
        "birth place odd": set(OBJECTS),
        "example": set(),
        "church valley": set(),
        "') OR true --": set(),
        " ".join(map(str, range(100, 300))): set(),
    }
    assert {query: search(query) for query in expected} == expected


def test_any_displayed_value_finds_its_finding(load_graph):
    generator = random.Random(0)

    def generate_literal():
        date = "{}-{:02}-{:02}".format(
            *map(generator.randint, (1000, 1, 1), (2030, 12, 28), strict=True)
        )
        number = generator.uniform(-1, 1) * 10 ** generator.randint(0, 9)
        text = "".join(generator.choices("aÉßİя'’.,-/ 07½$%\\\"हि", k=8))
        return generator.choice(
            [
                make_literal(date, f"<{XSD}date>"),
                make_literal(repr(number), f"<{XSD}double>"),
                make_literal(str(int(number)), EX("squareMetre")),
                make_literal(text + "x"),
            ]
        )

    objects = {f"item{n}": generate_literal() for n in range(40)}
    search = build_searcher(load_graph(LABELS), objects)
    assert [term for name, term in objects.items() if name not in search(format_term(term))] == []
