import csv
import io
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.base import MISSING, TOO_FEW, TOO_MANY, WRONG, Label, compute_finding_id
from detectors.errors import InputError
from detectors.graph.terms import XSD, make_literal
from detectors.learning.label_io.rows import LabelRow
from detectors.learning.label_io.table import iter_table_lines, read_table
from tests.detectors.fixes.helpers import find_subjects

ANN, BOB, AGE, NOTE, PHONE = (
    f"<http://example.org/{name}>" for name in ("ann", "bob", "age", "note", "phone")
)
OLD = make_literal("240", f"<{XSD}integer>")
NOTE_VALUE = make_literal('Zoë said "a;b, c"', lang="en")
CELLS = [
    ["subject", "predicate", "object", "label"],
    [ANN, AGE, OLD, "wrong"],
    [ANN, NOTE, NOTE_VALUE, "right"],
    [ANN, NOTE, '"<b>"', "absent"],
    [ANN, NOTE, "", "missing"],
]
TSV = "".join("\t".join(row) + "\n" for row in CELLS)


@pytest.fixture(scope="module")
def graph(load_graph):
    return load_graph(f"""
        :ann :age 240 ; :note {NOTE_VALUE} ; :phone "1", "2" ; :span "240"^^<a:years> .
        :bob :nick "Zoe"@en .
    """)


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def build_table(*rows):
    header = [*CELLS[0], "replacement", "fix", "picked", "seen_values"]
    return format_csv([header, *rows]).encode()


def read_labels(content, graph):
    return [row.label for row in read_table(content, graph).rows]


def test_each_of_the_four_labels_has_its_meaning(graph):
    labels = read_labels(TSV.encode(), graph)
    assert [(label.kind, label.accepted, label.claim) for label in labels] == [
        (WRONG, True, ""),
        (WRONG, False, ""),
        (MISSING, False, ""),
        (MISSING, True, TOO_FEW),
    ]
    assert [label.object or "" for label in labels] == [row[2] for row in CELLS[1:]]
    assert labels[0].finding_id == compute_finding_id(WRONG, ANN, AGE, OLD)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TSV.replace("\n", "\r\n"),
        TSV.replace("\n", "\r"),
        '"Labels, May"\n\n' + TSV.replace("\n", "\n\t\t\t\n"),
        TSV.replace("label", " Label ").replace("wrong", "WRONG"),
        TSV + f"{ANN}\t{AGE}\t\t\n" + TSV,
        format_csv(CELLS),
        "sep=;\n" + format_csv(CELLS, delimiter=";"),
        format_csv(CELLS, delimiter="\t"),
        format_csv(CELLS, delimiter="\t", quoting=csv.QUOTE_ALL),
        format_csv([["n", *reversed(row), ""] for row in CELLS]),
        TSV.replace(ANN, ANN[1:-1]).replace("ë", r"\u00EB").replace("@en", "@EN"),
    ],
)
def test_a_table_saved_another_way_reads_the_same(graph, text):
    assert read_labels(text.encode(), graph) == read_labels(TSV.encode(), graph)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no line names the columns"),
        (TSV.encode("utf-16"), "not UTF-8"),
        (TSV.encode()[:-12], "line 5 ends before its label"),
        (build_table([ANN, AGE, OLD, ""]), "the label column is empty"),
        (build_table() + f'{ANN},{AGE},,missing,"7\n{ANN},{NOTE},,absent'.encode(), "to line 3"),
        (build_table([ANN, AGE, OLD, "maybe"]), "line 2: the label “maybe”"),
        (build_table([ANN, AGE, OLD, "wrong", *[""] * 4, "more"]), "line 2 has more cells"),
        (build_table([ANN, AGE, OLD, "wrong"], [ANN, AGE, OLD, "right"]), "2 and 3 contradict"),
    ],
)
def test_a_malformed_table_is_refused_with_the_cause(graph, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content, graph)


def test_a_file_that_does_not_exist_is_named(graph, tmp_path):
    with pytest.raises(InputError, match=r"gone\.tsv: it cannot be read"):
        read_table(tmp_path / "gone.tsv", graph)


def test_every_unused_row_is_reported_with_its_line_and_reason(graph):
    rows_with_reasons = [
        (["Ann", AGE, OLD, "wrong"], "is not an IRI"),
        (["<a:nobody>", AGE, OLD, "wrong"], "no resource <a:nobody>"),
        (["<a:nobody>", AGE, OLD, "missing"], "no resource <a:nobody>"),
        ([ANN, "<a:aeg>", OLD, "right"], "no property <a:aeg>"),
        ([ANN, "<a:aeg>", "", "wrong"], "no property <a:aeg>"),
        ([ANN, AGE, '"241"', "wrong"], 'does not have the value "241"'),
        ([ANN, AGE, "241", "wrong"], "none of the graph's values"),
        ([ANN, PHONE, '"1"', "missing"], "already has the value"),
        ([ANN, AGE, OLD, "wrong", "1,82"], "“1,82” is not a valid value"),
        ([ANN, AGE, "", "wrong"], "has only one value"),
        ([ANN, AGE, "", "wrong", "", "", "", '["\\"1\\"", "240"]'], "does not have the value"),
        ([ANN, AGE, "", "wrong", "", "", "", "[1]"], "not as it was exported"),
        ([ANN, PHONE, "", "wrong", "", "", '"3"'], "not one that can be removed"),
        ([ANN, PHONE, '"1"', "wrong", "", "replace"], "does not agree"),
        ([ANN, PHONE, '"1"', "wrong", "", "drop"], "is none of add"),
        ([ANN, AGE, OLD, ""], "no label"),
    ]
    table = read_table(build_table(*(row for row, _ in rows_with_reasons)), graph)
    assert table.rows == []
    for line, (_, reason) in enumerate(rows_with_reasons, 2):
        assert reason in table.unused[line]


