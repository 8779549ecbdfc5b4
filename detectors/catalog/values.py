"""Message templates of `detectors.values`."""

from detectors.messages import Template

# Names of datatypes, which are parameters of the sentences below.
NUMBER = Template("values.noun.number", "number")
INTEGER = Template("values.noun.integer", "whole number")
DATE_TIME = Template("values.noun.date_time", "date and time")
DATE = Template("values.noun.date", "date")
YEAR = Template("values.noun.year", "year")
YEAR_MONTH = Template("values.noun.year_month", "month and year")
MONTH_DAY = Template("values.noun.month_day", "day without a year")
MONTH = Template("values.noun.month", "month")
DAY = Template("values.noun.day", "day of the month")
TIME = Template("values.noun.time", "time of day")
BOOLEAN = Template("values.noun.boolean", "yes or no")
URI = Template("values.noun.uri", "web address")
DURATION = Template("values.noun.duration", "length of time")
STRING = Template("values.noun.string", "text")
LANG_STRING = Template("values.noun.lang_string", "text in a stated language")
CUSTOM_DATATYPE = Template("values.noun.custom", "“{name}” value")
WITH_ARTICLE = Template("values.noun.indefinite", "{noun:article}")
UNTAGGED_STRING = Template("values.noun.untagged_string", "text with no language stated")
NUMBERS = Template("values.noun.numbers", "numbers")
DATES = Template("values.noun.dates", "dates")
ALL_OF_DATATYPE = Template("values.noun.each", "each {noun:article}")

# Placeholders.
PLACEHOLDER_WORD = Template(
    "values.placeholder.word",
    "{value:quoted} is no real value for “{property}”: it only says that none is known.",
)
PLACEHOLDER_SYMBOL = Template(
    "values.placeholder.symbol",
    "{value:quoted} is no real value for “{property}”: it only fills the space.",
)
PLACEHOLDER_BLANK = Template("values.placeholder.blank", "The {property:noun} is blank.")
SENTINEL_NEGATIVE = Template(
    "values.placeholder.negative",
    "{value} looks like a code for “not known”: no other value of “{property}” is negative.",
)
SENTINEL_LARGE = Template(
    "values.placeholder.large",
    "{value} looks like a code for “not known”: no other value of “{property}” is anywhere "
    "near it.",
)
SENTINEL_EPOCH = Template(
    "values.placeholder.epoch",
    "{value:quoted} looks like a stand-in for a real date: computers start counting on that day, "
    "and it is far more common than any other.",
)
SENTINEL_DATE = Template(
    "values.placeholder.date",
    "{value:quoted} looks like a stand-in for a real date: the others lie between "
    "{earliest:year} and {latest:year}.",
)

# Ill-typed literals.
LANGUAGE_ABSENT = Template(
    "values.ill_typed.language",
    "This text is marked as being in a language, but the language is not given.",
)
DAY_MONTH_SWAPPED = Template(
    "values.ill_typed.swapped",
    "{value:quoted} is not a real date: the day and month seem to be swapped.",
)
LEXICAL_FORM_REPAIRABLE = Template(
    "values.ill_typed.repairable",
    "{value:quoted} is not how {datatype:article} must be written here. "
    "It should be {expected:quoted}.",
)
DATATYPE_MISLABELLED = Template(
    "values.ill_typed.mislabelled",
    "{value:quoted} is recorded as {datatype:article}, but it is {actual:article}.",
)
LITERAL_INVALID = Template("values.ill_typed.invalid", "{value:quoted} is not a valid {datatype}.")
LITERAL_INVALID_WITH_EXAMPLE = Template(
    "values.ill_typed.example",
    "{value:quoted} is not a valid {datatype}, such as {example:quoted}.",
)
LITERAL_OUT_OF_RANGE = Template(
    "values.ill_typed.range", "{value:quoted} is not a valid {datatype}: it is out of range."
)

# Invalid IRIs. One of the first three sentences precedes one of the other four.
INVALID_OBJECT_IRI = Template("values.iri.object", "This link is broken. {defect}")
INVALID_SUBJECT_IRI = Template(
    "values.iri.subject", "The address of this item itself, {iri:quoted}, is broken. {defect}"
)
INVALID_PREDICATE_IRI = Template(
    "values.iri.predicate", "The address of this property itself, {iri:quoted}, is broken. {defect}"
)
IRI_SPACE = Template("values.iri.space", "The address contains a space.")
IRI_CHARACTER = Template("values.iri.character", "The address contains a stray {character:quoted}.")
IRI_SCHEME = Template(
    "values.iri.scheme", "The address does not start with something like “https://”."
)
IRI_FRAGMENT = Template("values.iri.fragment", "The address contains a second “#”.")

