import gzip
import io
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import detectors
from detectors.graph.terms import FIRST, RDF, TYPE, get_lexical_form, is_literal
from detectors.io.loader import get_source_files
from detectors.io.locations.lookup import Fact, Location, locate_facts
from detectors.io.parsers import batches

EX = "<http://example.org/{}>".format
PREFIX = "@prefix : <http://example.org/> .\n"
# `number_lines` replaces LINE, so each value states its line, and `:at` that of its subject.
TURTLE_GAPS = [" ", " ", "\n", "\r\n\n\t", ' # :a :b "c" ; [ ( .\n']
TURTLE_VALUES = [
    *('"LINE"', "'LINE'@en", "LINE", '"LINE"^^:type', '"LINE # ; , ] \\" ."'),
    *('"""LINE\n:x :y "z" .\n# }\n"""', "'''LINE '' \n'''^^<http://example.org/type>"),
]


@st.composite
def generate_turtle(draw, has_graphs):
    tokens = [PREFIX]

    def add_object(depth):
        kind = draw(st.sampled_from(["value"] * 3 + ["node", "list", "label"] * (depth < 2)))
        if kind == "value":
            tokens.append(draw(st.sampled_from(TURTLE_VALUES)))
        elif kind == "label":
            tokens.append(draw(st.sampled_from(["_:shared", "[]", "()", ":o.x"])))
        elif kind == "node":
            tokens.append("[ :at LINE ;")
            add_properties(depth + 1)
            tokens.append("]")
        else:
            tokens.append("(")
            for _ in range(draw(st.integers(1, 2))):
                add_object(depth + 1)
            tokens.append(")")

    def add_properties(depth):
        for index in range(draw(st.integers(1, 2))):
            tokens.extend([";"] * (index > 0) + [draw(st.sampled_from([":p", "a", ":", EX("q")]))])
            for value_index in range(draw(st.integers(1, 2))):
                tokens.extend([","] * (value_index > 0))
                add_object(depth)

    for index in range(draw(st.integers(1, 4))):
        is_in_graph = has_graphs and draw(st.booleans())
        subject = draw(st.sampled_from([":s{}", EX("s\\u0041{}"), "_:s{}", "<s{}>", ":s\\-{}"]))
        tokens.extend(["GRAPH :g {"] * is_in_graph + [subject.format(index) + " :at LINE ;"])
        add_properties(0)
        tokens.append(draw(st.sampled_from(["}", ". }"])) if is_in_graph else ".")
    return "".join(token + draw(st.sampled_from(TURTLE_GAPS)) for token in tokens)


@st.composite
def generate_lines(draw, has_graphs):
    lines = []
    for index in range(draw(st.integers(1, 4))):
        subject = draw(st.sampled_from([EX("s{}"), EX("s\\u0041{}"), "_:s{}"])).format(index)
        values = ['"LINE"', '"LINE \\n # <a> ."@en', '"LINE\\u0041"', "_:shared"]
        pairs = [f'{EX("at")} "LINE"']
        pairs += [f"{EX('p')}\t{v}" for v in draw(st.lists(st.sampled_from(values), max_size=3))]
        for pair in pairs:
            graph = draw(st.sampled_from(["", EX("g")])) * has_graphs
            ending = draw(st.sampled_from(["\n", "\r\n", " # comment\n", "\n\n# <a> <b> <c> .\n"]))
            lines.append(f"{subject} {pair} {graph} .{ending}")
    return "".join(lines)


def number_lines(text):
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(line.replace("LINE", str(number)) for number, line in lines)


def get_expected_lines(graph):
    """Map each fact with a literal, and each resource with `:at`, to the line that it states."""
    expected = {}
    for subject, predicate, value in graph.to_pandas().itertuples(index=False):
        if is_literal(value):
            line = int(get_lexical_form(value).split()[0].rstrip("A"))
            expected[Fact(subject, predicate, value)] = line
            expected |= {Fact(subject): line} if predicate == EX("at") else {}
    return expected


def locate_lines(graph, facts):
    return {fact: at.line for fact, at in locate_facts(get_source_files(graph), facts).items()}


