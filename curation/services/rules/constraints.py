"""The constraints that runs enforce and the shapes export states, derived from decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from curation.models import Finding, Project, ProjectRule, RuleDecision
from curation.services.common import decisions
from curation.services.rules import lifecycle
from detectors.fixes.constraints import ResourceConstraint, derive_constraints
from detectors.graph.property_paths import decode_path, is_path
from detectors.rules import Constraint, Exemption, Rule

EXEMPTION_FIELDS = ("subject", "predicate", "object", "values", "owner")


def list_enforced_constraints(project: Project) -> list[Constraint]:
    """Return the active rules of `project` and its single-resource constraints."""
    return [
        *(constraint for _, constraint in list_general_constraints(project)),
        *(constraint.to_constraint() for constraint in list_resource_constraints(project)),
    ]


def list_run_constraints(project: Project) -> list[Constraint]:
    """Return the constraints whose violations a run of `project` reports.

    Rules lack the exemptions from rejections, because the ranker must see what was rejected and
    why. A constraint on a value that a rater picked or typed is left out, because its violation
    would be a second finding about an error that is already decided.
    """
    resource_constraints = list_resource_constraints(project)
    return [
        *map(_build_general_constraint, _list_active_rules(project)),
        *(item.to_constraint() for item in resource_constraints if item.restates_claim),
    ]


def list_general_constraints(project: Project) -> list[tuple[ProjectRule, Constraint]]:
    rows = _list_active_rules(project)
    return list(zip(rows, _build_constraints_with_exemptions(project, rows), strict=True))


def list_resource_constraints(project: Project) -> list[ResourceConstraint]:
    """Return the constraints that detect the return of an accepted error in a later import."""
    return derive_constraints(decisions.build_cleaned_graph(project))


def get_rule_constraint(row: ProjectRule) -> Constraint:
    lifecycle.refresh_rule_states(row.project)
    return _build_constraints_with_exemptions(row.project, [row])[0]


def _list_active_rules(project: Project) -> list[ProjectRule]:
    lifecycle.refresh_rule_states(project)
    active = project.rules.filter(state__in=ProjectRule.ENFORCED).order_by("key")
    return list(active.prefetch_related("decisions__user"))


def _build_constraints_with_exemptions(
    project: Project, rows: Sequence[ProjectRule]
) -> list[Constraint]:
    """Return a constraint for each of `rows`, exempting the rejected findings that it flags."""
    rejected = ProjectRule.evidence.through.objects.filter(
        projectrule__project=project, finding__status=Finding.Status.REJECTED
    )
    exemptions = defaultdict(set)
    rules = {row.pk: row.rule for row in rows}
    columns = [f"finding__{name}" for name in EXEMPTION_FIELDS]
    for rule_pk, *fields in rejected.values_list("projectrule", *columns):
        if rule_pk in rules:
            exemptions[rule_pk].add(build_exemption(rules[rule_pk], *fields))
    return [_build_general_constraint(row, exemptions[row.pk]) for row in rows]


def build_exemption(
    rule: Rule,
    subject: str,
    predicate: str,
    value: str | None,
    values: list[str],
    owner: str | None,
) -> Exemption:
    """Return the exemption from `rule` for the `EXEMPTION_FIELDS` of a rejected finding."""
    if is_path(rule.predicate):
        # If the path breaks off early, the finding's values are nodes, and the path has none.
        is_last_step = predicate == decode_path(rule.predicate)[-1].predicate
        subject, values = owner or subject, values if is_last_step else []
    return Exemption(subject, (value,) if value else tuple(values))


def _build_general_constraint(row: ProjectRule, exemptions: Iterable[Exemption] = ()) -> Constraint:
    imported = row.imported.get("exceptions", ())
    exemptions = {
        *exemptions,
        *(Exemption(resource, tuple(values)) for resource, values in imported),
    }
    timestamp = row.imported.get("decided_at")
    decided_by = row.imported.get("decided_by", ())
    decided_at = timestamp and datetime.fromisoformat(timestamp)
    decision = row.latest_decision
    if decision and decision.action == RuleDecision.Action.APPROVE:
        decided_by, decided_at = [decision.user.username], decision.created_at
    return Constraint(
        row.rule,
        exceptions=tuple(sorted(exemptions, key=repr)),
        severity="violation" if row.state == ProjectRule.State.APPROVED else "warning",
        decided_by=tuple(decided_by),
        decided_at=decided_at,
    )
