"""The link detector on a labelled set's own noise, and on harder noise.

    python -m benchmarks.links SET

SET is a directory with graph.nt.gz and gold.tsv. The harder noise replaces the set's wrong links
with as many others. Each has an object that is a true object of the same predicate, and of the same
most specific type where the graph has types. They are injected beside the correct links, and then
instead of them.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import detectors
from detectors import links
from detectors.base import DECISION_THRESHOLD, Context
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE

TRIPLE_COLUMNS = ["s", "p", "o"]


def read_wrong_links(graph: Graph, directory: Path) -> pd.DataFrame:
    gold = pd.read_csv(directory / "gold.tsv", sep="\t", quoting=3).query("label == 'wrong'")
    return _encode_triples(graph, gold)


def _encode_triples(graph: Graph, facts: pd.DataFrame) -> pd.DataFrame:
    return graph.fetch_dataframe(
        """
        SELECT s.id AS s, p.id AS p, o.id AS o FROM facts JOIN terms s ON s.term = subject
        JOIN terms p ON p.term = predicate JOIN terms o ON o.term = object
        """,
        facts=facts,
    )


def compute_precision(scores: pd.DataFrame, wrong: pd.DataFrame) -> dict[str, float]:
    """Rank by `scores`. At 5% noise, `top_fifth` and `r_precision` are P@1% and P@5%."""
    ranked = (
        scores[[*TRIPLE_COLUMNS, "score"]].merge(wrong.assign(hit=1), how="left").fillna({"hit": 0})
    )
    hits = ranked.sort_values("score", ascending=False, kind="stable")["hit"].to_numpy()
    likely_count = int((ranked["score"] >= DECISION_THRESHOLD).sum())
    return {
        "top_fifth": round(hits[: len(wrong) // 5].mean(), 3),
        "r_precision": round(hits[: len(wrong)].mean(), 3),
        "likely": likely_count,
        "likely_precision": round(hits[:likely_count].sum() / max(likely_count, 1), 3),
    }


def inject_same_type_errors(
    graph: Graph, wrong: pd.DataFrame, is_replacing: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return all triples of the new graph, and the injected ones among them."""
    rng, type_id = np.random.default_rng(0), graph.id_of(TYPE)
    clean = graph.fetch_dataframe(
        f"""
        WITH sized AS (SELECT *, count(*) OVER (PARTITION BY class) AS size FROM instances),
        types AS (SELECT s AS o, arg_min(class, (size, class)) AS type FROM sized GROUP BY s)
        SELECT s, p, o, coalesce(type, -1) AS type, kind <> 'literal' AND p <> {type_id} AS link
        FROM triples ANTI JOIN wrong USING (s, p, o) JOIN terms ON o = id LEFT JOIN types USING (o)
        ORDER BY ALL
        """,
        wrong=wrong,
    )
    shuffled = clean[clean["link"]].sample(frac=1, random_state=rng)
    swapped = shuffled.assign(o=shuffled.groupby(["p", "type"])["o"].transform(np.roll, 1))[
        TRIPLE_COLUMNS
    ]
    is_new = ~pd.MultiIndex.from_frame(swapped).isin(
        pd.MultiIndex.from_frame(clean[TRIPLE_COLUMNS])
    )
    injected = swapped[is_new & (swapped["s"] != swapped["o"])].drop_duplicates().head(len(wrong))
    retained = clean.drop(injected.index) if is_replacing else clean
    return pd.concat([retained[TRIPLE_COLUMNS], injected]), injected


def _decode_triples(graph: Graph, facts: pd.DataFrame) -> pd.DataFrame:
    names = ("subject", "predicate", "object")
    return pd.DataFrame(
        {
            name: graph.get_terms(facts[part])
            for name, part in zip(names, TRIPLE_COLUMNS, strict=True)
        }
    )


def measure_precision(draw: str, graph: Graph, wrong: pd.DataFrame) -> None:
    graph.load_into_memory()
    started = time.perf_counter()
    evidence = links.DETECTOR.run(graph, Context()).evidence
    seconds = round(time.perf_counter() - started, 1)
    assert evidence is not None
    print(
        json.dumps({"draw": draw, **compute_precision(evidence, wrong), "seconds": seconds}),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    directory = parser.parse_args().set
    graph = detectors.load(directory / "graph.nt.gz")
    wrong = read_wrong_links(graph, directory)
    measure_precision("the set's own", graph, wrong)
    for draw, is_replacing in (("right type, added", False), ("right type, replacing", True)):
        facts, injected = (
            _decode_triples(graph, part)
            for part in inject_same_type_errors(graph, wrong, is_replacing)
        )
        with tempfile.TemporaryDirectory() as temporary_directory:
            path = Path(temporary_directory, "graph.nt")
            path.write_text("".join(f"{s} {p} {o} .\n" for s, p, o in facts.to_numpy()), "utf-8")
            harder_graph = detectors.load(path)
        measure_precision(draw, harder_graph, _encode_triples(harder_graph, injected))


if __name__ == "__main__":
    main()
