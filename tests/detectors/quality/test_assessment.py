import random
from collections import Counter, defaultdict

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import detectors
from detectors.errors import InputError
from detectors.graph.terms import LABEL, OWL, RDFS, SUBCLASS_OF, TYPE, XSD
from detectors.metrics.streaming import Sampling
from detectors.quality.assessment import assess
from detectors.quality.exact import measure_conformance
from detectors.rules import Constraint, Count, SubjectsOf

DOMAIN = {
    "<http://a.example.org/1>": "example.org",
    "<http://example.org/2#it>": "example.org",
    "<https://www.sample.co.uk/3>": "sample.co.uk",
    "<http://other.co.uk:81/4>": "other.co.uk",
    "<urn:sample:5>": None,
}
RESOURCES = st.sampled_from([*DOMAIN, "_:x", "_:y"])
CLASSES = st.sampled_from([f"<urn:class:{name}>" for name in "ABCD"])
LINK, TEXT, DISJOINT = "<urn:link>", "<urn:text>", f"<{OWL}disjointWith>"
VALID = {f'"7"^^<{XSD}int>': True, f'"x"^^<{XSD}int>': False, f'"2001-02-29"^^<{XSD}date>': False}
DECLARED = [(LINK, TYPE, f"<{OWL}ObjectProperty>"), (TEXT, f"<{RDFS}range>", f"<{XSD}int>")]
TRIPLES = st.lists(
    st.tuples(RESOURCES, st.sampled_from([LINK, TEXT]), RESOURCES | st.sampled_from(list(VALID)))
    | st.tuples(RESOURCES, st.just(LABEL), st.sampled_from(['"Ann"', '"Ann"@en', '""']))
    | st.tuples(RESOURCES, st.just(TYPE), CLASSES)
    | st.tuples(CLASSES, st.sampled_from([SUBCLASS_OF, DISJOINT]), CLASSES),
    min_size=12,
    max_size=40,
)
EXACT_AND_APPROXIMATE = pytest.mark.parametrize("approximate", [False, True])


def compute_fraction(hits):
    hits = list(hits)
    return sum(hits) / len(hits) if hits else None


def compute_expected_metrics(triples):
    facts, reference_graph, hierarchy = defaultdict(set), networkx.Graph(), networkx.DiGraph()
    for s, p, o in triples:
        facts[s].add((p, o))
        reference_graph.add_edges_from([(s, o)] * (s != o and o[0] != '"'))
        hierarchy.add_edges_from([(s, o)] * (p == SUBCLASS_OF))
    iris = [s for s in facts if s[0] == "<"]
    names = {s: {o for p, o in facts[s] if p == LABEL and o != '""'} for s in facts}
    types = {s: {o for p, o in facts[s] if p == TYPE} for s in facts}
    identities = [frozenset(names[s] | types[s]) for s in facts if names[s]]
    disjoint_pairs = [{s, o} for s, p, o in triples if p == DISJOINT and s != o]
    domain_counts = Counter(DOMAIN[s] for s, _, _ in triples if DOMAIN.get(s))
    base = max(sorted(domain_counts), key=domain_counts.get, default=None)
    targets = {o for _, _, o in triples if o[0] == "<"}

    def has_disjoint_classes(classes):
        classes = classes.union(
            *(networkx.descendants(hierarchy, c) for c in classes if c in hierarchy)
        )
        return any(pair <= classes for pair in disjoint_pairs)

    return {
        "conciseness": len(set(map(frozenset, facts.values()))) / len(facts),
        "duplicate_instances": 1 - len(set(identities)) / len(identities) if identities else None,
        "clustering_coefficient": networkx.average_clustering(reference_graph),
        "external_links": len({*map(DOMAIN.get, targets), "w3.org"} - {base, None}) / len(targets),
        "syntactic_accuracy": compute_fraction(VALID[o] for _, _, o in triples if o in VALID),
        "misused_properties": compute_fraction(
            p == (LINK if o[0] == '"' else TEXT) for _, p, o in triples
        ),
        "disjoint_members": compute_fraction(
            has_disjoint_classes(types[s]) for s in facts if types[s]
        ),
        "label_coverage": compute_fraction(bool(names[s]) for s in iris),
        "slash_iris": compute_fraction(s.startswith("<http") and "#" not in s for s in iris),
        "hash_iris": compute_fraction("#" in s for s in iris),
    }


def write_triples(directory, triples):
    path = directory / "graph.nt"
    path.write_text("".join(f"{s} {p} {o} .\n" for s, p, o in triples), encoding="utf-8")
    return path


@EXACT_AND_APPROXIMATE
@settings(max_examples=15)
@given(triples=TRIPLES)
def test_every_metric_equals_brute_force(tmp_path, approximate, triples):
    report = assess(write_triples(tmp_path, triples + DECLARED), approximate=approximate)
    distinct = set(triples + DECLARED)
    assert report.triples == len(distinct)
    for key, expected in compute_expected_metrics(distinct).items():
        is_random_walk = approximate and key == "clustering_coefficient"
        assert report[key].value == pytest.approx(expected, abs=0.01 if is_random_walk else 1e-6), (
            key
        )


