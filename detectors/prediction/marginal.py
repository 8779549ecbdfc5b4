"""Prediction of a value's aspects from the other values of its property."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from detectors.catalog import prediction as templates
from detectors.graph.terms import make_literal, split_literal
from detectors.messages import Template
from detectors.numerics.tables import add_columns, iter_records
from detectors.prediction.facts import Facts
from detectors.prediction.surprises import MAX_TAIL, MIN_PREDICTION_COUNT, Surprises

# The first words and numbers of a structured value are each predicted.
TOKEN_COUNT = 3
# A form that more facts have is a second format, or a systematic fault that `values` reports.
MAX_ODD_FORM_COUNT = 10


@dataclass(frozen=True)
class Aspect:
    """A categorical function of a value: the SQL expression `category` on a row of `entries`.

    Values are compared within a property and `scope`. With `by_value`, repeats of one value count
    little, so that a frequent value does not define the property's form. Only values that meet
    the condition `suspect` are reported, and `benign` marks those that are often legitimate.
    """

    name: str
    category: str
    template: Template
    scope: str = "''"
    by_value: bool = True
    suspect: str = "true"
    benign: str = "false"


_IS_TEXT = "kind = 'literal' AND has_form"
_IS_WORDS = "kind = 'literal' AND NOT contains(shape, '9') AND lex <> upper(lex)"


def _extract_token(position: int) -> str:
    token = rf"regexp_extract_all(lex, '\pL+|\pN+')[{position}]"
    return f"if(is_structured AND shape <> '9', {token}, NULL)"


ASPECTS = (
    Aspect("value", "if(position IS NULL, o, NULL)", templates.RARE_VALUE, "lang", by_value=False),
    Aspect("form.shape", "if(is_structured, shape, NULL)", templates.RARE_FORM, "(kind, lang)"),
    Aspect(
        "form.length",
        "if(is_structured AND kind = 'literal' AND shape <> '9', length(lex), NULL)",
        templates.RARE_LENGTH,
        "(shape, lang)",
    ),
    *(
        Aspect(f"form.token{slot}", _extract_token(slot), templates.RARE_TOKEN, "shape")
        for slot in range(1, TOKEN_COUNT + 1)
    ),
    Aspect(
        "form.letters",
        f"if({_IS_TEXT} AND NOT is_structured, contains(shape, 'a'), NULL)",
        templates.RARE_FORM,
        suspect="NOT category",
    ),
    Aspect(
        "margins",
        rf"if({_IS_TEXT}, regexp_matches(lex, '^[\pZ\pC]|[\pZ\pC]$'), NULL)",
        templates.RARE_MARGIN,
        suspect="category",
    ),
    Aspect(
        "sign",
        "sign(number)",
        templates.RARE_SIGN,
        by_value=False,
        suspect="number <= 0",
        benign="is_near_zero",
    ),
    Aspect(
        "described",
        "if(kind = 'iri', is_described, NULL)",
        templates.UNDESCRIBED,
        suspect="NOT category",
    ),
    Aspect(
        "shared",
        "if(moment IS NULL AND (has_form OR kind = 'iri'), n > 1, NULL)",
        templates.SHARED,
        "lang",
        by_value=False,
        suspect="category",
        benign=f"{_IS_WORDS} OR is_described",
    ),
    Aspect(
        "role",
        "if(position IS NULL, main_p IS NOT NULL, NULL)",
        templates.OTHER_ROLE,
        by_value=False,
        suspect=f"main_count > {MIN_PREDICTION_COUNT} * n",
    ),
)

# `main_p` is the other property that has the value most often.
_ENTRIES_SQL = """
    WITH uses AS (
        SELECT o, max_by(p, (n, p), 2) AS ps, max(n, 2) AS ns FROM entries
        GROUP BY o HAVING count(*) > 1
    ), forms AS (
        -- Codes and identifiers mostly have one shape, with digits in it. Prose has many.
        SELECT p, contains(arg_max(shape, (size, shape)), '9') AND 2 * max(size) > sum(size)
            AS is_structured
        FROM (SELECT p, shape, count(*) AS size FROM entries GROUP BY ALL) GROUP BY p
    ), properties AS (
        SELECT p,
            -- Zero continues numbers that reach down towards it, unless they span many magnitudes.
            quantile_cont(number, 0.9) FILTER (number > 0)
                / quantile_cont(number, 0.1) FILTER (number > 0) BETWEEN 3 AND 1e5 AS is_near_zero
        FROM entries GROUP BY p
    )
    SELECT * EXCLUDE (ps, ns), ps[1 + (ps[1] = p)::INT] AS main_p,
        coalesce(ns[1 + (ps[1] = p)::INT], 0) AS main_count
    FROM entries JOIN forms USING (p) JOIN properties USING (p) LEFT JOIN uses USING (o)
