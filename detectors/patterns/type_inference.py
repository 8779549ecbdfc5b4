"""The class that a resource's properties predict, independent of its asserted types."""

import json

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from detectors.base import MISSING
from detectors.catalog import patterns as catalog
from detectors.graph.peer_groups import MIN_PEERS
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.messages import Message
from detectors.numerics.arrays import Floats, Ints, Matrix, build_sparse_matrix
from detectors.patterns.classes import ClassMembership
from detectors.priors import add_scores
from detectors.rules import RequiredValue, SubjectsOf
from detectors.thresholds import (
    CHUNK_SIZE,
    EPSILON,
    HIGH_CONFIDENCE,
    MIN_REASON_SCORE,
    RARE_FRACTION,
)

MAX_ROLE_COUNT = 3000
# Thresholds on the cosine between a resource's roles and those of a class's other members.
HIGH_SIMILARITY, LOW_SIMILARITY = 0.7, 0.25


class TypeInference:
    """Compares resources with classes by their roles: the properties they have or are values of.

    `resources` has a row for each described resource, with the most similar class `predicted` and
    that similarity `fit`, the most similar asserted class `own` and `own_fit`, and `reliability`:
    the precision of that prediction among typed resources.
    """

    def __init__(self, graph: Graph, classes: ClassMembership) -> None:
        self._classes = classes
        self._roles, self._role_matrix = _read_role_matrix(graph, classes.members.shape[0])
        self._class_role_counts = (classes.members.T @ self._role_matrix).toarray()
        self._role_counts = self._role_matrix.sum(axis=0)
        # The inverse document frequency discounts roles that most resources have, such as a label.
        idf = np.log((np.count_nonzero(np.diff(self._role_matrix.indptr)) + 1) / self._role_counts)
        weighted = sparse.csr_array(self._role_matrix.multiply(np.sqrt(idf).astype(np.float32)))
        lengths = np.maximum(np.sqrt((weighted**2).sum(axis=1)), EPSILON)
        self._unit_rows = sparse.csr_array(weighted.multiply(1 / lengths[:, None]))
        self._class_sums = np.ascontiguousarray((self._unit_rows.T @ classes.members).toarray())
        self.resources = self._classify_resources(graph)

    def compute_similarities(self, nodes: Ints) -> Floats:
        """Return the cosine of each of `nodes` with each class's other members."""
        is_member = self._classes.members[nodes].toarray()
        dots = self._unit_rows[nodes] @ self._class_sums
        squares = (self._class_sums**2).sum(axis=0) - is_member * (2 * dots - 1)
        return np.asarray((dots - is_member) / np.sqrt(np.maximum(squares, 1)))

    def _classify_resources(self, graph: Graph) -> pd.DataFrame:
        type_id = graph.id_of(TYPE)
        resources = graph.fetch_dataframe(f"""
            SELECT s, bool_or(p = {type_id}) AS typed FROM triples
            WHERE {len(self._classes.ids)} > 0 GROUP BY s HAVING bool_or(p <> {type_id}) ORDER BY s
        """)
        nodes, asserted = resources["s"].to_numpy(), self._classes.asserted

        names = ["predicted", "fit", "own", "own_fit", "member"]
        columns = np.zeros((len(names), len(nodes)))
        for start in range(0, len(nodes), CHUNK_SIZE):
            chunk = nodes[start : start + CHUNK_SIZE]
            similarities, rows = self.compute_similarities(chunk), np.arange(len(chunk))
            asserted_similarities = np.where(asserted[chunk].toarray() > 0, similarities, -1)
            best = similarities.argmax(axis=1)
            is_member = self._classes.members[chunk][rows, best]
            columns[:, start : start + CHUNK_SIZE] = (
                best,
                similarities[rows, best],
                asserted_similarities.argmax(axis=1),
                asserted_similarities.max(axis=1),
                is_member,
            )
        resources[names] = columns.T
        resources = resources.astype({"predicted": int, "own": int})
        similar = resources[(resources["fit"] >= HIGH_SIMILARITY) & resources["typed"]].groupby(
            "predicted"
        )["member"]
        resources["reliability"] = (
            resources["predicted"].map(similar.sum() / (similar.size() + 1)).fillna(0)
        )
        return resources

    def find_discriminative_roles(self, nodes: Ints, class_indices: Ints) -> pd.DataFrame:
        """Return for each of `nodes` the role that best predicts its class in `class_indices`."""
        rows, roles = self._role_matrix[nodes].nonzero()
        member_counts, other_counts = (
            self._class_role_counts[class_indices[rows], roles],
            self._role_counts[roles] - 1,
        )
        p, incoming = np.divmod(self._roles[roles], 2)
        table = pd.DataFrame({"row": rows, "p": p, "incoming": incoming == 1})
        table = table.assign(
            members=member_counts,
            others=other_counts,
            weight=member_counts / (other_counts + MIN_PEERS),
        )
        best = table.sort_values(["row", "weight"], ascending=[True, False], kind="stable")
        return best.drop_duplicates("row")


