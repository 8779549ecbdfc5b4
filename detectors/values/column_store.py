"""Fields as arrays, for the checks that compare one property of a resource with another."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from detectors.graph.store import Graph
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.thresholds import MIN_SAMPLE_SIZE

ABSENT = -1
MULTI_VALUED = -2
# Relations are searched for among the fields that most often occur with a field.
MAX_COOCCURRING_FIELDS = 40
# The search reads this many subjects of a field. A relation is then verified on all of them.
SAMPLE_SIZE = 160


def _load_term_values(graph: Graph, column: str) -> Floats:
    """Return `column` of `terms` by id. Two extra NaNs serve as ABSENT and MULTI_VALUED."""
    rows = graph.fetch_arrays(f"SELECT id, {column} FROM terms WHERE {column} IS NOT NULL")
    term_values = np.full(graph.id_limit + 2, np.nan)
    term_values[rows["id"]] = rows[column]
    return term_values


class ColumnStore:
    """The single object of each subject in each field, or MULTI_VALUED, or ABSENT.

    A parameter `term_values` is an array by term id, such as `numbers` or `moments`.
    """

    def __init__(self, graph: Graph, facts: pa.Table, field_count: int) -> None:
        cells = graph.fetch_arrays(
            f"""
            SELECT field, s, if(count(*) = 1, min(o), {MULTI_VALUED}) AS o FROM facts
            GROUP BY ALL ORDER BY field, s
            """,
            facts=facts,
        )
        self._field, self._s, self._o = cells["field"], cells["s"], cells["o"]
        self._offsets = np.searchsorted(self._field, np.arange(field_count + 1))
        self.sizes = np.diff(self._offsets)
        self.numbers = _load_term_values(graph, "number")
        self.moments = _load_term_values(graph, "moment")

    def get_single_values(self, field: int) -> tuple[Ints, Ints]:
        """Return the sorted subjects that have exactly one object in `field`, and those objects."""
        span = slice(self._offsets[field], self._offsets[field + 1])
        is_single = self._o[span] >= 0
        return self._s[span][is_single], self._o[span][is_single]

    def get_objects(self, field: int, subjects: Ints) -> Ints:
        start, end = self._offsets[field], self._offsets[field + 1]
        indices = start + np.minimum(self._s[start:end].searchsorted(subjects), end - start - 1)
        return np.asarray(np.where(self._s[indices] == subjects, self._o[indices], ABSENT))

    def get_object_matrix(self, fields: Sequence[int] | Ints, subjects: Ints) -> Ints:
        """Return a matrix with a row for each of `subjects` and a column for each of `fields`."""
        return np.stack([self.get_objects(field, subjects) for field in fields], axis=1)

    def get_complete_rows(self, fields: Sequence[int], term_values: Floats) -> tuple[Ints, Ints]:
        """Return the subjects with one of `term_values` in all `fields`, and their objects."""
        subjects, _ = self.get_single_values(fields[0])
        objects = self.get_object_matrix(fields, subjects)
        is_complete = ~np.isnan(term_values[objects]).any(axis=1)
        return subjects[is_complete], objects[is_complete]

    def iter_samples(self, term_values: Floats) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each field that has `term_values`, its co-occurring fields, and a sample matrix.

        The field's own values are the first column of the matrix.
        """
        field_mask = self.get_typed_field_mask(term_values)
        for field in np.flatnonzero(field_mask).tolist():
            subjects, _ = self.get_single_values(field)
            if len(other_fields := self.get_cooccurring_fields(field, field_mask)):
                sample = subjects[:: -(-len(subjects) // SAMPLE_SIZE)]
                objects = self.get_object_matrix([field, *other_fields], sample)
                yield field, other_fields, term_values[objects]

    def compute_fractions(self, term_mask: Flags) -> Floats:
        """Return, for each field, the fraction of its subjects whose object is in `term_mask`."""
        counts = np.bincount(self._field, term_mask[self._o], minlength=len(self.sizes))
        return counts / np.maximum(self.sizes, 1)

    @cached_property
    def cooccurrence_counts(self) -> sparse.csr_array:
        """The number of subjects that have both of two fields. Rare fields are omitted."""
        is_common = self.sizes[self._field] >= MIN_SAMPLE_SIZE
        indices = self._field[is_common], self._s[is_common]
        incidence = sparse.csr_array(
            (np.ones(is_common.sum(), dtype=np.int32), indices),
            shape=(len(self.sizes), len(self.numbers)),
        )
        return sparse.csr_array(incidence @ incidence.T)

    def get_cooccurring_fields(self, field: int, field_mask: Flags) -> Ints:
        """Return the fields in `field_mask` that most often share a subject with `field`."""
        matrix = self.cooccurrence_counts
        span = slice(matrix.indptr[field], matrix.indptr[field + 1])
        fields, counts = matrix.indices[span], matrix.data[span]
        mask = field_mask[fields] & (counts >= MIN_SAMPLE_SIZE) & (fields != field)
        ranked: Ints = fields[mask][np.lexsort((fields[mask], -counts[mask]))]
        return ranked[:MAX_COOCCURRING_FIELDS]

    def get_typed_field_mask(self, term_values: Floats) -> Flags:
        """Return a mask of the fields in which most objects have one of `term_values`."""
        is_typed = self.compute_fractions(~np.isnan(term_values)) > 1 / 2
        return is_typed & (self.sizes >= MIN_SAMPLE_SIZE)
