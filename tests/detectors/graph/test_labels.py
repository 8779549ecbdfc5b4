import pytest

from detectors.graph.labels import derive_name, to_plural

EX = "http://example.org/"


@pytest.mark.parametrize(
    ("iri", "name"),
    [
        ("populationDensity", "population density"),
        ("Category:French_films", "French films"),
        ("Caf%C3%A9_Central", "Café Central"),
        ("E53_Place", "Place"),
        ("row/12", "row 12"),
        ("crs/EPSG/0/4326", "EPSG 0 4326"),
    ],
)
def test_a_resource_without_a_label_is_named_from_its_iri(iri, name):
    assert derive_name(f"<{EX}{iri}>") == name


def test_plurals_inflect_the_head_noun():
    nouns = "city", "period of time", "person", "address"
    assert list(map(to_plural, nouns)) == ["cities", "periods of time", "people", "addresses"]


def test_any_vocabulary_can_name_a_resource_though_a_standard_label_comes_first(load_graph):
    graph = load_graph("""
        :q1 :name "Ghent" . :q2 :name "Luik"; rdfs:label "Liège"@fr .
        :q3 :hasLabel "Namur" . :q4 :nickname "Jo" .
    """)
    names = [graph.get_display_name(f"<{EX}q{n}>") for n in range(1, 5)]
    assert names == ["Ghent", "Liège", "Namur", "q4"]


def test_an_iri_that_ends_in_a_title_gives_way_only_to_a_standard_label(load_graph):
    graph = load_graph("""
        :Ibn_Sina :name "(980)" . :Alhazen :name "(965)" . :BE :name "Belgium" .
        :Ibn_Rushd :name "(1126)"; rdfs:label "Averroes" .
    """)
    names = [
        graph.get_display_name(f"<{EX}{end}>") for end in ("Ibn_Sina", "Alhazen", "BE", "Ibn_Rushd")
    ]
    assert names == ["Ibn Sina", "Alhazen", "Belgium", "Averroes"]


def test_a_title_that_many_share_is_no_name(load_graph):
    def get_first_name(titles):
        graph = load_graph("".join(f':q{n} :title "{title}" .' for n, title in enumerate(titles)))
        return graph.get_display_name(f"<{EX}q0>")

    assert get_first_name(["Dr", "Dr", "Ms", "Ms"]) == "q0"
    assert get_first_name(["Emma", "Ulysses", "Emma", "Kim"]) == "Emma"
