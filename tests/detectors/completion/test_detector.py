import pandas as pd
import pytest

import detectors
from detectors.base import DECISION_THRESHOLD, Context
from detectors.completion import DETECTOR
from detectors.completion.definitions import decode_definitions
from detectors.completion.messages import RuleDescriber
from detectors.graph.labels import derive_name
from detectors.graph.terms import DCT
from detectors.rules import (
    Constraint,
    HasClass,
    HasValue,
    Implication,
    InInterval,
    InstancesOf,
    ValueClass,
    find_violations,
    from_json,
)

SUBJECT = f"<{DCT}subject>"
COUNTRIES = ("France", "Italy", "Japan")


def make_iri(name):
    return f"<http://example.org/{name}>"


def build_films(omitted=(), category_property="dct:subject"):
    """Ninety films, each in the category of its country. Film 0 is French."""
    lines = [
        line
        for n in range(90)
        for line in (
            f":film{n} a :Film .",
            f":film{n} :country :{COUNTRIES[n % 3]} .",
            f":film{n} :studio :studio{n % 7} .",
            f":film{n} {category_property} :Films_of_{COUNTRIES[n % 3]} .",
        )
    ]
    assert set(omitted) <= set(lines)
    return "\n".join(line for line in lines if line not in omitted)


UNCATEGORISED = [":film0 dct:subject :Films_of_France ."]


def select_likely(suggestions):
    return {pair for pair, reason in suggestions.items() if reason.score >= DECISION_THRESHOLD}


def test_a_complete_graph_gives_definitions_and_no_suggestion(load_graph, get_suggestions):
    graph = load_graph(build_films())
    assert not get_suggestions(graph)
    french = decode_definitions(DETECTOR.run(graph, Context()).artifacts.values())[
        SUBJECT, make_iri("Films_of_France")
    ]
    assert french.rule.premise == (HasValue(make_iri("country"), make_iri("France")),)
    assert (french.agree, french.fit, french.members) == (30, 30, 30)


def test_a_missing_category_is_suggested_with_the_rule_that_flags_it(load_graph, get_suggestions):
    graph = load_graph(build_films(UNCATEGORISED))
    [(pair, reason)] = get_suggestions(graph).items()
    assert pair == ("film0", "Films of France")
    assert (reason.kind, reason.check) == ("missing", "category")
    assert reason.score > 0.8
    assert reason.message.startswith("All 29 other films with country “France” are in “Films of")
    flagged = find_violations(graph, [Constraint(from_json(reason.rule))])
    assert flagged[["subject", "object"]].to_numpy().tolist() == [
        [make_iri("film0"), make_iri("Films_of_France")]
    ]


def test_a_missing_type_is_suggested(load_graph, get_suggestions):
    assert select_likely(get_suggestions(load_graph(build_films([":film4 a :Film ."])))) == {
        ("film4", "Film")
    }


def test_a_member_that_lacks_the_defining_value_is_offered_it(load_graph, get_suggestions):
    suggestions = get_suggestions(load_graph(build_films([":film0 :country :France ."])))
    assert select_likely(suggestions) == {("film0", "France")}
    assert not suggestions["film0", "France"].check.startswith("category")


def test_a_second_value_of_a_single_valued_property_is_never_suggested(load_graph, get_suggestions):
    turtle = build_films([":film0 :country :France ."]) + ":film0 :country :Spain ."
    assert ("film0", "France") not in get_suggestions(load_graph(turtle))


def test_a_second_release_year_is_never_suggested(load_graph, get_suggestions):
    years = "\n".join(f":film{n} dct:subject :{1990 + n % 3}_films ." for n in range(1, 90))
    assert ("film0", "1990 films") in get_suggestions(load_graph(build_films() + years))
    dated = build_films() + years + ":film0 dct:subject :1975_films ."
    assert ("film0", "1990 films") not in get_suggestions(load_graph(dated))


@pytest.mark.parametrize("depth", [1, 12])
def test_what_a_narrower_category_entails_is_never_suggested(load_graph, get_suggestions, depth):
    chain = [f":below{n} skos:broader :below{n + 1} ." for n in range(depth - 1)]
    chain += [f":below{depth - 1} skos:broader :Films_of_France . :film0 dct:subject :below0 ."]
    suggestions = get_suggestions(load_graph(build_films(UNCATEGORISED) + "\n".join(chain)))
    assert ("film0", "Films of France") not in suggestions


