"""Message templates of `detectors.completion`."""

from detectors.messages import Template

# One condition of a premise, as an item of the lists below.
HAS_VALUE = Template("completion.has_value", "{p:noun} “{value}”")
HAS_CLASS = Template("completion.has_class", "{cls:article} as {p:noun}")
HAS_INTERVAL = Template(
    "completion.has_interval", "{property:noun} between {minimum} and {maximum}"
)
HAS_PROPERTY = Template("completion.has_property", "{noun:article}")
CATEGORY_NAME = Template("completion.category_name", "“{name}”")

# The resources that meet a premise, as a noun phrase. `count` selects its grammatical number.
GROUP = Template("completion.group", "{noun}", "{noun:plural}")
GROUP_IN = Template(
    "completion.group_in", "{noun} in {categories:and}", "{noun:plural} in {categories:and}"
)
GROUP_WITH = Template(
    "completion.group_with", "{noun} with {values:and}", "{noun:plural} with {values:and}"
)
GROUP_IN_WITH = Template(
    "completion.group_in_with",
    "{noun} in {categories:and} with {values:and}",
    "{noun:plural} in {categories:and} with {values:and}",
)
GROUP_NAMED_AS = Template(
    "completion.group_named_as", "{noun} named as {p:noun}", "{noun:plural} named as {p:noun}"
)
ITEM = Template("completion.item", "item")

# The evidence of a rule: `count` of the `total` other resources in `group` meet its conclusion.
ALL_IN_CLASS = Template(
    "completion.all_in_class",
    "The one other {group} is {value:article}.",
    "All {count:count} other {group} are {value:plural}.",
)
SOME_IN_CLASS = Template(
    "completion.some_in_class",
    "{count:count} of the {total:count} other {group} is {value:article}.",
    "{count:count} of the {total:count} other {group} are {value:plural}.",
)
ALL_IN_CATEGORY = Template(
    "completion.all_in_category",
    "The one other {group} is in “{value}”.",
    "All {count:count} other {group} are in “{value}”.",
)
SOME_IN_CATEGORY = Template(
    "completion.some_in_category",
    "{count:count} of the {total:count} other {group} is in “{value}”.",
    "{count:count} of the {total:count} other {group} are in “{value}”.",
)
ALL_WITH_VALUE = Template(
    "completion.all_with_value",
    "The one other {group} has {p:noun} “{value}”.",
    "All {count:count} other {group} have {p:noun} “{value}”.",
)
SOME_WITH_VALUE = Template(
    "completion.some_with_value",
    "{count:count} of the {total:count} other {group} has {p:noun} “{value}”.",
    "{count:count} of the {total:count} other {group} have {p:noun} “{value}”.",
)
ALL_WITH_SAME_NAME = Template(
    "completion.all_with_same_name",
    "The one other {group} also has it as its {p:noun}.",
    "All {count:count} other {group} also have it as their {p:noun}.",
)
SOME_WITH_SAME_NAME = Template(
    "completion.some_with_same_name",
    "{count:count} of the {total:count} other {group} also has it as its {p:noun}.",
    "{count:count} of the {total:count} other {group} also have it as their {p:noun}.",
)
BOTH_IN_CLASS = Template("completion.both_in_class", "Both other {group} are {value:plural}.")
BOTH_IN_CATEGORY = Template("completion.both_in_category", "Both other {group} are in “{value}”.")
BOTH_WITH_VALUE = Template(
    "completion.both_with_value", "Both other {group} have {p:noun} “{value}”."
)
BOTH_WITH_SAME_NAME = Template(
    "completion.both_with_same_name", "Both other {group} also have it as their {p:noun}."
)
NAME_IN_TEXT = Template(
    "completion.name_in_text", "Its own description has the wording of “{category}”."
)
NAME_IN_VALUES = Template(
    "completion.name_in_values", "Its own facts have the wording of “{category}”."
)
EXPLANATIONS = Template("completion.explanations", "{sentences:sentences}")

CLASS_DEFINITION = Template("completion.class_definition", "The {cls:plural} are the {group}.")
CATEGORY_DEFINITION = Template("completion.category_definition", "“{category}” are the {group}.")
