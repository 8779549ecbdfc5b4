"""Message templates of `detectors.pipeline`."""

from detectors.messages import Template

BREAKS_RULE = Template("pipeline.breaks_rule", "This breaks a rule: {rule}")
BREAKS_INDUCED_RULE = Template(
    "pipeline.breaks_induced_rule", "Earlier answers suggest a rule that this breaks: {rule}"
)
CONFIRMED = Template("pipeline.confirmed", "People have already confirmed this fault.")
RESEMBLES_WRONG = Template(
    "pipeline.resembles_wrong", "This resembles other facts that people found to be wrong."
)
RESEMBLES_MISSING = Template(
    "pipeline.resembles_missing", "This resembles other facts that people found to be missing."
)
ONLY_VERDICT = Template("pipeline.only_verdict", "Nothing else in the data speaks against this.")
AUDIT_SAMPLE = Template(
    "pipeline.audit_sample",
    "Nothing speaks strongly against this. A look helps to gauge the data as a whole.",
)
CONTRADICTS_STATEMENT = Template(
    "pipeline.contradicts_statement",
    "The full record of this fact, which also holds its sources, says {value:quoted}.",
)
