import pytest

from tests.detectors.outliers.students import describe_students, detect_scenarios, filter_likely


@pytest.fixture(scope="module")
def reasons(load_graph):
    classes = ", ".join(f":Kind{i}" for i in range(8))
    shared_types = "".join(f":course{i} a {classes} . :room{i} a {classes} ." for i in range(20))
    scenarios = {
        "other_class": describe_students(takes=":room3"),
        "related_class": describe_students(takes=":room3") + shared_types,
        "blank_node": describe_students(takes="[ a :Room ]"),
        "same_name": describe_students(takes=":abroad")
        + ":abroad a <http://other.example/Course> .",
    }
    return detect_scenarios(load_graph, scenarios)[1]


def test_the_message_names_the_expected_and_the_actual_class(reasons):
    [message] = filter_likely(reasons["other_class"])["message"]
    assert message.endswith("of “takes” are courses. This one is listed as “room” instead.")


@pytest.mark.parametrize("name", ["blank_node", "same_name"])
def test_a_link_outside_the_range_may_be_intended(reasons, name):
    assert filter_likely(reasons[name]).empty


def test_a_class_that_shares_many_classes_with_the_range_scores_less(reasons):
    assert reasons["related_class"]["score"].max() < reasons["other_class"]["score"].max() - 0.2
