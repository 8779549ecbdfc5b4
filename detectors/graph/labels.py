"""Names and numbers, formatted for a reader who does not know RDF."""

import math
import re
from collections.abc import Mapping
from urllib.parse import unquote

from detectors.graph.terms import (
    BROADER,
    DCT,
    LABEL,
    SAME_AS,
    SKOS,
    SUBCLASS_OF,
    TYPE,
    format_sql_list,
    get_lexical_form,
    is_blank,
    is_literal,
)
from detectors.graph.triple_terms import is_triple_term, split_triple_term

# Best first.
LABEL_PROPERTIES = (
    f"<{SKOS}prefLabel>",
    LABEL,
    "<http://schema.org/name>",
    "<https://schema.org/name>",
    "<http://xmlns.com/foaf/0.1/name>",
    f"<{DCT}title>",
    "<http://purl.org/dc/elements/1.1/title>",
    "<http://www.w3.org/2006/vcard/ns#fn>",
    "<http://rdf.freebase.com/ns/type.object.name>",
)
# Those, and after them the like in any other vocabulary, as in GeoNames or a converted table. A
# "title" may also be "Dr" and a "label" a record company, so they count only if most values differ.
LABEL_PREFERENCES = f"""
    WITH candidates AS (
        SELECT id AS p, list_position([{format_sql_list(LABEL_PROPERTIES)[1:-1]}], term)
                AS standard,
            regexp_extract(
                lower(lex), '[/#:](?:has|full|display|pref|preferred)?[_-]?(name|title|label)$', 1
            ) AS word
        FROM terms SEMI JOIN (SELECT DISTINCT p AS id FROM triples) USING (id)
    )
    SELECT p, standard AS preference FROM candidates WHERE standard > 0
    UNION ALL
    SELECT p, {len(LABEL_PROPERTIES)} + if(word = 'name', 1, 2)
    FROM candidates JOIN triples USING (p) WHERE standard IS NULL AND word <> ''
    GROUP BY p, word HAVING word = 'name' OR count(DISTINCT o) > count(*) / 2
"""
UNNAMED = "an unnamed item"
# Standard properties whose own names are jargon.
PLAIN_NAMES = {
    TYPE: "kind",
    LABEL: "name",
    f"<{SKOS}prefLabel>": "name",
    f"<{SKOS}altLabel>": "other name",
    SUBCLASS_OF: "is a kind of",
    SAME_AS: "same as",
    BROADER: "broader topic",
    f"<{DCT}subject>": "category",
}
# Plain names of CIDOC CRM properties, by their number.
CRM_NAMES = {
    **dict.fromkeys(["1", "131"], "name or number"),
    "2": "kind",
    "4": "time",
    "7": "place",
    "14": "by",
    "43": "measurement",
    "48": "main number",
    "81a": "latest start",
    "81b": "earliest end",
    "82a": "earliest date",
    "82b": "latest date",
    "92i": "birth or founding",
    "93i": "death or end",
    "98i": "birth",
    "100i": "death",
    "106": "part",
    "108i": "production",
}
_CRM_PROPERTY = re.compile(r"<https?://[^/]*(?:cidoc|erlangen)-crm\.org/.*/P(\d+[abi]?)_[^/]*>")
_WIKIBASE_PREDICATE = re.compile(r"(<.*)/prop/(?:[a-z-]+/)*(P\d+>)")

# An IRI that ends in a title, as DBpedia's do, names its resource better than a stray "name".
TITLED_IRI_PATTERN = r"/\p{Lu}(\p{Ll}{3,}>|[^/#]*\pL,?_[\pL(][^/#]*)$"
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# As in CIDOC's E53_Place and WordNet's Region108630985.
_CATALOGUE_NUMBER = re.compile(r"^[EP]\d{1,3}[a-z]?_(?=[^\W\d])|(?<=[a-z]{3})1\d{8}$")
# A verb, a participle or an adjective: "is part of", "modified", "contains", "spatial".
_NO_NOUN = re.compile(
    r"^(is|was|in|for|uses)\b|\b(of|to|by|in|on|at|for|from|with|as|also)$"
    r"|(?<!e)ed$|^(contains|born|spatial|temporal|valid|available|broader|narrower)$"
)
_CODE = re.compile(r"\b(id|identifier|\w*code|zip|isbn|issn|(tele)?phone|fax|index|key)\b")
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}


