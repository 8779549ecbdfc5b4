from curation.presentation.resource_summaries import summarize_resources


def test_summary_is_prose_in_the_readers_language_or_else_a_few_facts(load_graph):
    english, french = "A long film. " * 20, "Un long film. " * 20
    graph = load_graph(f"""
        :described :year 1994; :abstract "{english}"@en, "{french}"@fr .
        :plain rdfs:label "Plain"; :director :Ann .
    """)
    described, plain = "<http://example.org/described>", "<http://example.org/plain>"
    assert summarize_resources(graph, [described, plain], ["fr"]) == {
        described: french,
        plain: "director: Ann",
    }
    assert summarize_resources(graph, [described]) == {described: english}
    assert summarize_resources(graph, []) == {}
