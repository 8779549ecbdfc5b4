from playwright.sync_api import expect

from curation.services.tasks import quality


def test_the_trend_is_drawn_and_offenders_open(page, sign_in, violations, load, admin):
    for age in ('"old"^^xsd:int', "90"):
        quality.record_assessment(load(f":ann a :Person; :age {age} .", run=False).snapshot)
    sign_in(admin)
    page.goto("/p/sample/quality/")
    expect(page.locator("#syntactic_accuracy .point")).to_have_count(2)
    page.get_by_text("Have no name").click()
    expect(page.locator("#label_coverage").get_by_role("link", name="ann")).to_be_visible()
    assert violations() == []
