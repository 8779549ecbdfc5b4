"""What the three metrics share: peer groups, labels, and the choice among groups for a fact."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from detectors.base import DECISION_THRESHOLD, Context
from detectors.graph.peer_groups import MIN_PEERS, PeerGroup, get_peer_groups
from detectors.graph.store import Graph
from detectors.label_filters import get_labelled_facts

# Each metric keeps only this many of its strongest reasons, which bounds time and memory.
MAX_REASON_COUNT = 200_000


@dataclass(frozen=True)
class PeerContext:
    graph: Graph
    context: Context

    @cached_property
    def groups(self) -> dict[int, PeerGroup]:
        return {group.id: group for group in get_peer_groups(self.graph)}

    @cached_property
    def sizes(self) -> pd.DataFrame:
        rows = [(group.id, group.size, group.typed) for group in self.groups.values()]
        return pd.DataFrame(rows, columns=["group_id", "size", "is_class"], dtype="int64")

    @cached_property
    def labelled_facts(self) -> pd.DataFrame:
        """(s, p, o, accepted) for each stated fact that has a label."""
        return get_labelled_facts(self.context.labels)[["s", "p", "o", "accepted"]]

    def get_terms(self, ids: Iterable[int]) -> dict[int, str]:
        distinct_ids = sorted(set(ids))
        return dict(zip(distinct_ids, self.graph.get_terms(distinct_ids), strict=True))

    def get_property_names(self, ids: Iterable[int]) -> dict[int, str]:
        distinct_ids = sorted(set(ids))
        return dict(zip(distinct_ids, self.graph.get_property_names(distinct_ids), strict=True))

    def select_one_per_fact(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """Return one row per fact of `candidates`, which has series, group_id, s, p, o and score.

        The widest class in which a fact is a likely error supplies its row. If half of another
        group is flagged in the same series, that group is a subpopulation, such as the professors
        among the people, and its members are dropped.
        """
        return self.graph.fetch_dataframe(
            f"""
            WITH flagged AS (SELECT DISTINCT series, group_id, s FROM candidates),
            subpopulations AS (
                SELECT series, members.group_id FROM flagged JOIN members USING (s)
                JOIN sizes ON sizes.group_id = members.group_id
                WHERE members.group_id <> flagged.group_id GROUP BY series, members.group_id
                HAVING count(*) >= greatest({MIN_PEERS}, any_value(size) / 2)
            )
            SELECT candidates.* FROM candidates JOIN sizes USING (group_id)
            ANTI JOIN (FROM subpopulations JOIN members USING (group_id)) AS exempt
                USING (series, s)
            QUALIFY row_number() OVER (
                PARTITION BY s, p, o
                ORDER BY is_class DESC, candidates.score >= {DECISION_THRESHOLD} DESC, size DESC,
                    group_id, series
            ) = 1
            ORDER BY score DESC, s, p, o LIMIT {MAX_REASON_COUNT}
            """,
            candidates=candidates,
            sizes=self.sizes,
        )
