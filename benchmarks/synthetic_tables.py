"""A seeded graph of orders and staff with planted errors in its values, and how many are found.

    python -m benchmarks.synthetic_tables [--rows N] [--rate X] [--seed N] [--copies N]

`--copies` repeats the two tables under other classes and properties, for a graph with thousands.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import detectors
from detectors.base import DECISION_THRESHOLD, WRONG, Context
from detectors.graph.terms import TYPE, XSD, get_lexical_form, make_literal, split_literal
from detectors.values import DETECTOR

BASE = "https://example.org/sample/"
DATE, INTEGER, DECIMAL = (f"<{XSD}{name}>" for name in ("date", "integer", "decimal"))
SYLLABLES = ("ber", "ca", "dé", "fon", "gal", "hol", "ki", "lu", "mar", "nö", "pra", "sel", "tor")
STATUSES = ("delivered", "in transit", "cancelled", "returned", "awaiting payment")

Row = dict[str, str]
ErrorInjector = Callable[[str, random.Random], str]


@dataclass(frozen=True)
class PlantedError:
    kind: str
    original: str


@dataclass(frozen=True)
class Measurement:
    """`found` and `planted` count by kind of error. Replacements are those of likely reasons."""

    planted: Counter[str]
    found: Counter[str]
    false_positive_count: int
    replacements: int
    restored: int
    seconds: float


def generate_word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(3, 4))).title()


def _draw_date(rng: random.Random) -> date:
    return date(2005, 1, 1) + timedelta(rng.randrange(6000))


def _generate_order(rng: random.Random, towns: list[tuple[str, str]]) -> Row:
    placed, quantity, cents = (
        _draw_date(rng),
        rng.randint(1, 40),
        round(rng.lognormvariate(7.5, 0.6)),
    )
    postcode = rng.randrange(len(towns))
    return {
        "placed": make_literal(str(placed), DATE),
        "shipped": make_literal(str(placed + timedelta(rng.randint(1, 60))), DATE),
        "quantity": make_literal(str(quantity), INTEGER),
        "price": make_literal(f"{cents / 100:.2f}", DECIMAL),
        "total": make_literal(f"{quantity * cents / 100:.2f}", DECIMAL),
        "status": make_literal(rng.choice(STATUSES)),
        "postcode": make_literal(f"{postcode * 7 + 1000:05}"),
        "town": make_literal(towns[postcode][0]),
        "county": f"<{BASE}county/{towns[postcode][1]}>",
        "weight": make_literal(f"{rng.randint(5, 900) / 10} kg"),
    }


def _generate_employee(rng: random.Random, towns: list[tuple[str, str]]) -> Row:
    return {
        "name": make_literal(f"{generate_word(rng)} {generate_word(rng)}"),
        "phone": make_literal(f"{rng.randint(200, 999)}-555-{rng.randrange(10000):04}"),
        "hired": make_literal(_draw_date(rng).strftime("%d/%m/%Y")),
        "salary": make_literal(str(round(rng.lognormvariate(10.8, 0.3))), INTEGER),
        "bonus": make_literal(str(rng.randint(1000, 9000))),
        "grade": make_literal(rng.choice("ABCDE") + rng.choice("KLMNP")),
        "active": make_literal(rng.choice(("true", "false")), f"<{XSD}boolean>"),
        "office": f"<{BASE}town/{rng.choice(towns[:12])[1]}>",
    }


def _edit_text(edit: Callable[[str, random.Random], str]) -> ErrorInjector:
    """Return an injector that applies `edit` to a literal's text and keeps its datatype."""
    return lambda term, rng: make_literal(
        edit(get_lexical_form(term), rng), split_literal(term).datatype
    )


def inject_typo(text: str, rng: random.Random) -> str:
    index = rng.randrange(1, len(text) - 1)
    head, tail = text[:index], text[index + 2 :]
    typos = (
        text[index + 1] + text[index],
        text[index + 1],
        "x" + text[index + 1],
        text[index] + text[index : index + 2],
    )
    return head + rng.choice(typos) + tail


