"""Propose and decide a category's definition and class profile, and build its lattice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from django.contrib.auth.models import User

from curation.models import Finding, Project, ProjectRule
from curation.services.categories.members import (
    Category,
    Suggestion,
    count_members,
    list_settled_suggestions,
)
from curation.services.common import storage
from curation.services.rules import editing, lifecycle
from detectors import rules as library
from detectors.completion.class_profiles import Expectation, find_class_expectations
from detectors.completion.definitions import ARTIFACT_NAME, Definition, decode_definitions
from detectors.completion.messages import RuleDescriber
from detectors.errors import InputError
from detectors.graph.term_lookup import build_namer
from detectors.graph.terms import TYPE
from detectors.pipeline.artifacts import read_artifacts

if TYPE_CHECKING:
    from detectors.completion.fca.lattice import Concept

type Candidate = Definition | Expectation

# The page's actions, and the `RuleDecision.Action` of each.
RULE_ACTIONS = {"approve": "approve", "reject": "retire", "reopen": "reopen"}
ABSENT_TERM = "<urn:triplesift:absent>"


@dataclass(frozen=True)
class RuleProposal:
    """A rule that holds for `agree` of `total`. A definition's category has `members`."""

    key: str
    sentence: str
    state: str
    agree: int
    total: int
    members: int | None = None


def get_definitions(project: Project) -> dict[Category, Definition]:
    """Return the latest run's definition of each category that has one."""
    if (run := project.run) is None:
        return {}
    artifacts = read_artifacts(run.directory, run.snapshot.directory, "completion", ARTIFACT_NAME)
    definitions = decode_definitions(artifacts)
    return {Category(*category): definition for category, definition in definitions.items()}


def get_class_profile(project: Project, category: Category) -> list[Expectation]:
    """Return what the instances of `category` should have. Rules can target only a class."""
    if category.predicate != TYPE:
        return []
    return find_class_expectations(storage.get_project_view(project).graph, category.term)


def build_proposals(project: Project, candidates: Sequence[Candidate]) -> list[RuleProposal]:
    """Return each of `candidates` with its sentence, and the state that curators gave it."""
    lifecycle.refresh_rule_states(project)
    candidates = _apply_edits(project, candidates)
    terms = (term for candidate in candidates for term in candidate.rule.iter_terms())
    get_name = build_namer(storage.get_project_view(project).graph, terms)
    decided = project.rules.exclude(state=ProjectRule.State.PROPOSED)
    state_by_key = dict(decided.values_list("key", "state"))

    def build_proposal(candidate: Candidate) -> RuleProposal:
        key = candidate.rule.id
        state = state_by_key.get(key, ProjectRule.State.PROPOSED)
        if isinstance(candidate, Expectation):
            sentence = candidate.rule.format_sentence(get_name)
            return RuleProposal(key, sentence, state, candidate.agree, candidate.total)
        describer = RuleDescriber(get_name, {candidate.rule.predicate})
        sentence = str(describer.describe_definition(candidate.rule))
        return RuleProposal(key, sentence, state, candidate.agree, candidate.fit, candidate.members)

    return list(map(build_proposal, candidates))


def _apply_edits(project: Project, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Replace each candidate whose rule a curator has edited with the edit, counted afresh."""
    edits = lifecycle.find_latest_edits(project) if candidates else {}
    return [
        _count_edited_rule(project, candidate, edits[candidate.rule.id].rule)
        if candidate.rule.id in edits
        else candidate
        for candidate in candidates
    ]


def _count_edited_rule(project: Project, candidate: Candidate, rule: library.Rule) -> Candidate:
    """Return `candidate` with `rule`, and with the counts of `rule` in the graph."""
    graph = storage.get_project_graph(project)
    preview = library.preview_rule(graph, library.Constraint(rule))
    if isinstance(candidate, Definition) and isinstance(rule, library.Implication):
        # Every resource that meets the premise lacks a value that the graph does not have.
        unsatisfiable = library.Constraint(replace(rule, value=ABSENT_TERM))
        fit_count = library.preview_rule(graph, unsatisfiable).flagged
        member_count = count_members(project, Category(rule.predicate, rule.value))
        return Definition(rule, fit_count - preview.flagged, fit_count, member_count)
    return Expectation(rule, preview.checked - preview.flagged, preview.checked)


def get_definition_proposals(
    project: Project, categories: Iterable[Category]
) -> dict[Category, RuleProposal]:
    """Return the proposed definition of each of `categories` that has one."""
    definitions = get_definitions(project)
    selected = {
        category: definitions[category] for category in categories if category in definitions
    }
    return dict(zip(selected, build_proposals(project, list(selected.values())), strict=True))


def decide_category_rule(
    project: Project, user: User, category: Category, key: str, action: str
) -> ProjectRule:
    """Approve, reject or reopen the definition of `category`, or a rule of its profile.

    The rule is identified by `key`, so that a concurrent run cannot substitute another.
    """
    if action not in RULE_ACTIONS:
        raise InputError("A definition is approved, rejected or reopened.")
    candidates: list[Candidate] = [*get_class_profile(project, category)]
    if definition := get_definitions(project).get(category):
        candidates.append(definition)
    rules = (candidate.rule for candidate in _apply_edits(project, candidates))
    rule = next((rule for rule in rules if rule.id == key), None)
    if rule is None:
        raise InputError("The latest run no longer suggests that. Look at the category again.")
    row = lifecycle.get_or_create_rule(project, rule, ProjectRule.Origin.CATEGORY)
    editing.decide_rule(row, user, RULE_ACTIONS[action])
    return row


def build_lattice(
    project: Project, category: Category, suggestions: Sequence[Suggestion]
) -> list[Concept]:
    """Return the concepts around `category`, from its definition and its suggestions' rules."""
    from detectors.completion.fca.lattice import build_category_lattice

    graph = storage.get_project_view(project).graph
    definition = get_definitions(project).get(category)
    definition_rules = [
        edited.rule for edited in _apply_edits(project, [definition] if definition else [])
    ]
    rule_texts = dict.fromkeys(entry.rule for entry in suggestions if entry.rule)
    premise = [
        condition
        for rule in (*definition_rules, *map(library.from_json, rule_texts))
        if isinstance(rule, library.Implication)
        for condition in rule.premise
    ]
    settled = list_settled_suggestions(project, category)
    added = [
        finding.view_subject for finding in settled if finding.status == Finding.Status.ACCEPTED
    ]
    return build_category_lattice(
        graph,
        library.HasValue(*category),
        premise,
        [suggestion.resource for suggestion in suggestions],
        added,
    )
