"""Generated tables for the checks that no labelled set exercises.

A scenario is a factory of correct rows, and a mutation that is applied to a few of them. The
mutations of `ERROR_SCENARIOS` are errors. Those of `VALID_SCENARIOS` are unusual but correct.
"""

import random
from collections.abc import Callable
from datetime import date, timedelta
from string import ascii_uppercase

from benchmarks.synthetic_tables import BASE, generate_word, inject_typo
from detectors.graph.terms import XSD, get_lexical_form, make_literal

# A cell is a term, several terms, or none.
type Row = dict[str, str | list[str]]
type RowFactory = Callable[[random.Random], Row]
type Mutation = Callable[[Row, random.Random], Row]
type TermFactory = Callable[[random.Random], str]

TOWNS = ("Avonlea", "Brigadoon", "Camelot", "Dunwich", "Emerald", "Fairview", "Gondor", "Hogsmeade")


def make_typed(value: object, name: str = "integer") -> str:
    return make_literal(str(value), f"<{XSD}{name}>")


def get_text(row: Row, column: str = "value") -> str:
    return get_lexical_form(str(row[column]))


def draw_date(rng: random.Random) -> date:
    return date(1950, 1, 1) + timedelta(rng.randrange(25_000))


def make_column(factory: TermFactory, name: str = "value") -> RowFactory:
    return lambda rng: {name: factory(rng)}


def make_text_column(factory: TermFactory) -> RowFactory:
    return make_column(lambda rng: make_literal(factory(rng)))


def choose_term(*terms: str, column: str = "value") -> Mutation:
    return lambda _, rng: {column: rng.choice(terms)}


def choose_text(*texts: str) -> Mutation:
    return choose_term(*map(make_literal, texts))


def edit_text(edit: Callable[[str], str]) -> Mutation:
    return lambda row, _: {"value": make_literal(edit(get_text(row)))}


def scale_number(column: str, *factors: float) -> Mutation:
    def mutate(row: Row, rng: random.Random) -> Row:
        datatype = "integer" if "integer" in row[column] else "decimal"
        number = float(get_text(row, column)) * rng.choice(factors)
        return {column: make_typed(f"{number:.{2 * (datatype == 'decimal')}f}", datatype)}

    return mutate


def make_address(rng: random.Random) -> Row:
    index = rng.randrange(len(TOWNS))
    return {"city": make_literal(TOWNS[index]), "state": make_literal(f"S{'ABCD'[index % 4]}")}


def make_period(rng: random.Random) -> Row:
    start = draw_date(rng)
    end = start + timedelta(rng.randint(10, 900))
    return {"start": make_typed(start, "date"), "end": make_typed(end, "date")}


def make_region(rng: random.Random) -> Row:
    land, water, people = rng.randint(100, 3000), rng.randint(50, 900), rng.randint(5000, 400_000)
    counts = {"land": land, "water": water, "area": land + water, "population": people}
    density = make_typed(f"{people / land:.1f}", "decimal")
    return {**{name: make_typed(count) for name, count in counts.items()}, "density": density}


