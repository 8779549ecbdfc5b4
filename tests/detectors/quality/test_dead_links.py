from detectors.quality import dead_links


def test_a_dead_link_is_a_finding_but_a_name_without_a_page_is_not(load_graph):
    voters = " ".join(f":voter{index} :status :common ." for index in range(20))
    graph = load_graph(f":ann a :Person; :page :gone; :knows :bob . :bob :age 3 . {voters}")
    dead = [f"<http://example.org/{name}>" for name in ("Person", "gone", "bob", "common")]
    [finding] = dead_links.build_dead_link_reasons(graph, dead)
    assert (finding["subject"], finding["object"]) == ("<http://example.org/ann>", dead[1])
