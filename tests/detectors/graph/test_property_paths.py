from hypothesis import given
from hypothesis import strategies as st

from detectors.graph.labels import derive_name
from detectors.graph.property_paths import Step, decode_path, encode_path, format_path_name
from detectors.graph.terms import RDF

CRM = "http://www.cidoc-crm.org/cidoc-crm/"
terms = st.text(min_size=1).map("<{}>".format)
steps = terms.map(Step) | st.tuples(terms, terms, terms).map(Step._make)


@given(st.lists(steps, min_size=1, max_size=4))
def test_a_path_survives_encoding(path):
    assert decode_path(encode_path(path)) == path


def test_a_name_leaves_out_the_steps_that_only_lead_to_the_value():
    names = ["P98i_was_born", "P4_has_time-span", "P82a_begin_of_the_begin"]
    path = encode_path(Step(f"<{CRM}{name}>") for name in names)
    assert format_path_name(path, derive_name) == "birth, earliest date"


def test_a_qualifier_names_its_step_unless_it_is_a_number():
    def get_name(kind):
        step = Step("<http://x.org/hasSize>", "<http://x.org/kind>", f"<http://x.org/{kind}>")
        return format_path_name(encode_path([step, Step(f"<{RDF}value>")]), derive_name)

    assert (get_name("Height"), get_name("k300055644")) == ("height", "size")
