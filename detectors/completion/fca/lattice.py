"""The concept lattice around one category, reduced for display (Alam et al., figure 1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import concepts
import numpy as np
import pandas as pd

from detectors.completion.fca.intervals import MEASURES_SQL, compute_convex_hull
from detectors.graph.store import Graph
from detectors.graph.term_ids import get_term_ids
from detectors.graph.terms import BROADER, TYPE
from detectors.numerics.arrays import Flags, Ints
from detectors.rules import Condition, HasClass, HasValue, InInterval

# Each attribute can double the lattice, and a larger diagram is unreadable.
MAX_CONCEPT_COUNT = 18
MAX_ATTRIBUTE_COUNT = 7
# Besides the definition, the lattice shows values that this fraction of the members have.
MIN_MEMBER_FRACTION = 0.25

_DESCENDANTS_SQL = """
    WITH RECURSIVE below(o) AS (
        SELECT ?::INT UNION SELECT s FROM triples SEMI JOIN below USING (o) WHERE p = ?
    ) FROM below
"""


@dataclass(frozen=True)
class Concept:
    """A formal concept with reduced labelling.

    `own_attributes` are those that no concept above has, and `own_resources` those that no concept
    below has.
    """

    extent: Ints  # term ids
    intent: tuple[Condition, ...]
    own_resources: Ints
    own_attributes: tuple[Condition, ...]
    parents: tuple[int, ...]  # positions in the list of concepts


def compute_extent(graph: Graph, condition: Condition) -> Ints:
    """Return the ids of the resources that meet `condition`."""
    parameters: list[object] = [graph.id_of(condition.predicate)]
    if isinstance(condition, InInterval):
        source = f"({MEASURES_SQL}) WHERE p = ? AND scale = ? AND x BETWEEN ? AND ?"
        low = -np.inf if condition.minimum is None else condition.minimum
        high = np.inf if condition.maximum is None else condition.maximum
        parameters += [condition.scale, low, high]
    elif isinstance(condition, HasClass):
        source = "triples WHERE p = ? AND o IN (SELECT s FROM instances_of([?]))"
        parameters.append(graph.id_of(condition.cls))
    elif condition.predicate == TYPE:
        source, parameters = "instances_of([?])", [graph.id_of(condition.value)]
    else:
        source = f"triples WHERE p = ? AND o IN ({_DESCENDANTS_SQL})"
        parameters += [graph.id_of(condition.value), graph.id_of(BROADER)]
    return graph.fetch_arrays(f"SELECT DISTINCT s FROM {source} ORDER BY s", parameters)["s"]


def compute_intent(graph: Graph, resources: Iterable[int]) -> list[Condition]:
    """Return the intent of the heterogeneous pattern concept of `resources`.

    It has their common values, the common classes of linked resources that differ, and the convex
    hulls of their numbers and dates.
    """
    subjects = pd.DataFrame({"s": np.unique(np.fromiter(resources, dtype=np.int32))})
    rows = graph.fetch_rows(
        f"""
        WITH facts AS (FROM triples SEMI JOIN subjects USING (s)),
        same AS (SELECT p, o FROM facts GROUP BY ALL HAVING count(*) = {len(subjects)}),
        classes AS (
            SELECT p, class AS o FROM facts JOIN instances ON o = instances.s
            WHERE p NOT IN (SELECT p FROM same)
            GROUP BY ALL HAVING count(DISTINCT facts.s) = {len(subjects)}
        )
        SELECT is_class, property.term, value.term
        FROM (SELECT *, false AS is_class FROM same UNION ALL SELECT *, true FROM classes)
        JOIN terms property ON p = property.id JOIN terms value ON o = value.id
        WHERE value.kind <> 'blank' ORDER BY ALL
        """,
        subjects=subjects,
    )
    conditions: list[Condition] = [(HasClass if cls else HasValue)(p, o) for cls, p, o in rows]
    return conditions + list(compute_convex_hull(graph, subjects))


def build_category_lattice(
    graph: Graph,
    category: HasValue,
    premise: Sequence[Condition],
    suggested: Sequence[str],
    added: Sequence[str] = (),
) -> list[Concept]:
    """Return the lattice of the members of `category` and the `suggested` resources, top first.

    Its attributes are the category, `premise`, and as many of the members' typical values as
    `MAX_CONCEPT_COUNT` allows. The `added` resources count as members.
    """
    added_ids = np.fromiter(get_term_ids(graph, added).values(), int)
    members = np.union1d(compute_extent(graph, category), added_ids)
    resources = np.union1d(members, np.fromiter(get_term_ids(graph, suggested).values(), int))
    if not len(resources):
        return []
    incidence: dict[Condition, Flags] = {category: np.isin(resources, members)}
    current_lattice = _build_lattice(resources, incidence)
    for condition in dict.fromkeys(
        [*premise[:MAX_ATTRIBUTE_COUNT], *_find_typical_values(graph, members)]
    ):
        if condition not in incidence and len(incidence) < MAX_ATTRIBUTE_COUNT:
            extended = incidence | {condition: np.isin(resources, compute_extent(graph, condition))}
            if len(lattice := _build_lattice(resources, extended)) <= MAX_CONCEPT_COUNT:
                incidence, current_lattice = extended, lattice
    return current_lattice


def _find_typical_values(graph: Graph, members: Ints) -> list[HasValue]:
    """Return the values that many `members` have and few other resources do."""
    rows = graph.fetch_rows(
        f"""
        WITH common AS (
            SELECT p, o, count(*) AS n FROM triples SEMI JOIN subjects USING (s) GROUP BY ALL
            HAVING n >= greatest(2, {MIN_MEMBER_FRACTION * len(members)})
        ), ranked AS (
            SELECT p, o, n * sqrt(n / count(*)) AS merit FROM common JOIN triples USING (p, o)
            WHERE o IN (SELECT id FROM terms WHERE kind = 'iri') GROUP BY p, o, n
        )
        SELECT property.term, value.term
        FROM ranked JOIN terms property ON p = property.id JOIN terms value ON o = value.id
        ORDER BY merit DESC, p, o LIMIT {MAX_ATTRIBUTE_COUNT + 2}
        """,
        subjects=pd.DataFrame({"s": members}),
    )
    return [HasValue(*row) for row in rows]


def _build_lattice(resources: Ints, incidence: dict[Condition, Flags]) -> list[Concept]:
    """Build the lattice with one object for each distinct row, independent of category size."""
    attributes = {f"m{i}": condition for i, condition in enumerate(incidence)}
    bits = 1 << np.arange(len(incidence))
    codes, row_indices = np.unique(
        np.column_stack(list(incidence.values())) @ bits, return_inverse=True
    )
    rows = ((codes[:, None] & bits) > 0).tolist()
    context = concepts.Context([str(i) for i in range(len(rows))], list(attributes), rows)
    # A bottom concept with an empty extent is omitted.
    ordered = [concept for concept in list(context.lattice)[::-1] if concept.extent]
    position = {concept.index: index for index, concept in enumerate(ordered)}

    def get_resources(objects: Iterable[str]) -> Ints:
        return resources[np.isin(row_indices, [int(name) for name in objects])]

    return [
        Concept(
            get_resources(concept.extent),
            tuple(attributes[name] for name in concept.intent),
            get_resources(concept.objects),
            tuple(attributes[name] for name in concept.properties),
            tuple(position[parent.index] for parent in concept.upper_neighbors),
        )
        for concept in ordered
    ]
