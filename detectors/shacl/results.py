"""A validation result, and its record in JSON lines and baseline files."""

from dataclasses import dataclass

# The local names of the standard severities that do not fail a validation.
NON_FAILING_SEVERITY_NAMES = ("Warning", "Info", "Debug", "Trace")

type ResultRecord = dict[str, str | int | None]


@dataclass(frozen=True)
class ValidationResult:
    """One validation result (SHACL, section 3.6.2). `path` is in SPARQL's syntax.

    `shape` is the one that failed, and `root` the nearest enclosing one that has a target.
    If `focus` is a blank node, `place` is the nearest IRI and the path from there, and `fact` the
    node's most distinctive predicate and object. `file` and `line` are no part of its identity.
    """

    focus: str
    path: str | None
    value: str | None
    severity: str
    component: str
    shape: str
    root: str
    message: str | None
    place: str | None = None
    fact: str | None = None
    file: str | None = None
    line: int | None = None

    @property
    def is_violation(self) -> bool:
        """Whether the severity is `sh:Violation`, or a custom one, whose weight is unknown."""
        return self.severity not in NON_FAILING_SEVERITY_NAMES

    def to_record(self) -> ResultRecord:
        return {key: getattr(self, key) for key in RECORD_KEYS}


# Public names: users' scripts and committed baselines contain them.
RECORD_KEYS = (
    *("focus", "path", "value", "severity", "component", "shape", "root", "message"),
    *("place", "fact", "file", "line"),
)
