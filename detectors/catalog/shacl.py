"""Message templates of `detectors.shacl`."""

from detectors.messages import Template

# The value of sh:message, which its author wrote.
STATED = Template("shacl.stated", "{text}")

# Noun phrases. The first two are the `subject` of each sentence.
FOCUS_NODE = Template("shacl.focus_node", "It")
FOCUS_PROPERTY = Template("shacl.focus_property", "Its {property}")
LINK = Template("shacl.link", "a link")
NODE_KINDS = {
    "IRI": LINK,
    "BlankNodeOrIRI": LINK,
    "Literal": Template("shacl.literal", "a plain value"),
    "BlankNode": Template("shacl.blank_node", "an unnamed item"),
    "IRIOrLiteral": Template("shacl.iri_or_literal", "a link or a plain value"),
    "BlankNodeOrLiteral": Template("shacl.blank_or_literal", "an unnamed item or a plain value"),
}

OTHER_CONSTRAINT = Template("shacl.other", "{subject} does not fit the shape “{shape}”.")
ILL_TYPED = Template(
    "shacl.ill_typed", "{subject} should be {expected:or}, and is not written as one."
)
WRONG_DATATYPE = Template(
    "shacl.wrong_datatype", "{subject} is stored as {actual}, and should be {expected:or}."
)
# By the local name of the component's parameter. `count` or `values` is the parameter's value.
COUNT_CONSTRAINTS = {
    "minCount": Template(
        "shacl.min_count",
        "{subject} should have at least one value.",
        "{subject} should have at least {count} values.",
    ),
    "maxCount": Template(
        "shacl.max_count",
        "{subject} should have at most one value.",
        "{subject} should have at most {count} values.",
    ),
    "qualifiedMinCount": Template(
        "shacl.qualified_min_count",
        "{subject} should have at least one value of a certain kind.",
        "{subject} should have at least {count} values of a certain kind.",
    ),
    "qualifiedMaxCount": Template(
        "shacl.qualified_max_count",
        "{subject} should have at most one value of a certain kind.",
        "{subject} should have at most {count} values of a certain kind.",
    ),
    "minLength": Template(
        "shacl.min_length",
        "{subject} should have at least {count} character.",
        "{subject} should have at least {count} characters.",
    ),
    "maxLength": Template(
        "shacl.max_length",
        "{subject} should have at most {count} character.",
        "{subject} should have at most {count} characters.",
    ),
}
VALUE_CONSTRAINTS = {
    "class": Template("shacl.class", "{subject} should be {values:or}."),
    "nodeKind": Template("shacl.node_kind", "{subject} should be {values:or}."),
    "in": Template("shacl.in", "{subject} should be {values:or}."),
    "minExclusive": Template("shacl.min_exclusive", "{subject} should be above {values:or}."),
    "minInclusive": Template("shacl.min_inclusive", "{subject} should be at least {values:or}."),
    "maxExclusive": Template("shacl.max_exclusive", "{subject} should be below {values:or}."),
    "maxInclusive": Template("shacl.max_inclusive", "{subject} should be at most {values:or}."),
    "pattern": Template("shacl.pattern", "{subject} should match {values:or}."),
    "languageIn": Template("shacl.language_in", "{subject} should be in the language {values:or}."),
    "uniqueLang": Template(
        "shacl.unique_lang", "{subject} should have one value in each language."
    ),
    "equals": Template("shacl.equals", "{subject} should equal its {values:or}."),
    "disjoint": Template("shacl.disjoint", "{subject} should differ from its {values:or}."),
    "lessThan": Template("shacl.less_than", "{subject} should be below its {values:or}."),
    "lessThanOrEquals": Template("shacl.not_above", "{subject} should not exceed its {values:or}."),
    "hasValue": Template("shacl.has_value", "{subject} should include {values:and quoted}."),
    "closed": Template("shacl.closed", "{subject} should not be there."),
}