@pytest.mark.parametrize("extension", ["nt", "nq", "ttl", "trig"])
@settings(
    max_examples=8,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_lines_are_right(data, extension, tmp_path, monkeypatch):
    generate = generate_lines if extension.startswith("n") else generate_turtle
    content = number_lines(data.draw(generate(extension in ("nq", "trig")))).encode()
    is_compressed = data.draw(st.booleans())
    path = tmp_path / f"data.{extension}{'.gz' * is_compressed}"
    path.write_bytes(gzip.compress(content) if is_compressed else content)
    graph = detectors.load(path)
    expected = get_expected_lines(graph)
    with monkeypatch.context() as patch:
        patch.setattr(batches, "BLOCK_BYTES", data.draw(st.sampled_from([16, 1 << 20])))
        assert locate_lines(graph, expected) == expected
    fact = data.draw(st.sampled_from(sorted(expected, key=str)))
    assert locate_lines(graph, [fact]) == {fact: expected[fact]}


RDF_XML = f"""<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="{RDF}" xmlns="http://example.org/" xmlns:ex="http://example.org/">
  <!-- <Car rdf:about="x"> -->
  <Car rdf:about="http://example.org/a" ex:at="LINE">
    <p>LINE</p>
    <p rdf:resource="http://example.org/b"/>
    <p>
      <rdf:Bag ex:at="LINE"><rdf:li>LINE</rdf:li></rdf:Bag>
    </p>
    <q rdf:parseType="Resource"><at>LINE</at>
      <p>LINE</p>
    </q>
    <q rdf:parseType="Literal">LINE <b><i/></b></q>
  </Car>
  <Car rdf:about="http://example.org/b" ex:at="LINE"/>
</rdf:RDF>"""
JSON_LD = """{"@context": {"@vocab": "http://example.org/", "id": "@id",
  "next": {"@id": "http://example.org/link", "@type": "@id"}},
"@graph": [
  {"@id": "http://example.org/a", "at": "LINE", "link": {"@id": "http://example.org/b"},
   "part": {"@type": "Wheel", "at": {"@value": "LINE { \\"@id\\":", "@type": "text"}}},
  {
    "id": "http://example.org/b", "at": "LINE", "part": {"at": "LINE"}
  }
]}"""


@pytest.mark.parametrize(("name", "text"), [("data.rdf", RDF_XML), ("data.jsonld", JSON_LD)])
def test_tree_formats_give_at_least_the_line_of_the_resource(tmp_path, name, text):
    (tmp_path / name).write_text(number_lines(text))
    graph = detectors.load(tmp_path / name)
    expected = get_expected_lines(graph)
    assert len(expected) >= 8
    assert locate_lines(graph, expected) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_nearest_known_line_is_used(tmp_path):
    text = (
        ':a\n :p 1 ;\n :q :b, :Paris,_Texas,\n <x y> ; :r "open .\n:c a :Car ; :list (\n"item" ) .'
    )
    (tmp_path / "data.ttl").write_text(PREFIX + text)
    graph = detectors.load(tmp_path / "data.ttl")
    [cell] = graph.to_pandas().query("predicate == @FIRST").subject
    expected = {
        Fact(EX("a")): 2,
        Fact(EX("a"), EX("absent"), EX("b")): 2,
        Fact(EX("a"), EX("q")): 4,
        Fact(EX("a"), EX("q"), EX("Paris,_Texas")): 4,
        Fact(EX("b")): 4,
        Fact(EX("c"), TYPE, EX("Car")): 6,
        Fact(cell, FIRST, '"item"'): 7,
    }
    assert locate_lines(graph, [*expected, Fact(EX("absent"))]) == expected


def test_files_are_named_by_their_path_and_archive_member(tmp_path):
    (tmp_path / "one.trig").write_text(
        f"{PREFIX}:old {{ :a :p 1 }}\n:new {{ :a :p 1; :q [ :r 1 ] }}"
    )
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("other.ttl", f"{PREFIX}:b :p 1 .")
        archive.writestr("sub/two.trig", f"{PREFIX}\n\n:new {{ :b :p 2 }}")
    graph = detectors.load(tmp_path, graphs=["http://example.org/new"])
    assert locate_facts(get_source_files(graph), [Fact(EX("a")), Fact(EX("b"))]) == {
        Fact(EX("a")): Location(f"{tmp_path.as_posix()}/one.trig", 3),
        Fact(EX("b")): Location(f"{tmp_path.as_posix()}/more.zip/sub/two.trig", 4),
    }


def test_a_changed_file_or_a_stream_gives_no_line(tmp_path):
    text = f"{PREFIX}:a :p [] ."
    (tmp_path / "data.ttl").write_text(text)
    graphs = [detectors.load(tmp_path / "data.ttl"), detectors.load(io.StringIO(text))]
    (tmp_path / "data.ttl").write_text(f"\n{text}")
    facts = [Fact(EX("a")), Fact("_:b0")]
    assert [locate_lines(graph, facts) for graph in graphs] == [{}, {}]
