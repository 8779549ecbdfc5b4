"""Message templates of `detectors.links`."""

from detectors.messages import Template

# `s` and `o` are the names of a link's subject and object, and `p` that of its property.
ATYPICAL_OBJECT = Template(
    "links.atypical_object",
    "{o} is the “{p}” of nothing else, and is unlike the things that usually are.",
)
ATYPICAL_SUBJECT = Template(
    "links.atypical_subject",
    "{s} has no other “{p}”, and is unlike the things that usually have one.",
)
ONLY_OBJECT_IN_CLASS = Template(
    "links.only_object_in_class",
    "Of the {count:count} {cls:plural}, none but {o} is the “{p}” of anything.",
)
RARE_OBJECT_IN_CLASS = Template(
    "links.rare_object_in_class",
    "Of the {count:count} {cls:plural}, hardly any but {o} is the “{p}” of anything.",
)
ONLY_SUBJECT_IN_CLASS = Template(
    "links.only_subject_in_class",
    "Of the {count:count} {cls:plural}, none but {s} has any “{p}”.",
)
RARE_SUBJECT_IN_CLASS = Template(
    "links.rare_subject_in_class",
    "Of the {count:count} {cls:plural}, hardly any but {s} has any “{p}”.",
)
NOT_MUTUAL = Template(
    "links.not_mutual",
    "{o} does not link back, though {fraction:percent} of “{p}” links go both ways.",
)
SECOND_OBJECT = Template(
    "links.second_object",
    "{s} has another “{p}” too, though {fraction:percent} of the time there is only one.",
)
SECOND_SUBJECT = Template(
    "links.second_subject",
    "{o} is the “{p}” of something else too, though {fraction:percent} are not shared.",
)
CONFLICTING_LINK = Template(
    "links.conflicting_link", "{s} and {o} are also linked in a way that seldom goes with “{p}”."
)
NO_COMMON_NEIGHBOR = Template(
    "links.no_common_neighbor",
    "{s} and {o} have nothing in common, though {fraction:percent} of the pairs linked by “{p}” "
    "do.",
)
DISTANT = Template(
    "links.distant",
    "The rest of the graph puts {s} far from {o}; {fraction:percent} of such pairs are closer.",
)
DISSIMILAR_SUBJECT = Template(
    "links.dissimilar_subject", "{s} is unlike the others whose “{p}” is {o}."
)
DISSIMILAR_OBJECT = Template(
    "links.dissimilar_object", "{o} is unlike the other values of “{p}” for {s}."
)
NO_COMMON_TOKEN = Template(
    "links.no_common_token",
    "Their names have no word in common, though {fraction:percent} of such pairs share one.",
)
LOW_SUPPORT = Template(
    "links.low_support",
    "The rest of the graph says less for this link than for {fraction:percent} of all links.",
)
EXPLANATIONS = Template("links.explanations", "{sentences:sentences}")

CYCLE = Template("links.cycle", "Following “{p}” leads in a circle: {path}.")
SELF_LOOP = Template(
    "links.self_loop",
    "{s} is its own “{p}”. {count:count} other such link leads to something else.",
    "{s} is its own “{p}”. {count:count} other such links lead to something else.",
)
MISSING_SYMMETRIC = Template(
    "links.missing_symmetric",
    "{s} lists {o} under “{p}”. In {fraction:percent} of such cases, that holds both ways.",
)
MISSING_INVERSE = Template(
    "links.missing_inverse",
    "{s} lists {o} under “{p}”. In {fraction:percent} of such cases, “{inverse}” points back.",
)

OBJECT_NOT_IN_CLASS = Template(
    "links.object_not_in_class",
    "{o} is not {cls:article}, though the “{p}” is one in {fraction:percent} of cases.",
)
OBJECT_LACKS_PROPERTY = Template(
    "links.object_lacks_property",
    "{o} has no “{other}”, though the “{p}” has one in {fraction:percent} of cases.",
)
OBJECT_LACKS_VALUE = Template(
    "links.object_lacks_value",
    "{o} does not have {value} as its “{other}”, though the “{p}” does in {fraction:percent} of "
    "cases.",
)
