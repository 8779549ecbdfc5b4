import pytest

from detectors.base import Context
from detectors.partitioning.partitions import Partition
from detectors.rules import Constraint, find_violations, from_json
from detectors.values import DETECTOR
from tests.detectors.values.columns import EX, detect_tables, make_iri

LINK_VARIANTS = [":Soul_Music", "<https://example.org/Soul_music>", f"<{EX}Soul_music/>"]
PROPERTY_TYPOS = ["presidnet", "presidentt", "presdent", "President"]


def list_genres(first):
    return [first, *[":Soul_music"] * 30]


@pytest.fixture(scope="module")
def results(load_graph):
    tables = {f"link{i}": {"genre": list_genres(link)} for i, link in enumerate(LINK_VARIANTS)}
    for index, name in enumerate(PROPERTY_TYPOS):
        tables[f"property{index}"] = {"president": [None, *[":ann"] * 60], name: [":ann"]}
    tables["distinct"] = {"genre": list_genres(":SOUL_music"), "unit": [":mW", *[":MW"] * 30]}
    tables["words"] = {"owner": [None, *[":ann"] * 60], "owned": [":bob"], "owners": [":bob"]}
    tables["words"] |= {"country": [":peru"] * 61, "county": [":kent"]}
    countries = [None, None, *[":peru", ":chad"] * 60]
    tables["enumeration"] = {"country": countries, "county": [":kent"], "contry": [None, ":peru"]}
    tables["class"] = {}
    types = (f"<{EX}class/r{i}> a :{'Person' if i else 'Persn'} ." for i in range(60))
    return detect_tables(load_graph, tables, "".join(types) + ':SOUL_music rdfs:label "An album" .')


@pytest.mark.parametrize("index", range(len(LINK_VARIANTS)), ids=LINK_VARIANTS)
def test_a_variant_of_a_frequent_link_is_replaced(results, index):
    assert results[f"link{index}"].get_errors() == [(0, "genre", make_iri("Soul_music"))]


@pytest.mark.parametrize("name", ["distinct", "words"])
def test_described_resources_symbols_and_other_words_are_no_variants(results, name):
    assert results[name].get_errors() == []


def test_a_mistyped_class_is_replaced(results):
    assert results["class"].get_errors() == [(0, "type", make_iri("Person"))]


@pytest.mark.parametrize("index", range(len(PROPERTY_TYPOS)), ids=PROPERTY_TYPOS)
def test_a_value_of_a_mistyped_property_is_moved_and_added_first(results, index):
    result = results[f"property{index}"]
    assert result.get_cells() == {(0, PROPERTY_TYPOS[index])}
    assert result.get_cells("missing") == {(0, "president")}
    scores = result.reasons.set_index("kind")["score"]
    assert scores["missing"] > scores["wrong"]
    [rule] = result.reasons["rule"].dropna()
    violations = find_violations(result.graph, [Constraint(from_json(rule))])
    assert violations["subject"].tolist() == [make_iri(f"property{index}/r0")]


def test_a_similar_property_with_a_value_outside_the_enumeration_is_another_word(results):
    assert results["enumeration"].get_cells("missing") == {(1, "country")}


@pytest.mark.parametrize(
    ("album_genres", "song_genre", "turtle", "expected"),
    [
        (list_genres(":Soul_Music"), ":Soul_Music", "", []),
        (list_genres(":Soul_Music"), ":Jazz", ":Soul_Music :year 1966 .", []),
        ([":Soul_Music", *[":Jazz"] * 30], ":Soul_music", "", ["album0"]),
    ],
    ids=["frequent elsewhere", "described elsewhere", "expected IRI only elsewhere"],
)
def test_uses_are_counted_across_partitions(load_graph, album_genres, song_genre, turtle, expected):
    # Two classes of the same size make one partition each.
    graph = load_graph(
        turtle
        + "".join(
            f":album{i} a :Album; :genre {genre} . :song{i} a :Song; :genre {song_genre} ."
            for i, genre in enumerate(album_genres)
        )
    )
    detections = [DETECTOR.run(Partition(graph, index, 2).graph, Context()) for index in (0, 1)]
    subjects = [s for item in detections for s in item.reasons.query("check == 'variant'")["s"]]
    assert graph.get_display_names(subjects) == expected