def _read_role_matrix(graph: Graph, term_count: int) -> tuple[Ints, Matrix]:
    """Return the most frequent roles (2p as subject, 2p + 1 as object), and terms by roles."""
    type_id = graph.id_of(TYPE)
    pairs = graph.fetch_arrays(f"""
        WITH node_roles AS (
            SELECT s AS node, 2 * p::BIGINT AS role FROM triples WHERE p <> {type_id}
            UNION
            SELECT o, 2 * p::BIGINT + 1 FROM context_triples
            WHERE p <> {type_id} AND o IN (SELECT s FROM triples)
        )
        FROM node_roles WHERE role IN (
            SELECT role FROM node_roles GROUP BY role HAVING count(*) > 2
            ORDER BY count(*) DESC, role LIMIT {MAX_ROLE_COUNT}
        )
    """)
    roles, columns = np.unique(pairs["role"], return_inverse=True)
    return roles, build_sparse_matrix(pairs["node"], columns, (term_count, len(roles)))


def find_misused_types(
    graph: Graph, classes: ClassMembership, inference: TypeInference
) -> pd.DataFrame:
    """Return reasons for resources dissimilar to their class and similar to an unrelated one."""
    typed_resources = inference.resources.query("own_fit > -1")
    asserted_class, predicted = (
        typed_resources["own"].to_numpy(),
        typed_resources["predicted"].to_numpy(),
    )
    overlap = classes.overlap_counts[asserted_class, predicted] / np.minimum(
        classes.sizes[asserted_class], classes.sizes[predicted]
    )
    is_dissimilar = typed_resources["own_fit"] < LOW_SIMILARITY
    # Many dissimilar members indicate a heterogeneous class, not an error.
    dissimilar_rate = (is_dissimilar.groupby(asserted_class).transform("sum") - 1) / classes.sizes[
        asserted_class
    ]
    is_similar = typed_resources["fit"] >= HIGH_SIMILARITY
    is_candidate = is_dissimilar & is_similar & (overlap < 2 * RARE_FRACTION)
    # Replacing the type with one that the resource already has would only delete it.
    resources = typed_resources[is_candidate & (typed_resources["member"] == 0)]
    resources = add_scores(
        resources,
        "patterns.type.misused",
        consistency=logit(HIGH_CONFIDENCE * resources["reliability"] ** 2),
        benign_other_cases=2 * np.log1p(dissimilar_rate[resources.index] / RARE_FRACTION),
    ).query(f"score >= {MIN_REASON_SCORE}")
    asserted_class, predicted = resources["own"].to_numpy(), resources["predicted"].to_numpy()
    evidence, _ = _explain_roles(graph, classes, inference, resources)
    names = zip(
        classes.get_nouns(graph, asserted_class),
        classes.get_nouns(graph, predicted),
        evidence,
        strict=True,
    )
    return resources.assign(
        p=graph.id_of(TYPE),
        o=classes.ids[asserted_class],
        check="type-against-use",
        message=np.array(
            [
                catalog.MISUSED_TYPE(cls=cls, predicted=noun, evidence=sentence)
                for cls, noun, sentence in names
            ],
            object,
        ),
        replacement=graph.get_terms(classes.ids[predicted]),
        cluster=[f"{a}>{b}" for a, b in zip(asserted_class, predicted, strict=True)],
        figures=_serialize_statistics(resources, "fit", "own_fit"),
    )


