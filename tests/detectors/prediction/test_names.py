from itertools import product

SIZES = {"small": 1, "medium": 3, "large": 20, "huge": 150}
MATERIALS = {"paper": 0.1, "cork": 0.3, "oak": 2, "glass": 7, "steel": 45, "lead": 300}
SHAPES = {"ball": 1, "cube": 2, "rod": 0.05, "plate": 0.4, "ring": 0.2, "cone": 11}


def describe_parts(first_factor=1):
    parts = [
        (f"{size} {material} {shape}", SIZES[size] * MATERIALS[material] * SHAPES[shape])
        for size, material, shape in product(SIZES, MATERIALS, SHAPES)
    ]
    parts[0] = (parts[0][0], parts[0][1] * first_factor)
    return [f'rdfs:label "{name}"; :mass {mass:.4f}' for name, mass in parts]


def test_a_number_that_does_not_fit_its_name_is_found_and_rescaled(find_errors):
    [(key, reason)] = find_errors(describe_parts(first_factor=1000)).items()
    assert key == ("small paper ball", "mass")
    assert reason.replacement.startswith('"0.1')


def test_numbers_that_fit_their_names_raise_no_alarm(find_errors):
    assert not find_errors(describe_parts())


def test_a_link_is_predicted_through_its_objects_numbers(find_errors):
    counts = {"single": 1, "double": 2, "triple": 3, "quad": 4}
    beds = [
        (f"{first} {second} {shape}", counts[first] + counts[second])
        for first, second, shape in product(counts, counts, [*SHAPES, *MATERIALS])
    ]
    beds[0] = (beds[0][0], 8)
    rooms = [f'rdfs:label "{name}"; :tariff :tariff{count}' for name, count in beds]
    tariffs = "".join(f":tariff{count} :beds {count - 3} ." for count in range(30))
    assert list(find_errors(rooms, tariffs)) == [("single single ball", "tariff")]
