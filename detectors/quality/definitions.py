"""The definition of each metric, for the pages and the DQV export."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    """A metric's description. `dimension` follows Zaveri et al.'s survey of data quality."""

    title: str
    explanation: str
    dimension: str
    better: Literal["higher", "lower", ""]
    # The heading of a measure's examples.
    examples: str = ""
    is_fraction: bool = True


METRICS = {
    "conformance": Metric(
        "Follows the rules",
        "The share of described resources that break no active rule.",
        "Consistency",
        "higher",
        "Break a rule",
    ),
    "syntactic_accuracy": Metric(
        "Well-written values",
        "The share of dates, numbers and other typed values that are written as their type "
        "requires.",
        "Syntactic validity",
        "higher",
        "Badly written",
    ),
    "label_coverage": Metric(
        "Have a name",
        "The share of described resources that have a label, name or title for people to read.",
        "Understandability",
        "higher",
        "Have no name",
    ),
    "conciseness": Metric(
        "Conciseness",
        "Different descriptions per described resource. It falls when resources have exactly "
        "the same facts.",
        "Conciseness",
        "higher",
        "Repeat a description",
    ),
    "duplicate_instances": Metric(
        "Duplicate instances",
        "The share of named resources that repeat the names and classes of another.",
        "Conciseness",
        "lower",
        "Repeat a name",
    ),
    "misused_properties": Metric(
        "Misused properties",
        "The share of facts that mix up text and links, or classes and properties, against what "
        "the graph declares.",
        "Consistency",
        "lower",
        "Misuse a property",
    ),
    "disjoint_members": Metric(
        "Contradicting classes",
        "The share of classified resources that are in two classes declared to share no member.",
        "Consistency",
        "lower",
        "In both classes",
    ),
    "dereferenceability": Metric(
        "Can be looked up",
        "The share of web addresses that lead to data about the resource, by a 303 redirect or "
        "as a hash address.",
        "Availability",
        "higher",
        "Lead to no data",
    ),
    "external_links": Metric(
        "Links to other publishers",
        "The number of other web domains that are linked to, per different link target.",
        "Interlinking",
        "",
        is_fraction=False,
    ),
    "clustering_coefficient": Metric(
        "Clustering coefficient",
        "How often two neighbours of a resource are also linked to each other, on average: "
        "0 in a tree, 1 where everything is linked to everything.",
        "Interlinking",
        "",
        is_fraction=False,
    ),
    "slash_iris": Metric(
        "Slash addresses",
        "The share of described resources whose web address has no #. Each can be fetched "
        "alone, which suits a large graph.",
        "Performance",
        "",
    ),
    "hash_iris": Metric(
        "Hash addresses",
        "The share of described resources whose web address has a #. Looking up one fetches "
        "its whole document, which suits a small graph.",
        "Performance",
        "",
    ),
}
