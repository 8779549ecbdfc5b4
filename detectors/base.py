"""The detector contract. A plugin imports all that it needs from this module."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detectors.graph.store import Graph as Graph
from detectors.graph.store import ProgressCallback, ignore_progress
from detectors.messages import Message
from detectors.messages import Template as Template
from detectors.partitioning.strategies import PartitionStrategy as PartitionStrategy
from detectors.rules import TOO_FEW as TOO_FEW
from detectors.rules import TOO_MANY as TOO_MANY
from detectors.thresholds import MIN_REASON_SCORE

if TYPE_CHECKING:
    import pandas as pd

WRONG = "wrong"
MISSING = "missing"
# The object id of a reason about all of a subject's values of one property.
NO_OBJECT = -1
# The score at which a finding is as likely to be accepted as rejected.
DECISION_THRESHOLD = 0.5
# A cluster is limited to one property unless its name has this prefix.
ANY_PROPERTY = "anywhere"

REASON_COLUMNS = {
    "kind": "str",  # WRONG or MISSING
    "s": "int32",
    "p": "int32",
    "o": "int32",
    "claim": "str",  # TOO_MANY or TOO_FEW where o is NO_OBJECT, else empty
    "score": "float64",  # the probability that a careful rater accepts
    "features": "str",  # the JSON object from which priors.add_scores computed the score
    "check": "str",  # a short, fixed name for the test that failed
    "message": "str",  # an English sentence for a layperson
    "message_data": "str",  # Message.to_json() of that sentence, if it has a template
    "replacement": "str",  # a term, where one is evident
    "rule": "str",  # Rule.to_json() of the general rule that the fact violates
    "cluster": "str",  # shared by the findings of a check that one verdict would likely settle
    "figures": "str",  # a JSON object with the statistics behind the message
    "depends_on": "str",  # from encode_dependencies; the reason lapses if one of these is wrong
    "is_category": "bool",  # whether it suggests a category, which only curators decide
}
_REASON_DEFAULTS: dict[str, str | int | None] = {
    "kind": WRONG,
    "o": NO_OBJECT,
    "claim": "",
    "features": None,
    "message_data": None,
    "replacement": None,
    "rule": None,
    "cluster": "",
    "figures": None,
    "depends_on": None,
    "is_category": False,
}


def encode_dependencies(*facts: Iterable[int]) -> str:
    """Encode the `facts` (s, p, o) that a reason assumes to be correct."""
    return json.dumps([[int(term_id) for term_id in fact] for fact in facts])


def build_reasons(*tables: pd.DataFrame | Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Concatenate `tables` into one with `REASON_COLUMNS`, using defaults for absent columns.

    A `message` is a `Message`, or a string that is then never translated.
    """
    import pandas as pd

    frames = []
    for table in filter(len, tables):
        frame = _render_messages(pd.DataFrame(table))
        for column, default in _REASON_DEFAULTS.items():
            if column not in frame:
                frame[column] = default
            elif default is not None:
                frame[column] = frame[column].fillna(default)
        frames.append(frame[list(REASON_COLUMNS)].astype(REASON_COLUMNS))
    if not frames:
        return pd.DataFrame(columns=list(REASON_COLUMNS)).astype(REASON_COLUMNS)
    return pd.concat(frames, ignore_index=True)


def _render_messages(reasons: pd.DataFrame) -> pd.DataFrame:
    """Fill `message` and `message_data` from whichever of the two columns `reasons` has."""
    if "message" not in reasons:
        data = reasons["message_data"]
        sentences = {text: str(Message.from_json(text)) for text in data.unique()}
        return reasons.assign(message=data.map(sentences))
    if reasons["message"].dtype != object:
        return reasons
    messages = reasons["message"].tolist()
    # Many reasons share one object, which is rendered once.
    distinct = {id(message): message for message in messages}
    rendered = {
        key: (str(message), message.to_json() if isinstance(message, Message) else None)
        for key, message in distinct.items()
    }
    texts, encoded = zip(*(rendered[id(message)] for message in messages), strict=True)
    return reasons.assign(message=list(texts), message_data=list(encoded))


@dataclass(frozen=True)
class Detection:
    """The output of one detector on one graph or partition.

    `evidence` has the columns s, p and o, one row for each asserted fact, and any numeric columns,
    which may hold NaN. Its optional column `score` also scores the facts that have no reason.
    `notes` tell an admin what was skipped, and why. `artifacts` are JSON values by name, which
    are stored with the run.
    """

    reasons: pd.DataFrame
    evidence: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    artifacts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Label:
    """The settled outcome of a finding. `weight` is the confidence in it, up to 1."""

    kind: str
    subject: str
    predicate: str
    object: str | None
    accepted: bool
    claim: str = ""
    finding_id: str = ""
    replacement: str | None = None
    weight: float = 1.0
    is_audit_sample: bool = False


def _create_empty_labels() -> pd.DataFrame:
    import pandas as pd

    types = {"kind": "str", "s": "int32", "p": "int32", "o": "int32", "claim": "str"}
    types |= {"accepted": "bool", "weight": "float64"}
    return pd.DataFrame(columns=list(types)).astype(types)


@dataclass(frozen=True)
class Context:
    """The inputs of a detector besides the graph.

    `labels` has the columns kind, s, p, o, claim, accepted and weight. An accepted WRONG row is a
    confirmed error, to be excluded from what counts as normal. `options` has a value for each of
    `Detector.options`. `model_directory` keeps trained models between runs on one snapshot.
    A detector may omit the reasons below `min_score`, which the fit of the priors lowers.
    """

    labels: pd.DataFrame = field(default_factory=_create_empty_labels)
    options: Mapping[str, Any] = field(default_factory=dict)
    model_directory: Path | None = None
    progress: ProgressCallback = ignore_progress
    min_score: float = MIN_REASON_SCORE


@dataclass(frozen=True, eq=False)
class Detector:
    """A named function from a graph to reasons.

    A new `version` invalidates the detector's cached detections and models. `options` maps the
    name of each option to its default. `requires_training` marks a detector that is too slow to
    rerun after every few verdicts. A large graph is divided by `partition_strategy`; with NONE,
    the detector must bound its own memory.
    """

    name: str
    description: str
    run: Callable[[Graph, Context], Detection]
    version: int = 1
    options: Mapping[str, Any] = field(default_factory=dict)
    requires_training: bool = False
    partition_strategy: PartitionStrategy = PartitionStrategy.CLASSES


def compute_finding_id(
    kind: str,
    subject: str,
    predicate: str,
    object: str | None,
    claim: str = "",
    values: Iterable[str] = (),
) -> str:
    """Return the id of a finding, which is the same in every run and snapshot.

    A `claim` about a whole property includes its current `values`, so that a verdict on two phone
    numbers does not cover nine.
    """
    suffix = [object] if object else [claim, *sorted(values)]
    text = "\n".join([kind, subject, predicate, *suffix])
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]


# `compute_finding_id` for each row of a table.
FINDING_ID_SQL = """left(md5(concat_ws(chr(10), kind, subject, predicate, coalesce(
    object, array_to_string(list_prepend(claim, list_sort("values")), chr(10))
))), 16)"""


def build_values_sql(findings: str, triples: str = "triples") -> str:
    """Return a query for the current values of each property that `findings` has a claim on."""
    return f"""
        SELECT s, p, list(term ORDER BY term) AS "values" FROM {triples} JOIN terms ON o = id
        SEMI JOIN (SELECT s, p FROM {findings} WHERE o = {NO_OBJECT}) USING (s, p) GROUP BY s, p
    """
