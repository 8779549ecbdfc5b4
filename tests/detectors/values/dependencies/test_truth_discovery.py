import random


def generate_reports(copier_count, independent_count):
    """Return shops' reports on 60 books, and the wrong cells. The copiers repeat a faulty list."""
    rng = random.Random(0)
    rows, errors = [], set()
    for book in range(60):
        truth = {"pages": 100 + 3 * book, "grams": 400 + 7 * book}
        copied = {name: value + 1000 * (rng.random() < 0.5) for name, value in truth.items()}
        for shop in range(copier_count + independent_count):
            report = copied if shop < copier_count else truth
            if shop < copier_count or (book + shop) % 5:
                errors |= {(len(rows), name) for name in truth if report[name] != truth[name]}
                rows.append([f":book{book}", f":shop{shop}", *map(str, report.values())])
    columns = zip(("book", "shop", "pages", "grams"), zip(*rows, strict=True), strict=True)
    return dict(columns), errors


def test_independent_sources_outweigh_a_majority_that_copies(detect_table):
    columns, errors = generate_reports(copier_count=6, independent_count=4)
    result = detect_table(**columns)
    assert result.get_cells() == errors
    evidence = result.detection.evidence
    assert not evidence.duplicated(["s", "p", "o"]).any()
    assert evidence["source_accuracy"].min() < 0.7 < 0.9 < evidence["source_accuracy"].max()


def test_a_few_verdicts_overturn_the_consensus_for_other_keys(detect_table):
    columns, errors = generate_reports(copier_count=3, independent_count=4)
    # The verdicts say that the copied list is the true one.
    disputed = sorted(cell for cell in errors if columns["shop"][cell[0]] == ":shop0")
    verdicts = [(row, name, columns[name][row], False) for row, name in disputed[:12]]
    assert errors <= detect_table(**columns).get_cells()
    cells = detect_table(verdicts=verdicts, **columns).get_cells()
    assert cells
    assert not cells & errors


def test_the_lines_of_an_order_are_not_sources_that_disagree(detect_table):
    rng = random.Random(0)
    lines = [(order, item) for order in range(80) for item in rng.sample(range(12), 5)]
    result = detect_table(
        order=[f":order{order}" for order, _ in lines],
        product=[f":product{item}" for _, item in lines],
        customer=[f":customer{order % 30}" for order, _ in lines],
        depot=[
            f":depot{order % 9 if rng.random() < 0.7 else rng.randrange(9)}" for order, _ in lines
        ],
    )
    assert result.get_errors() == []
