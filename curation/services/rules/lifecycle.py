"""Store general rules, and derive their states from curators' decisions and from verdicts."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Q, QuerySet

from curation.models import Finding, Project, ProjectRule, RuleDecision, Verdict
from curation.services.common import storage
from curation.services.common.batching import iter_batches
from curation.services.common.sanitization import sanitize_for_database
from curation.services.rules import statistics
from detectors import rules as library
from detectors.graph.labels import derive_name
from detectors.graph.store import Graph
from detectors.graph.term_lookup import build_namer
from detectors.learning.rule_induction import activation

if TYPE_CHECKING:
    from detectors.pipeline.results import Results

Action = RuleDecision.Action

STATE_BY_ACTION: dict[str, str] = {
    Action.APPROVE: ProjectRule.State.APPROVED,
    Action.RETIRE: ProjectRule.State.RETIRED,
}


def get_rule(project: Project, key: str) -> ProjectRule:
    """Return the rule `key`, with its state and statistics up to date."""
    refresh_rule_states(project)
    return project.rules.get(key=sanitize_for_database(key))


def get_or_create_rule(
    project: Project, rule: library.Rule, origin: str = ProjectRule.Origin.CURATOR
) -> ProjectRule:
    """Return the row of `rule`, which is created with `origin` if absent."""
    if row := project.rules.filter(key=rule.id).first():
        return row
    defaults = _describe_rule(rule, _get_namer(project)) | {"origin": origin}
    return project.rules.get_or_create(key=rule.id, defaults=defaults)[0]


def _describe_rule(rule: library.Rule, get_name: Callable[[str], str]) -> dict[str, Any]:
    """Return the fields `definition` and `sentence` for `rule`."""
    sentence = sanitize_for_database(rule.format_sentence(get_name))
    return {"definition": rule.to_json(), "sentence": sentence}


def _get_namer(project: Project) -> Callable[[str], str]:
    return storage.get_project_graph(project).get_display_name if project.snapshot else derive_name


def synchronize_proposed_rules(project: Project, graph: Graph, results: Results) -> None:
    """Store the rules in the `results` of a new run, and delete earlier, unreviewed proposals."""
    scored = [
        (library.from_json(record["rule"]), record["score"]) for record in results.list_rules()
    ]
    scored = [
        (rule, score) for rule, score in scored if not isinstance(rule.target, library.Resource)
    ]
    stored_keys = set(project.rules.values_list("key", flat=True))
    get_name = build_namer(graph, (term for rule, _ in scored for term in rule.iter_terms()))
    rows = {
        rule.id: ProjectRule(
            project=project, key=rule.id, score=score, **_describe_rule(rule, get_name)
        )
        for rule, score in scored
    }
    ProjectRule.objects.bulk_create(
        rows.values(),
        update_conflicts=True,
        unique_fields=["project", "key"],
        update_fields=["score"],
    )
    unreviewed = project.rules.filter(origin=ProjectRule.Origin.DETECTOR).exclude(
        _build_reviewed_filter(project)
    )
    reserved = project.findings.filter(reservations__isnull=False).exclude(rule=None)
    for keys in iter_batches(stored_keys - rows.keys()):
        unreviewed.filter(key__in=keys).exclude(pk__in=reserved.values("rule")).delete()


def link_settled_findings(project: Project, rule_keys: Mapping[str, str | None]) -> None:
    """Mark as reviewed the rules that a run has induced from settled findings.

    `rule_keys` maps the key of each settled finding to that of its rule in the run.
    """
    pks = dict(project.rules.exclude(_build_reviewed_filter(project)).values_list("key", "pk"))
    links = {pks[rule_key]: key for key, rule_key in rule_keys.items() if rule_key in pks}
    # One link is enough: `update_rule_statistics` then finds the rest.
    for rule_pk, finding_key in links.items():
        project.findings.get(key=finding_key).rules_broken.add(rule_pk)
    if links:
        Project.objects.filter(pk=project.pk).update(rules_cache_key="")


def record_rule_decision(row: ProjectRule, user: User, action: str) -> None:
    """Approve, retire or reopen `row`. Reopening defers to the verdicts again."""
    row.decisions.create(user=user, action=Action(action))
    refresh_rule_states(row.project)
    row.refresh_from_db()


def create_approved_rule(
    project: Project, user: User, rule: library.Rule, replaced: ProjectRule | None = None
) -> ProjectRule:
    """Approve `rule`. A rule's ID is a digest of its meaning, so an edit retires `replaced`."""
    row = get_or_create_rule(project, rule)
    # A pattern's example is in its definition and sentence, but not in its ID.
    fields = _describe_rule(rule, _get_namer(project))
    with transaction.atomic():
        if replaced and replaced.pk != row.pk:
            replaced.decisions.create(user=user, action=Action.RETIRE)
            fields["replaces"] = replaced
            if inherited := get_inherited_exemptions(replaced, rule):
                exemptions = [*row.imported.get("exceptions", ()), *inherited]
                fields["imported"] = row.imported | {"exceptions": exemptions}
        project.rules.filter(pk=row.pk).update(**fields)
        row.decisions.create(user=user, action=Action.APPROVE)
    refresh_rule_states(project)
    return project.rules.get(pk=row.pk)