def test_what_a_subclass_entails_is_never_suggested_even_in_a_cycle(load_graph, get_suggestions):
    classes = ":film4 a :Short . :Short rdfs:subClassOf :Film . :Film rdfs:subClassOf :Short ."
    assert not get_suggestions(load_graph(build_films([":film4 a :Film ."]) + classes))


def test_a_class_that_is_declared_disjoint_is_never_suggested(load_graph, get_suggestions):
    both = "\n".join(f":film{n} a :Work ." for n in range(0, 90, 2))
    turtle = build_films([":film4 a :Film ."]) + both + ":film4 a :Play ."
    assert ("film4", "Film") in get_suggestions(load_graph(turtle))
    assert ("film4", "Film") not in get_suggestions(
        load_graph(turtle + ":Play owl:disjointWith :Film .")
    )


def test_one_wrong_link_does_not_make_a_person_a_film(load_graph, get_suggestions):
    people = "\n".join(f":person{n} a :Person, :Agent; :age {n % 9} ." for n in range(40))
    works = "\n".join(f":film{n} a :Work ." for n in range(90))
    suggestions = get_suggestions(
        load_graph(build_films() + people + works + ":person0 :studio :studio1 .")
    )
    assert not suggestions


def test_a_resource_of_a_kind_that_no_member_has_is_unlikely(load_graph, get_suggestions):
    assert not select_likely(
        get_suggestions(load_graph(build_films([":film4 a :Film ."]) + ":film4 a :Poster ."))
    )


def test_a_category_of_many_classes_accepts_an_unseen_class(load_graph, get_suggestions):
    lines = [f":work{n} a :Kind{n}; :country :{COUNTRIES[n % 3]} ." for n in range(90)]
    lines += [f":work{n} dct:subject :Made_in_{COUNTRIES[n % 3]} ." for n in range(1, 90)]
    assert select_likely(get_suggestions(load_graph("\n".join(lines)))) == {
        ("work0", "Made in France")
    }


def test_the_project_chooses_the_category_properties(load_graph, get_suggestions):
    graph = load_graph(
        build_films([":film0 :shelf :Films_of_France ."], category_property=":shelf")
    )
    assert not get_suggestions(graph)
    suggestions = get_suggestions(graph, category_properties=(make_iri("shelf"),))
    assert select_likely(suggestions) == {("film0", "Films of France")}


def test_a_confirmed_error_is_no_evidence(load_graph, get_suggestions):
    graph = load_graph(build_films(UNCATEGORISED))
    s, p, o = (graph.id_of(make_iri(name)) for name in ("film0", "country", "France"))
    labels = pd.DataFrame([{"kind": "wrong", "s": s, "p": p, "o": o, "accepted": True}])
    assert not select_likely(get_suggestions(graph, labels))


def test_a_category_of_a_period_is_defined_by_an_interval(load_graph, get_suggestions):
    cars = [f':car{n} a :Car; :start "{1900 + n}-06-01"^^xsd:date .' for n in range(100)]
    cars += [f":car{n} dct:subject :Vintage ." for n in range(19, 31) if n != 25]
    [(pair, reason)] = get_suggestions(load_graph("\n".join(cars))).items()
    assert pair == ("car25", "Vintage")
    assert from_json(reason.rule).premise == (InInterval(make_iri("start"), 1919, 1930, "moment"),)


def test_a_category_is_defined_by_the_class_of_a_linked_resource(load_graph, get_suggestions):
    cars = [
        f":car{n} a :Car; :by :m{n} . :m{n} a :{'Firm' if n % 2 else 'Fan'} ." for n in range(60)
    ]
    cars += [f":car{n} dct:subject :Homemade ." for n in range(2, 60, 2)]
    suggestions = get_suggestions(load_graph("\n".join(cars)))
    assert select_likely(suggestions) == {("car0", "Homemade")}
    assert from_json(suggestions["car0", "Homemade"].rule).premise == (
        HasClass(make_iri("by"), make_iri("Fan")),
    )


def test_a_definition_can_need_a_class_and_a_value(load_graph, get_suggestions):
    books = "\n".join(f":book{n} a :Book; :country :{COUNTRIES[n % 3]} ." for n in range(150))
    suggestions = get_suggestions(load_graph(build_films(UNCATEGORISED) + books))
    assert select_likely(suggestions) == {("film0", "Films of France")}
    premise = (HasValue(make_iri("country"), make_iri("France")),)
    assert from_json(suggestions["film0", "Films of France"].rule) == Implication(
        InstancesOf(make_iri("Film")), SUBJECT, make_iri("Films_of_France"), premise
    )