def test_samples_of_an_unsorted_stream_with_repeats_cover_the_exact_values(tmp_path):
    rng, triples = random.Random(0), []
    for index in range(3000):
        s = f"<http://example.org/{index}{'#it' * (index % 3 == 0)}>"
        triples += [(s, TEXT, rng.choice(list(VALID)))]
        triples += [(s, LINK, f"<http://site{index % 1500}.example/{index}>")]
        triples += [(s, LABEL, f'"Item {index % 1000}"')] * (index % 4 == 0) * 20
    rng.shuffle(triples)
    path = write_triples(tmp_path, triples)
    exact, covered = assess(path), []
    for seed in range(8):
        report = assess(path, approximate=Sampling(seed=seed, reservoir=400, walkers=1000))
        for key in ("syntactic_accuracy", "label_coverage", "hash_iris", "external_links"):
            assert 0 < report[key].high - report[key].low < 0.2
            covered.append(report[key].low <= exact[key].value <= report[key].high)
    assert compute_fraction(covered) > 0.8


@pytest.mark.parametrize("name", ["dbpedia-films.nt.gz", "dcat.nt.gz"])
def test_estimates_on_real_graphs_are_within_a_hundredth(data, name):
    path = data / "graphs" / name
    exact, estimated = (
        assess(path, approximate=is_approximate).to_pandas()["value"]
        for is_approximate in (False, True)
    )
    assert (exact.dropna() - estimated).abs().max() < 0.01
    assert exact.isna().equals(estimated.isna())


@EXACT_AND_APPROXIMATE
def test_a_declared_dataset_gives_the_base_domain(load_graph, approximate):
    graph = load_graph("""
        <http://data.sample.com/> a <http://rdfs.org/ns/void#Dataset> .
        :a :p :b, :c, <http://sample.com/d> .
    """)
    measure = assess(graph, approximate=approximate)["external_links"]
    assert (measure.value, measure.note) == (2 / 4, "2 domains besides sample.com.")


@EXACT_AND_APPROXIMATE
def test_examples_name_the_violations(load_graph, approximate):
    graph = load_graph("""
        [] a owl:AllDisjointClasses; owl:members (:Cat :Dog :Cow) .
        :Cat a owl:Class . :Calf rdfs:subClassOf :Cow .
        :tom a :Cat; :Cat :rex . :rex a :Dog, :Calf; :age "old"^^xsd:int .
    """)
    report = assess(graph, approximate=approximate)
    tom, rex, cat = (f"<http://example.org/{name}>" for name in ("tom", "rex", "Cat"))
    assert report["disjoint_members"].examples == ((rex,),)
    assert report["misused_properties"].examples == ((tom, cat, rex),)
    assert report["syntactic_accuracy"].examples[0][2] == f'"old"^^<{XSD}int>'


@EXACT_AND_APPROXIMATE
def test_a_metric_with_an_empty_population_is_not_measured(load_graph, approximate):
    report = detectors.assess(load_graph('[] :note "alone" .'), approximate=approximate)
    assert report["label_coverage"].value is report["syntactic_accuracy"].value is None
    assert report["conciseness"].value == 1
    assert report["clustering_coefficient"].value == report["external_links"].value == 0


@EXACT_AND_APPROXIMATE
def test_parse_errors_are_reported(tmp_path, approximate):
    path = write_triples(tmp_path, [("<urn:a>", LINK, "<urn:b>"), ("no", "such", "triple")])
    assert "graph.nt, line 2" in " ".join(assess(path, approximate=approximate).warnings)
    with pytest.raises(InputError, match="No triples could be read"):
        assess(write_triples(tmp_path, []), approximate=approximate)


def test_conformance_counts_resources_and_not_violations(load_graph):
    graph = load_graph(":a :p 1, 2; :q 1, 2 . :b :p 1 . :c :q 1 . :d :r 1 .")
    p, q = "<http://example.org/p>", "<http://example.org/q>"
    measure = measure_conformance(
        graph, [Constraint(Count(SubjectsOf(x), x, maximum=1)) for x in (p, q)]
    )
    assert (measure.value, measure.examples) == (0.75, (("<http://example.org/a>",),))
    assert measure_conformance(graph, []).value is None


@settings(max_examples=8)
@given(
    st.sets(
        st.tuples(st.sampled_from("abcd"), st.sampled_from("pq"), st.integers(0, 3)), min_size=1
    )
)
def test_conformance_is_the_fraction_of_resources_without_violations(load_graph, facts):
    graph = load_graph("".join(f":{s} :{p} {o} ." for s, p, o in facts))
    p, q = "<http://example.org/p>", "<http://example.org/q>"
    shapes = f"""@prefix sh: <http://www.w3.org/ns/shacl#> .
        [] sh:targetSubjectsOf {q}; sh:path {q}; sh:maxInclusive 2 ."""
    counts = Counter(s for s, p, _ in facts if p == "p")
    violators = {s for s, p, o in facts if counts[s] > 1 or (p == "q" and o > 2)}
    measure = measure_conformance(graph, [Constraint(Count(SubjectsOf(p), p, maximum=1))], shapes)
    assert measure.value == pytest.approx(1 - len(violators) / len({s for s, _, _ in facts}))
    assert {term[-2] for (term,) in measure.examples} == violators
