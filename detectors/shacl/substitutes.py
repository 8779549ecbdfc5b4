"""Substitute terms that the validator would refuse or misjudge.

It refuses invalid IRIs and language tags, calls a decimal ill-typed past 18 places, and accepts any
lexical form for some datatypes. Results get the original terms back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING
from urllib.parse import quote

from detectors.graph.terms import XSD, get_lexical_form, is_iri, make_literal, split_literal
from detectors.graph.triple_terms import is_triple_term, make_triple_term, split_triple_term
from detectors.rules.base import TS_NAMESPACE
from detectors.rules.records import is_valid_term
from detectors.rules.shape_nodes import sh
from detectors.shacl.shapes_graph import ShapesGraph

if TYPE_CHECKING:
    from detectors.graph.store import Graph

_DECIMAL = f"<{XSD}decimal>"
_VALIDATOR_SCALE = 18
# A decimal with more places than this may move, within the gap between two shorter decimals.
_FIXED_SCALE = 15
_GAP = 10 ** (_VALIDATOR_SCALE - _FIXED_SCALE)
_LONG_DECIMAL = rf"[+-]?[0-9]{{0,20}}\.[0-9]{{{_FIXED_SCALE},}}[1-9]0*"
_LONG_DECIMAL_TERM = re.compile(rf'"{_LONG_DECIMAL}"\^\^{_DECIMAL}')
_UNCHECKED_DATATYPES = frozenset(
    f"<{XSD}{name}>"
    for name in (
        *("gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay", "dateTimeStamp"),
        *("yearMonthDuration", "dayTimeDuration", "hexBinary", "language"),
    )
)


def find_unchecked_datatypes(shapes: ShapesGraph) -> frozenset[str]:
    """Return the values of `sh:datatype` whose lexical forms the validator does not check."""
    return _UNCHECKED_DATATYPES.intersection(
        datatype
        for value in shapes.get_all_objects(sh("datatype"))
        for datatype in shapes.get_list_items(value) or [value]
    )


def find_long_decimals(shapes: ShapesGraph) -> list[str]:
    return [value for _, _, value in shapes.iter_triples() if _LONG_DECIMAL_TERM.fullmatch(value)]


def find_substitutes(graph: Graph, shapes: ShapesGraph) -> dict[str, str]:
    """Map the terms of `graph` and `shapes` that need a substitute to distinct ones."""
    from detectors.graph.term_ids import get_term_ids

    suffixes = graph.fetch_rows("SELECT DISTINCT datatype, lang FROM terms WHERE kind = 'literal'")
    # Such as an untagged langString, a malformed tag, or an invalid IRI as the datatype.
    invalid_suffixes = [
        lang or datatype
        for datatype, lang in suffixes
        if not is_valid_term(make_literal("", datatype, lang))
    ]
    # The importer's test of an IRI is looser than the validator's outside ASCII and in the host.
    rows = graph.fetch_rows(
        r"""
        SELECT term, NOT valid AND kind = 'literal' AND list_contains($unchecked::TEXT[], datatype)
            AS is_ill_typed
        FROM terms WHERE is_ill_typed OR list_contains($invalid::TEXT[], coalesce(lang, datatype))
            OR (kind = 'triple' AND $has_problems)
            OR (kind = 'iri' AND (NOT valid OR regexp_matches(lex, $suspect_iri)))
        """,
        {
            "unchecked": list(find_unchecked_datatypes(shapes)),
            "invalid": invalid_suffixes,
            "has_problems": graph.manifest["problems"] > 0,
            "suspect_iri": r"[\x{E000}-\x{F8FF}\x{FDD0}-\x{FDEF}\x{FFF0}-\x{10FFFF}]"
            r"|^[^/]*//[^/?#]*[:@\[]",
        },
    )
    substitutes = {
        term: _build_substitute(term)
        for term, is_ill_typed in rows
        if is_ill_typed or not is_valid_term(term)
    }
    # <a b> must stay distinct from an <a%20b> that the graph has as well.
    used_terms = get_term_ids(graph, substitutes.values())
    substitutes |= {t: _build_opaque_iri(t) for t, new in substitutes.items() if new in used_terms}
    decimals = graph.fetch_rows(
        "SELECT term FROM terms WHERE datatype = ? AND regexp_full_match(term, ?)",
        [_DECIMAL, _LONG_DECIMAL_TERM.pattern],
    )
    return substitutes | shorten_decimals(
        [*(row[0] for row in decimals), *find_long_decimals(shapes)]
    )


def shorten_decimals(terms: Iterable[str]) -> dict[str, str]:
    """Map long decimal `terms` to distinct ones of 18 places, in the same numeric order.

    Truncation alone would make 1.6E-19 equal to 0, and to every other small constant.
    """
    terms_by_magnitude = defaultdict(list)
    for term in sorted(set(terms)):
        terms_by_magnitude[Decimal(get_lexical_form(term)).copy_abs()].append(term)
    magnitudes = sorted(terms_by_magnitude)
    parts = (f"{magnitude:f}".split(".") for magnitude in magnitudes)
    units = [
        int(whole + f"{digits:0<{_VALIDATOR_SCALE}}"[:_VALIDATOR_SCALE]) for whole, digits in parts
    ]
    # Leave room for the larger ones in the same gap, then make the sequence strictly ascending.
    limits = [unit // _GAP * _GAP + _GAP - 1 for unit in units]
    for index in reversed(range(len(units) - 1)):
        if units[index + 1] <= limits[index]:
            limits[index] = limits[index + 1] - 1
    substitutes, previous = {}, 0
    for magnitude, unit, limit in zip(magnitudes, units, limits, strict=True):
        previous = max(min(unit, limit), unit // _GAP * _GAP + 1, previous + 1)
        previous += previous % _GAP == 0
        whole, fraction = divmod(previous, 10**_VALIDATOR_SCALE)
        text = f"{whole}.{fraction:0{_VALIDATOR_SCALE}}"
        if Decimal(text) != magnitude:
            for index, term in enumerate(terms_by_magnitude[magnitude]):
                sign = "-" * term.startswith('"-')
                substitutes[term] = make_literal(sign + text + "0" * index, _DECIMAL)
    return substitutes


def _build_substitute(term: str) -> str:
    if is_triple_term(term):
        components = split_triple_term(term)
        return make_triple_term(
            *(part if is_valid_term(part) else _build_substitute(part) for part in components)
        )
    if not is_iri(term):
        text, datatype, lang = split_literal(term)
        return make_literal(text, f"<{TS_NAMESPACE}invalid:{quote(lang or datatype)}>")
    escaped = f"<{quote(get_lexical_form(term), safe=':/?=&#')}>"
    return escaped if is_valid_term(escaped) else _build_opaque_iri(term)


def _build_opaque_iri(term: str) -> str:
    return f"<{TS_NAMESPACE}iri:{quote(get_lexical_form(term))}>"
