import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import detectors
from curation.presentation.term_display import display_terms
from curation.presentation.term_input import ValueEditor
from detectors.errors import InputError
from detectors.graph.terms import XSD

EX = "http://example.org/"


def build_literal(lex, datatype):
    namespace = EX if datatype in ("acre", "squareMile") else XSD
    return f'"{lex}"^^<{namespace}{datatype}>'


@pytest.fixture(scope="module")
def graph(load_graph):
    regions = "".join(
        f"""
        :region{n} a :Region; :population {1000 * n + 7}; :latitude {n}.25; :motto "Motto {n}"@en;
            :founded "--01-{n + 10}"^^xsd:gMonthDay;
            :updated "2001-01-{n + 10}T00:00:00"^^xsd:dateTime;
            :area "{n}.0"^^:{"acre" if n % 2 else "squareMile"}; :state "Western Australia";
            :seat :town{n}; dct:subject <{EX}Category:Group_{n}>; :isCoastal true .
        :town{n} a :Town; rdfs:label "Town {n}" .
        """
        for n in range(12)
    )
    return load_graph(f"""{regions}
        :region0 :seat "Perth", "Unknown"; :language <{EX}Bokm%C3%A5l>;
            :population "1,82"^^xsd:decimal .
        :perth a :Town; rdfs:label "Perth" . :munich a :Town; rdfs:label "Munich"@en, "München"@de .
        :first a :Town; rdfs:label "Springfield"; :state "Ohio" .
        :second a :Town; rdfs:label "Springfield"; :state "Oregon" .
        <{EX}Coles_County,_Illinois> a :Region; rdfs:label "Coles County, Illinois" .
        :perth :listedIn <{EX}Category:Coles_County,_Illinois> .
    """)


def build_editor(graph, name, current=None, **options):
    predicate = "<http://purl.org/dc/terms/subject>" if name == "subject" else f"<{EX}{name}>"
    return ValueEditor(graph, predicate, current, **options)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("population", " 1 200 000 ", build_literal("1200000", "integer")),
        ("population", "12.0", build_literal("12", "integer")),
        ("population", "46.8", build_literal("46.8", "decimal")),
        ("latitude", "−3.9", build_literal("-3.9", "decimal")),
        ("latitude", "1.234", build_literal("1.234", "decimal")),
        ("area", "3 (acre)", build_literal("3.0", "acre")),
        ("area", "290 square mile", build_literal("290", "squareMile")),
        ("founded", "12 Aug 2012", build_literal("2012-08-12", "date")),
        ("founded", "12 August", build_literal("--08-12", "gMonthDay")),
        ("founded", "1850", build_literal("1850", "gYear")),
        ("updated", "12 Aug 2012", build_literal("2012-08-12T00:00:00", "dateTime")),
        ("isCoastal", "No", build_literal("false", "boolean")),
        ("motto", 'Say "hi"', r'"Say \"hi\""@en'),
        ("motto", '"Hallo"@de', '"Hallo"@de'),
        ("state", "Western", '"Western"'),
        ("seat", "perth", f"<{EX}perth>"),
        ("seat", "München", f"<{EX}munich>"),
        ("seat", f"{EX}second", f"<{EX}second>"),
        ("language", "Bokmål", f"<{EX}Bokm%C3%A5l>"),
        ("subject", "Coles County, Illinois", f"<{EX}Category:Coles_County,_Illinois>"),
    ],
)
def test_unambiguous_text_takes_the_form_of_the_property(graph, name, text, expected):
    assert build_editor(graph, name).resolve_term(text) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("population", "95,654", ["the whole number 95654", "a number between 95 and 96"]),
        ("population", "95.654", ["a number between 95 and 96", "the whole number 95654"]),
        ("founded", "3/4/2012", ["3 April 2012", "4 March 2012"]),
        ("area", "290", ["290 (acre)", "290 (square mile)"]),
        ("seat", "Springfield", ["state: Ohio", "state: Oregon"]),
        ("seat", "Unknown", ["text"]),
        ("seat", "munchen", ["also called München"]),
    ],
)
def test_ambiguous_text_needs_a_selection(graph, name, text, expected):
    editor = build_editor(graph, name)
    options = editor.list_options(text).options
    for option, description in zip(options[: len(expected)], expected, strict=True):
        assert description in f"{option.text} {option.detail}"
        assert editor.resolve_term(text, option.term) == option.term
    with pytest.raises(InputError, match="Choose from the list"):
        editor.resolve_term(text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("population", "many", "a number alone"),
        ("area", "about 290 km2", "a number alone"),
        ("founded", "1989-02-30", "a date such as"),
        ("subject", "Atlantis", "Nothing in this graph"),
        ("subject", "javascript:alert(1)", "Nothing in this graph"),
        ("motto", " ", "Type a value first"),
    ],
)
def test_text_that_does_not_fit_is_refused_with_the_cause(graph, name, text, message):
    with pytest.raises(InputError, match=message):
        build_editor(graph, name).resolve_term(text)