"""


def _build_rare_categories_sql(aspect: Aspect) -> str:
    """Return a query for the facts whose category of `aspect` is rare.

    The tail of a category is the weight of all that are nearer to its weight than to the total, on
    a logarithmic scale. So the end of a long tail of categories is no surprise.
    """
    weight = "sqrt(n)" if aspect.by_value else "n"
    return f"""
        WITH categorized AS MATERIALIZED (
            SELECT p, o, n, hash(p, {aspect.scope}) AS scope, hash(category) AS category,
                is_suspect, is_benign, coalesce(main_p, p) AS main_p, main_count
            FROM (
                SELECT *, {aspect.category} AS category, {aspect.suspect} AS is_suspect,
                    coalesce({aspect.benign}, false) AS is_benign
                FROM entries
            ) WHERE category IS NOT NULL
        ), categories AS MATERIALIZED (
            SELECT scope, category, round(sum({weight}), 3) AS weight, sum(n)::INT AS count,
                arg_max(o, (n, o)) AS example
            FROM categorized GROUP BY ALL
        ), totals AS MATERIALIZED (
            SELECT scope, sum(weight) AS total, sum(count)::INT AS total_count,
                sum(weight * weight) / total AS typical_weight,
                arg_max(example, (weight, example)) AS example_o
            FROM categories GROUP BY scope
            HAVING total >= {MIN_PREDICTION_COUNT} AND max(weight) ** 2 > total
        ), cumulative AS (
            SELECT scope, weight AS bound, sum(sum(weight)) OVER w AS rare_weight,
                sum(sum(count)) OVER w AS rare_count
            FROM categories SEMI JOIN totals USING (scope) GROUP BY scope, weight
            WINDOW w AS (PARTITION BY scope ORDER BY weight)
        ), rare AS (
            SELECT scope, category, count, total_count, example_o, rare_weight / total AS tail,
                (total_count - rare_count)::INT AS majority_count,
                typical_weight / weight AS contrast, total / typical_weight AS variety
            FROM (SELECT *, sqrt(weight * total) AS bound FROM categories JOIN totals USING (scope))
            ASOF JOIN cumulative USING (scope, bound) WHERE tail < {MAX_TAIL}
        ), suspects AS (
            SELECT *, count(*) OVER (PARTITION BY scope, category, class) AS class_count
            FROM facts JOIN categorized USING (p, o) JOIN rare USING (scope, category)
            WHERE is_suspect
        )
        SELECT * EXCLUDE (scope, is_suspect) FROM suspects
        JOIN (SELECT p, class, count(*) AS class_size FROM facts GROUP BY ALL) USING (p, class)
        ORDER BY p, s, o
    """


def find_marginal_surprises(facts: Facts) -> Iterator[Surprises]:
    """Yield the surprises of each of `ASPECTS`."""
    graph = facts.graph
    entries = graph.fetch_arrow(_ENTRIES_SQL, entries=facts.entries)
    for aspect in ASPECTS:
        sql = _build_rare_categories_sql(aspect)
        rows = graph.fetch_dataframe(sql, facts=facts.facts, entries=entries)
        if aspect.name.startswith("form."):
            rows = rows[rows["count"] <= MAX_ODD_FORM_COUNT].reset_index(drop=True)
        # A category that is rare in the property may be normal in the subject's class.
        class_rate = (rows["class_count"] - 1 + rows["tail"]) / rows["class_size"]
        rows["tail"] = np.maximum(rows["tail"], class_rate)
        features = {
            "contrast": np.log1p(np.log(rows["contrast"].clip(1))) - 1,
            "benign_variety": np.log(rows["variety"]),
            "benign_category": rows["is_benign"],
            "benign_lone_subject": rows["class_size"] == 1,
            "benign_repeats": np.log(rows["count"]) / 2,
        }
        yield Surprises(
            f"marginal.{aspect.name}", rows, features, partial(_explain_surprises, facts, aspect)
        )


def _explain_surprises(facts: Facts, aspect: Aspect, rows: pd.DataFrame) -> pd.DataFrame:
    graph = facts.graph
    messages = [
        aspect.template(
            property=name,
            majority_count=row.majority_count,
            total_count=row.total_count,
            example=example,
            count=row.n - 1,
            other_property=other_name,
            other_count=row.main_count,
        )
        for row, name, other_name, example in zip(
            iter_records(rows),
            graph.get_property_names(rows["p"]),
            graph.get_property_names(rows["main_p"]),
            graph.get_display_names(rows["example_o"]),
            strict=True,
        )
    ]
    replacements = None
    if aspect.name == "margins":
        replacements = [_strip_whitespace(term) for term in graph.get_terms(rows["o"])]
    return add_columns(rows, message=messages, replacement=replacements, cluster=rows["category"])


def _strip_whitespace(term: str) -> str | None:
    lex, datatype, lang = split_literal(term)
    return make_literal(lex.strip(), datatype, lang) if lex.strip() not in ("", lex) else None
