"""Message templates of `detectors.patterns`."""

from detectors.messages import Template

UNIQUE_PATTERN = Template(
    "patterns.unique_pattern",
    "No other {s} has {o:article} as its “{p}”, which most often leads from {expected_s:plural} "
    "to {expected_o:plural}.",
)
RARE_PATTERN = Template(
    "patterns.rare_pattern",
    "Hardly any other {s} has {o:article} as its “{p}”, which most often leads from "
    "{expected_s:plural} to {expected_o:plural}.",
)
DECLARED_CONFLICT = Template(
    "patterns.declared_conflict",
    "It is also {other:article}, and the graph itself says that nothing is both.",
)
UNIQUE_CONFLICT = Template(
    "patterns.unique_conflict",
    "It is also {other:article}, and none of the other {total:count} {other:plural} is "
    "{cls:article}.",
)
RARE_CONFLICT = Template(
    "patterns.rare_conflict",
    "It is also {other:article}, and only {count:count} of the other {total:count} "
    "{other:plural} is {cls:article}.",
    "It is also {other:article}, and only {count:count} of the other {total:count} "
    "{other:plural} are {cls:plural}.",
)
# `evidence` is one of the two sentences about a role.
MISUSED_TYPE = Template(
    "patterns.misused_type",
    "It is described like {predicted:article}, not like the other {cls:plural}. {evidence}",
)
SUGGESTED_TYPE = Template(
    "patterns.suggested_type",
    "It has no type, and is described like {predicted:article}. {evidence}",
)
SUBJECT_ROLE = Template(
    "patterns.subject_role",
    "Of the {total:count} others that have any “{p}”, {count:count} is {cls:article}.",
    "Of the {total:count} others that have any “{p}”, {count:count} are {cls:plural}.",
)
OBJECT_ROLE = Template(
    "patterns.object_role",
    "Of the {total:count} others that are the “{p}” of something, {count:count} is {cls:article}.",
    "Of the {total:count} others that are the “{p}” of something, {count:count} are {cls:plural}.",
)
