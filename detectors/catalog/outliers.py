"""Message templates of `detectors.outliers`."""

from detectors.messages import Template

ITEMS = Template("outliers.noun.items", "items")

# Cardinalities. `count` is the bound that the peers keep, and `actual` the resource's own count.
VALUE_ABSENT = Template(
    "outliers.cardinality.absent",
    "{agreeing:count} of the {total:count} {peers} have a value for “{property}”. "
    "This one has none.",
    "{agreeing:count} of the {total:count} {peers} have at least {count} values for “{property}”. "
    "This one has none.",
)
TOO_FEW_VALUES = Template(
    "outliers.cardinality.too_few",
    "{agreeing:count} of the {total:count} {peers} have at least {count} values for “{property}”. "
    "This one has {actual}.",
)
TOO_MANY_VALUES = Template(
    "outliers.cardinality.too_many",
    "{agreeing:count} of the {total:count} {peers} that have a value for “{property}” have only "
    "one. This one has {actual}.",
    "{agreeing:count} of the {total:count} {peers} that have a value for “{property}” have at "
    "most {count}. This one has {actual}.",
)
TOO_MANY_EQUIVALENT_VALUES = Template(
    "outliers.cardinality.equivalent",
    "{agreeing:count} of the {total:count} {peers} that have a value for “{property}” have only "
    "one. This one has {actual}, though they say much the same.",
    "{agreeing:count} of the {total:count} {peers} that have a value for “{property}” have at "
    "most {count}. This one has {actual}, though they say much the same.",
)
SHARED_VALUE = Template(
    "outliers.cardinality.shared",
    "{agreeing:count} of the {total:count} {peers} named under “{property}” belong to only one "
    "item. This value is shared by {actual}.",
    "{agreeing:count} of the {total:count} {peers} named under “{property}” belong to at most "
    "{count} items. This value is shared by {actual}.",
)

# Ranges. One of the first two sentences is the `agreement` of the next two.
RANGE_OF_PROPERTY = Template(
    "outliers.range.property",
    "{agreeing:count} of {total:count} values of “{property}” are {classes:or plural}.",
)
RANGE_OF_PEERS = Template(
    "outliers.range.peers",
    "Among {peers}, {agreeing:count} of {total:count} values of “{property}” are "
    "{classes:or plural}.",
)
OTHER_CLASS = Template(
    "outliers.range.other_class", "{agreement} This one is listed as “{actual}” instead."
)
OTHER_VOCABULARY = Template(
    "outliers.range.other_vocabulary",
    "{agreement} This one is listed as “{actual}” too, but in another vocabulary.",
)

# Numbers, dates and lengths. The bounds are the nested messages below.
VALUE_BETWEEN = Template(
    "outliers.numeric.between", "For {count:count} other {peers} this is between {low} and {high}."
)
VALUE_CONSTANT = Template(
    "outliers.numeric.constant", "For {count:count} other {peers} this is {low}."
)
LENGTH_BETWEEN = Template(
    "outliers.length.between",
    "For {count:count} other {peers} this text is between {low} and {high} characters long.",
)
LENGTH_CONSTANT = Template(
    "outliers.length.constant",
    "For {count:count} other {peers} this text is {low} characters long.",
)
NUMBER_BOUND = Template("outliers.bound.number", "{value:number}")
YEAR_BOUND = Template("outliers.bound.year", "{value:year}")
CODE_BOUND = Template("outliers.bound.code", "{value}")
