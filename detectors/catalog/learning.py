"""Message templates of `detectors.learning`."""

from detectors.messages import Template

# The explanation of a repair, by the name of its transformation or of its source.
REPAIRS = {
    "retype": Template(
        "learning.repair.retype",
        "Earlier corrections of {property:quoted} kept the text, such as {new:quoted}, and changed "
        "what kind of value it is.",
    ),
    "constant": Template(
        "learning.repair.constant",
        "Earlier corrections of {property:quoted} changed {old:quoted} to {new:quoted}.",
    ),
    "default": Template(
        "learning.repair.default",
        "Where {property:quoted} was missing, earlier corrections added {new:quoted}.",
    ),
    "number": Template(
        "learning.repair.number",
        "Earlier corrections of {property:quoted} kept only the number, so {old:quoted} became "
        "{new:quoted}.",
    ),
    "factor": Template(
        "learning.repair.factor",
        "Earlier corrections of {property:quoted} multiplied the number by {operand}, so "
        "{old:quoted} became {new:quoted}.",
    ),
    "offset": Template(
        "learning.repair.offset",
        "Earlier corrections of {property:quoted} added {operand} to the number, so {old:quoted} "
        "became {new:quoted}.",
    ),
    "spaces": Template(
        "learning.repair.spaces",
        "Earlier corrections of {property:quoted} removed extra spaces, so {old:quoted} became "
        "{new:quoted}.",
    ),
    "case": Template(
        "learning.repair.case",
        "Earlier corrections of {property:quoted} changed capital and small letters, so "
        "{old:quoted} became {new:quoted}.",
    ),
    "markup": Template(
        "learning.repair.markup",
        "Earlier corrections of {property:quoted} turned web markup into plain text, so "
        "{old:quoted} became {new:quoted}.",
    ),
    "substitution": Template(
        "learning.repair.substitution",
        "Earlier corrections of {property:quoted} replaced {before:quoted} with {after:quoted}, "
        "so {old:quoted} became {new:quoted}.",
    ),
    "deletion": Template(
        "learning.repair.deletion",
        "Earlier corrections of {property:quoted} removed {before:quoted}, so {old:quoted} became"
        " {new:quoted}.",
    ),
    "substitutions": Template(
        "learning.repair.substitutions",
        "Earlier corrections of {property:quoted} made the same replacements, so {old:quoted} "
        "became {new:quoted}.",
    ),
    "substring": Template(
        "learning.repair.substring",
        "Earlier corrections of {property:quoted} kept only one part of the value, so "
        "{old:quoted} became {new:quoted}.",
    ),
    "rearrangement": Template(
        "learning.repair.rearrangement",
        "Earlier corrections of {property:quoted} rewrote the value in the same way, so "
        "{old:quoted} became {new:quoted}.",
    ),
    "spelling": Template(
        "learning.repair.spelling",
        "Earlier corrections of {property:quoted} chose the most similar common value, such as "
        "{new:quoted}.",
    ),
    "sibling": Template(
        "learning.repair.sibling",
        "Earlier corrections of {property:quoted} copied the same item’s {first:quoted}, such as "
        "{new:quoted}.",
    ),
    "sibling_derived": Template(
        "learning.repair.sibling_derived",
        "Earlier corrections of {property:quoted} derived it from the same item’s {first:quoted},"
        " so {old:quoted} gave {new:quoted}.",
    ),
    "subject": Template(
        "learning.repair.subject",
        "Earlier corrections of {property:quoted} used the item’s own address, such as "
        "{old:quoted}.",
    ),
    "subject_derived": Template(
        "learning.repair.subject_derived",
        "Earlier corrections of {property:quoted} derived it from the item’s own address, so "
        "{old:quoted} gave {new:quoted}.",
    ),
    "linked": Template(
        "learning.repair.linked",
        "Earlier corrections of {property:quoted} copied the {second:quoted} of the item’s "
        "{first:quoted}, such as {new:quoted}.",
    ),
    "peers": Template(
        "learning.repair.peers",
        "Earlier corrections of {property:quoted} chose the value of most items with the same "
        "{first:quoted}, such as {new:quoted}.",
    ),
    "namesake": Template(
        "learning.repair.namesake",
        "Earlier corrections of {property:quoted} replaced a name with a link to the item of that"
        " name, such as {new:quoted}.",
    ),
}