def test_correction_keeps_the_language_and_unit_of_the_current_value(graph):
    assert build_editor(graph, "motto", '"Halo"@de').resolve_term("Hallo") == '"Hallo"@de'
    editor = build_editor(graph, "area", build_literal("3.0", "acre"))
    assert editor.resolve_term("30") == build_literal("30", "acre")
    with pytest.raises(InputError, match="the value that it has now"):
        build_editor(graph, "latitude", build_literal("1.25", "decimal")).resolve_term("1.25")


def test_minority_unit_of_the_current_value_is_not_assumed(load_graph):
    graph = load_graph(
        ':a :district 1, 2, 3, 4, 5, 6, 7, 8 . :b :district "1"^^:acre, "2"^^:acre .'
    )
    option_list = build_editor(graph, "district", build_literal("1", "acre")).list_options("9")
    assert option_list.default is None
    assert [option.text for option in option_list.options] == ["9", "9 (acre)"]


def test_stored_term_is_preferred_to_a_new_one_that_reads_the_same(load_graph):
    graph = load_graph(':a :rain 1.5, 2.5, 3.5, 6 . :a :mayor "Ann", "Bob", "Cy", :Murat_Koca .')
    assert build_editor(graph, "rain").resolve_term("6") == build_literal("6", "integer")
    assert build_editor(graph, "mayor").list_options("Murat Koca").default is None


def test_date_keeps_the_time_zone_that_the_property_uses(load_graph):
    editor = build_editor(load_graph(':a :start "1974-01-10T00:00:00Z"^^xsd:dateTime .'), "start")
    for text, lex in (("10 January 1974", "1974-01-10"), ("2 May 1980", "1980-05-02")):
        assert editor.resolve_term(text) == build_literal(f"{lex}T00:00:00Z", "dateTime")


def test_only_a_rule_can_name_an_ill_typed_value(graph):
    ill_typed = build_literal("1,82", "decimal")
    assert build_editor(graph, "population", is_lookup=True).resolve_term("1,82") == ill_typed
    assert build_editor(graph, "population").resolve_term("1,82") == build_literal(
        "1.82", "decimal"
    )
    with pytest.raises(InputError, match="not a valid value"):
        build_editor(graph, "population").resolve_term("", ill_typed)


def test_repeated_texts_are_offered_as_completions(graph):
    options = build_editor(graph, "state").list_options("austr").options
    assert [option.text for option in options] == ["austr", "Western Australia"]


@pytest.fixture(scope="module")
def regions(data):
    """Return the graph and, for each property and datatype, some of its valid values."""
    graph = detectors.load(data / "graphs" / "dbpedia-regions-small.nt.gz")
    graph.load_into_memory()
    return graph, graph.fetch_rows("""
        SELECT predicates.term, min_by(objects.term, hash(objects.term), 5) FROM triples
        JOIN terms predicates ON predicates.id = p JOIN terms objects ON objects.id = o
        WHERE objects.valid AND objects.kind <> 'blank'
        GROUP BY predicates.term, objects.datatype ORDER BY hash(predicates.term, objects.datatype)
    """)


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["en", "de"]))
def test_displayed_value_of_a_real_graph_gives_the_same_term(regions, drawn, language):
    graph, values = regions
    predicate, terms = drawn.draw(st.sampled_from(values))
    term = drawn.draw(st.sampled_from(sorted(terms)))
    text = display_terms(graph, [term], [language])[term].text
    editor = ValueEditor(graph, predicate, languages=[language])
    option_list = editor.list_options(text)
    options = {option.term: option for option in option_list.options}
    assert options[term].text == text
    assert editor.resolve_term(text, term) == term
    assert len({(option.text, option.detail) for option in options.values()}) == len(options)
    # Without a selection, only a namesake in the graph can be the result.
    if option_list.default not in (None, term):
        assert options[option_list.default].text.split() == text.split()
        assert graph.id_of(option_list.default) is not None
