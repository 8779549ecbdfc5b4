"""The tokens of category names, and their occurrences in other names and in text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion.fca.formal_context import AttributeKind, FormalContext
from detectors.graph.store import Graph
from detectors.numerics.arrays import Flags, Floats, Ints, Matrix
from detectors.numerics.incidence import build_incidence_matrix, get_cells, get_entries
from detectors.thresholds import EPSILON

# A text classifies its subject at its start. The remainder mostly names related things.
MAX_TEXT_LENGTH = 600
# The total of characters read. On a larger graph, less of each text is read.
TEXT_BUDGET = 12_000_000
# The number of values, most frequent first, whose names are read.
MAX_NAMED_VALUES = 50_000
# An overlap of 1, within rounding error.
FULL_OVERLAP = 1 - EPSILON

_TOKENIZE_SQL = r"regexp_extract_all(lower({}), '[\pL\pN]+')"
# Enough to join "county" with "counties" and "directed" with "director", in most languages.
_STEM_SQL = r"""if(regexp_matches(token, '\d'), token,
    left(regexp_replace(strip_accents(token), '(...)(ies|es|s|y|e)$', '\1'), 6))"""


@dataclass(frozen=True)
class NameTokens:
    """Matrices with a column for each token of an attribute's name."""

    names: list[str]  # of each attribute's value, empty where it has none
    in_name: Matrix  # attributes by words
    in_text: Matrix  # resources by words: 1 at the start of a text, falling towards 0
    is_number: Flags
    decades: Matrix  # words by words: 1994 is in the 1990s

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.in_name.indptr)

    @cached_property
    def weights(self) -> Floats:
        """The inverse document frequency of each token."""
        name_counts = self.in_name.sum(axis=0)
        weights: Floats = np.log1p(np.count_nonzero(self.lengths) / np.maximum(name_counts, 1))
        return weights

    @cached_property
    def codes(self) -> Ints:
        """A random integer for each token, so that a sum identifies a set of tokens."""
        codes: Ints = np.random.default_rng(0).integers(1 << 48, size=self.in_name.shape[1])
        return codes

    def compute_overlap(self, categories: Ints, attributes: Ints) -> Floats:
        """Return the weighted fraction of each category's name that is in the attribute's."""
        pair, token, _ = get_entries(self.in_name[categories])
        matches = get_cells(self.in_name, attributes[pair], token) * self.weights[token]
        name_weight = (self.in_name @ self.weights)[categories]
        return np.asarray(
            np.bincount(pair, matches, len(categories)) / np.maximum(name_weight, EPSILON)
        )


def read_name_tokens(graph: Graph, context: FormalContext) -> NameTokens:
    value_attributes = np.flatnonzero(context.kinds <= AttributeKind.VALUE)
    order = np.lexsort((-context.sizes[value_attributes], context.kinds[value_attributes]))
    named_attributes = value_attributes[order[: MAX_NAMED_VALUES + context.is_category.sum()]]
    names = np.full(len(context.kinds), "", dtype=object)
    names[named_attributes] = graph.get_display_names(context.objects[named_attributes].tolist())
    stems = graph.fetch_dataframe(
        f"""
        SELECT attribute, {_STEM_SQL} AS stem
        FROM (SELECT attribute, unnest({_TOKENIZE_SQL.format("name::VARCHAR")}) AS token FROM names)
        """,
        names=pd.DataFrame({"attribute": named_attributes, "name": names[named_attributes]}),
    )
    token, vocabulary = pd.factorize(stems["stem"], sort=True)
    in_name = build_incidence_matrix(stems["attribute"], token, (len(names), len(vocabulary)))
    decade = vocabulary.get_indexer(vocabulary.str.replace(r"^(\d{3})\d$", r"\g<1>0s", regex=True))
    has_decade = np.flatnonzero(decade >= 0)
    token_indices = np.arange(len(vocabulary))
    decades = build_incidence_matrix(
        np.r_[token_indices, has_decade],
        np.r_[token_indices, decade[has_decade]],
        (len(token_indices), len(token_indices)),
    )
    category_tokens = np.unique(in_name[np.flatnonzero(context.is_category)].indices)
    query_tokens = pd.DataFrame({"stem": vocabulary[category_tokens], "word": category_tokens})
    in_text = _read_text_tokens(graph, context, query_tokens, len(vocabulary))
    is_number = np.asarray(vocabulary.str.contains(r"^\d"), dtype=bool)
    return NameTokens(names.tolist(), in_name, in_text, is_number, decades)


def _read_text_tokens(
    graph: Graph, context: FormalContext, query_tokens: pd.DataFrame, token_count: int
) -> Matrix:
    """Return a matrix of resources by tokens with 1 / sqrt(first position in a literal)."""
    texts = "FROM terms WHERE kind = 'literal' AND (number IS NULL OR strlen(lex) = 4)"
    character_count = (
        graph.fetch_scalar(f"SELECT sum(least(strlen(lex), {MAX_TEXT_LENGTH})) {texts}") or 1
    )
    prefix_length = int(MAX_TEXT_LENGTH * min(1, TEXT_BUDGET / character_count) ** 2) + 20
    matches = graph.fetch_arrays(
        rf"""
        WITH tokens AS MATERIALIZED (
            SELECT id AS o, unnest(list) AS token, generate_subscripts(list, 1) AS token_position
            FROM (
                SELECT id, {_TOKENIZE_SQL.format(f"left(lex, {prefix_length})")} AS list
                {texts}
            )
        ), stems AS (
            SELECT token, unnest([{_STEM_SQL}, regexp_replace(token, '^(\d{{3}})\d$', '\10s')])
                AS stem
            FROM (SELECT DISTINCT token FROM tokens)
        )
        SELECT s, word, min(token_position) AS token_position
        FROM tokens JOIN (SELECT DISTINCT token, word FROM stems JOIN query_tokens USING (stem))
        USING (token) JOIN triples USING (o) SEMI JOIN resources USING (s) GROUP BY ALL
        """,
        query_tokens=query_tokens,
        resources=pd.DataFrame({"s": context.resources}),
    )
    rows = np.searchsorted(context.resources, matches["s"])
    shape = (len(context.resources), token_count)
    return sparse.csr_array(
        (1 / np.sqrt(matches["token_position"]), (rows, matches["word"])), shape=shape
    )
