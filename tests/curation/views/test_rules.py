import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from curation.forms.rules import RuleForm
from curation.forms.term_fields import EditorContext, TermInput
from curation.services.rules import editing, lifecycle
from curation.services.verdicts import submission
from detectors import rules as library
from detectors.errors import InputError

pytestmark = pytest.mark.usefixtures("plain_detector")

EX = "<http://example.org/{}>".format
PEOPLE = library.InstancesOf(EX("Person"))
ONE_PHONE = library.Count(PEOPLE, EX("phone"), maximum=1)
SLOW = library.Pattern(PEOPLE, EX("age"), "(a.{0,30}){30}")
AGE_FORM = {
    "type": "range",
    "target": f"instances-of {EX('Person')}",
    "predicate": EX("age"),
    "scale": "number",
}


def build_url(name, *arguments):
    return reverse(name, args=["sample", *arguments])


def test_only_curators_reach_the_rules(load, curator, rater, non_member, create_client):
    row = lifecycle.get_or_create_rule(load(":a a :Person; :phone 1 .", run=False), ONE_PHONE)
    pages = [build_url("rules"), build_url("write-rule")]
    pages += [build_url(name, row.key) for name in ("rule", "edit-rule", "rule-shape")]
    for user, status in ((curator, 200), (rater, 403), (non_member, 404)):
        assert {create_client(user).get(page).status_code for page in pages} == {status}
    refused = create_client(rater).post(build_url("decide-rule", row.key), {"action": "approve"})
    assert refused.status_code == 403


def test_a_project_without_data_has_a_rules_page(project, curator, create_client):
    assert (
        "There is no data yet"
        in create_client(curator).get(build_url("write-rule"), follow=True).text
    )


def test_a_curator_previews_approves_and_retires_a_rule(reviewed, curator, create_client):
    client, row = create_client(curator), lifecycle.get_or_create_rule(reviewed, ONE_PHONE)
    assert "Every person has at most one phone." in client.get(build_url("rules")).text
    page = client.get(build_url("rule", row.key)).text
    assert "Checks 60, flags 3." in strip_tags(page)
    assert "555-0201" in page
    for action, tab in (("approve", "active"), ("retire", "retired"), ("reopen", "proposed")):
        client.post(build_url("decide-rule", row.key), {"action": action})
        assert row in client.get(build_url("rules"), {"state": tab}).context["page"]
    assert reviewed.runs.filter(job__status="queued").count() == 1
    assert not client.get(build_url("rules"), {"q": "no such word"}).context["page"]


def test_a_decided_rule_leads_to_the_next_proposed_one(load, curator):
    project = load(":a a :Person; :phone 1 .", run=False)
    for maximum in (1, 2, 3):
        lifecycle.get_or_create_rule(project, library.Count(PEOPLE, EX("phone"), maximum=maximum))
    first, second, third = editing.order_by_priority(project.rules.all())
    lifecycle.record_rule_decision(second, curator, "approve")
    assert [editing.get_next_proposed_rule(row) for row in (first, second, third)] == [
        third,
        third,
        None,
    ]


def test_a_rejected_finding_shows_as_a_verdict_and_an_exception(
    reviewed, curator, rater, create_client
):
    row = lifecycle.get_or_create_rule(reviewed, ONE_PHONE)
    lifecycle.record_rule_decision(row, curator, "approve")
    finding = reviewed.findings.filter(claim="too-many").first()
    submission.submit_verdict(finding, rater, "reject")
    page = create_client(curator).get(build_url("rule", row.key))
    assert "Checks 60, flags 2." in strip_tags(page.text)
    assert [fact["subject"].term for fact in page.context["exceptions"]] == [finding.subject]
    assert [verdict.user for verdict, _ in page.context["verdicts"]] == [rater]


def test_a_draft_is_previewed_and_only_saving_stores_it(load, people, curator, create_client):
    project, client = load(people, run=False), create_client(curator)
    form = AGE_FORM | {"maximum": "120"}
    draft = client.post(build_url("write-rule"), form, headers={"HX-Target": "preview"}).text
    assert "Checks 60, flags 1." in draft
    assert "<form" not in draft
    assert not project.rules.exists()
    client.post(build_url("write-rule"), form | {"save": ""})
    row = project.rules.get()
    assert (row.rule, row.state) == (library.Range(PEOPLE, EX("age"), None, 120), "approved")

    client.post(build_url("edit-rule", row.key), form | {"maximum": "99", "save": ""})
    states = {stored_rule.rule.maximum: stored_rule.state for stored_rule in project.rules.all()}
    assert states == {120: "retired", 99: "approved"}


