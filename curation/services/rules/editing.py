"""Preview, save and decide rules, and schedule the run that applies the change."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Ln

from curation.models import Finding, Project, ProjectRule
from curation.services.common import storage
from curation.services.rules import constraints, lifecycle, statistics
from curation.services.runs import scheduling
from detectors import rules as library
from detectors.graph.property_paths import decode_path
from detectors.graph.term_lookup import build_namer
from detectors.rules.regex_timeouts import check_regex_timeout

if TYPE_CHECKING:
    from detectors.rules.evaluation import RulePreview


@dataclass(frozen=True)
class RuleConflict:
    """Two rules that cannot both hold. Field names are those of the API."""

    first: ProjectRule
    second: ProjectRule
    why: str


@dataclass(frozen=True)
class RuleEffect:
    """`conflicts` pairs each active or proposed rule that contradicts it with an explanation."""

    sentence: str
    constraint: library.Constraint
    preview: RulePreview
    conflicts: list[tuple[ProjectRule, str]]


def preview_rule(
    project: Project, rule: library.Rule, replaced: ProjectRule | None = None
) -> RuleEffect:
    """Return what `rule` would flag once it is saved, in place of `replaced` if that is given."""
    graph, constraint = (
        storage.get_project_graph(project),
        build_constraint(project, rule, replaced),
    )
    others = project.rules.exclude(state=ProjectRule.State.RETIRED)
    other_by_key = {row.key: row for row in others if row != replaced}
    conflicts = _find_conflicts(project, [rule], other_by_key)
    return RuleEffect(
        rule.format_sentence(build_namer(graph, rule.iter_terms())),
        constraint,
        library.preview_rule(graph, constraint),
        [(other_by_key[key], explanation) for _, key, explanation in conflicts],
    )


def build_constraint(
    project: Project, rule: library.Rule, replaced: ProjectRule | None = None
) -> library.Constraint:
    """Return `rule` with the exemptions that it has once it is approved.

    A rejected finding is an exemption from every rule that it violates, even a later one.
    """
    row = project.rules.filter(key=rule.id).first()
    exemptions = set(constraints.get_rule_constraint(row).exceptions if row else ())
    inherited = lifecycle.get_inherited_exemptions(replaced, rule)
    exemptions |= {library.Exemption(resource, tuple(values)) for resource, values in inherited}
    predicates = [step.predicate for step in decode_path(rule.predicate)]
    rejected = project.findings.filter(status=Finding.Status.REJECTED, predicate__in=predicates)
    if rejected.exists():
        graph = storage.get_project_graph(project)
        violations = statistics.hash_violations(graph, [rule])
        pks = {pk for _, pk in statistics.match_findings(graph, violations, rejected)}
        exemptions |= {
            constraints.build_exemption(rule, *fields)
            for pk, *fields in rejected.values_list("pk", *constraints.EXEMPTION_FIELDS)
            if pk in pks
        }
    return library.Constraint(rule, exceptions=tuple(sorted(exemptions, key=repr)))


def find_enforced_conflicts(project: Project) -> list[RuleConflict]:
    """Return the conflicts among the rules that runs enforce."""
    enforced = project.rules.filter(state__in=ProjectRule.ENFORCED).order_by("key")
    row_by_key = {row.key: row for row in enforced}
    conflicts = _find_conflicts(project, [row.rule for row in enforced], row_by_key)
    return [
        RuleConflict(row_by_key[first_key], row_by_key[second_key], explanation)
        for first_key, second_key, explanation in conflicts
    ]


def _find_conflicts(
    project: Project, rules: list[library.Rule], other_by_key: dict[str, ProjectRule]
) -> list[tuple[str, str, str]]:
    """Return (rule ID, other rule ID, explanation) for each conflict of `rules` with the others."""
    from detectors.rules.conflicts import find_conflicts

    if not (other_by_key and project.snapshot):
        return []
    others = [row.rule for row in other_by_key.values()]
    conflicts = find_conflicts(storage.get_project_graph(project), rules, others)
    return [(conflict.first.id, conflict.second.id, conflict.why) for conflict in conflicts]


def decide_rule(row: ProjectRule, user: User, action: str) -> None:
    """Approve, retire or reopen `row`."""
    lifecycle.record_rule_decision(row, user, action)
    _schedule_run(row.project, user)


def save_rule(
    project: Project, user: User, rule: library.Rule, replaced: ProjectRule | None = None
) -> ProjectRule:
    """Approve `rule`, which `user` wrote, in place of `replaced` if that is given."""
    if project.snapshot:
        check_regex_timeout(storage.get_project_graph(project), rule)
    row = lifecycle.create_approved_rule(project, user, rule, replaced)
    _schedule_run(project, user)
    return row


def _schedule_run(project: Project, user: User) -> None:
    """Queue a run, because only a run updates the findings after a change of rules."""
    if project.run:
        scheduling.start_run(project, user, automatic=True)


def order_by_priority(rows: QuerySet[ProjectRule]) -> QuerySet[ProjectRule]:
    """Order `rows` by their net accepted findings, then by the errors they are expected to find."""
    expected = F("score") * F("score") * Ln(F("violation_count") + 2, output_field=FloatField())
    return rows.order_by(F("rejected_count") - F("accepted_count"), expected.desc(), "key")


def get_next_proposed_rule(row: ProjectRule) -> ProjectRule | None:
    """Return the proposed rule that follows `row` in order of priority."""
    candidates = row.project.rules.filter(Q(state=ProjectRule.State.PROPOSED) | Q(pk=row.pk))
    keys = list(order_by_priority(candidates).values_list("key", flat=True))
    return candidates.filter(key__in=keys[keys.index(row.key) + 1 :][:1]).first()