def build_labels_sql(ids: str, preferences: Mapping[int, int]) -> str:
    """Return a query for (id, label) of `ids`. Its parameter is the languages, best first."""
    properties = f"{list(preferences)}::INT[]"
    titled_ids = (
        f"SELECT id FROM terms WHERE id IN {ids} AND regexp_matches(term, '{TITLED_IRI_PATTERN}')"
    )
    standard = len(LABEL_PROPERTIES)
    any_other = max(preferences.values(), default=0) > standard
    fallback = f"AND (preference <= {standard} OR s NOT IN ({titled_ids}))" if any_other else ""
    return f"""
        WITH stated AS MATERIALIZED (
            SELECT s, o, {list(preferences.values())}[list_position({properties}, p)] AS preference
            FROM context_triples
            WHERE s IN {ids} AND p IN ({", ".join(map(str, preferences)) or "NULL"})
        )
        SELECT s, arg_min(lex, (
            preference > {standard},
            coalesce(list_position(?, split_part(coalesce(lang, ''), '-', 1)), 99), preference, o
        ))
        FROM stated JOIN terms ON o = id WHERE kind = 'literal' AND trim(lex) <> '' {fallback}
        GROUP BY s
    """


def derive_name(term: str) -> str:
    """Return a name for a `term` without a label: a literal's text, or the end of an IRI."""
    if is_literal(term):
        return get_lexical_form(term)
    if is_blank(term):
        return UNNAMED
    if is_triple_term(term):
        return " ".join(map(derive_name, split_triple_term(term)))
    iri = get_lexical_form(term)
    parts = [unquote(part) for part in re.split("[/#]", iri.removeprefix("mailto:")) if part]
    if not parts:
        return iri
    local_name = parts[-1].removeprefix("Category:")
    if len(parts) > 3 and not re.search(r"[^\W\d_]{2}", local_name):
        # A bare number or code says little without the segment before it, nor do two of them.
        start = -3 if len(parts) > 4 and parts[-2].isdecimal() else -2
        return " ".join([*parts[start:-1], local_name]).replace("_", " ")
    local_name = _CATALOGUE_NUMBER.sub("", local_name)
    if "_" in local_name or not local_name.isalnum():
        return local_name.replace("_", " ").strip() or local_name
    words = _WORD_START.sub(" ", local_name)
    return to_sentence_case(words) if local_name[0].islower() else words


def to_sentence_case(name: str) -> str:
    """Return the `name` of a class or property as written inside a sentence, keeping acronyms."""
    return " ".join(
        word.lower() if word.istitle() and word.isalpha() else word for word in name.split()
    )


def format_property_name(term: str, name: str) -> str:
    """Return the name of the property `term` inside a sentence, given its `name` in the graph."""
    crm_name = CRM_NAMES.get(match[1]) if (match := _CRM_PROPERTY.fullmatch(term)) else None
    return PLAIN_NAMES.get(term) or crm_name or to_sentence_case(name)


def get_property_entity(term: str) -> str | None:
    """Return the entity that holds the labels of the Wikibase predicate `term`, if it is one."""
    match = _WIKIBASE_PREDICATE.fullmatch(term)
    return f"{match[1]}/entity/{match[2]}" if match else None


def is_code(name: str) -> bool:
    """Return whether a property's `name` says that its numbers are identifiers, not quantities."""
    return bool(_CODE.search(name.lower()))


def as_noun(name: str) -> str:
    """Return a property's `name` in a form that can follow "the" or "no"."""
    name = re.sub("^has (an? )?", "", name)
    return f"“{name}” value" if _NO_NOUN.search(name) else name


def to_plural(noun: str) -> str:
    head, preposition, remainder = [
        *re.split(r"( (?:of|in|with|by|for) )", noun, maxsplit=1),
        "",
        "",
    ][:3]
    start, _, word = head.rpartition(" ")
    if word in _IRREGULAR_PLURALS:
        word = _IRREGULAR_PLURALS[word]
    elif re.search("(ss|us|x|ch|sh)$", word):
        word += "es"
    elif re.search("[^aeiou]y$", word):
        word = word[:-1] + "ies"
    elif not word.endswith("s"):
        word += "s"
    return f"{start} {word}{preposition}{remainder}".strip()


def format_number(number: float) -> str:
    """Format `number` with thousands separators, and three significant digits below 100."""
    magnitude = abs(number)
    if magnitude >= 1e15 or 0 < magnitude < 1e-4:
        return f"{number:.3g}"
    if magnitude >= 100 or number == round(number):
        return f"{number:,.0f}"
    return f"{number:.3g}"


def format_year(moment: float) -> str:
    year = math.floor(moment)
    return str(year) if year > 0 else f"{1 - year} BC"
