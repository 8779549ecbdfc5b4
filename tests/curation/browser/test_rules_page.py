from django.urls import reverse
from playwright.sync_api import expect


def test_a_curator_writes_a_rule_with_a_live_preview(
    transactional_db, load, people, curator, page, sign_in, violations
):
    project = load(people, run=False)
    sign_in(curator)
    page.goto(reverse("rules", args=[project.slug]))
    page.get_by_role("link", name="Write a rule").click()
    page.get_by_label("Applies to").select_option(label="person")
    page.get_by_label("Property", exact=True).select_option(label="age")
    page.get_by_label("Kind of rule").select_option(label="Range")
    expect(page.get_by_label("The values are")).to_be_visible()
    page.get_by_label("Maximum").fill("120")
    expect(page.locator("#preview")).to_contain_text("For every person, age is at most 120.")
    expect(page.locator("#preview")).to_contain_text("Checks 60, flags 1.")
    assert not violations()
    assert not project.rules.exists()

    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(
        "For every person, age is at most 120."
    )
    page.get_by_text("As SHACL").click()
    expect(page.locator("pre")).to_contain_text("sh:maxInclusive 120")
    assert not violations()