# Misspelt IRIs.
IRI_TYPO = Template(
    "values.variant.object",
    "The address {actual:quoted} looks like a slip for {expected:quoted}, which is used "
    "{count:count} times.",
)
PROPERTY_TYPO = Template(
    "values.variant.property",
    "It stands under the wrong heading: {actual:quoted} looks like a slip for {expected:quoted}, "
    "which is used {count:count} times.",
)
PROPERTY_TYPO_MISSING = Template(
    "values.variant.missing",
    "This is there already, but under the wrong heading: {actual:quoted} looks like a slip for "
    "{expected:quoted}, which is used {count:count} times.",
)

# Encoding errors.
MOJIBAKE = Template("values.garbled.encoding", "The text has garbled letters: {excerpt:quoted}.")
LOST_CHARACTER = Template(
    "values.garbled.lost",
    "The text has a character that was lost in a conversion: {excerpt:quoted}.",
)
CONTROL_CHARACTER = Template(
    "values.garbled.control", "The text has an invisible control character: {excerpt:quoted}."
)
UNICODE_ESCAPE = Template(
    "values.garbled.code", "The text has a code in place of a letter: {excerpt:quoted}."
)
HTML_ENTITY = Template(
    "values.garbled.entity",
    "The text has a web page's code in place of a character: {excerpt:quoted}.",
)
MARKUP = Template(
    "values.garbled.markup", "The text has leftover formatting code: {excerpt:quoted}."
)

# Node kinds.
LINK_AMONG_NUMBERS = Template(
    "values.node_kind.link_among_numbers",
    "This points to an entry, but {count:count} of the {total:count} values of “{property}” are "
    "plain figures.",
)
LINK_AMONG_TEXTS = Template(
    "values.node_kind.link_among_texts",
    "This points to an entry, but {count:count} of the {total:count} values of “{property}” are "
    "plain text.",
)
TEXT_AMONG_LINKS = Template(
    "values.node_kind.text",
    "{value:quoted} is only text, but {count:count} of the {total:count} values of “{property}” "
    "point to an entry.",
)
NUMBER_AMONG_LINKS = Template(
    "values.node_kind.number",
    "{value:quoted} is only a number, but {count:count} of the {total:count} values of "
    "“{property}” point to an entry.",
)
LINKABLE_LITERAL = Template("values.node_kind.linkable", "{reason} There is one for this too.")

# Datatypes.
UNEXPECTED_UNIT_DATATYPE = Template(
    "values.datatype.unit",
    "This is recorded as {number:number} in the unit “{unit}”, but {count:count} of the "
    "{total:count} values of “{property}” are plain numbers without a unit.",
)
STORED_AS_OTHER_DATATYPE = Template(
    "values.datatype.stored",
    "{value:quoted} is stored as {actual}, and {count:count} of the {total:count} values of "
    "“{property}” as {expected}.",
)
STORED_AS_OTHER_SUBTYPE = Template(
    "values.datatype.subtype",
    "{value:quoted} is stored as {actual} of one kind, and {count:count} of the {total:count} "
    "values of “{property}” as another.",
)
STORED_IN_OTHER_CATEGORY = Template(
    "values.datatype.convertible",
    "{value:quoted} is stored as {actual}, but {count:count} of the {total:count} values of "
    "“{property}” are {expected}.",
)
OTHER_CATEGORY = Template(
    "values.datatype.other",
    "{value:quoted} is {actual}, but {count:count} of the {total:count} values of “{property}” "
    "are {expected}.",
)

# Units in text.
UNIT_AMONG_NUMBERS = Template(
    "values.unit.among_numbers",
    "{value:quoted} mixes a number with a unit, but {count:count} of the {total:count} values of "
    "“{property}” are plain numbers.",
)
UNIT_INCONSISTENT = Template(
    "values.unit.inconsistent",
    "{value:quoted} mixes a number with a unit, which is written in {count:count} ways here, such "
    "as {examples:and quoted}.",
)
UNIT_SPELLING = Template(
    "values.unit.spelling",
    "{value:quoted} writes its unit differently: {count:count} of the {total:count} values of "
    "“{property}” are written like {example:quoted}.",
)
UNIT_DIFFERENT = Template(
    "values.unit.different",
    "{value:quoted} has another unit: {count:count} of the {total:count} values of “{property}” "
    "are written like {example:quoted}.",
)
UNIT_ABSENT = Template(
    "values.unit.absent",
    "{value:quoted} has no unit: {count:count} of the {total:count} values of “{property}” are "
    "written like {example:quoted}.",
)

