import io

import pyshacl
import pytest
from playwright.sync_api import expect

from curation.exports import registry
from curation.services.snapshots import fixes

NEWCOMER = """
<https://example.org/cars/Lamborghini_Revuelto> a <https://example.org/cars/Car> ;
    <https://example.org/cars/manufacturer> <https://example.org/cars/Lamborghini> .
"""


@pytest.fixture
def cars(settings):
    return (settings.FIXTURES / "cars.ttl").read_text(encoding="utf-8")


@pytest.fixture
def lamborghinis(page, sign_in, curator, load, cars):
    load(cars)
    sign_in(curator)
    page.goto("/p/sample/categories/")
    page.get_by_role("link", name="Lamborghini vehicles", exact=True).click()
    expect(page.locator(".suggestion.selected")).to_be_visible()
    return page


def test_an_approved_definition_flags_a_newcomer_in_pyshacl_and_in_the_next_run(
    lamborghinis, project, load, cars
):
    lamborghinis.get_by_role("button", name="Approve the definition").click()
    expect(lamborghinis.locator(".definition .badge")).to_have_text("Approved")

    shapes = io.BytesIO()
    registry.write_export(project, "shapes", shapes)

    def check(turtle):
        formats = {"data_graph_format": "turtle", "shacl_graph_format": "turtle"}
        return pyshacl.validate(turtle.encode(), shacl_graph=shapes.getvalue(), **formats)

    conforms, _, report = check(NEWCOMER)
    assert not conforms
    assert "Lamborghini_Revuelto" in report
    assert b"sparql" not in shapes.getvalue()
    category = "<https://example.org/cars/category/Lamborghini_vehicles>"
    mended = f"{NEWCOMER.strip()[:-1]}; <http://purl.org/dc/terms/subject> {category} ."
    assert check(mended)[0]

    found = load(cars + NEWCOMER).findings.get(subject__contains="Revuelto", object=category)
    assert found.rule.state == "approved"


def test_members_are_decided_and_undone_by_keyboard(lamborghinis, project):
    page, rows = lamborghinis, lamborghinis.locator(".suggestion")
    names = rows.locator("b").all_inner_texts()
    page.keyboard.press("j")
    page.keyboard.press("r")
    expect(rows.locator("b")).to_have_text([names[0], names[2]])
    expect(page.locator("#announcement")).to_contain_text("Not added")
    page.keyboard.press("u")
    expect(rows).to_have_count(3)
    rows.first.get_by_role("checkbox").click()
    rows.last.get_by_role("checkbox").click(modifiers=["Shift"])
    expect(page.locator("[name=ticked]:checked")).to_have_count(3)
    page.keyboard.press("t")
    expect(page.locator("[name=ticked]:checked")).to_have_count(0)
    page.keyboard.press("t")
    page.keyboard.press("a")
    expect(page.get_by_text("All done here")).to_be_visible()
    assert len(fixes.list_effective_changes(project)) == 3
    page.keyboard.press("n")
    expect(page.locator("h1")).not_to_have_text("Lamborghini vehicles")
    expect(page.locator("#concept")).to_be_visible()


def test_a_click_on_the_lattice_describes_a_concept_and_ticks_its_suggestions(
    lamborghinis, violations
):
    page, visible_panel = lamborghinis, lamborghinis.locator("[data-concept]:visible")
    dots = page.locator("#lattice .point")
    dots.nth(1).scroll_into_view_if_needed()
    dots.nth(1).click(force=True)
    expect(visible_panel).to_have_attribute("data-concept", "1")
    page.get_by_label("choose a group").select_option("0")
    expect(visible_panel).to_contain_text("production start between 1964 and 2018")
    visible_panel.get_by_role("button", name="Tick these").click()
    expect(page.locator("[name=ticked]:checked")).to_have_count(3)
    assert violations() == []
