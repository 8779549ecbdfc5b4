"""Suggestions as reasons, each with its rule, message and statistics."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import MISSING
from detectors.catalog import completion as catalog
from detectors.completion.definitions import Definition
from detectors.completion.fca.formal_context import AttributeKind, FormalContext
from detectors.completion.fca.premise_mining import NO_ATTRIBUTE
from detectors.completion.messages import MembershipRule, RuleDescriber
from detectors.completion.name_tokens import NameTokens
from detectors.graph.store import Graph
from detectors.messages import Message
from detectors.numerics.arrays import Ints
from detectors.numerics.incidence import get_entries
from detectors.rules import (
    Condition,
    HasClass,
    HasValue,
    Implication,
    InInterval,
    InstancesOf,
    SubjectsOf,
    Target,
    ValueClass,
)

CATEGORY_CHECK = "category"
VALUE_CHECK = "defining-value"
_RULE_COLUMNS = ["first", "second", "conclusion", "agree", "support", "proposed"]
_NAME_TEMPLATES = {"text": catalog.NAME_IN_TEXT, "values": catalog.NAME_IN_VALUES}


class Explainer:
    """Holds the terms and names of the attributes that `rules` mention."""

    def __init__(
        self, graph: Graph, context: FormalContext, tokens: NameTokens, rules: pd.DataFrame
    ) -> None:
        self._context = context
        used = np.unique(rules[["first", "second", "conclusion"]].to_numpy())
        used = used[used != NO_ATTRIBUTE]
        self._common_classes = _find_common_classes(context, used, tokens)
        attributes = context.attributes.iloc[
            np.union1d(used, [*self._common_classes.values()]).astype(int)
        ]
        self._attributes: dict[Any, Any] = attributes.to_dict("index")
        ids = np.setdiff1d(attributes[["p", "o"]].to_numpy(), [-1]).tolist()
        self._terms = dict(zip(ids, graph.get_terms(ids), strict=True))
        names = dict(zip(self._terms.values(), graph.get_display_names(ids), strict=True))
        categories = {
            self._terms[p] for p in attributes["p"][attributes["kind"] == AttributeKind.CATEGORY]
        }
        self._describer = RuleDescriber(names.__getitem__, categories)

    def iter_definitions(self, rules: pd.DataFrame) -> Iterator[Definition]:
        for first, second, category, agree, support in rules[_RULE_COLUMNS[:5]].to_numpy().tolist():
            if isinstance(rule := self._build_rule(first, second, category), Implication):
                yield Definition(rule, agree, support, int(self._context.sizes[category]))

    def build_reasons(self, suggestions: pd.DataFrame) -> pd.DataFrame:
        """Return a reason for each of `suggestions`. Equal explanations are built only once."""
        context, columns = self._context, [*_RULE_COLUMNS, "name_source"]
        keys = list(zip(*(suggestions[column].tolist() for column in columns), strict=True))
        explanations = {key: self._explain_rule(*key) for key in set(keys)}
        conclusion = suggestions["conclusion"].to_numpy()
        return pd.DataFrame([explanations[key] for key in keys]).assign(
            kind=MISSING,
            s=context.resources[suggestions["resource"]],
            p=context.predicates[conclusion],
            o=context.objects[conclusion],
            score=suggestions["score"].to_numpy(),
            features=suggestions["features"].to_numpy(),
            check=np.where(context.is_category[conclusion], CATEGORY_CHECK, VALUE_CHECK),
            is_category=context.is_category[conclusion],
        )

    def _format_cluster_key(self, *attributes: int) -> str:
        used = (self._attributes[a] for a in attributes if a != NO_ATTRIBUTE)
        return " ".join(f"{a['kind']}:{a['p']}:{a['o']}" for a in used)

    def _explain_rule(
        self,
        first: int,
        second: int,
        conclusion: int,
        agree: int,
        support: int,
        is_proposed: bool,
        name_source: str,
    ) -> dict[str, Any]:
        """Return the columns of a reason that do not depend on the resource."""
        statistics: dict[str, Any] = {"members": int(self._context.sizes[conclusion])}
        sentences: list[Message] = []
        rule = None if first == NO_ATTRIBUTE else self._build_rule(first, second, conclusion)
        if rule:
            statistics |= {"agree": agree, "of": support}
            sentences.append(self._describer.describe_evidence(rule, agree, support - 1))
        if name_source:
            category = self._describer.get_name(self._get_terms(conclusion)[1])
            sentences.append(_NAME_TEMPLATES[name_source](category=category))
        return {
            "message": catalog.EXPLANATIONS(sentences=sentences),
            # A rule of low confidence explains the suggestion, but is not proposed as a constraint.
            "rule": rule.to_json() if rule and is_proposed else None,
            "cluster": self._format_cluster_key(first, second, conclusion),
            "figures": json.dumps(statistics | {"name_in": name_source}),
        }

    def _build_rule(self, first: int, second: int, conclusion: int) -> MembershipRule:
        premise = [attribute for attribute in (first, second) if attribute != NO_ATTRIBUTE]
        predicate, value = self._get_terms(conclusion)
        kinds = {AttributeKind(self._attributes[a]["kind"]): a for a in premise}
        if AttributeKind.LINKED in kinds:
            link = self._get_terms(kinds[AttributeKind.LINKED])[0]
            return ValueClass(SubjectsOf(link), link, (value,))
        target, implied = self._select_target(
            premise, kinds.get(AttributeKind.PROPERTY), conclusion
        )
        conditions = tuple(self._build_condition(a) for a in premise if a != implied)
        return Implication(target, predicate, value, conditions)

    def _select_target(
        self, premise: list[int], property_attribute: int | None, conclusion: int
    ) -> tuple[Target, int]:
        """Return the rule's target, and the attribute of `premise` that the target implies."""
        if property_attribute is not None:
            return SubjectsOf(self._get_terms(property_attribute)[0]), property_attribute
        for attribute in premise:
            if self._context.is_class[attribute]:
                return InstancesOf(self._get_terms(attribute)[1]), attribute
        # A rule mined on films alone should not apply to classes that the graph gains later.
        for attribute in premise:
            if self._common_classes.get(attribute, conclusion) != conclusion:
                return InstancesOf(
                    self._get_terms(self._common_classes[attribute])[1]
                ), NO_ATTRIBUTE
        return SubjectsOf(self._get_terms(premise[0])[0]), NO_ATTRIBUTE

    def _build_condition(self, index: int) -> Condition:
        attribute, (predicate, value) = self._attributes[index], self._get_terms(index)
        if attribute["kind"] == AttributeKind.INTERVAL:
            return InInterval(predicate, attribute["low"], attribute["high"], attribute["scale"])
        return (HasClass if attribute["kind"] == AttributeKind.CLASS else HasValue)(
            predicate, value
        )

    def _get_terms(self, index: int) -> tuple[str, str]:
        attribute = self._attributes[index]
        return self._terms[attribute["p"]], self._terms.get(attribute["o"], "")


def _find_common_classes(
    context: FormalContext, attributes: Ints, tokens: NameTokens
) -> dict[int, int]:
    """Map each of `attributes` to the narrowest class of all its resources, if there is one."""
    classes = np.flatnonzero(context.is_class)
    row, column, count = get_entries(context.extents[attributes] @ context.table[:, classes])
    is_common = count == context.sizes[attributes[row]]
    attribute, cls = attributes[row[is_common]], classes[column[is_common]]
    # Among classes with equal instances, "university" is more informative than "agent" or "Q3918".
    name_lengths = [
        len(tokens.names[c]) * (not any(map(str.isdigit, tokens.names[c]))) for c in cls
    ]
    widest_first = np.lexsort((cls, name_lengths, -context.sizes[cls]))
    return dict(zip(attribute[widest_first].tolist(), cls[widest_first].tolist(), strict=True))