# Formats.
DATE_INVALID = Template("values.date.invalid", "{value:quoted} is not a real date.")
DATE_ORDER = Template(
    "values.date.order", "{value:quoted} has its day and month the other way round from the rest."
)
OTHER_FORMAT = Template(
    "values.format.outline",
    "{value:quoted} is written differently: {count:count} of the {total:count} values of "
    "“{property}” look like {example:quoted}.",
)
NOT_PLAIN_NUMBER = Template(
    "values.format.number",
    "{value:quoted} is written differently: {count:count} of the {total:count} values of "
    "“{property}” are plain numbers.",
)
OTHER_MASK = Template(
    "values.format.mask",
    "{value:quoted} does not fit: {count:count} of the {total:count} values of “{property}” look "
    "like {example:quoted}.",
)
OTHER_WIDTH = Template(
    "values.format.width",
    "{value:quoted} does not fit: {count:count} of the {total:count} values of “{property}” have "
    "{width} characters, like {example:quoted}.",
)

# Spellings.
SPELLING_VARIANT = Template(
    "values.spelling.variant",
    "{value:quoted} looks like another way of writing {expected:quoted}, which is used "
    "{count:count} times.",
)
MISSPELLING = Template(
    "values.spelling.typo",
    "{value:quoted} looks like a misspelling of {expected:quoted}, which is used {count:count} "
    "times.",
)

# Bounds.
PERCENTAGE_BOUNDS = Template(
    "values.bounds.percentage", "A percentage lies between 0 and 100, so it cannot be {value}."
)
LATITUDE_BOUNDS = Template(
    "values.bounds.latitude", "A latitude lies between -90 and 90, so it cannot be {value}."
)
LONGITUDE_BOUNDS = Template(
    "values.bounds.longitude", "A longitude lies between -180 and 180, so it cannot be {value}."
)
SIGN_ERROR = Template(
    "values.bounds.sign",
    "{number:number} is negative, but {count:count} of the {total:count} values of “{property}” "
    "are not, and without its minus sign it would be an ordinary one.",
)

# Merged values.
MERGED_VALUE = Template(
    "values.merged.container",
    "{value:quoted} seems to include the {property:noun}, {part:quoted}, which is missing from "
    "its own place.",
)
MERGED_VALUE_MISSING = Template(
    "values.merged.missing",
    "The {property:noun} is missing, and seems to have slipped into the {container:noun}: "
    "{value:quoted}.",
)

# Dependencies. One of the first three sentences is the `agreement` of the next three.
ALL_PEERS_AGREE = Template(
    "values.dependency.all",
    "The one other whose {key_property:noun} is {key:quoted} has {expected:quoted} as the "
    "{property:noun}.",
    "All {count:count} others whose {key_property:noun} is {key:quoted} have {expected:quoted} as "
    "the {property:noun}.",
)
SOME_PEERS_AGREE = Template(
    "values.dependency.some",
    "Of the {total:count} others whose {key_property:noun} is {key:quoted}, {count:count} has "
    "{expected:quoted} as the {property:noun}.",
    "Of the {total:count} others whose {key_property:noun} is {key:quoted}, {count:count} have "
    "{expected:quoted} as the {property:noun}.",
)
PEERS_AGREE_ON_NAMESAKE = Template(
    "values.dependency.namesake",
    "Of the {total:count} others whose {key_property:noun} is {key:quoted}, {count:count} has "
    "{expected:quoted} under a second {property:quoted}.",
    "Of the {total:count} others whose {key_property:noun} is {key:quoted}, {count:count} have "
    "{expected:quoted} under a second {property:quoted}.",
)
DEPENDENT_ABSENT = Template("values.dependency.absent", "{agreement} This one has none.")
DEPENDENT_SAME_NAME = Template(
    "values.dependency.same_name",
    "{agreement} This one has the same name, but is a different entry.",
)
DEPENDENT_UNRELIABLE = Template(
    "values.dependency.unreliable",
    "{agreement} Those that say otherwise seem to copy each other, or are often wrong.",
)
SOURCES_DISAGREE = Template(
    "values.dependency.sources",
    "Sources disagree: only {count:count} of the {total:count} whose {key_property:noun} is "
    "{key:quoted} say this.",
)

# Orderings and arithmetic.
EARLIER_THAN_START = Template(
    "values.ordering.earlier",
    "The {end_property:noun} ({end}) is earlier than the {start_property:noun} ({start}). Of the "
    "{total:count} that have both, {count:count} are in the right order.",
)
LESS_THAN_START = Template(
    "values.ordering.less",
    "The {end_property:noun} ({end}) is less than the {start_property:noun} ({start}). Of the "
    "{total:count} that have both, {count:count} are in the right order.",
)
OPERAND = Template("values.arithmetic.operand", "{property:noun} ({number:number})")
RATIO_VIOLATED = Template(
    "values.arithmetic.ratio",
    "Going by its {operands:and}, the {property:noun} should be about {expected:number}, not "
    "{actual:number}.",
)
DECIMAL_SHIFT = Template(
    "values.arithmetic.shift",
    "{reason} A factor of {factor:number} suggests a slipped decimal point or a wrong unit.",
)
SUM_VIOLATED = Template(
    "values.arithmetic.sum",
    "The {first} and the {second} add up to {expected:number}, but the {property:noun} is "
    "{actual:number}.",
)
