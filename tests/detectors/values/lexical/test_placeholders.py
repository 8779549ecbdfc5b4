import pytest

from tests.detectors.values.columns import COUNTS_AS_TEXT, EX, NAMES, detect_tables

CODE_FORMATS = {"nA": "m{}", "NA": "K{}", "N/A": "W/{}"}


@pytest.fixture(scope="module")
def results(load_graph):
    phrases = [f"Many men were {fate}" for fate in ("lost", "wounded", "taken", "spared") * 5]
    tables = {
        "majority": {"value": ["N/A"] * 80 + COUNTS_AS_TEXT[:20]},
        "free_text": {"value": ["unknown", *phrases]},
        "names": {"value": ["Unknown", *NAMES]},
        "own_name": {"value": NAMES},
    }
    for index, (word, template) in enumerate(CODE_FORMATS.items()):
        codes = [template.format(letter) for letter in "BCDFGH"]
        tables |= {f"code{index}_{n}": {"value": codes + n * [word]} for n in (1, 2)}
    turtle = f'<{EX}own_name/UNKNOWN> <{EX}own_name/value> "Unknown" .'
    return detect_tables(load_graph, tables, turtle)


def test_a_placeholder_is_found_when_it_is_the_majority(results):
    assert len(results["majority"].get_errors()) == 80


def test_unknown_is_valid_in_free_text_but_not_among_names(results):
    assert results["free_text"].get_cells() == set()
    assert results["names"].get_cells() == {(0, "value")}


@pytest.mark.parametrize("index", range(len(CODE_FORMATS)), ids=list(CODE_FORMATS))
def test_a_word_with_the_mask_of_other_codes_is_a_placeholder_only_if_frequent(results, index):
    assert results[f"code{index}_1"].reasons.empty
    assert set(results[f"code{index}_2"].reasons["check"]) == {"placeholder"}


def test_a_resource_whose_iri_ends_in_the_placeholder_may_have_it_as_a_value(results):
    assert results["own_name"].reasons.empty
