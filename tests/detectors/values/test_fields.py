from tests.detectors.values.columns import CODES, EX


def test_a_class_with_its_own_use_of_a_property_is_a_separate_field(detect_table):
    values = [*range(400), *CODES[:25], "many"]
    classes = ["Measure"] * 400 + ["Code"] * 25 + ["Measure"]
    turtle = " ".join(f"<{EX}t/r{row}> a :{name} ." for row, name in enumerate(classes))
    assert detect_table(value=values, turtle=turtle).get_cells() == {(425, "value")}
