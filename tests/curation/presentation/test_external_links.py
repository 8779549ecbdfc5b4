from curation.presentation.external_links import list_external_links

ITEM = "<http://www.wikidata.org/entity/Q1>"


def test_one_web_page_of_each_site_is_listed_with_the_readers_wikipedia_first(load_graph):
    articles = "".join(
        f"<https://{language}.wikipedia.org/wiki/A> <http://schema.org/about> {ITEM} ."
        for language in ("de", "en", "simple")
    )
    graph = load_graph(f"""{articles}
        {ITEM} owl:sameAs <javascript:alert(1)>, <urn:a>, <http://de.dbpedia.org/resource/A>,
            <http://fr.dbpedia.org/resource/A>; :knows <http://other.example/B> .
    """)
    hosts = [link.host for link in list_external_links(graph, ITEM, ["de"])]
    assert hosts == ["de.wikipedia.org", "wikidata.org", "de.dbpedia.org"]
    assert list_external_links(graph, "<http://other.example/B>") == []
