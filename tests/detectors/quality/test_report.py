from detectors.quality.report import format_value


def test_a_fraction_is_never_rounded_to_zero_or_one():
    formatted = [format_value("conciseness", value) for value in (1, 0.99996, 0.5, 0.00002, 0)]
    assert formatted == ["100%", "99.996%", "50.0%", "0.002%", "0%"]
