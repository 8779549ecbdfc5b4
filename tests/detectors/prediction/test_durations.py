import random


def describe_terms(first_length):
    rng = random.Random(0)
    starts = [rng.randrange(1500, 1950) for _ in range(300)]
    lengths = [first_length, *(round(rng.gauss(40, 5)) for _ in starts[1:])]
    return [
        f':opened "{start}"^^xsd:gYear; :closed "{start + length}"^^xsd:gYear'
        for start, length in zip(starts, lengths, strict=True)
    ]


def test_a_duration_of_zero_among_long_ones_is_found(find_errors):
    errors = find_errors(describe_terms(first_length=0))
    assert errors["r0", "closed"].message.endswith("Usually it is 40.")
    assert {subject for subject, _ in errors} == {"r0"}


def test_ordinary_durations_raise_no_alarm(find_errors):
    assert not find_errors(describe_terms(first_length=35))