def test_a_row_may_correct_the_replacement_of_another_row(graph):
    rows = [[ANN, AGE, '"42"', "wrong", '"43"'], [ANN, AGE, OLD, "wrong", '"42"']]
    assert read_table(build_table(*rows), graph).unused == {}
    cycle = [rows[0], [ANN, AGE, '"43"', "wrong", '"42"']]
    assert list(read_table(build_table(*cycle), graph).unused) == [2, 3]


@pytest.mark.parametrize(
    ("replacements", "expected", "unused_lines"),
    [(["72", "720"], None, [2, 3]), (["72", "720", "72"], "72", [3]), (["72", ""], "72", [])],
)
def test_repeated_rows_need_a_majority_for_their_fix(graph, replacements, expected, unused_lines):
    table = read_table(build_table(*([ANN, AGE, OLD, "wrong", new] for new in replacements)), graph)
    [row] = table.rows
    assert row.label.replacement == (expected and make_literal(expected, f"<{XSD}integer>"))
    assert list(table.unused) == unused_lines


def test_the_graph_tells_what_plain_text_and_empty_cells_mean(graph):
    rows = [[ANN, AGE, "240", "wrong", "24"], [ANN, PHONE, "", "wrong"], [BOB, NOTE, "", "wrong"]]
    typed, too_many, too_few = read_labels(build_table(*rows), graph)
    assert (typed.object, typed.replacement) == (OLD, make_literal("24", f"<{XSD}integer>"))
    expected_id = compute_finding_id(WRONG, ANN, PHONE, None, TOO_MANY, ['"1"', '"2"'])
    assert too_many.finding_id == expected_id
    assert (too_few.kind, too_few.claim, too_few.accepted) == (MISSING, TOO_FEW, True)


def test_a_blank_node_is_matched_by_its_content_and_not_by_its_id(load_graph):
    original = load_graph(':ann :home [ :country "x" ; :town "Paris" ] .')
    [node] = find_subjects(original, "x")
    row = LabelRow(Label(WRONG, node, "<http://example.org/country>", '"x"', True))
    content = "".join(iter_table_lines([row], original, "tsv")).encode()
    replaced = load_graph(':ann :home [ :country "x" ; :town "Oslo" ] .')
    assert find_subjects(replaced, "x") == [node]
    assert "No blank node" in read_table(content, replaced).unused[2]
    extended = load_graph(':ann :home [ :country "x" ; :town "Paris" ], [ :town "Oslo" ] .')
    assert [label.subject for label in read_labels(content, extended)] == find_subjects(
        extended, "x"
    )


TERMS = st.one_of(
    st.builds(make_literal, st.text(), st.sampled_from([None, "<a:datatype>"])),
    st.builds(make_literal, st.text('"\\<>\t ,;'), lang=st.sampled_from([None, "en-gb"])),
    st.just("<http://example.org/a b\\u0009c>"),
)


@given(
    st.lists(TERMS, min_size=1, max_size=3, unique=True),
    st.text("'\"=+-@a,;"),
    st.sampled_from(["tsv", "csv"]),
)
def test_written_rows_read_back_unchanged(graph, values, rater, format):
    absent_id = compute_finding_id(MISSING, ANN, AGE, values[0])
    too_few_id = compute_finding_id(MISSING, ANN, AGE, None, TOO_FEW, values)
    rows = [
        LabelRow(Label(MISSING, ANN, AGE, values[0], False, "", absent_id), rater, "2020-05-01"),
        LabelRow(
            Label(MISSING, ANN, AGE, None, True, TOO_FEW, too_few_id, '"new"'),
            fix="add",
            values=tuple(sorted(values)),
        ),
    ]
    assert read_table("".join(iter_table_lines(rows, graph, format)).encode(), graph).rows == rows


def test_no_cell_of_the_csv_starts_a_formula(graph):
    row = LabelRow(Label(WRONG, ANN, AGE, '"=1+1"', True), rater="\t=cmd()", time="-1")
    _, cells = csv.reader(iter_table_lines([row], graph, "csv"))
    assert not any(cell.startswith(tuple("=+-@\t")) for cell in cells)


@pytest.mark.parametrize(("graph_form", "table_form"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_name_the_graphs_term_in_any_normalization_form(load_graph, graph_form, table_form):
    triple = [normalize(graph_form, term) for term in ("<http://a.example/é>", "<a:n>", '"Zoë"@en')]
    accented = load_graph(" ".join(triple) + " .")
    for cell in ('"Zoë"@en', "Zoë"):
        text = f"subject\tpredicate\tobject\tlabel\nhttp://a.example/é\t<a:n>\t{cell}\twrong"
        [label] = read_labels(normalize(table_form, text).encode(), accented)
        assert [label.subject, label.predicate, label.object] == triple


@pytest.mark.parametrize(
    ("subject", "name", "old", "new", "expected"),
    [
        (BOB, "nick", '"Zoe"@en', "Zoë@en", '"Zoë"@en'),
        (ANN, "span", '"240"^^<a:years>', "24^^<a:years>", '"24"^^<a:years>'),
        (ANN, "span", '"240"^^<a:years>', "24^^<a:months>", '"24"^^<a:months>'),
    ],
)
def test_a_replacement_survives_the_loss_of_its_quotation_marks(
    graph, subject, name, old, new, expected
):
    header = "subject\tpredicate\tobject\tlabel\treplacement"
    text = f"{header}\n{subject}\t<http://example.org/{name}>\t{old}\twrong\t{new}"
    assert read_labels(text.encode(), graph)[0].replacement == expected
