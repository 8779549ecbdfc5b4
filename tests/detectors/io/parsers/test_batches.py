import pytest

ASSERTED = {'<a:s> <a:p> "1"', '<a:s> <a:q> "2"'}
ANNOTATED_XML = """
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="a:" rdf:version="1.2">
<rdf:Description rdf:about="a:s"><a:p rdf:annotation="a:r">1</a:p><a:q>2</a:q></rdf:Description>
</rdf:RDF>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.ttl", '<a:s> <a:p> "1" {| <a:source> <a:x> |} ; <a:q> "2" .'),
        ("g.ttl", '<a:s> <a:p> "1" ~ <a:r> {|\n<a:x> 1.5 ; <a:y> "." |} ;\n<a:q> "2" .'),
        ("g.ttl", 'VERSION "1.2"\nPREFIX : <a:>\n:s :p "1" ~ ; :q "2" .'),
        ("g.ttl", '@version "1.2" .\n<a:s> <a:p> "1" {| <a:x> <a:b c> |} ; <a:q> "2" .'),
        ("g.ttl", '<a:s> <a:p> "1" ; <a:q> "2" .\n<< <a:s> <a:p> "9" >> <a:x> 1 ; <a:y> 2 .'),
        ("g.trig", '<a:g> {\n<a:s> <a:p> "1" {| <a:x> 1 |}\n. <a:s> <a:q> "2" }'),
        ("g.rdf", ANNOTATED_XML),
    ],
)
def test_an_annotated_triple_is_asserted_and_reified(read, facts, name, content):
    graph = read(content, name)
    assert {fact for fact in facts(graph) if fact.startswith("<a:s>")} == ASSERTED
    assert len([fact for fact in facts(graph) if "reifies> <<( <a:s> <a:" in fact]) == 1
    assert graph.manifest["unread"] == 0
