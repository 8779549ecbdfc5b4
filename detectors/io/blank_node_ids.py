"""IDs for blank nodes that persist from one import to the next.

Verdicts refer to a blank node by its ID. On a re-import, a node inherits an ID only if its
signature (owner, path and content) equals one that was recorded for that ID, before or after
fixes. Each ID goes to at most one node, so a verdict on one of two identical siblings applies to
one of them. Every other node gets an ID that no earlier snapshot had.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detectors.filesystem import write_atomically
from detectors.io.blank_node_signatures import BlankNodeGraph, Indices, Mask, hash_pairs
from detectors.numerics.hashes import Hashes

type Records = NDArray[Any]

RECORDS_FILE = "blank_nodes.npy"
# One record for each version of a blank node that a later import may contain.
RECORD_TYPE = np.dtype(
    [(name, "<u8") for name in ("id", "signature", "position", "neighborhood")]
    + [("priority", "u1")]
)
# When identical siblings become fewer, those that remain take the IDs in this order. A sibling
# that a fix detaches comes late: if one is gone, that fix has probably been applied to the source.
# A node as it was imported precedes a node as it is AFTER_FIX, and then one that has gone.
EDITED, UNEDITED, DETACHED, AFTER_FIX, ABSENT = range(5)
# From the most specific key to the signature alone, which survives a change of the parent's ID.
_MATCHING_KEYS = (("position", "neighborhood"), ("position",), ())


def read_records(snapshot_directory: Path | None) -> Records:
    """Return the records stored in `snapshot_directory`, or none."""
    if snapshot_directory and (snapshot_directory / RECORDS_FILE).exists():
        records: Records = np.load(snapshot_directory / RECORDS_FILE)
        return records
    return np.empty(0, RECORD_TYPE)


def write_records(snapshot_directory: Path, records: Records) -> None:
    """Store `records` without duplicates. Earlier records are preferred in matching."""
    keys = _hash_fields(records, ("id", *_MATCHING_KEYS[0]))
    with write_atomically(snapshot_directory / RECORDS_FILE) as path:
        np.save(path, records[np.sort(np.unique(keys, return_index=True)[1])])


def build_records(graph: BlankNodeGraph) -> Records:
    """Return one record for each blank node of `graph`, in order. The nodes must have their IDs."""
    positions = np.zeros_like(graph.term_hashes)
    for nodes, level_positions, _ in graph.iter_levels():
        positions[nodes] = level_positions
    return _select_records(graph, np.flatnonzero(graph.is_blank), positions[graph.first_blank :])


def assign_blank_node_ids(graph: BlankNodeGraph, earlier: Records) -> Records:
    """Store an ID for each blank node in `graph.term_hashes`, inheriting from `earlier` records.

    Return the records that the next import needs.
    """
    used_ids = np.unique(earlier["id"])
    candidates = _rank_candidates(earlier, graph.signatures[graph.first_blank :])
    for nodes, positions, is_path in graph.iter_levels():
        records = _select_records(graph, nodes, positions)
        ids = _generate_ids(records, graph.content_hashes[nodes], is_path, used_ids)
        unmatched = np.arange(len(nodes))
        for fields in _MATCHING_KEYS:
            keys = _hash_fields(records, fields)
            # An ID that matches two nodes goes to one, and the other node tries its next candidate.
            while len((match := _match_once(keys[unmatched], candidates, fields))[0]):
                matched, inherited_ids = match
                ids[unmatched[matched]] = inherited_ids
                unmatched = np.delete(unmatched, matched)
                candidates = candidates[~np.isin(candidates["id"], inherited_ids)]
        graph.term_hashes[nodes] = ids
    current = build_records(graph)
    earlier["priority"] = np.where(np.isin(earlier["id"], current["id"]), UNEDITED, ABSENT)
    return np.concatenate([current, earlier])


def _select_records(graph: BlankNodeGraph, nodes: Indices, positions: Hashes) -> Records:
    records = np.empty(len(nodes), RECORD_TYPE)
    records["id"], records["signature"] = graph.term_hashes[nodes], graph.signatures[nodes]
    records["position"], records["neighborhood"] = positions, graph.neighborhood_hashes[nodes]
    records["priority"] = UNEDITED
    return records


def _rank_candidates(earlier: Records, signatures: Hashes) -> Records:
    """Return the `earlier` records that have one of `signatures`, the preferred ones first.

    An ID that matches few signatures is preferred. When one of two identical siblings was fixed in
    the source, this gives the other its own ID, and leaves the decided ID to the fixed node.
    """
    candidates = earlier[np.isin(earlier["signature"], signatures)]
    _, id_indices = np.unique(candidates["id"], return_inverse=True)
    is_first = _compute_ordinals(_hash_fields(candidates, ("id",))) == 0
    match_counts = np.bincount(id_indices, is_first)[id_indices]
    priorities = candidates["priority"]
    ranked: Records = candidates[np.lexsort((priorities, match_counts, priorities == ABSENT))]
    return ranked


def _match_once(
    keys: Hashes, candidates: Records, fields: tuple[str, ...]
) -> tuple[Indices, Hashes]:
    """Pair the nth node of each of `keys` with the nth candidate ID of that key.

    Return the indices into `keys` and their IDs, in which no ID occurs twice.
    """
    if not (len(keys) and len(candidates)):
        return np.empty(0, int), np.empty(0, np.uint64)
    candidate_keys = _hash_fields(candidates, fields)
    relevant = np.flatnonzero(np.isin(candidate_keys, keys))
    ids, candidate_keys = candidates["id"][relevant], candidate_keys[relevant]
    is_first = _compute_ordinals(hash_pairs(candidate_keys, ids)) == 0
    ids, candidate_keys = ids[is_first], candidate_keys[is_first]
    _, node_indices, id_indices = np.intersect1d(
        hash_pairs(keys, _compute_ordinals(keys)),
        hash_pairs(candidate_keys, _compute_ordinals(candidate_keys)),
        return_indices=True,
    )
    order = np.argsort(id_indices)
    matched_ids, first_indices = np.unique(ids[id_indices[order]], return_index=True)
    return node_indices[order[first_indices]], matched_ids


def _generate_ids(records: Records, contents: Hashes, is_path: bool, used_ids: Hashes) -> Hashes:
    """Return IDs outside `used_ids` for the nodes of one level.

    The first import of a file always gives the same IDs. Exported findings and label tables
    contain them, so the formula must not change.
    """
    positions = records["position"]
    keys = hash_pairs(positions, contents)
    order = np.lexsort((records["neighborhood"], records["signature"]))
    ordinals = np.empty_like(keys)
    ordinals[order] = _compute_ordinals(keys[order])
    ids = np.where(_is_unique(positions) & is_path, positions, keys)
    ids = np.where(_is_unique(keys), ids, hash_pairs(keys, ordinals))
    while (is_used := np.isin(ids, used_ids)).any():
        ids[is_used] = hash_pairs(ids, records["signature"])[is_used]
    return ids


def _hash_fields(records: Records, fields: tuple[str, ...]) -> Hashes:
    """Hash the signature of each of `records` together with its `fields`."""
    hashes: Hashes = records["signature"]
    for name in fields:
        hashes = hash_pairs(hashes, records[name])
    return hashes


def _is_unique(keys: Hashes) -> Mask:
    _, indices, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_unique: Mask = counts[indices] == 1
    return is_unique


def _compute_ordinals(keys: Hashes) -> Hashes:
    """Return, for each of `keys`, the number of equal keys before it."""
    order = np.argsort(keys, kind="stable")
    ordinals = np.empty(len(keys), np.uint64)
    ordinals[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ordinals