def make_station(rng: random.Random) -> Row:
    """Return a station whose longitude and rainfall depend on its town."""
    index = rng.randrange(len(TOWNS) // 2)
    return {
        "town": f"<{BASE}Town/{TOWNS[index]}>",
        "longitude": make_typed(f"{70 * index - 110 + rng.gauss(0, 3):.2f}", "decimal"),
        "rainfall": make_typed(round(300 * 2.5**index * rng.uniform(0.9, 1.1))),
    }


def make_student(rng: random.Random) -> Row:
    return {
        "age": make_typed(rng.randint(20, 30)),
        "phone": make_literal(f"555-{rng.randrange(10_000):04}"),
        "course": f"<{BASE}Course/{rng.randrange(20)}>",
        "born": make_typed(date(rng.randint(1990, 2000), 3, 4), "date"),
    }


def make_stub_prone_student(rng: random.Random) -> Row:
    """Return a student with many optional properties, where a gap is seldom an omission."""
    optional = {f"note{index}": make_typed(1) for index in range(8) if rng.random() < 0.4}
    return {**make_student(rng), **optional}


COUNTS = make_column(lambda rng: make_typed(rng.randint(100, 600)))
SIZES = make_column(lambda rng: make_typed(round(rng.lognormvariate(7, 1.5))))
FACTORS = make_column(lambda rng: make_typed(f"{10 ** rng.uniform(-8, 8):.3E}", "double"))
MASSES = make_column(lambda rng: make_typed(f"{rng.uniform(40, 99):.1f}", "decimal"))
COURSES = make_column(lambda rng: f"<{BASE}Course/{rng.randrange(20)}>")
DATES = make_column(lambda rng: make_typed(draw_date(rng), "date"))
LINKS = make_column(lambda rng: f"<{BASE}Town/{rng.choice(TOWNS[:3])}>")
NAMES = make_text_column(lambda rng: f"{generate_word(rng)} {generate_word(rng)}")
CHOICES = make_text_column(lambda rng: rng.choice(TOWNS[:3]))
CODES = make_text_column(lambda rng: "".join(rng.choices(ascii_uppercase[:12], k=2)))
NUMERALS = make_text_column(lambda rng: str(rng.randint(100, 600)))
POSTCODES = make_text_column(lambda rng: f"{rng.randint(1000, 60_000):05}")
PHONES = make_text_column(lambda rng: f"{rng.randint(200, 999)}-555-{rng.randint(1000, 9999)}")
TIMES = make_text_column(lambda rng: f"{rng.randint(1, 12)}:{rng.randrange(60):02} p.m.")
WEIGHTS = make_text_column(lambda rng: f"{rng.randint(2, 90)}.5 kg")
TEXT_DATES = make_text_column(lambda rng: f"{draw_date(rng):%d/%m/%Y}")
PHRASES = make_text_column(lambda rng: f"Many men were lost near {generate_word(rng)}")
PERCENTAGES = make_column(lambda rng: make_typed(rng.randrange(100)), "percentage")

ERROR_SCENARIOS: list[tuple[RowFactory, Mutation]] = [
    (DATES, choose_term(make_typed("1999-31-12", "date"), make_typed("1999-02-30", "date"))),
    (DATES, choose_term(make_typed("9999-12-31", "date"), make_typed("1999-12-31T", "date"))),
    (DATES, choose_term(make_typed("2995-03-04", "date"), make_typed("2495-03-04", "date"))),
    (COUNTS, choose_term(make_typed("1,200"), make_typed("12 "), make_typed("many"))),
    (COUNTS, choose_term(make_typed(-999), make_typed(99999), make_typed(-1))),
    (COUNTS, edit_text(str)),
    (COUNTS, choose_text("several", "auto", "see below")),
    (COUNTS, choose_term(f"<{BASE}Town/Gondor>")),
    (COUNTS, scale_number("value", -1)),
    (COUNTS, scale_number("value", 100, 1000)),
    (SIZES, scale_number("value", 1e6, 1e8)),
    (PERCENTAGES, choose_term(make_typed(4247), make_typed(130), column="percentage")),
    (LINKS, choose_term(f"<{BASE}Town/Mo i Rana>", f"<{BASE}Town/Gondor]>")),
    (LINKS, choose_term(f"<{BASE}Town/camelot>", f"<{BASE}Town/Camelot/>")),
    (LINKS, choose_text("camelot", "Avonlea")),
    (CHOICES, choose_text("N/A", "", "null", "???")),
    (CHOICES, lambda row, rng: {"value": make_literal(inject_typo(get_text(row), rng))}),
    (CHOICES, edit_text(str.lower)),
    (NAMES, choose_text("unknown", "Unknown", "-")),
    (NAMES, edit_text(lambda text: f"{text}é".encode().decode("cp1252"))),
    (NAMES, edit_text(lambda text: text.replace(" ", " &amp; "))),
    (NAMES, edit_text(lambda text: text.replace(" ", "\ufffd "))),
    (NAMES, edit_text(lambda text: text.replace(" ", "\\u00e9 "))),
    (NAMES, edit_text(lambda text: text.replace(" ", "\x07 "))),
    (NAMES, edit_text(lambda text: f"{text}<br/>")),
    (NAMES, edit_text(lambda text: f" {text}")),
    (NAMES, lambda row, _: {"value": [], "vaule": row["value"]}),
    (NAMES, edit_text(lambda text: f"{text}{', see the notes at the end of the list' * 12}")),
    (CHOICES, edit_text(lambda text: " ".join([text] * 40))),
    (PHRASES, edit_text(lambda text: ". ".join([text] * 25))),
    (CHOICES, edit_text(lambda text: f"{text}{', as the editor was told by telephone' * 9}")),
    (CODES, edit_text(str.lower)),
    (NUMERALS, choose_text("none", "-", "unknown")),
    (NUMERALS, edit_text(lambda text: f"{text} km")),
    (NUMERALS, edit_text(lambda text: f"{text[0]}x{text[2:]}")),
    (POSTCODES, edit_text(lambda text: f"{text[:2]}o{text[3:]}")),
    (PHONES, edit_text(lambda text: f"{text[:-2]}l{text[-1]}")),
    (POSTCODES, choose_text("2134", "7030")),
    (PHONES, edit_text(lambda text: f"({text[:3]}) {text[4:]}")),
    (PHONES, edit_text(lambda text: f"{text} {'call me ' * 40}".strip())),
    (TIMES, choose_text("Ask the airline", "Cancelled")),
    (TIMES, edit_text(lambda text: f"{text} (estimated)")),
    (WEIGHTS, edit_text(lambda text: text.replace("kg", "Kilos"))),
    (WEIGHTS, edit_text(lambda text: text.replace("kg", "lb"))),
    (TEXT_DATES, choose_text("31/06/1999", "06/25/1999")),
    (TEXT_DATES, edit_text(lambda text: "-".join(text.split("/")[::-1]))),
    (make_address, choose_term('"SE"', '"SF"', column="state")),
    (make_address, lambda *_: {"state": []}),
    (
        make_address,
        lambda row, _: {"city": f'"{get_text(row, "city")} {get_text(row, "state")}"', "state": []},
    ),
    (
        make_period,
        lambda row, _: {"end": make_typed(f"{int(get_text(row, 'start')[:4]) - 9}-05-01", "date")},
    ),
    (FACTORS, choose_term(make_typed("0E0", "double"))),
    (COURSES, lambda _, rng: {"value": f"<{BASE}Course/{rng.randrange(900, 999)}>"}),
    # A default value, converted from another unit.
    *((MASSES, choose_term(make_typed(mass, "decimal"))) for mass in (45.359, 68.039, 90.718)),
    (make_station, scale_number("longitude", -1)),
    (make_station, scale_number("rainfall", 0.1, 10)),
    (make_region, scale_number("density", 100, 0.1, 3)),
    (make_region, scale_number("population", 1000)),
    (make_region, scale_number("area", 2)),
    (make_region, scale_number("land", 3)),
    (make_student, scale_number("age", 2, 3, 10)),
    (make_student, lambda *_: {"age": []}),
    (make_student, lambda *_: {"phone": []}),
    (make_student, lambda *_: {"born": []}),
    (make_student, lambda *_: {"course": []}),
    (make_student, lambda row, _: {"phone": [str(row["phone"]), '"555-0001"']}),
    (make_student, lambda row, _: {"age": [str(row["age"]), make_typed(31)]}),
    (make_student, lambda _, rng: {"course": f"<{BASE}Room/{rng.randrange(20)}>"}),
]
VALID_SCENARIOS: list[tuple[RowFactory, Mutation]] = [
    (COUNTS, choose_term(make_typed(312.5, "decimal"))),
    (COUNTS, scale_number("value", 1.3)),
    (SIZES, scale_number("value", 30, 100)),
    (DATES, choose_term(make_typed(1999, "gYear"))),
    (DATES, choose_term(make_typed("1850-03-04", "date"), make_typed("1789-07-14", "date"))),
    (LINKS, choose_text("Various", "A village near the coast")),
    (NAMES, choose_term(make_typed(300), '"1984"', f"<{BASE}Town/Gondor>")),
    (NAMES, edit_text(lambda text: f"{text}, Baroness of {' and '.join(TOWNS)}")),
    (CODES, choose_text("NA")),
    (make_text_column(lambda rng: f"${rng.randint(2, 900)} million"), choose_text("$2 billion")),
    (PHRASES, choose_text("unknown", "None")),
    (make_text_column(lambda rng: str(rng.randint(1, 90))), choose_text("112a", "107b")),
    (make_column(lambda rng: make_typed(rng.randrange(9))), choose_term(make_typed(-1))),
    (make_column(lambda _: make_typed(0)), choose_term(make_typed(900), make_typed(26_727))),
    (
        make_column(lambda rng: make_typed(rng.randint(1, 40)), "regionCode"),
        choose_term(make_typed(901), make_typed(4500), column="regionCode"),
    ),
    (
        make_column(lambda rng: make_typed(f"{rng.uniform(45, 55):.2f}", "decimal"), "latitude"),
        choose_term(make_typed(-21.1, "decimal"), make_typed(4.9, "decimal"), column="latitude"),
    ),
    (
        lambda rng: (
            {"city": '"Portland"', "state": '"SE"'} if rng.random() < 0.1 else make_address(rng)
        ),
        lambda *_: {"city": '"Portland"', "state": '"SF"'},
    ),
    (make_station, scale_number("rainfall", 0.7, 1.4)),
    (make_region, scale_number("density", 1.3)),
    (make_student, lambda *_: {"age": [], "phone": [], "born": []}),
    (make_student, lambda row, _: {"age": [str(row["age"]), f'"{get_text(row, "age")}"']}),
    (make_student, lambda *_: {"course": f"<{BASE}other/Course/1>"}),
    (make_stub_prone_student, lambda *_: {"phone": []}),
    (make_stub_prone_student, lambda *_: {"age": []}),
    (
        lambda rng: {**make_student(rng), "office": f"<{BASE}Office/{rng.randrange(9)}>"},
        lambda *_: {"office": f"<{BASE}Office/abroad>", "phone": []},
    ),
    (
        make_column(lambda rng: f"<{BASE}Seminar/{rng.randrange(20)}>"),
        lambda _, rng: {"value": f"<{BASE}Lecture/{rng.randrange(20)}>"},
    ),
    (
        make_column(lambda rng: f"<{BASE}Town/{rng.choice(TOWNS[:3])}>", "country"),
        lambda *_: {"country": [], "county": f"<{BASE}County/Kent>"},
    ),
]
