"""Accuracy on a labelled set: a directory with graph.nt.gz, gold.tsv and perhaps known.tsv.

    python -m benchmarks.labelled_accuracy flagged|ranked|taught|loop SET [OPTIONS]

gold.tsv has the columns subject, predicate, object and label (right, wrong or missing).
corrections.tsv, for --corrections, has the correct term in place of the label.
"""

import argparse
import csv
import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import detectors
from benchmarks.local_server import PROJECT, LocalServer
from detectors.graph.terms import get_lexical_form

FACT = ["subject", "predicate", "object"]
UNITS = {"resource": FACT[:1], "cell": FACT[:2], "triple": FACT}
CARDS_PER_RUN = 20
# A rater who skips unlabelled cards stops after this many cards for each verdict of the budget.
MAX_CARDS_PER_VERDICT = 3


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)


def collect_units(rows: pd.DataFrame, unit: str) -> set[tuple[str, ...]]:
    return set(rows[UNITS[unit]].itertuples(index=False, name=None))


@dataclass
class Trial:
    directory: Path
    unit: str = "cell"
    verdicts: int = 200
    mistakes: float = 0
    seed: int = 0
    kind: str | None = None
    corrections: bool = False
    skip_unlabelled: bool = False

    def __post_init__(self) -> None:
        self.graph = self.directory / "graph.nt.gz"
        self.gold = read_table(self.directory / "gold.tsv")
        if self.kind:
            self.gold = self.gold[self.gold["label"].isin([self.kind, "right"])]
        self.errors = self.gold[self.gold["label"] != "right"]
        self.correct_terms: dict[tuple[str, str], str] = {}
        if self.corrections:
            rows = read_table(self.directory / "corrections.tsv").to_numpy()
            self.correct_terms = {(s, p): term for s, p, _, term in rows if term}

    def _compute_f1(self, predicted: pd.DataFrame) -> dict[str, float]:
        predicted_errors = collect_units(predicted, self.unit) & collect_units(self.gold, self.unit)
        errors = collect_units(self.errors, self.unit)
        hits = len(predicted_errors & errors)
        return {
            "precision": hits / (len(predicted_errors) or 1),
            "recall": hits / len(errors),
            "f1": 2 * hits / (len(predicted_errors) + len(errors)),
        }

    def score_flagged(self) -> dict[str, float]:
        return self._compute_f1(detectors.detect(self.graph).to_pandas())

    def score_ranked(self) -> dict[str, float]:
        findings = detectors.detect(self.graph, min_score=0).to_pandas().dropna(subset="object")
        findings = findings[
            findings["kind"].isin(self.errors["label"])
            & findings["predicate"].isin(self.errors["predicate"])
        ]
        hits = findings.merge(self.errors, on=FACT, how="left")["label"].notna().to_numpy()
        cutoffs = {
            "top_100": 100,
            "top_fifth": len(self.errors) // 5,
            "r_precision": len(self.errors),
        }
        return {name: hits[:top].sum() / top for name, top in cutoffs.items()}

    def score_taught(self) -> dict[str, float]:
        known = self.directory / "known.tsv"
        findings = detectors.detect(self.graph, verdicts=known, min_score=0).to_pandas()
        tested = self.gold.merge(findings[findings["kind"] == "wrong"], on=FACT, how="left")
        scores, wrong = tested["score"].fillna(0), tested["label"] == "wrong"
        error_fraction = (read_table(known)["label"] == "wrong").mean()
        predicted_errors = scores.rank(ascending=False, method="first") <= round(
            error_fraction * len(scores)
        )
        return {"auc": roc_auc_score(wrong, scores), "accuracy": (predicted_errors == wrong).mean()}

    def score_loop(self) -> dict[str, float]:
        """Let a simulated rater answer the queue over the API, with a run after every 20 cards.

        `near_0.8` is the fraction of real errors among the open findings that scored 0.7 to 0.9.
        """
        with tempfile.TemporaryDirectory() as home, LocalServer(Path(home)) as site:
            site.run_command("import", PROJECT, self.graph)
            site.add_users(raters=0)
            site.serve(workers=1)
            hits = self._answer_cards(site)
            site.run_detectors()
            exported = site.run_command("export", PROJECT, "findings", "--format", "jsonl")
        findings = pd.DataFrame(map(json.loads, exported.rstrip().split("\n")))
        predicted = findings[findings["status"] != "rejected"]
        near = findings[(findings["status"] == "open") & findings["score"].between(0.7, 0.9)]
        metrics = {"hit_rate": np.mean(hits), "near_0.8": self._compute_f1(near)["precision"]}
        if self.corrections:
            metrics["repair_f1"] = self._compute_repair_f1(predicted)
        return self._compute_f1(predicted) | metrics

    def _answer_cards(self, site: LocalServer) -> list[bool]:
        """Answer cards until `verdicts` are given, and return whether each was a real error."""
        rng, errors = random.Random(self.seed), collect_units(self.errors, self.unit)
        labelled = collect_units(self.gold, self.unit)
        hits: list[bool] = []
        for card_index in range(MAX_CARDS_PER_VERDICT * self.verdicts):
            if len(hits) == self.verdicts:
                break
            if card_index % CARDS_PER_RUN == 0:
                site.run_detectors()
            if not (finding := site.call_api("POST", "next")):
                break
            unit = tuple(finding[column] for column in UNITS[self.unit])
            body = {"answer": "unsure"}
            if unit in labelled or not self.skip_unlabelled:
                hits.append(unit in errors)
                is_accepted = hits[-1] != (rng.random() < self.mistakes)
                body = {"answer": "accept" if is_accepted else "reject"}
                term = self.correct_terms.get((finding["subject"], finding["predicate"]))
                if is_accepted and term and term != finding["object"]:
                    body["replacement"] = term
            site.call_api("POST", f"findings/{finding['id']}/verdicts", body)
        return hits

    def _compute_repair_f1(self, findings: pd.DataFrame) -> float:
        """Return the F1 of the texts that the best-scored of `findings` propose for each cell."""
        added = findings["object"].where(findings["kind"] == "missing")
        ranked = findings.assign(term=added.fillna(findings["replacement"])).sort_values("score")
        proposed = ranked.dropna(subset="term").groupby(FACT[:2])["term"].last().to_dict()
        hit_count = sum(
            get_lexical_form(term) == get_lexical_form(proposed.get(cell, '""'))
            for cell, term in self.correct_terms.items()
        )
        return 2 * hit_count / (len(proposed) + len(self.correct_terms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", choices=["flagged", "ranked", "taught", "loop"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--unit", choices=UNITS, default=Trial.unit)
    parser.add_argument("--verdicts", type=int, default=Trial.verdicts)
    parser.add_argument("--mistakes", type=float, default=0, help="fraction of flipped verdicts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=["wrong", "missing"], help="count only these errors")
    parser.add_argument("--corrections", action="store_true", help="type each correct value")
    parser.add_argument("--skip-unlabelled", action="store_true", help="answer unsure off gold.tsv")
    settings = vars(parser.parse_args())
    protocol = settings.pop("protocol")
    trial = Trial(**settings)
    metrics = getattr(trial, f"score_{protocol}")()
    print(json.dumps({name: round(float(value), 3) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
