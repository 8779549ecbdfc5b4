"""Message templates of `detectors.rules`.

A rule's sentence is a statement inside `SENTENCE` or `SCOPED_SENTENCE`. A statement is a complete
clause, without a capital or a full stop. All other templates are noun phrases, or relative clauses.
"""

from detectors.graph.terms import LANG_STRING, STRING, XSD
from detectors.messages import Template

SENTENCE = Template("rules.sentence", "{statement:capitalized}.")
SCOPED_SENTENCE = Template("rules.scoped_sentence", "For {target}, {statement}.")

# Noun phrases.
INSTANCES_OF = Template("rules.instances_of", "every {class_name}")
SUBJECTS_OF = Template("rules.subjects_of", "everything with “{property}”")
RESOURCE = Template("rules.resource", "{name}")
RESTRICTED_TARGET = Template("rules.restricted_target", "{target} that {conditions:and}")
QUOTED_VALUE = Template("rules.quoted_value", "“{value}”")
CLASS_INSTANCE = Template("rules.class_instance", "{class_name:article}")
VALUE_FOR = Template("rules.value_for", "value for {property}")
MORE_ITEMS = Template("rules.more_items", "one of {count:count} more")
OTHER_DATATYPE = Template("rules.other_datatype", "given as “{name}”")
DATATYPES = {
    STRING: Template("rules.datatype.string", "plain text"),
    LANG_STRING: Template("rules.datatype.lang_string", "text with a language"),
    f"<{XSD}integer>": Template("rules.datatype.integer", "a whole number"),
    f"<{XSD}nonNegativeInteger>": Template("rules.datatype.from_0", "a whole number from 0 up"),
    f"<{XSD}positiveInteger>": Template("rules.datatype.from_1", "a whole number from 1 up"),
    f"<{XSD}decimal>": Template("rules.datatype.decimal", "a decimal number"),
    f"<{XSD}double>": Template("rules.datatype.double", "a floating-point number"),
    f"<{XSD}float>": Template("rules.datatype.float", "a short floating-point number"),
    f"<{XSD}boolean>": Template("rules.datatype.boolean", "true or false"),
    f"<{XSD}date>": Template("rules.datatype.date", "a date"),
    f"<{XSD}dateTime>": Template("rules.datatype.date_time", "a date and time"),
    f"<{XSD}gYear>": Template("rules.datatype.year", "a year"),
    f"<{XSD}gYearMonth>": Template("rules.datatype.year_month", "a year and month"),
    f"<{XSD}time>": Template("rules.datatype.time", "a time of day"),
    f"<{XSD}duration>": Template("rules.datatype.duration", "a duration"),
    f"<{XSD}anyURI>": Template("rules.datatype.uri", "a web address"),
}

# Statements about the target.
COUNT_NONE = Template("rules.count.none", "{target} has no {noun}")
COUNT = {
    "at_least": Template(
        "rules.count.at_least",
        "{target} has at least one {noun}",
        "{target} has at least {count} values for {property}",
    ),
    "at_most": Template(
        "rules.count.at_most",
        "{target} has at most one {noun}",
        "{target} has at most {count} values for {property}",
    ),
    "exactly": Template(
        "rules.count.exactly",
        "{target} has exactly one {noun}",
        "{target} has exactly {count} values for {property}",
    ),
    "between": Template(
        "rules.count.between",
        "{target} has between one and {maximum} values for {property}",
        "{target} has between {count} and {maximum} values for {property}",
    ),
}
HAS_VALUE = {
    "class": Template("rules.has_value.class", "{target} is {class_name:article}"),
    "category": Template("rules.has_value.category", "{target} is in “{value}”"),
    "noun": Template("rules.has_value.noun", "{target} has {property} “{value}”"),
    "verb": Template("rules.has_value.verb", "{target} has “{value}” for {property}"),
}

# Statements about the property.
IS_ONE_OF = Template("rules.is_one_of", "{property} is {alternatives:or}")
IS_LINK = Template("rules.is_link", "{property} is a link")
IS_LITERAL = Template("rules.is_literal", "{property} is a plain value, never a link")
NEVER_VALUE = Template("rules.never_value", "{property} is never “{value}”")
NEVER_BLANK = Template("rules.never_blank", "{property} is never blank")
NEVER_EXCEEDS = Template("rules.never_exceeds", "{property} never exceeds {other}")
IS_BELOW = Template("rules.is_below", "{property} is below {other}")
DETERMINES = Template("rules.determines", "the same {determinant} means the same {property}")
MATCHES = Template("rules.matches", "{property} matches {regex}")
NEVER_MATCHES = Template("rules.never_matches", "{property} never matches {regex}")
WRITTEN_LIKE = Template("rules.written_like", "{property} is written like “{example}”")
NEVER_WRITTEN_LIKE = Template(
    "rules.never_written_like", "{property} is never written like “{example}”"
)
NEVER_CONTAINS = Template(
    "rules.never_contains", "{property} never contains anything like “{example}”"
)
LENGTH = {
    "at_least": Template(
        "rules.length.at_least",
        "{property} has at least {count} character",
        "{property} has at least {count} characters",
    ),
    "at_most": Template(
        "rules.length.at_most",
        "{property} has at most {count} character",
        "{property} has at most {count} characters",
    ),
    "exactly": Template(
        "rules.length.exactly",
        "{property} has exactly {count} character",
        "{property} has exactly {count} characters",
    ),
    "between": Template(
        "rules.length.between", "{property} has between {count} and {maximum} characters"
    ),
}
RANGE = {
    "number": Template("rules.range.number", "{property} is a number"),
    "at_least": Template("rules.range.at_least", "{property} is at least {minimum}"),
    "at_most": Template("rules.range.at_most", "{property} is at most {maximum}"),
    "exactly": Template("rules.range.exactly", "{property} is exactly {minimum}"),
    "between": Template("rules.range.between", "{property} is between {minimum} and {maximum}"),
    "date": Template("rules.range.date", "{property} is a date"),
    "year_at_least": Template("rules.range.since", "{property} is in {minimum} or later"),
    "year_at_most": Template("rules.range.until", "{property} is in {maximum} or earlier"),
    "year_exactly": Template("rules.range.year", "{property} is in {minimum}"),
    "year_between": Template("rules.range.years", "{property} is between {minimum} and {maximum}"),
}

# The relative clauses of `RESTRICTED_TARGET`, whose subject is the target.
IF_HAS_CLASS = Template("rules.if.has_class", "has {class_name:article} as {property}")
IF_HAS_VALUE = {
    "class": Template("rules.if.class", "is {class_name:article}"),
    "category": Template("rules.if.category", "is in “{value}”"),
    "noun": Template("rules.if.noun", "has {property} “{value}”"),
    "verb": Template("rules.if.verb", "has “{value}” for {property}"),
}
IF_IN_RANGE = {
    "number": Template("rules.if.number", "has {property} a number"),
    "at_least": Template("rules.if.at_least", "has {property} at least {minimum}"),
    "at_most": Template("rules.if.at_most", "has {property} at most {maximum}"),
    "exactly": Template("rules.if.exactly", "has {property} exactly {minimum}"),
    "between": Template("rules.if.between", "has {property} between {minimum} and {maximum}"),
    "date": Template("rules.if.date", "has {property} a date"),
    "year_at_least": Template("rules.if.since", "has {property} in {minimum} or later"),
    "year_at_most": Template("rules.if.until", "has {property} in {maximum} or earlier"),
    "year_exactly": Template("rules.if.year", "has {property} in {minimum}"),
    "year_between": Template("rules.if.years", "has {property} between {minimum} and {maximum}"),
}
