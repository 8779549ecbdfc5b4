import pytest

from curation.presentation.property_options import list_property_options

EX = "<http://example.org/{}>".format


@pytest.fixture(scope="module")
def graph(load_graph):
    rare_facts = "".join(f":other :rare{n} {n} ." for n in range(50))
    return load_graph(f"""{rare_facts}
        :a a :Town; :mayor "Ann"; :twin :b, :undescribed; :height 1 . :b a :Town; :height 2 .
        :other <http://elsewhere.example/height> "tall" .
    """)


def get_names(graph, subject, text):
    return [option.text for option in list_property_options(graph, EX(subject), text).options]


def test_properties_that_peers_have_and_the_subject_lacks_come_first(graph):
    assert set(get_names(graph, "b", "")[:2]) == {"mayor", "twin"}
    assert set(get_names(graph, "undescribed", "")[:2]) == {"kind", "height"}


def test_every_property_of_the_graph_can_be_selected(graph):
    for number in range(0, 50, 7):
        assert list_property_options(graph, EX("b"), f"rare{number}").default == EX(f"rare{number}")


def test_namesakes_are_distinguished_and_need_a_selection(graph):
    option_list = list_property_options(graph, EX("b"), "height")
    assert [(option.text, option.detail) for option in option_list.options] == [
        ("height", "used 2 times, as in “1”"),
        ("height (elsewhere.example)", "used 1 time, as in “tall”"),
    ]
    assert option_list.default is None
