from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from curation.models import Verdict
from detectors.graph.terms import LABEL

EX = "<http://example.org/{}>".format


@pytest.fixture
def region_project(transactional_db, load, curator, sign_in):
    turtle = "".join(
        f':region{n} a :Region; :seat :town{n} . :town{n} a :Town; rdfs:label "town{n}" .'
        for n in range(12)
    )
    turtle += """
        :region0 :seat :first; :neighbour :undescribed; :seat "Perth" .
        :first a :Town; rdfs:label "Perth"; :country :Australia .
        :second a :Town; rdfs:label "Perth"; :country :Scotland .
    """
    sign_in(curator)
    return load(turtle, run=False)


def test_missing_link_of_a_resource_without_facts_is_reported_by_iri(
    region_project, page, violations
):
    page.goto(f"/p/sample/resources/?term={EX('undescribed')}")
    page.get_by_role("link", name="Report something missing").click()
    page.wait_for_load_state()
    page.get_by_label("What is missing").click()
    page.get_by_role("option", name="seat").click()
    page.get_by_label("The right value").fill("Perth")
    page.get_by_role("button", name="Send the report").click()
    expect(page.get_by_role("option").first).to_contain_text("Australia")
    assert not violations()
    page.get_by_role("option", name="Scotland").click()
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    page.evaluate("[1, 2].forEach(() => document.querySelector('[data-default-submit]').click())")
    expect(page.get_by_text("Your report is saved")).to_be_visible()
    verdict = Verdict.objects.get()
    assert (verdict.finding.predicate, verdict.added) == (EX("seat"), EX("second"))
    assert requests.count("POST") == 1


def test_text_is_corrected_by_editing_the_current_one(region_project, page):
    fact = {"subject": EX("first"), "predicate": LABEL, "object": '"Perth"'}
    page.goto(f"/p/sample/resources/report/?{urlencode(fact)}")
    page.get_by_role("button", name="Start from the current text").click()
    page.keyboard.type(" City")
    expect(page.locator("term-editor")).to_contain_text("Understood as Perth City")
    page.get_by_role("button", name="Send the report").click()
    expect(page.get_by_text("Your report is saved")).to_be_visible()
    assert Verdict.objects.get().added == '"Perth City"'


def test_allowed_values_of_a_rule_are_picked_as_links(region_project, page):
    page.goto("/p/sample/rules/new/")
    page.get_by_label("Kind of rule").select_option(value="allowed-values")
    values = page.get_by_label("Values", exact=True)
    expect(values).to_be_visible()
    page.get_by_label("Property", exact=True).select_option(label="seat")
    for text, option in (("Perth", "Australia"), ("town3", "town3"), ("town4", "town4")):
        values.fill(text)
        page.get_by_role("listbox").get_by_role("option", name=option).first.click()
    page.get_by_role("button", name="Remove town4").click()
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_text("As SHACL")).to_be_visible()
    assert set(region_project.rules.get().rule.values) == {EX("first"), EX("town3")}
