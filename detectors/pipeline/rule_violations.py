"""Reasons that come from rules, and the rule ids of the detectors' reasons."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from detectors.base import Label
from detectors.catalog import pipeline as templates
from detectors.graph.term_ids import TermIds
from detectors.graph.term_lookup import build_namer
from detectors.learning.ranking.candidates import CONFIRMED_CHECK
from detectors.learning.rule_induction.bound_tuning import tune_bounds
from detectors.learning.rule_induction.induction import induce_rules
from detectors.rules import Constraint, Resource, RuleEvaluation, from_json
from detectors.rules.aliases import apply_aliases, restate_proposed_rule

# The scores of a confirmed error, a rule that a curator approved, and one that became active.
CONFIRMED_SCORE, APPROVED_SCORE, ACTIVE_SCORE = 0.99, 0.9, 0.75
# A rule induced from verdicts adds nothing to what the ranker learns from the same verdicts.
INDUCED_SCORE = 0.01
# The factor on the score of a reason whose rule is retired.
RETIRED_SCORE_FACTOR = 0.1

_DESCRIPTION_COLUMNS = {
    **dict.fromkeys(["id", "check", "message", "message_data", "rule", "cluster"], "str"),
    "score": "float64",
}
_TUNED_COLUMNS = {
    "rule": "str",
    "text": "str",
    "id": "str",
    "view_id": "str",
    "changed": "bool",
    "retired": "bool",
}


def write_rule_violations(
    term_ids: TermIds,
    constraints: Sequence[Constraint],
    labels: Sequence[Label],
    aliases: Mapping[str, str],
    path: Path,
) -> str:
    """Write a reason for each violation of `constraints`, or of a rule induced from `labels`.

    `labels` are on the view, and `aliases` are those that it applied. Return the reasons, which
    are on facts of the snapshot, as a relation.
    """
    graph = term_ids.graph.snapshot
    scores = {constraint.rule.id: _get_violation_score(constraint) for constraint in constraints}
    view_rules = induce_rules(term_ids.graph, labels) if labels else []
    induced = filter(None, (restate_proposed_rule(rule, aliases) for rule in view_rules))
    evaluated = [*constraints, *(Constraint(rule) for rule in induced if rule.id not in scores)]
    violations = RuleEvaluation(graph, evaluated).to_encoded_table(term_ids.get_or_assign_id)
    violated_ids = set(violations["rule"].unique().to_pylist())
    rules = {c.rule.id: c.rule for c in evaluated if c.rule.id in violated_ids}
    general = [rule for rule in rules.values() if not isinstance(rule.target, Resource)]
    get_name = build_namer(graph, (term for rule in general for term in rule.iter_terms()))
    descriptions = []
    for rule_id, rule in rules.items():
        if isinstance(rule.target, Resource):
            check, message, rule_json, cluster = CONFIRMED_CHECK, templates.CONFIRMED(), None, ""
        else:
            template = templates.BREAKS_RULE if rule_id in scores else templates.BREAKS_INDUCED_RULE
            message = template(rule=rule.describe(get_name))
            check, rule_json, cluster = "rule", rule.to_json(), rule_id
        score = scores.get(rule_id, INDUCED_SCORE)
        descriptions.append(
            (rule_id, check, str(message), message.to_json(), rule_json, cluster, score)
        )
    table = pd.DataFrame(descriptions, columns=list(_DESCRIPTION_COLUMNS))
    return graph.write_parquet(
        path,
        """
        SELECT violations.* EXCLUDE (rule), descriptions.* EXCLUDE (id), false AS is_category
        FROM violations JOIN descriptions ON violations.rule = id
        """,
        violations=violations,
        descriptions=pa.table(table.astype(_DESCRIPTION_COLUMNS)),
    )


def _get_violation_score(constraint: Constraint) -> float:
    if isinstance(constraint.rule.target, Resource):
        return CONFIRMED_SCORE
    return APPROVED_SCORE if constraint.severity == "violation" else ACTIVE_SCORE


def assign_rule_ids(
    term_ids: TermIds,
    reasons: str,
    labels: Sequence[Label],
    enforced_ids: Collection[str],
    retired_ids: Collection[str],
    aliases: Mapping[str, str],
    path: Path,
) -> str:
    """Write `reasons` with a column `rule_id` to `path`, and return them as a relation.

    The bounds of proposed rules are tuned to `labels`, and reasons of retired rules score lower.
    Both are on the view, and each rule is then restated for the snapshot.
    """
    graph, labelled_predicates = term_ids.graph, {label.predicate for label in labels}
    rows = graph.fetch_rows(
        f"SELECT DISTINCT rule FROM {reasons} WHERE rule IS NOT NULL ORDER BY ALL"
    )
    proposed = {text: from_json(text) for (text,) in rows}
    decided_ids = {*enforced_ids, *retired_ids}
    rules = {
        text: tune_bounds(graph, rule, labels)
        if rule.predicate in labelled_predicates
        and apply_aliases(rule, aliases).id not in decided_ids
        else rule
        for text, rule in proposed.items()
    }
    changed = {rule for text, rule in rules.items() if rule != proposed[text]}
    tuned = pd.DataFrame(
        [
            (text, stored.to_json(), stored.id, rule.id, rule in changed, stored.id in retired_ids)
            for text, rule in rules.items()
            if (stored := restate_proposed_rule(rule, aliases))
        ],
        columns=list(_TUNED_COLUMNS),
    )
    # A fact that is within the tuned bounds no longer violates the rule.
    return graph.write_parquet(
        path,
        f"""
        SELECT reasons.* REPLACE (
                if(changed AND violates IS NULL, NULL, text) AS rule,
                score * if(retired AND (violates OR NOT changed), {RETIRED_SCORE_FACTOR}, 1)
                    AS score
            ),
            if(changed AND violates IS NULL, NULL, id) AS rule_id
        FROM {reasons} AS reasons LEFT JOIN tuned USING (rule) LEFT JOIN (
            SELECT DISTINCT rule AS view_id, s, p, o, true AS violates FROM violations
        ) USING (view_id, s, p, o)
        """,
        tuned=pa.table(tuned.astype(_TUNED_COLUMNS)),
        violations=RuleEvaluation(graph, map(Constraint, changed)).to_encoded_table(
            term_ids.get_or_assign_id
        ),
    )
