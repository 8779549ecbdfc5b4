"""Vote counts: the values that resources with one key have in the fields that it determines."""

import numpy as np
import pandas as pd

from detectors.numerics.arrays import Ints
from detectors.values.column_store import ABSENT
from detectors.values.dependencies.discovery import Determinant
from detectors.values.dependencies.truth_discovery import (
    ConsensusResult,
    VoteTable,
    count_votes,
    weigh_votes,
)
from detectors.values.value_profile import ValueProfile


def count_dependent_votes(
    profile: ValueProfile, determinant: Determinant
) -> dict[int, pd.DataFrame]:
    """Map each dependent field to a row for each resource whose key has a value there.

    - `s`, `key`, `source`, and `o`, which is ABSENT where the resource has no value
    - `group_size`, `voter_count`: the resources with that key, and those of them with a value
    - `vote_count`, `belief`: the resources with this value, and the belief in it, from 0 to 1
    - `consensus`, `consensus_count`, `consensus_belief`: the same for the best supported value
    - `accuracy`: that of the source, if there are sources
    """
    subjects, keys = profile.columns.get_single_values(determinant.key)
    sources = np.full_like(keys, ABSENT)
    if determinant.source is not None:
        sources = profile.columns.get_objects(determinant.source, subjects)
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    source_ids, source_indices = np.unique(sources, return_inverse=True)
    mask = (sizes[groups] > 1) & ~profile.is_excluded(determinant.key, keys)
    columns = {"s": subjects, "key": keys, "source": sources, "group_size": sizes[groups]}
    peers = pd.DataFrame(columns)[mask]
    subjects, groups, source_indices = subjects[mask], groups[mask], source_indices[mask]
    objects = {
        field: profile.columns.get_objects(field, subjects) for field in determinant.dependents
    }
    tables = {
        field: _build_vote_table(
            profile, field, *(column[o >= 0] for column in (subjects, o, groups, source_indices))
        )
        for field, o in objects.items()
        if (o >= 0).any()
    }
    votes = list(tables.values())
    has_sources = votes and determinant.source is not None
    results = weigh_votes(votes, len(source_ids)) if has_sources else map(count_votes, votes)
    return {
        field: _build_vote_rows(peers, groups, objects[field], table, result)
        for (field, table), result in zip(tables.items(), results, strict=True)
    }


def _build_vote_table(
    profile: ValueProfile, field: int, subjects: Ints, objects: Ints, groups: Ints, sources: Ints
) -> VoteTable:
    _, choices = np.unique(groups.astype(np.int64) << 32 | objects, return_inverse=True)
    verdicts = profile.get_verdict_weights(field, subjects, objects)
    return VoteTable(groups, sources, choices, ~profile.is_excluded(field, objects), verdicts)


def _build_vote_rows(
    peers: pd.DataFrame, groups: Ints, objects: Ints, votes: VoteTable, result: ConsensusResult
) -> pd.DataFrame:
    has_value, belief = objects >= 0, result.belief
    vote_counts = np.bincount(votes.choice)
    choice_objects = np.zeros_like(vote_counts)
    choice_objects[votes.choice] = objects[has_value]
    group_choices = np.full(groups.max() + 1, -1)
    ranked_choices = np.argsort(belief, kind="stable")
    group_choices[votes.choice_groups[ranked_choices]] = ranked_choices
    consensus = group_choices[groups]
    per_vote = {
        "vote_count": vote_counts[votes.choice],
        "belief": belief[votes.choice],
        "accuracy": result.accuracy[votes.source],
    }
    rows: pd.DataFrame = peers.assign(
        o=objects,
        voter_count=np.bincount(votes.group, minlength=len(group_choices))[groups],
        consensus=choice_objects[consensus],
        consensus_count=vote_counts[consensus],
        consensus_belief=belief[consensus],
    ).join(pd.DataFrame(per_vote, index=peers.index[has_value], dtype=float))
    has_consensus = (consensus >= 0) & (np.bincount(votes.choice, votes.is_valid)[consensus] > 0)
    return rows.iloc[np.flatnonzero(has_consensus & (has_value | (objects == ABSENT)))]
