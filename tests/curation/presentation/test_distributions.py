from hypothesis import given
from hypothesis import strategies as st

from curation.presentation.distributions import PeerValue, build_histogram, count_top_values

finite = st.floats(allow_nan=False, allow_infinity=False)


def plot_numbers(numbers, subject_number):
    peers = [PeerValue(i, i, number, None) for i, number in enumerate(numbers)]
    return build_histogram(peers, PeerValue(-1, -1, subject_number, None), "here")


@given(st.lists(finite, min_size=8, unique=True), finite)
def test_everything_is_drawn_inside_the_plot(numbers, subject_number):
    if histogram := plot_numbers(numbers, subject_number):
        assert all(0 <= label.x <= 100 for label in (*histogram.ticks, histogram.marker))
        assert all(x + width <= 100 and top > 0 for x, width, top, _ in histogram.bars)


def test_an_outlier_stands_apart_from_the_bars():
    histogram = plot_numbers(range(22, 32), 240)
    assert histogram.marker.x == 100
    assert max(x for x, *_ in histogram.bars) < 10
    assert not histogram.is_logarithmic


def test_heavy_tail_gets_a_logarithmic_scale():
    histogram = plot_numbers([10**power for power in range(9)], 10**4)
    assert histogram.is_logarithmic
    assert histogram.marker.x == 50


def test_frequencies_include_the_top_values_and_the_subject_value():
    frequencies = count_top_values([1] * 9 + [2] * 3, subject_key=7)
    assert [
        (frequency.key, frequency.count, frequency.is_subject_value) for frequency in frequencies
    ] == [
        (1, 9, False),
        (2, 3, False),
        (7, 0, True),
    ]


def test_frequencies_are_empty_without_dominant_values():
    assert count_top_values([*range(100), 1], subject_key=7) == []


def test_overlapping_tick_label_is_dropped():
    assert len(plot_numbers([*range(10, 20), 1, 21], 0).ticks) == 3
    assert len(plot_numbers([n * 10**9 for n in (*range(10, 20), 1, 21)], 0).ticks) == 2
