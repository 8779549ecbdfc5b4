"""Values that violate a functional dependency, and absent values that one predicts."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd

from detectors.base import MISSING
from detectors.catalog import values as messages
from detectors.graph.terms import is_literal
from detectors.messages import Message
from detectors.rules import Determines
from detectors.thresholds import MAJORITY_FRACTION, MIN_SUPPORT, NEARLY_ALL_FRACTION
from detectors.values.candidates import Candidate
from detectors.values.column_store import ABSENT
from detectors.values.dependencies.features import FEATURES_BY_MODEL, compute_vote_features
from detectors.values.value_profile import ValueProfile

# Only the start of a long text is compared, since the comparison takes quadratic time.
MAX_COMPARED_LENGTH = 200


def find_dependency_violations(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the values that differ from the consensus of their key, or are absent."""
    rows = compute_vote_features(profile)
    if rows.empty:
        return
    profile.add_evidence(_build_evidence(profile, rows))
    rows = rows[(rows["score"] > profile.min_score) | rows["is_unique"]]
    rows = rows.drop(_find_inapplicable_rows(profile, rows[rows["o"] == ABSENT]))
    ids = np.setdiff1d(rows[["o", "key", "consensus"]], [ABSENT]).tolist()
    names = dict(zip(ids, profile.graph.get_display_names(ids), strict=True))
    terms = dict(zip(ids, profile.graph.get_terms(ids), strict=True))
    for row in rows.itertuples():
        yield _build_candidate(profile, row, names, terms)


def _find_inapplicable_rows(profile: ValueProfile, gaps: pd.DataFrame) -> list[int]:
    """Return the index of each of `gaps` whose classes have many instances, none with the field."""
    sql = f"""
        WITH class_sizes AS (SELECT class, count(*) AS size FROM instances GROUP BY class),
        used AS (
            SELECT DISTINCT field, class, true AS is_used
            FROM facts SEMI JOIN gaps USING (field) JOIN instances USING (s)
        )
        SELECT row FROM gaps JOIN instances USING (s) JOIN class_sizes USING (class)
        LEFT JOIN used USING (field, class)
        GROUP BY row HAVING count(is_used) = 0 AND max(size) >= {MIN_SUPPORT}
    """
    table = gaps[["s", "field"]].reset_index(names="row")
    return [gap.row for gap in profile.iter_rows(sql, gaps=table)] if len(gaps) else []


def _build_evidence(profile: ValueProfile, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the vote statistics of each stated or suggested fact under its most reliable key."""
    rows = rows[(rows["o"] != ABSENT) | (rows["score"] > profile.min_score)]
    rows = rows.sort_values("reliability", ascending=False, kind="stable")
    is_absent = rows["o"] == ABSENT
    properties = np.array([field.p for field in profile.fields])
    facts = rows[["s"]].assign(
        p=properties[rows["field"]], o=rows["o"].mask(is_absent, rows["consensus"])
    )
    statistics = {
        "peer_agreement": (rows["vote_count"] - 1) / (rows["voter_count"] - 1).clip(lower=1),
        "consensus_belief": rows["belief"].mask(is_absent, rows["consensus_belief"]),
        "consensus_margin": rows["belief"] - rows["consensus_belief"],
        "source_accuracy": rows["accuracy"],
        "peers_with_value": rows["voter_count"] / rows["group_size"],
    }
    table = facts.astype("int32").join(pd.DataFrame(statistics).astype("float32"))
    return table.drop_duplicates(["s", "p", "o"])


def _build_candidate(
    profile: ValueProfile, row: Any, names: dict[int, str], terms: dict[int, str]
) -> Candidate:
    field, key = profile.fields[row.field], profile.fields[row.key_field]
    agreement = _describe_agreement(row, field.name, key.name, names)
    candidate = Candidate(
        row.field,
        row.o,
        row.model,
        {name: getattr(row, name) for name in FEATURES_BY_MODEL[row.model]},
        agreement,
        f"{key.p} {row.source}" if row.is_sourced else str(key.p),
        figures={"agreeing": row.consensus_count, "peers": row.voter_count},
        s=row.s,
        depends_on=[(row.key_field, row.key)],
    )
    if row.o == ABSENT:
        message = messages.DEPENDENT_ABSENT(agreement=agreement)
        return candidate._replace(
            o=row.consensus, kind=MISSING, message=message, cluster=f"{key.p} absent"
        )
    if not row.is_violation:
        message = messages.SOURCES_DISAGREE(
            count=row.vote_count, total=row.voter_count, key_property=key.name, key=names[row.key]
        )
        return candidate._replace(message=message, cluster=f"{candidate.cluster} leading")
    are_literals = is_literal(terms[row.o]) and is_literal(terms[row.consensus])
    actual, expected, message = names[row.o], names[row.consensus], agreement
    if actual == expected or (not are_literals and actual.lower() == expected.lower()):
        message = messages.DEPENDENT_SAME_NAME(agreement=agreement)
    elif row.is_sourced and row.vote_count >= row.consensus_count:
        message = messages.DEPENDENT_UNRELIABLE(agreement=agreement)
    is_typo = row.is_unique and are_literals and _is_typo(actual, expected)
    return candidate._replace(
        model="dependency.key.typo" if is_typo else row.model,
        message=message,
        cluster=f"{key.p} typo" if is_typo else candidate.cluster,
        rule=Determines(field.target, field.predicate, key.predicate),
        replacement=terms[row.consensus] if is_typo or _is_replacement_supported(row) else None,
    )


def _describe_agreement(row: Any, name: str, key_name: str, names: dict[int, str]) -> Message:
    """Return a sentence on how many other resources with the key of `row` have the consensus."""
    total = row.voter_count - (row.o != ABSENT)
    is_unanimous = row.consensus_count == total
    template = messages.ALL_PEERS_AGREE if is_unanimous else messages.SOME_PEERS_AGREE
    return (messages.PEERS_AGREE_ON_NAMESAKE if name == key_name else template)(
        count=row.consensus_count,
        total=total,
        key_property=key_name,
        key=names[row.key],
        property=name,
        expected=names[row.consensus],
    )


def _is_typo(actual: str, expected: str) -> bool:
    """Return False for a difference in case, a number or a whole word, which may be intended."""
    actual, expected = actual.casefold(), expected.casefold()
    has_same_words = re.sub(r"\d+", "9", actual) == re.sub(r"\d+", "9", expected)
    if has_same_words or abs(len(actual) - len(expected)) > 2:
        return False
    prefixes = actual[:MAX_COMPARED_LENGTH], expected[:MAX_COMPARED_LENGTH]
    return SequenceMatcher(None, *prefixes).ratio() >= MAJORITY_FRACTION


def _is_replacement_supported(row: Any) -> bool:
    if row.is_sourced:
        return bool(row.consensus_belief >= NEARLY_ALL_FRACTION)
    min_count = max(MIN_SUPPORT, MAJORITY_FRACTION * (row.voter_count - 1))
    return bool(row.consensus_count >= min_count)
