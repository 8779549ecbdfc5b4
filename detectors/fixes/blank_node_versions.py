"""Records how blank nodes look before and after fixes, for the next import to recognize them."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectors.fixes.edits import Edits, build_quad_table, sort_quads
from detectors.fixes.quad_index import (
    OBJECT,
    SUBJECT,
    encode_quads,
    fetch_blank_node_quads,
    has_blank_end,
)
from detectors.fixes.replay import CleanedGraph
from detectors.graph.store import Graph
from detectors.io import blank_node_ids
from detectors.io.blank_node_signatures import BlankNodeGraph, Indices, build_term_hash_sql
from detectors.io.parsers.batches import QUAD_SCHEMA
from detectors.numerics.hashes import Hashes

# The owner of the source may have applied only some fixes. Every subset of this many edited
# properties of connected blank nodes is recorded, at the cost of one pass over them each.
MAX_INDEPENDENT_EDIT_COUNT = 4
_ID_PATTERN = re.compile(r"_:b[0-9a-f]{16}")


def record_blank_node_versions(cleaned: CleanedGraph, output_directory: Path) -> None:
    """Write the records of the snapshot of `cleaned` to `output_directory`, with its own added."""
    stored = blank_node_ids.read_records(cleaned.graph.directory)
    # IDs that decisions refer to are never given to another node, even if no record has them.
    decided_ids = {
        int(term.removeprefix("_:b"), 16)
        for decision in cleaned.decisions
        for term in (decision.claim.subject, decision.claim.object or "")
        if _ID_PATTERN.fullmatch(term)
    }
    reserved = np.zeros(len(decided_ids), blank_node_ids.RECORD_TYPE)
    reserved["id"] = np.fromiter(decided_ids, np.uint64)
    records = np.concatenate([stored, reserved])
    # A version that neither the source nor the cleaned graph has is the last resort in matching.
    records["priority"] = blank_node_ids.ABSENT
    versions = _build_versions(cleaned.graph, cleaned.edits)
    # A decision that awaits its fix also outlasts an identical sibling.
    is_unedited = versions["priority"] == blank_node_ids.UNEDITED
    versions["priority"][is_unedited & np.isin(versions["id"], reserved["id"])] = (
        blank_node_ids.EDITED
    )
    if len(records) or len(versions):
        blank_node_ids.write_records(output_directory, np.concatenate([versions, records]))


def compute_source_signatures(graph: Graph) -> dict[str, str]:
    """Return the signature of each blank node in the source of the snapshot `graph`, in hex."""
    records = _build_versions(graph, Edits())
    ids, signatures = records["id"].tolist(), records["signature"].tolist()
    return {f"_:b{id_:016x}": f"{value:016x}" for id_, value in zip(ids, signatures, strict=True)}


def _build_versions(graph: Graph, edits: Edits) -> blank_node_ids.Records:
    """Return records for the source of `graph`, then for the nodes that parts of `edits` change."""
    source = fetch_blank_node_quads(graph)
    if not len(source):
        return np.empty(0, blank_node_ids.RECORD_TYPE)
    removed, added = (
        sort_quads(filter(has_blank_end, quads)) for quads in (edits.removed, edits.added)
    )
    tables = [source.cast(QUAD_SCHEMA), build_quad_table([*removed, *added])]
    codes, terms = encode_quads(pa.concat_tables(tables))
    term_hashes = graph.fetch_arrays(
        f"SELECT {build_term_hash_sql()} AS hash FROM t ORDER BY term",
        t=pa.table({"term": terms}),
    )["hash"]
    first_blank = pc.starts_with(terms, "_").false_count
    source_codes, edit_codes = codes[: len(source)], codes[len(source) :]
    is_removal = np.arange(len(edit_codes)) < len(removed)
    unedited = source_codes[~np.isin(_view_rows(source_codes), _view_rows(edit_codes))]
    bits = _assign_bits(codes, edit_codes, first_blank, len(terms))
    versions = []
    content_hashes: list[Hashes] = []
    for subset in range(2 << bits.max() if len(bits) else 1):
        is_applied = (subset >> bits) & 1 == 1
        quads = np.concatenate([unedited, edit_codes[is_applied != is_removal]])
        version = BlankNodeGraph(quads, term_hashes, first_blank)
        versions.append(blank_node_ids.build_records(version))
        content_hashes = [*content_hashes[:1], version.content_hashes]
    priorities = np.full(len(terms), blank_node_ids.UNEDITED)
    priorities[content_hashes[0] != content_hashes[-1]] = blank_node_ids.EDITED
    priorities[edit_codes[is_removal, OBJECT]] = blank_node_ids.DETACHED
    changed = [records[records != versions[0]] for records in versions[1:]]
    result = np.concatenate([versions[0], *changed])
    result["priority"] = blank_node_ids.AFTER_FIX
    result["priority"][: len(versions[0])] = priorities[first_blank:]
    return result


def _assign_bits(codes: Indices, edit_codes: Indices, first_blank: int, term_count: int) -> Indices:
    """Return the bit of the subset number that applies each of `edit_codes`.

    Edits of one property share a bit, and those in one connected component use different bits.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    subjects, objects = codes[(codes[:, [SUBJECT, OBJECT]] >= first_blank).all(axis=1)].T[::2]
    links = coo_array((np.ones(len(subjects)), (subjects, objects)), (term_count, term_count))
    _, components = connected_components(links, directed=False)
    # Blank nodes have the highest codes.
    edit_components = components[edit_codes[:, [SUBJECT, OBJECT]].max(axis=1)]
    keys = np.column_stack([edit_components, edit_codes[:, :OBJECT]])
    properties, indices = np.unique(keys, axis=0, return_inverse=True)
    ordinals = np.arange(len(properties)) - np.searchsorted(properties[:, 0], properties[:, 0])
    bits: Indices = ordinals[indices] % MAX_INDEPENDENT_EDIT_COUNT
    return bits


def _view_rows(codes: Indices) -> Indices:
    return np.ascontiguousarray(codes).view(f"V{codes.itemsize * 4}").ravel()