@pytest.mark.parametrize(
    ("fields", "expected_error"),
    [
        ({"minimum": "9", "maximum": "1"}, "The minimum (9) must not exceed the maximum (1)."),
        ({"type": "count"}, "Give a minimum, a maximum or both."),
        ({"type": "pattern", "regex": "(?=a)"}, "This pattern cannot be used"),
        ({"type": "banned-value", "value": "old"}, "does not fit here"),
        ({"minimum": "1,000"}, "Write 1000 or 1.000."),
        (
            {"type": "implication", "value": "3"}
            | {"if0-property": EX("age"), "if0-test": "number", "if0-bounds": "100 to 50"},
            "the first bound must not exceed the second",
        ),
        ({"predicate": ""}, "This field is required."),
    ],
)
def test_a_bad_draft_is_explained(load, curator, create_client, fields, expected_error):
    project = load(":a a :Person; :age 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 .", run=False)
    page = create_client(curator).post(build_url("write-rule"), AGE_FORM | fields | {"save": ""})
    assert expected_error in page.text
    assert not project.rules.exists()


def test_every_kind_comes_back_unchanged_from_an_untouched_form(load_graph, rf):
    graph = load_graph(':a a :Person; :p "x", 5, :b; :q 2 . :b rdfs:label "Bee" .')
    context = EditorContext("sample", graph)
    p, q, five = EX("p"), EX("q"), '"5"^^<http://www.w3.org/2001/XMLSchema#integer>'
    premise = (
        library.HasValue(q, EX("b")),
        library.HasClass(q, EX("Gone")),
        library.InInterval(q, -0.1, None),
        library.InInterval(EX("gone"), 1963, 1967, "moment"),
    )
    examples = [
        library.Count(library.SubjectsOf(q), p, 1, 2),
        library.Datatype(PEOPLE, p, (EX("metre"),)),
        library.NodeKind(library.Resource(EX("a")), p, "literal"),
        library.ValueClass(PEOPLE, p, (EX("Person"), EX("Gone"))),
        library.Range(PEOPLE, p, 0.1, 4.6e113),
        library.Length(PEOPLE, p, None, 0),
        library.Pattern(PEOPLE, p, "^a $", "a", negated=True),
        library.AllowedValues(PEOPLE, p, (five, '"5"', '" a\\nb"@en', EX("b"), '""')),
        library.BannedValue(PEOPLE, p, '"x"@de'),
        library.RequiredValue(PEOPLE, p, EX("b")),
        library.LessThan(PEOPLE, p, q, or_equal=False),
        library.Determines(PEOPLE, p, q),
        library.Implication(PEOPLE, p, five, premise),
    ]
    assert {type(rule) for rule in examples} == set(library.KINDS)
    for rule in examples:
        initial_values = {field.name: field.value() for field in RuleForm(context, None, rule, {})}
        for name, value in list(initial_values.items()):
            if isinstance(value, TermInput):
                initial_values |= {name: value.text, f"{name}_term": value.terms}
        request = rf.post(
            "/", {name: value for name, value in initial_values.items() if value is not None}
        )
        form = RuleForm(context, request.POST, rule, {})
        assert form.is_valid(), form.errors
        assert form.rule == rule


def test_conflicting_rules_are_pointed_out(load, curator, create_client):
    project = load(":a a :Person; :phone 1 .", run=False)
    row = lifecycle.create_approved_rule(project, curator, ONE_PHONE)
    assert "conflict" not in create_client(curator).get(build_url("rules")).text
    lifecycle.create_approved_rule(project, curator, library.Count(PEOPLE, EX("phone"), minimum=2))
    for page in (build_url("rules"), build_url("rule", row.key)):
        assert (
            "One asks for more values than the other allows."
            in create_client(curator).get(page).text
        )


def test_a_slow_pattern_is_neither_previewed_nor_saved(
    load, people, curator, create_client, slow_patterns
):
    project, client = load(people, run=False), create_client(curator)
    form = AGE_FORM | {"type": "pattern", "regex": SLOW.regex}
    for fields in (form, form | {"save": ""}):
        assert "takes too long" in client.post(build_url("write-rule"), fields).text
    with pytest.raises(InputError, match="takes too long"):
        editing.preview_rule(project, SLOW)
    with pytest.raises(InputError, match="takes too long"):
        editing.save_rule(project, curator, SLOW)
    assert not project.rules.exists()
    assert (
        "Checks 60" in client.post(build_url("write-rule"), form | {"regex": "^[0-9]{1,3}$"}).text
    )


def test_a_pattern_that_became_slow_is_explained_and_can_be_retired(
    load, people, curator, create_client, slow_patterns
):
    row, client = (
        lifecycle.create_approved_rule(load(people, run=False), curator, SLOW),
        create_client(curator),
    )
    for page in ("rule", "edit-rule"):
        assert "takes too long" in client.get(build_url(page, row.key)).text
    client.post(build_url("decide-rule", row.key), {"action": "retire"})
    assert row.project.rules.get().state == "retired"


def test_the_flagged_resources_are_listed_page_by_page(load, people, curator, create_client):
    rule = library.Count(PEOPLE, EX("email"), minimum=1)
    row = lifecycle.get_or_create_rule(load(people, run=False), rule)
    client, url = create_client(curator), build_url("rule-violations", row.key)
    pages = [client.get(url, {"page": number}).context["facts"] for number in (1, 2)]
    assert len({fact["subject"].term for facts in pages for fact in facts}) == 60
    assert list(map(len, pages)) == [30, 30]
