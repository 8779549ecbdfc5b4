import pytest

from curation.presentation.card_context import CardFinding, build_card_context
from detectors.graph.terms import XSD

EX = "http://example.org/"


@pytest.fixture(scope="module")
def graph(load_graph):
    towns = (
        f':town{n} a :Town; rdfs:label "Town {n}"; :height {100 + n}; :county :county{n // 4}; '
        f':mayor "Mayor {n}"; owl:sameAs <http://elsewhere.example/{n}> .'
        for n in range(40)
    )
    return load_graph("\n".join(towns) + ':town0 :mayor "Other"; :festival [ :month 13 ] .')


def build_context(graph, name, value):
    return build_card_context(
        graph, CardFinding(f"<{EX}town0>", f"<{EX}{name}>", value, "It is odd.")
    )


def test_number_is_plotted_among_its_class_with_the_most_similar_peers(graph):
    context = build_context(graph, "height", f'"100"^^<{XSD}integer>')
    assert (context.class_name, context.peer_noun) == ("town", "towns")
    assert context.histogram.marker.x == 0
    assert [peer.text for peer, _ in context.similar][:3] == ["Town 1", "Town 2", "Town 3"]


def test_selected_facts_exclude_names_references_and_the_fact_in_question(graph):
    context = build_context(graph, "height", f'"100"^^<{XSD}integer>')
    assert [fact.predicate.text for fact in context.facts] == ["county", "mayor", "festival"]


def test_cardinality_finding_shows_the_frequent_counts(graph):
    frequencies = build_context(graph, "mayor", None).frequencies
    assert [(text, frequency.count) for text, frequency in frequencies] == [
        ("one value", 39),
        ("2 values", 1),
    ]


def test_blank_node_is_named_after_its_incoming_link(graph):
    blank = graph.fetch_scalar("SELECT term FROM terms WHERE kind = 'blank'")
    context = build_card_context(graph, CardFinding(blank, f"<{EX}month>", None, ""))
    assert context.displayed[blank].text == "The festival of Town 0"


def test_resource_absent_from_the_graph_has_a_display_name(graph):
    context = build_card_context(graph, CardFinding(f"<{EX}Old_Town>", f"<{EX}height>", '"1"', ""))
    assert context.displayed[f"<{EX}Old_Town>"].text == "Old Town"


def test_peers_are_the_class_that_the_reason_names_else_the_graphs_own(load_graph):
    foreign = "<http://elsewhere.example/Entity>"
    graph = load_graph("".join(f":t{n} a :Town, {foreign}; :height {n} . " for n in range(30)))
    class_names = [
        build_card_context(
            graph, CardFinding(f"<{EX}t0>", f"<{EX}height>", None, reason)
        ).class_name
        for reason in ("It is odd.", "The other entities are higher.")
    ]
    assert class_names == ["town", "entity"]


def test_a_second_property_of_the_same_name_is_among_the_facts(load_graph):
    graph = load_graph(":ann <http://elsewhere.example/home> :Oslo . :bob :home :Oslo .")
    [fact] = build_card_context(
        graph, CardFinding(f"<{EX}ann>", f"<{EX}home>", f"<{EX}Oslo>", "")
    ).facts
    assert (fact.predicate.text, fact.values[0].text) == ("home", "Oslo")


def test_the_summary_is_in_the_readers_language_however_many_there_are(load_graph):
    tags = ("de", "es", "fi", "fr", "it", "nl", "sv")
    texts = ", ".join(f'"{(tag + " ") * 30}"@{tag}' for tag in tags)
    graph = load_graph(f":town0 :height 1; :about {texts} .")
    finding = CardFinding(f"<{EX}town0>", f"<{EX}height>", None, "")
    assert tuple(build_card_context(graph, finding, [tag]).summary[:2] for tag in tags) == tags