def suggest_types(graph: Graph, classes: ClassMembership, inference: TypeInference) -> pd.DataFrame:
    """Return a type for each untyped resource that is similar to the members of a class."""
    similar = inference.resources.query(f"fit >= {HIGH_SIMILARITY}")
    # Where most such resources are untyped, the type may be omitted on purpose.
    typed_fraction = similar.groupby("predicted")["typed"].transform("mean")
    resources = similar[~similar["typed"]]
    resources = add_scores(
        resources,
        "patterns.type.missing",
        consistency=logit(HIGH_CONFIDENCE * resources["reliability"] ** 2),
        benign_untyped_peers=-2 * np.log(typed_fraction[resources.index] + EPSILON),
        benign_distance=(1 - resources["fit"]) / (1 - HIGH_SIMILARITY),
    ).query(f"score >= {MIN_REASON_SCORE}")
    predicted = resources["predicted"].to_numpy()
    evidence, roles = _explain_roles(graph, classes, inference, resources)
    return resources.assign(
        kind=MISSING,
        p=graph.id_of(TYPE),
        o=classes.ids[predicted],
        check="suggested-type",
        message=np.array(
            [
                catalog.SUGGESTED_TYPE(predicted=noun, evidence=sentence)
                for noun, sentence in zip(
                    classes.get_nouns(graph, predicted), evidence, strict=True
                )
            ],
            object,
        ),
        rule=np.array(_build_type_rules(graph, classes, predicted, roles), object),
        cluster=predicted.astype(str),
        figures=_serialize_statistics(resources, "fit", "reliability"),
    )


def _explain_roles(
    graph: Graph, classes: ClassMembership, inference: TypeInference, resources: pd.DataFrame
) -> tuple[list[Message], pd.DataFrame]:
    predicted = resources["predicted"].to_numpy()
    roles = inference.find_discriminative_roles(resources["s"].to_numpy(), predicted)
    parts = (
        roles["others"],
        roles["members"],
        roles["incoming"],
        graph.get_property_names(roles["p"]),
    )
    sentences = [
        (catalog.OBJECT_ROLE if incoming else catalog.SUBJECT_ROLE)(
            total=int(other_counts), count=int(member_counts), p=p, cls=noun
        )
        for other_counts, member_counts, incoming, p, noun in zip(
            *parts, classes.get_nouns(graph, predicted), strict=True
        )
    ]
    return sentences, roles


def _build_type_rules(
    graph: Graph, classes: ClassMembership, predicted: Ints, roles: pd.DataFrame
) -> list[str | None]:
    """Return the rule that each role's subjects have the class, or None below the threshold."""
    asserted = classes.asserted.sum(axis=0) == classes.sizes
    is_rule = (
        ~roles["incoming"]
        & (roles["members"] >= (1 - RARE_FRACTION) * roles["others"])
        & asserted[predicted]
    )
    rows = zip(
        graph.get_terms(roles["p"]), graph.get_terms(classes.ids[predicted]), is_rule, strict=True
    )
    return [
        RequiredValue(SubjectsOf(p), TYPE, cls).to_json() if has_rule else None
        for p, cls, has_rule in rows
    ]


def _serialize_statistics(resources: pd.DataFrame, *columns: str) -> list[str]:
    return [json.dumps(row) for row in resources[list(columns)].round(2).to_dict("records")]
