import numpy as np
import pytest

from detectors.graph.store import ignore_progress
from detectors.quality.dereference_client import DereferenceStatus, Dereferencing
from detectors.quality.dereferenceability import measure_dereferenceability
from detectors.quality.populations import UnitSample


def measure_sample(statuses, seed=0, **settings):
    """Measure the given `statuses`, without a network."""
    rows = [(iri, iri.split("/")[2]) for iri in statuses]

    def get_statuses(iris):
        return [(iri, statuses[iri]) for iri in iris]

    units = UnitSample(lambda sql: rows, "")
    return measure_dereferenceability(
        units, Dereferencing(**settings), get_statuses, seed, ignore_progress
    )[0]


@pytest.fixture(scope="module")
def web():
    """A few large domains that mostly work, and many small ones that mostly do not."""
    rng, statuses = np.random.default_rng(0), {}
    for domain in range(1, 300):
        rate = 0.85 if domain < 4 else rng.choice([0, 0, 0.5, 1])
        for index in range(600 // domain):
            has_data = rng.random() < rate
            iri = f"<http://www.site{domain}.example/{index}>"
            statuses[iri] = DereferenceStatus.DATA if has_data else DereferenceStatus.NO_DATA
    return statuses


def test_the_two_level_sample_is_unbiased_and_its_interval_covers(web):
    expected = np.mean([status is DereferenceStatus.DATA for status in web.values()])
    actual = [measure_sample(web, seed) for seed in range(200)]
    assert np.mean([measure.value for measure in actual]) == pytest.approx(expected, abs=0.008)
    assert np.mean([measure.low <= expected <= measure.high for measure in actual]) >= 0.92
    assert np.mean([measure.high - measure.low for measure in actual]) < 0.2


def test_a_census_is_exact(web):
    expected = np.mean([status is DereferenceStatus.DATA for status in web.values()])
    actual = measure_sample(web, everything=True)
    assert actual.low == actual.high == pytest.approx(expected)


def test_a_sample_without_failures_has_an_interval(web):
    actual = measure_sample(dict.fromkeys(web, DereferenceStatus.DATA))
    assert 0.97 < actual.low < actual.value == pytest.approx(1)


def test_skipped_iris_widen_the_interval():
    statuses = [
        DereferenceStatus.DATA,
        DereferenceStatus.DEAD,
        DereferenceStatus.SKIPPED,
        DereferenceStatus.SKIPPED,
    ]
    actual = measure_sample(
        {f"<http://a.example/{index}>": status for index, status in enumerate(statuses)}
    )
    assert (actual.low, actual.value, actual.high) == (0.25, 0.5, 0.75)
