"""Message templates of `detectors.prediction`."""

from detectors.messages import Template

RARE_VALUE = Template(
    "prediction.rare_value",
    "This is an unusual {property:noun}. Of its {total_count:count} values, {majority_count:count} "
    "come from a short list, with {example:quoted} at the top.",
)
RARE_FORM = Template(
    "prediction.rare_form",
    "This is written unlike {majority_count:count} of the {total_count:count} values of "
    "“{property}”, such as {example:quoted}.",
)
RARE_LENGTH = Template(
    "prediction.rare_length",
    "This has another length than {majority_count:count} of the {total_count:count} similar values "
    "of “{property}”, such as {example:quoted}.",
)
RARE_MARGIN = Template(
    "prediction.rare_margin",
    "This starts or ends with a space or an invisible character, unlike {majority_count:count} of "
    "the {total_count:count} values of “{property}”.",
)
RARE_TOKEN = Template(
    "prediction.rare_token",
    "A part of this differs from what {majority_count:count} of the {total_count:count} similar "
    "values of “{property}” have there, such as {example:quoted}.",
)
RARE_SIGN = Template(
    "prediction.rare_sign",
    "This is zero or below, and so unlike {majority_count:count} of the {total_count:count} values "
    "of “{property}”, such as {example}.",
)
UNDESCRIBED = Template(
    "prediction.undescribed",
    "The data says nothing about this, though it describes {majority_count:count} of the "
    "{total_count:count} values of “{property}”.",
)
SHARED = Template(
    "prediction.shared",
    "Another item has the same {property:noun}, though {majority_count:count} of its "
    "{total_count:count} values belong to one item only.",
    "{count:count} other items have the same {property:noun}, though {majority_count:count} of its "
    "{total_count:count} values belong to one item only.",
)
OTHER_ROLE = Template(
    "prediction.other_role",
    "This may belong under “{other_property}”, where it occurs {other_count:count} times. It is "
    "unlike {majority_count:count} of the {total_count:count} values of “{property}”.",
)
PATH = Template(
    "prediction.path",
    "Its {link:noun} is {other}, whose {other_property:noun} is {predicted:quoted}. That matches "
    "the {property:noun} in {majority_count:count} of {total_count:count} such cases, but not "
    "here.",
)
INVERSE_PATH = Template(
    "prediction.inverse_path",
    "It is the {link:noun} of {other}, whose {other_property:noun} is {predicted:quoted}. That "
    "matches the {property:noun} in {majority_count:count} of {total_count:count} such cases, but "
    "not here.",
)
SAME_GROUP = Template("prediction.same_group", "items whose {property:noun} is {value:quoted}")
SIMILAR_GROUP = Template("prediction.similar_group", "items whose {property:noun} is near {value}")
GROUP_SIGN = Template(
    "prediction.group_sign",
    "For {majority_count:count} of the {peer_count:count} other {group}, the {property:noun} has "
    "the opposite sign, as in {example}.",
)
GROUP_FORM = Template(
    "prediction.group_form",
    "For {majority_count:count} of the {peer_count:count} other {group}, the {property:noun} is "
    "written like {example:quoted}.",
)
GROUP_NUMBER = Template(
    "prediction.group_number",
    "For the {peer_count:count} other {group}, the {property:noun} is about {expected:number}.",
)
GROUP_DATE = Template(
    "prediction.group_date",
    "For the {peer_count:count} other {group}, the {property:noun} is around {expected:year}.",
)
FREQUENT_NUMBER = Template(
    "prediction.frequent_number",
    "This exact {property:noun} occurs {use_count:count} times, and each number near it about "
    "{expected_count:count}. It may be a default, or copied by mistake.",
)
NAME_NUMBER = Template(
    "prediction.name_number",
    "Going by other items with the same words in their names, the {property:noun} should be about "
    "{expected:number}.",
)
NAME_LINK = Template(
    "prediction.name_link",
    "Going by other items with the same words in their names, the {property:noun} should be one "
    "whose {attribute:noun} is about {expected:number}. Here it is {actual}.",
)
DURATION_YEARS = Template(
    "prediction.duration_years",
    "This is {count:count} year after its “{start}”, {date}. Usually it is {expected:count}.",
    "This is {count:count} years after its “{start}”, {date}. Usually it is {expected:count}.",
)
DURATION_DAYS = Template(
    "prediction.duration_days",
    "This is {count:count} day after its “{start}”, {date}. Usually it is {expected:count}.",
    "This is {count:count} days after its “{start}”, {date}. Usually it is {expected:count}.",
)