def test_a_linked_resource_is_offered_the_class_of_the_other_values(load_graph, get_suggestions):
    cars = [
        f':car{n} a :Car; rdfs:label "{n}"; :by :m{n} . :m{n} rdfs:label "x{n}" .'
        for n in range(40)
    ]
    cars += [f":m{n} a :Company ." for n in range(1, 40)]
    suggestions = get_suggestions(load_graph("\n".join(cars)))
    assert select_likely(suggestions) == {("m0", "Company")}
    assert isinstance(from_json(suggestions["m0", "Company"].rule), ValueClass)


def test_a_small_category_pools_evidence_by_name_pattern(load_graph, get_suggestions):
    lines = [f":film{n} a :Film; :director :Name{n // 3} ." for n in range(90)]
    lines += [f":film{n} dct:subject :Films_directed_by_Name{n // 3} ." for n in range(1, 90)]
    assert select_likely(get_suggestions(load_graph("\n".join(lines)))) == {
        ("film0", "Films directed by Name0")
    }


@pytest.mark.parametrize(
    "turtle",
    [
        ":a :p :b .",
        ":a a :T . :b a :T .",
        ":a a :T . :b a :T . :c a :U .",
        '[] dct:subject "", 1 . [] dct:subject "", [] . :c :p "NaN"^^xsd:double .',
    ],
)
def test_a_graph_without_regularities_has_no_suggestions(load_graph, get_suggestions, turtle):
    assert not get_suggestions(load_graph(turtle))


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            "dbpedia-films.nt.gz",
            {
                ("Forrest Gump", "American films"),
                ("Young Guns (film)", "Films directed by Christopher Cain"),
            },
        ),
        ("dbpedia-regions-small.nt.gz", {("Calhoun County, Arkansas", "Arkansas counties")}),
    ],
)
def test_known_gaps_in_dbpedia_are_found(data, get_suggestions, file, expected):
    assert expected <= select_likely(get_suggestions(detectors.load(data / "graphs" / file)))


def test_a_clean_thesaurus_gives_no_likely_suggestion(data, get_suggestions):
    assert not select_likely(get_suggestions(detectors.load(data / "graphs" / "physh.jsonld.gz")))


@pytest.mark.parametrize(("category", "proposed"), [("Funny_films", True), ("1990s_films", False)])
def test_a_year_that_only_the_extract_explains_makes_no_rule(
    load_graph, get_suggestions, category, proposed
):
    lines = [
        f":film{n} a :Film; dct:subject :{'Drama' if n % 2 else 'Comedy'} ." for n in range(60)
    ]
    lines += [f":film{n} dct:subject :{category} ." for n in range(2, 60, 2)]
    suggestions = get_suggestions(load_graph("\n".join(lines)))["film0", category.replace("_", " ")]
    assert isinstance(suggestions.rule, str) == proposed


@pytest.mark.parametrize(("category_property", "copy"), [("dct:subject", True), ("a", False)])
def test_a_copy_of_a_category_that_the_resource_has_is_unlikely(
    load_graph, get_suggestions, category_property, copy
):
    mirror = "".join(
        f":film{n} {category_property} <http://example.com/Films_of_{COUNTRIES[n % 3]}> ."
        for n in range(90)
    )
    suggestions = get_suggestions(load_graph(build_films(UNCATEGORISED) + mirror))
    assert (suggestions["film0", "Films of France"].score < DECISION_THRESHOLD) == copy


def test_a_class_that_is_named_like_a_list_keeps_its_capitals(load_graph, get_suggestions):
    turtle = build_films([":film0 :country :France ."], category_property="a").replace(
        "Films_of_", "FilmsOf"
    )
    message = get_suggestions(load_graph(turtle))["film0", "France"].message
    assert message == "All 29 other items in “Films Of France” have country “France”."


def test_a_category_and_a_value_read_as_one_phrase():
    premise = (
        HasValue(make_iri("country"), make_iri("France")),
        HasValue(SUBJECT, make_iri("Dramas")),
    )
    rule = Implication(InstancesOf(make_iri("Film")), SUBJECT, make_iri("French_dramas"), premise)
    assert (
        str(RuleDescriber(derive_name, {SUBJECT}).describe_group(rule))
        == "films in “Dramas” with country “France”"
    )
