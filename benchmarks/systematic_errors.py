"""Write a labelled set whose errors look normal, so that only verdicts can reveal them.

    python -m benchmarks.systematic_errors OUTPUT_DIRECTORY --kinds KIND,... [--seed N]

Each kind corrupts one property of the orders that satisfy a condition. The directory gets
graph.nt.gz, gold.tsv and corrections.tsv, for `benchmarks.labelled_accuracy`.
"""

import argparse
import gzip
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from detectors.graph.terms import TYPE, make_literal

ORDER_COUNT = 800
NAMESPACE = "http://example.org/orders/"
SYLLABLES = ["ba", "ko", "mi", "ru", "te", "lan", "dor", "vi", "sa", "nel", "gu", "po"]

type Order = dict[str, str]


class ErrorKind(NamedTuple):
    """The property that is wrong, the orders in which it is, and its wrong value."""

    predicate: str
    is_affected: Callable[[Order], bool]
    corrupt: Callable[[Order], str]


KINDS = {
    "context": ErrorKind(
        "price",
        lambda order: order["supplier"] == "north",
        lambda order: f"{float(order['price']) * 2:.2f}",
    ),
    "range": ErrorKind(
        "weight",
        lambda order: 300 <= int(order["weight"]) < 550,
        lambda order: str(int(order["weight"]) + 40),
    ),
    "substring": ErrorKind(
        "code",
        lambda order: "K" in order["code"],
        lambda order: "-".join(reversed(order["code"].split("-"))),
    ),
    "slot": ErrorKind(
        "shipped",
        lambda order: int(order["shipped"][:2]) <= 12,
        lambda order: "{1}.{0}.{2}".format(*order["shipped"].split(".")),
    ),
    "name": ErrorKind(
        "contact",
        lambda order: "Set" in order["name"].split(),
        lambda order: " ".join(reversed(order["contact"].split())),
    ),
    "other-number": ErrorKind(
        "destination",
        lambda order: int(order["quantity"]) > 70,
        lambda order: order["destination"][::-1].title(),
    ),
}


def generate_order(rng: random.Random) -> Order:
    def generate_word() -> str:
        return "".join(rng.choices(SYLLABLES, k=3)).title()

    billing_city = generate_word()
    return {
        "name": f"{generate_word()} {rng.choice(['Set', 'Box', 'Kit', 'Pack'])}",
        "supplier": rng.choice(["north", "south", "east", "west"]),
        "price": f"{rng.lognormvariate(3, 1):.2f}",
        "weight": str(rng.randrange(100, 1000)),
        "quantity": str(rng.randrange(1, 100)),
        "code": "-".join("".join(rng.choices("ABCDEFGHJKLMNPQRSTUV", k=3)) for _ in range(2)),
        "shipped": f"{rng.randint(1, 28):02}.{rng.randint(1, 12):02}.{rng.randint(2001, 2024)}",
        "contact": f"{generate_word()} {generate_word()}",
        "billingCity": billing_city,
        "destination": billing_city if rng.random() < 0.5 else generate_word(),
    }


def write_labelled_set(output_directory: Path, kinds: list[str], seed: int) -> None:
    """Write the graph, its labels and its corrections, with the errors of `kinds`."""
    rng = random.Random(seed)
    triples, gold, corrections = [], [], []
    for index in range(ORDER_COUNT):
        subject, order = f"<{NAMESPACE}{index}>", generate_order(rng)
        errors = [KINDS[name] for name in kinds if KINDS[name].is_affected(order)]
        corrupted = order | {error.predicate: error.corrupt(order) for error in errors}
        triples.append(f"{subject} {TYPE} <{NAMESPACE}Order> .\n")
        for name, value in corrupted.items():
            fact = "\t".join([subject, f"<{NAMESPACE}{name}>", make_literal(value)])
            triples.append(f"{fact} .\n")
            gold.append(f"{fact}\t{'right' if value == order[name] else 'wrong'}\n")
            if value != order[name]:
                corrections.append(f"{fact}\t{make_literal(order[name])}\n")
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / "graph.nt.gz").write_bytes(gzip.compress("".join(triples).encode()))
    for name, column, rows in (
        ("gold", "label", gold),
        ("corrections", "replacement", corrections),
    ):
        table = "".join([f"subject\tpredicate\tobject\t{column}\n", *rows])
        (output_directory / f"{name}.tsv").write_text(table, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--kinds", required=True, help=f"some of {', '.join(KINDS)}")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_labelled_set(arguments.output_directory, arguments.kinds.split(","), arguments.seed)


if __name__ == "__main__":
    main()