INJECTORS: dict[str, tuple[str, ErrorInjector]] = {
    "day and month swapped": ("placed", _edit_text(lambda t, _: f"{t[:4]}-{t[8:]}-{t[5:7]}")),
    "end before start": ("shipped", _edit_text(lambda t, _: f"{int(t[:4]) - 4}{t[4:]}")),
    "number as text": ("quantity", lambda term, _: make_literal(get_lexical_form(term))),
    "decimal comma": ("price", _edit_text(lambda t, _: t.replace(".", ","))),
    "slipped decimal point": ("total", _edit_text(lambda t, _: f"{float(t) * 10:.2f}")),
    "misspelt choice": ("status", _edit_text(inject_typo)),
    "misspelt town": ("town", _edit_text(inject_typo)),
    "lost leading zero": ("postcode", _edit_text(lambda t, _: t.lstrip("0"))),
    "wrong county": ("county", lambda _, rng: f"<{BASE}county/County{rng.randrange(15)}>"),
    "unit spelt otherwise": (
        "weight",
        _edit_text(lambda t, r: t[:-3] + r.choice(("kg", " KG", " kilos"))),
    ),
    "wrong encoding": ("name", _edit_text(lambda t, _: t.encode().decode("cp1252"))),
    "other punctuation": ("phone", _edit_text(lambda t, _: f"({t[:3]}) {t[4:]}")),
    "other date style": ("hired", _edit_text(lambda t, _: f"{t[6:]}-{t[3:5]}-{t[:2]}")),
    "code for unknown": ("salary", _edit_text(lambda _, rng: rng.choice(("-1", "9999999")))),
    "currency sign": ("bonus", _edit_text(lambda t, _: f"${int(t):,}")),
    "placeholder": ("grade", _edit_text(lambda _, rng: rng.choice(("N/A", "null", "", "unknown")))),
    "yes for true": ("active", _edit_text(lambda t, _: "yes" if t == "true" else "no")),
    "text for a link": ("office", lambda term, _: make_literal(term[:-1].rsplit("/")[-1])),
}


def generate_tables(
    path: Path, row_count: int, error_rate: float, seed: int, copy_count: int = 1
) -> dict[tuple[str, str], PlantedError]:
    """Write N-Triples to `path`, and return the planted errors by subject and predicate."""
    rng = random.Random(seed)
    towns = [
        (generate_word(rng), f"County{rng.randrange(15)}") for _ in range(max(row_count // 12, 12))
    ]
    injectors = {column: (name, inject) for name, (column, inject) in INJECTORS.items()}
    planted = {}
    with path.open("w", encoding="utf-8") as file:
        for number in range(row_count * copy_count):
            namespace = f"{BASE}{number // row_count}/"
            for kind, generate_row in (
                ("Order", _generate_order),
                ("Employee", _generate_employee),
            ):
                subject = f"<{namespace}{kind}/{number}>"
                file.write(f"{subject} {TYPE} <{namespace}{kind}> .\n")
                for column, value in generate_row(rng, towns).items():
                    name, inject = injectors[column]
                    term = inject(value, rng) if rng.random() < error_rate else value
                    if term != value:
                        planted[subject, f"<{namespace}{column}>"] = PlantedError(name, value)
                    file.write(f"{subject} <{namespace}{column}> {term} .\n")
    return planted


def measure_detection(path: Path, planted: dict[tuple[str, str], PlantedError]) -> Measurement:
    graph = detectors.load(path)
    start_time = time.process_time()
    reasons = DETECTOR.run(graph, Context()).reasons
    seconds = time.process_time() - start_time
    likely = reasons[(reasons["score"] >= DECISION_THRESHOLD) & (reasons["kind"] == WRONG)]
    cells = list(zip(graph.get_terms(likely["s"]), graph.get_terms(likely["p"]), strict=True))
    replacements = {
        (cell, replacement)
        for cell, replacement in zip(cells, likely["replacement"], strict=True)
        if isinstance(replacement, str)
    }
    return Measurement(
        Counter(error.kind for error in planted.values()),
        Counter(planted[cell].kind for cell in planted.keys() & cells),
        len(set(cells) - planted.keys()),
        len(replacements),
        sum(cell in planted and planted[cell].original == offer for cell, offer in replacements),
        seconds,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000, help="a row of each table is 20 triples")
    parser.add_argument("--rate", type=float, default=0.02)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--copies", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "tables.nt")
        result = measure_detection(
            path, generate_tables(path, args.rows, args.rate, args.seed, args.copies)
        )
    for kind, count in sorted(result.planted.items()):
        print(f"{kind:24}{result.found[kind]:7,} of {count:,}")
    hits = result.found.total()
    print(f"precision {hits / max(hits + result.false_positive_count, 1):.3f}")
    print(f"recall {hits / max(result.planted.total(), 1):.3f}")
    print(f"{result.restored:,} of {result.replacements:,} replacements restore the original")
    print(f"{result.seconds:.1f} s of processor time")


if __name__ == "__main__":
    main()
