TOWNS = "".join(f":town{index} :country :country{index % 7} ." for index in range(40))


def describe_schools(first_country=0):
    countries = [first_country, *(index % 40 % 7 for index in range(1, 300))]
    return [f":town :town{i % 40}; :nation :country{n}" for i, n in enumerate(countries)]


def test_a_value_that_its_path_contradicts_gets_the_paths_value(find_errors):
    reason = find_errors(describe_schools(first_country=3), TOWNS, check="path")["r0", "nation"]
    assert reason.replacement == "<http://example.org/country0>"
    assert reason.message.startswith("Its town is town0, whose country is “country0”.")


def test_consistent_paths_raise_no_alarm(find_errors):
    assert not find_errors(describe_schools(), TOWNS)
