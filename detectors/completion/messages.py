"""Messages that describe rules about categories to a layperson."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import filterfalse

from detectors.catalog import completion as catalog
from detectors.catalog.rules import IF_IN_RANGE
from detectors.graph.labels import as_noun, format_property_name, to_plural, to_sentence_case
from detectors.graph.terms import DCT, TYPE
from detectors.messages import Message, Template
from detectors.rules import (
    Condition,
    HasClass,
    HasValue,
    Implication,
    InstancesOf,
    SubjectsOf,
    ValueClass,
)

# A rule that puts a resource in a category, by its own triples or by an incoming link.
type MembershipRule = Implication | ValueClass


@dataclass(frozen=True)
class RuleDescriber:
    """Describes rules with the display names that `get_name` gives for terms."""

    get_name: Callable[[str], str]
    category_properties: Collection[str]

    def describe_evidence(self, rule: MembershipRule, count: int, total: int) -> Message:
        """Say that `count` of the `total` other resources that meet the premise satisfy `rule`."""
        predicate, value = (
            (rule.predicate, rule.value) if isinstance(rule, Implication) else (TYPE, *rule.classes)
        )
        for_all, for_both, for_some = self._select_templates(rule, HasValue(predicate, value))
        return (for_some if count != total else for_both if total == 2 else for_all)(
            count=count,
            total=total,
            group=self.describe_group(rule, total),
            p=format_property_name(predicate, self.get_name(predicate)),
            value=self._get_noun(value)
            if self._is_noun(predicate, value)
            else self.get_name(value),
        )

    def describe_definition(self, rule: Implication) -> Message:
        """Say that the category of `rule` consists of the resources that meet its premise."""
        group = self.describe_group(rule)
        if self._is_noun(rule.predicate, rule.value):
            return catalog.CLASS_DEFINITION(cls=self._get_noun(rule.value), group=group)
        return catalog.CATEGORY_DEFINITION(category=self.get_name(rule.value), group=group)

    def describe_group(self, rule: MembershipRule, count: int = 2) -> Message:
        """Name `count` resources that meet the premise, such as: films with country “France”."""
        target, noun = rule.target, catalog.ITEM()
        if not isinstance(rule, Implication):
            return catalog.GROUP_NAMED_AS(count=count, noun=noun, p=self._get_noun(rule.predicate))
        conditions = list(rule.premise)
        has_noun = isinstance(target, InstancesOf) and self._is_noun(TYPE, target.cls)
        if isinstance(target, InstancesOf) and not has_noun:
            conditions.append(HasValue(TYPE, target.cls))
        names = sorted(map(self.format_label, filter(self._is_category, conditions)))
        values = list(map(self._describe_value, filterfalse(self._is_category, conditions)))
        if isinstance(target, SubjectsOf) and all(
            condition.predicate != target.predicate for condition in conditions
        ):
            values.append(catalog.HAS_PROPERTY(noun=as_noun(self._get_noun(target.predicate))))
        templates = (catalog.GROUP, catalog.GROUP_WITH), (catalog.GROUP_IN, catalog.GROUP_IN_WITH)
        return templates[bool(names)][bool(values)](
            count=count,
            noun=self._get_noun(next(target.iter_terms())) if has_noun else noun,
            categories=[catalog.CATEGORY_NAME(name=name) for name in names],
            values=sorted(values, key=str),
        )

    def format_label(self, condition: Condition) -> str:
        """Return `condition` as the label of an attribute in a lattice diagram."""
        if isinstance(condition, HasValue) and self._is_category(condition):
            return self.get_name(condition.value)
        return str(self._describe_value(condition))

    def _describe_value(self, condition: Condition) -> Message:
        p = self._get_noun(condition.predicate)
        if isinstance(condition, HasValue):
            return catalog.HAS_VALUE(p=p, value=self.get_name(condition.value))
        if isinstance(condition, HasClass):
            cls = self._get_noun(condition.cls)
            return catalog.HAS_PROPERTY(noun=cls) if cls == p else catalog.HAS_CLASS(cls=cls, p=p)
        # Mined intervals are closed. A curator's may be open, and appear only as a diagram's label.
        templates = IF_IN_RANGE | dict.fromkeys(("between", "year_between"), catalog.HAS_INTERVAL)
        return condition.interval.describe(templates, p)

    def _select_templates(
        self, rule: MembershipRule, conclusion: HasValue
    ) -> tuple[Template, Template, Template]:
        """Return the templates for all, both and some of the resources to meet `conclusion`."""
        if self._is_noun(conclusion.predicate, conclusion.value):
            return catalog.ALL_IN_CLASS, catalog.BOTH_IN_CLASS, catalog.SOME_IN_CLASS
        premise = rule.premise if isinstance(rule, Implication) else ()
        names = [self.get_name(entry.value) for entry in premise if isinstance(entry, HasValue)]
        if conclusion.predicate != TYPE and self.get_name(conclusion.value) in names:
            return (
                catalog.ALL_WITH_SAME_NAME,
                catalog.BOTH_WITH_SAME_NAME,
                catalog.SOME_WITH_SAME_NAME,
            )
        if self._is_category(conclusion):
            return catalog.ALL_IN_CATEGORY, catalog.BOTH_IN_CATEGORY, catalog.SOME_IN_CATEGORY
        return catalog.ALL_WITH_VALUE, catalog.BOTH_WITH_VALUE, catalog.SOME_WITH_VALUE

    def _is_category(self, condition: Condition) -> bool:
        predicates = (TYPE, f"<{DCT}subject>", *self.category_properties)
        return isinstance(condition, HasValue) and condition.predicate in predicates

    def _is_noun(self, predicate: str, value: str) -> bool:
        """Return whether `value` is a class with a noun as its name, unlike "Kansas Counties"."""
        noun = self._get_noun(value)
        return predicate == TYPE and not (" " in noun and to_plural(noun) == noun)

    def _get_noun(self, term: str) -> str:
        return to_sentence_case(self.get_name(term))
