import pytest
from pyoxigraph import RdfFormat, parse

from detectors.io.parsers import batches

AMBIGUOUS_BOUNDARIES = '''@prefix : <a:> . @base <http://example.org/> .
:s :p """a line that ends in a dot.
and a brace }
""" , 1.5 , :a.b ; # a comment that ends in a dot.
  :q [ :r ( 1 2 ) ] .
PREFIX : <b:>
:g {
 :s :p _:shared .
 <relative> :p 'it\\'s. {' .
} :h { :s :p 1 .
 :s :p 2 .
}
[] {
 :s :p 3 .
 :s :p _:shared
}
@base <more/> .
<s> :p "# no comment" .
'''


@pytest.mark.parametrize("size", [1, 20, 45, 70, 110, 170, 1000])
def test_the_graph_is_the_same_wherever_the_blocks_end(read, canonical, monkeypatch, size):
    monkeypatch.setattr(batches, "BLOCK_BYTES", size)
    graph = read(AMBIGUOUS_BOUNDARIES, "g.trig")
    assert graph.manifest["problems"] == 0
    assert canonical(graph) == canonical(parse(AMBIGUOUS_BOUNDARIES, RdfFormat.TRIG))


def build_turtle_with(invalid_term):
    return f"@prefix : <a:> .\n:s :a :1 ;\n   :b {invalid_term} ;\n   :c :2 , :3 .\n:t :a :4 .\n"


VALID_TRIPLES = {"<a:s> <a:a> <a:1>", "<a:s> <a:c> <a:2>", "<a:s> <a:c> <a:3>", "<a:t> <a:a> <a:4>"}


def get_partial_terms(graph):
    return {term for (term,) in graph.fetch_rows("SELECT term FROM partial JOIN terms ON id = s")}


@pytest.mark.parametrize(
    "name", ["Ajax—Pickering", "O'Brien", "Paris,_Texas", "Cat_(film)", "Acme_Inc.", "5%"]
)
def test_a_name_with_unescaped_characters_is_loaded_and_reported(read, facts, name):
    graph = read(build_turtle_with(f":{name}"))
    assert facts(graph) == VALID_TRIPLES | {f"<a:s> <a:b> <a:{name}>"}
    assert graph.fetch_rows("SELECT line, loaded FROM problems") == [(3, True)]
    assert not get_partial_terms(graph)


@pytest.mark.parametrize(
    "invalid_term", ['"unclosed', '"say "hi" twice"', "unknown:prefix", "[ :x ]", '"\\q"']
)
def test_an_unreadable_triple_affects_no_other(read, facts, invalid_term):
    graph = read(build_turtle_with(invalid_term))
    assert facts(graph) == VALID_TRIPLES
    assert graph.fetch_rows("SELECT line, text, loaded FROM problems") == [
        (3, f":s :b {invalid_term}", False)
    ]
    assert get_partial_terms(graph) == {"<a:s>"}


def test_after_a_missing_dot_no_fact_goes_to_the_wrong_resource(read, facts):
    graph = read("@prefix : <a:> .\n:s :a :t ; :b :2\n:t :c :3 ;\n   :d :4 .\n:u :a :5 .")
    assert facts(graph) == {"<a:s> <a:a> <a:t>", "<a:u> <a:a> <a:5>"}
    assert get_partial_terms(graph) == {"<a:s>", "<a:t>"}


def test_a_dot_instead_of_a_semicolon_marks_the_previous_subject_as_partial(read):
    assert "<a:s>" in get_partial_terms(
        read("@prefix : <a:> .\n:s :a :1 .\n   :b :2 ;\n   :c :3 .")
    )


def test_a_truncated_file_gives_no_truncated_value(read, facts):
    graph = read("@prefix : <a:> .\n:s :a :1 ;\n   :b 12")
    assert facts(graph) == {"<a:s> <a:a> <a:1>"}
    assert "truncated" in graph.fetch_scalar(
        "SELECT message FROM problems WHERE line = 3 AND NOT loaded"
    )


def test_an_invalid_namespace_affects_only_the_names_that_use_it(read, facts):
    graph = read("@prefix bad: <a:x y/> .\n@prefix : <a:>\n:s :a bad:1 .\n:s :a :2 .")
    assert facts(graph) == {"<a:s> <a:a> <a:x y/1>", "<a:s> <a:a> <a:2>"}
    assert graph.fetch_rows("SELECT line FROM problems ORDER BY line") == [(1,), (2,), (3,)]


def test_triples_after_an_error_stay_in_their_graph(read):
    graph = read('<a:g> {\n<a:s> <a:p> "x ;\n <a:q> 1 .\n<a:t> <a:q> 2 }\n', "g.trig")
    assert graph.fetch_rows("SELECT term FROM quads JOIN terms ON id = g") == [("<a:g>",)] * 2


@pytest.mark.parametrize("line", [":s :p 1 ; # See <a:x>.\n", ":s :p :o\\.\n;"])
def test_a_dot_that_ends_no_statement_ends_no_block_in_a_graph(read, monkeypatch, line):
    monkeypatch.setattr(batches, "BLOCK_BYTES", 1)
    graph = read(f"PREFIX : <a:>\n:g {{\n{line} :q 2 .\n}}\n", "g.trig")
    assert (graph.triple_count, graph.manifest["problems"]) == (2, 0)
