"""Suggest the induced repairs as replacements on the open findings that resemble their examples."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from detectors.base import WRONG, Label
from detectors.catalog import learning as templates
from detectors.graph.store import Graph
from detectors.graph.term_ids import get_term_ids
from detectors.graph.term_validation import is_valid_replacement
from detectors.graph.terms import get_lexical_form, is_iri, is_literal
from detectors.learning.ranking.candidates import KEY_COLUMNS, KEY_SQL
from detectors.learning.repair.corrections import CorrectionSet, collect_corrections
from detectors.learning.repair.induction import NO_VALUE, Repair, induce_repairs
from detectors.learning.repair.sources import OWN_VALUE, fetch_source_terms
from detectors.learning.repair.transformation import Identity
from detectors.messages import Message

# Below this score a value is probably right, and a suggestion would bias the rater.
MIN_REPAIRED_SCORE = 0.1
# A repair runs in Python, once for each distinct input among this many findings of a property.
MAX_FINDING_COUNT = 100_000

# The subject, the predicate and the replacement of a correction.
type CorrectionKey = tuple[str, str, str | None]

_SCHEMA = pa.schema(
    dict.fromkeys(["kind", "claim", "repair_id", "repaired"], pa.string())
    | dict.fromkeys("spo", pa.int32())
    | dict.fromkeys(["repair_message", "repair_message_data"], pa.string())
)


@dataclass(frozen=True)
class RepairSuggestions:
    """`table` has a finding's key, its `repaired` term and `repair_id`, and the repair's message.

    `messages` explains each repair that has a suggestion, by its ID.
    """

    table: pa.Table
    messages: dict[str, Message]


def suggest_repairs(
    graph: Graph, labels: Sequence[Label], scored: str, reasons: str
) -> RepairSuggestions:
    """Return what the corrections in `labels` suggest for the open findings of `scored`.

    A replacement that one of `reasons` suggests is overridden only by a repair on whose examples
    the raters overrode the reasons too.
    """
    tables, messages = [_SCHEMA.empty_table()], {}
    labels = [label for label in labels if label.replacement]
    suggestions = f"""(
        SELECT {KEY_SQL}, arg_max(replacement, (score, replacement)) AS suggested FROM {reasons}
        WHERE replacement IS NOT NULL GROUP BY ALL
    )"""
    followed = _find_followed_suggestions(graph, scored, suggestions) if labels else {}
    # A property on which the raters only accepted suggestions has nothing more to learn.
    predicates = {label.predicate for label in labels if not followed.get(_get_key(label))}
    labels = [label for label in labels if label.predicate in predicates]
    overridden = {key for key, is_followed in followed.items() if not is_followed}
    for corrections in collect_corrections(graph, labels):
        findings = _fetch_open_findings(graph, corrections, scored, suggestions)
        for repair, rows in _iter_repaired_findings(graph, corrections, findings, overridden):
            repair_id = _compute_repair_id(corrections, repair)
            messages[repair_id] = message = _explain_repair(graph, corrections, repair)
            rows = rows.assign(
                repair_id=repair_id,
                repair_message=str(message),
                repair_message_data=message.to_json(),
            )
            tables.append(pa.Table.from_pandas(rows, _SCHEMA, preserve_index=False))
    return RepairSuggestions(pa.concat_tables(tables), messages)


def _compute_repair_id(corrections: CorrectionSet, repair: Repair) -> str:
    """Return an ID that is the same in every run that induces `repair`. It names a cluster."""
    program = repair.source, repair.transformation, repair.output_format
    identity = ascii((corrections.kind, corrections.predicate, program))
    return f"repair-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"


def _get_key(label: Label) -> CorrectionKey:
    return label.subject, label.predicate, label.replacement


def _find_followed_suggestions(
    graph: Graph, scored: str, suggestions: str
) -> dict[CorrectionKey, bool]:
    """Map each correction of a finding in `suggestions` to whether it is the suggested one."""
    rows = graph.fetch_rows(f"""
        SELECT subject.term, predicate.term, replacement, replacement = suggested
        FROM (FROM {scored} WHERE accepted AND replacement IS NOT NULL)
        JOIN {suggestions} USING ({KEY_SQL})
        JOIN (SELECT id, term FROM terms) AS subject ON subject.id = s
        JOIN (SELECT id, term FROM terms) AS predicate ON predicate.id = p
    """)
    return {row[:3]: row[3] for row in rows}


def _fetch_open_findings(
    graph: Graph, corrections: CorrectionSet, scored: str, suggestions: str
) -> pd.DataFrame:
    """Return the findings that a repair from `corrections` may apply to, with their values."""
    is_own = f"""kind = '{corrections.kind}' AND p = {corrections.predicate_id}
        AND (o >= 0) = {corrections.kind == WRONG}"""
    return graph.fetch_dataframe(f"""
        SELECT {KEY_SQL}, suggested, coalesce(term, '{NO_VALUE}') AS term, coalesce(lex, '') AS text
        FROM (FROM {scored} WHERE {is_own} AND accepted IS NULL AND score >= {MIN_REPAIRED_SCORE})
        LEFT JOIN {suggestions} USING ({KEY_SQL})
        LEFT JOIN (SELECT id AS o, term, lex FROM terms) USING (o)
        WHERE NOT starts_with(coalesce(term, ''), '_')
        ORDER BY score DESC, {KEY_SQL} LIMIT {MAX_FINDING_COUNT}
    """)


def _iter_repaired_findings(
    graph: Graph, corrections: CorrectionSet, findings: pd.DataFrame, overridden: set[CorrectionKey]
) -> Iterator[tuple[Repair, pd.DataFrame]]:
    """Yield each repair that `corrections` support, with those of `findings` that it fits first."""
    for repair in induce_repairs(corrections.targets, corrections.inputs):
        examples = [corrections.labels[index] for index in repair.support]
        repaired = _apply_repair(graph, repair, findings, examples)
        is_repaired = repaired.notna() & (repaired != findings["term"])
        if overridden.isdisjoint(map(_get_key, examples)):
            is_repaired &= findings["suggested"].isna() | (findings["suggested"] == repaired)
        if is_repaired.any():
            yield repair, findings.loc[is_repaired, KEY_COLUMNS].assign(repaired=repaired)
        findings = findings[~is_repaired]


def _apply_repair(
    graph: Graph, repair: Repair, findings: pd.DataFrame, examples: list[Label]
) -> pd.Series:
    """Return the valid replacement that `repair` gives each of `findings`, or NaN."""
    inputs = findings["term"]
    if repair.source != OWN_VALUE and len(findings):
        facts = pa.table(findings[["s", "p", "text"]].assign(row=findings.index))
        terms = fetch_source_terms(graph, facts, repair.source).get(repair.source, {})
        inputs = pd.Series(terms, index=findings.index, dtype="str")
    results = {
        term: result
        for term in inputs.dropna().unique()
        if (result := repair.apply(term)) and is_valid_replacement(result, graph)
    }
    # If the raters linked to resources of the graph, a constructed IRI must be one too.
    example_iris = set(filter(is_iri, (label.replacement or "" for label in examples)))
    existing = get_term_ids(graph, [*example_iris, *filter(is_iri, results.values())])
    if example_iris and example_iris <= existing.keys():
        results = {term: result for term, result in results.items() if result in existing}
    return inputs.map(results)


def _explain_repair(graph: Graph, corrections: CorrectionSet, repair: Repair) -> Message:
    """Return the sentence that describes `repair`, with its shortest example."""
    inputs, targets = corrections.inputs[repair.source], corrections.targets
    index = min(repair.support, key=lambda index: len(inputs[index]))
    name, parameters = repair.transformation.description
    old, new = get_lexical_form(inputs[index]), get_lexical_form(targets[index])
    if repair.source != OWN_VALUE:
        is_copy = isinstance(repair.transformation, Identity)
        name = repair.source.kind if is_copy else f"{repair.source.kind}_derived"
    elif inputs[index] == NO_VALUE:
        name = "default"
    if not is_literal(targets[index]) and repair.source != OWN_VALUE:
        new = graph.get_display_name(targets[index])
    path = [corrections.predicate_id, *(p for p in repair.source[1:] if p != -1)]
    names = dict(zip(("property", "first", "second"), graph.get_property_names(path), strict=False))
    return templates.REPAIRS[name](old=old, new=new, **names, **parameters)
