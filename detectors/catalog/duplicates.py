"""Message templates of `detectors.duplicates`."""

from detectors.messages import Template

SAME_DESCRIPTION = Template(
    "duplicates.same_description",
    "Another item, “{other}”, has exactly the same fact.",
    "Another item, “{other}”, has exactly the same {count:count} facts.",
)
SAME_DECLARED_KEY = Template(
    "duplicates.same_declared_key",
    "Another item, “{other}”, has the same identifier, which only one thing can have.",
)
SAME_NAME = Template(
    "duplicates.same_name",
    "Another item is also called “{other}”, and they have {count:count} fact in common.",
    "Another item is also called “{other}”, and they have {count:count} facts in common.",
)
SAME_IDENTIFIER = Template(
    "duplicates.same_identifier",
    "Another item, “{other}”, has a value that is otherwise unique, and they have {count:count} "
    "fact in common.",
    "Another item, “{other}”, has a value that is otherwise unique, and they have {count:count} "
    "facts in common.",
)
WITH_CONFLICTS = Template("duplicates.with_conflicts", "{sentence} They disagree on {count:count}.")