def get_inherited_exemptions(replaced: ProjectRule | None, rule: library.Rule) -> list[Any]:
    """Return the imported [resource, values] exemptions of `replaced` that apply to its edit."""
    if replaced is None or replaced.rule.predicate != rule.predicate:
        return []
    return list(replaced.imported.get("exceptions", ()))


def find_latest_edits(project: Project) -> dict[str, ProjectRule]:
    """Map the key of each edited rule to its version that was decided last."""
    edits = defaultdict(list)
    involved = Q(replaces__isnull=False) | Q(pk__in=project.rules.values("replaces"))
    rows = list(project.rules.filter(involved).annotate(last_decision_pk=Max("decisions__pk")))
    for row in rows:
        edits[row.replaces_id].append(row)

    def select_latest(row: Any) -> Any:
        versions = [row]
        for version in versions:
            versions += [edit for edit in edits[version.pk] if edit not in versions]
        return max(versions, key=lambda version: version.last_decision_pk or 0)

    return {row.key: latest for row in rows if (latest := select_latest(row)) != row}


def get_supporting_verdicts(row: ProjectRule) -> QuerySet[Verdict]:
    """Return the effective verdicts on the findings of `row`, newest first."""
    is_supporting = Q(finding__in=row.evidence.values("pk")) | Q(finding__rule=row)
    verdicts = Verdict.objects.filter_effective().filter(is_supporting, project=row.project_id)
    return verdicts.select_related("user", "finding").order_by("-pk")


def refresh_rule_states(project: Project) -> None:
    """Derive the statistics and states of the reviewed rules, if their inputs have changed."""
    fresh_project = Project.objects.select_related("snapshot", "run__snapshot").get(pk=project.pk)
    cache_key = _compute_cache_key(fresh_project)
    if cache_key == fresh_project.rules_cache_key:
        return
    rows = list(
        fresh_project.rules.filter(_build_reviewed_filter(fresh_project)).prefetch_related(
            "decisions"
        )
    )
    run_snapshot = fresh_project.run.snapshot if fresh_project.run else None
    if run_snapshot and run_snapshot != fresh_project.snapshot and not run_snapshot.pruned:
        # The verdicts were given on the snapshot before this one.
        unmeasured = [row for row in rows if row.initial_violation_count is None]
        statistics.update_rule_statistics(
            fresh_project, storage.open_graph(run_snapshot), unmeasured
        )
    statistics.update_rule_statistics(
        fresh_project,
        storage.get_project_graph(fresh_project) if fresh_project.snapshot else None,
        rows,
    )
    with transaction.atomic():
        for row in rows:
            row.state = _derive_state(row)
        ProjectRule.objects.bulk_update(
            rows, ["state", *statistics.STATISTICS_FIELDS], batch_size=100
        )
        Project.objects.filter(pk=project.pk).update(rules_cache_key=cache_key)


def _compute_cache_key(project: Project) -> str:
    """Return a key of the rules' inputs. Verdicts and decisions are append-only, so counts do."""
    decision_count = RuleDecision.objects.filter(rule__project=project).count()
    # Weighing the votes again can change an outcome without a new verdict.
    settled_counts = [project.findings.filter(status=status).count() for status in Finding.SETTLED]
    return f"{project.snapshot_id} {project.verdicts.count()} {decision_count} {settled_counts}"


def _build_reviewed_filter(project: Project) -> Q:
    answered = project.findings.filter(verdict_count__gt=0).exclude(rule=None).values("rule")
    return (
        Q(pk__in=answered)
        | Q(pk__in=RuleDecision.objects.values("rule"))
        | Q(pk__in=ProjectRule.evidence.through.objects.values("projectrule"))
        | Q(initial_violation_count__isnull=False)
        | Q(origin=ProjectRule.Origin.SHAPES)
    )


def _derive_state(row: ProjectRule) -> str:
    decision = row.latest_decision
    if decision and decision.action in STATE_BY_ACTION:
        return STATE_BY_ACTION[decision.action]
    derived_state = activation.derive_rule_state(statistics.get_rule_statistics(row))
    if row.imported and not decision:
        if row.imported["severity"] == "violation":
            return ProjectRule.State.APPROVED
        return ProjectRule.State.RETIRED if derived_state == "retired" else ProjectRule.State.ACTIVE
    return derived_state
