"""Thresholds and limits that mean the same in every detector."""

# Keeps a denominator, or the argument of a logarithm, above zero.
EPSILON = 1e-6
# The rows that are processed at once where the working memory would grow with the graph.
CHUNK_SIZE = 20_000

# A check gives no reason below this score, and at most this many reasons.
MIN_REASON_SCORE = 0.1
MAX_REASON_COUNT = 50_000

# Fewer occurrences than this may be a coincidence.
MIN_SUPPORT = 3
# A rule that nothing else corroborates needs this many resources to agree.
MIN_AGREEMENT = 5
# Fewer examples than this show no regularity. It is also the weight of a prior, in examples.
MIN_EXAMPLE_COUNT = 10
# What holds for this fraction of cases is rare, and what holds for its complement is a rule.
RARE_FRACTION = 0.05
# A regularity with this confidence is strong enough to make its exceptions suspect.
HIGH_CONFIDENCE = 0.9

# A value with this many occurrences is frequent.
MIN_FREQUENT_COUNT = 5
# Fewer resources than this show no format, distribution or relation between properties.
MIN_SAMPLE_SIZE = 20
# One count dominates another if it is this many times larger.
MIN_DOMINANCE_RATIO = 4
# A variant with this fraction of cases is a convention, not a set of exceptions.
COMMON_FRACTION = 0.15
# A regularity is worth checking if it holds for this fraction of cases.
MAJORITY_FRACTION = 0.75
NEARLY_ALL_FRACTION = 1 - RARE_FRACTION
# Two numbers within this relative distance are one value, rounded differently.
ROUNDING_TOLERANCE = 0.02

# Shorter text is a code or a symbol, which is often one edit from another.
MIN_WORD_LENGTH = 5
# Longer text is prose, which has no format.
MAX_FORMATTED_LENGTH = 48
