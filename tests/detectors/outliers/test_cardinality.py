import pytest

from tests.detectors.outliers.students import describe_students, detect_scenarios, filter_likely


def describe_reports(gap_indices):
    """Return 600 reports, six from each office. Those at `gap_indices` have no topic."""
    return "".join(
        f":r{i} a :Report; :by :office{i // 6}; :year 2000; :pages 9; :language :l{i % 7}"
        + (" ." if i in gap_indices else f"; :topic :topic{i % 9} .")
        for i in range(600)
    )


@pytest.fixture(scope="module")
def reasons(load_graph):
    lockers = "".join(f":locker{i} a :Locker ." for i in range(1, 200))
    optional = "".join(f":s{i} :extra{n} 1 ." for n in range(12) for i in range(n, 200, 3))
    scenarios = {
        "shared": describe_students(locker=":locker1") + lockers,
        "scattered_gaps": describe_reports(range(0, 600, 100)),
        "systematic_gaps": describe_reports(range(6)),
        "rounded_twice": describe_students(savings='"1491.83"^^:euro, "1491"^^:euro'),
        "two_units": describe_students(savings='"90"^^:euro, "99"^^:usd'),
        "gap": describe_students(age=None),
        "gap_among_optional": describe_students(age=None) + optional,
    }
    return detect_scenarios(load_graph, scenarios)[1]


def test_incoming_links_are_counted_too(reasons):
    assert sorted(reasons["shared"].query("check == 'shared value'")["subject"]) == ["s0", "s1"]


def test_scattered_gaps_are_likely_errors(reasons):
    assert len(filter_likely(reasons["scattered_gaps"])) == 6


@pytest.mark.parametrize("name", ["rounded_twice", "two_units"])
def test_an_explained_count_is_no_likely_error(reasons, name):
    assert filter_likely(reasons[name]).empty


@pytest.mark.parametrize(
    ("explained", "unexplained"),
    [("systematic_gaps", "scattered_gaps"), ("gap_among_optional", "gap")],
)
def test_an_explained_gap_scores_less(reasons, explained, unexplained):
    assert reasons[explained]["score"].max() < reasons[unexplained]["score"].max()
